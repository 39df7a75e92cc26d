"""Keys and seeds with which signing takes a chosen course. Each attempt costs much to simulate."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.encodings import SecretKey
from rlwe_ref.mldsa.internal import Attempt, attempt, attempts
from rlwe_ref.mldsa.params import KEY_BYTES, RING, D, N
from rlwe_ref.mldsa.rounding import decompose, norm
from rlwe_ref.ring import Poly

_ZERO = Poly(RING, [0] * N)
_LARGEST_T0 = 2 ** (D - 1) - 1

_Suits = Callable[[Sequence[int], int], bool]  # given a row of w1 and a place in it


class Signing(NamedTuple):
    sk: SecretKey
    mu: bytes
    seed: bytes


def seed_for(params: DsaParams, sk: SecretKey, mu: bytes, random: Random, *course: str) -> bytes:
    """Returns a seed with which these checks reject the first attempts, and the next one passes."""
    while True:
        seed = random.randbytes(params.sign_seed_bytes)
        made = zip((*course, None), attempts(params, sk, mu, seed), strict=False)
        if all(wanted == each.rejection for wanted, each in made):
            return seed


def with_other_secrets(params: DsaParams, sk: SecretKey, random: Random) -> SecretKey:
    return sk._replace(
        key=random.randbytes(KEY_BYTES),
        s1=_uniform(random, params.ell, params.eta),
        s2=_uniform(random, params.k, params.eta),
        t0=_uniform(random, params.k, _LARGEST_T0),
    )


def with_same_course(params: DsaParams, signing: Signing, random: Random) -> SecretKey:
    """Returns another s1, s2 and t0, with which signing discloses all the same things.

    The masks stay, and with them the challenges. So does t0 − s2, and with it the hints.
    """
    sk, wanted = signing.sk, _disclosed(params, signing)
    while True:
        s2 = _uniform(random, params.k, params.eta)
        t0 = [t - old + new for t, old, new in zip(sk.t0, sk.s2, s2, strict=True)]
        for i, row in enumerate(t0):
            fits = [abs(value) <= _LARGEST_T0 for value in row.centred()]
            s2[i], t0[i] = _chosen(fits, s2[i], sk.s2[i]), _chosen(fits, row, sk.t0[i])
        other = sk._replace(s1=_uniform(random, params.ell, params.eta), s2=s2, t0=t0)
        if _disclosed(params, signing._replace(sk=other)) == wanted:
            return other


def at_the_bounds(params: DsaParams, sk: SecretKey, random: Random) -> Iterator[Signing]:
    """Yields calls whose first attempt is just rejected by each check, and just passes it.

    The last three have values on either side of those that need a hint.
    """
    zeros = sk._replace(s1=[_ZERO] * params.ell, s2=[_ZERO] * params.k, t0=[_ZERO] * params.k)
    reachable = ["z", "r0", "hints"] + ["ct0"] * (params.tau * _LARGEST_T0 >= params.gamma2)
    for check in reachable:
        rows = (0, -1) if check in ("z", "r0") else (None,)  # a loop may miss either end
        for short, row in (*((0, row) for row in rows), (1, None)):
            while not (found := _at_bound(params, zeros, random, check, short, row)):
                pass
            yield found
    gamma2 = params.gamma2
    for sums in (
        ((-gamma2, _is_zero), (-gamma2, _is_not_zero), (gamma2, _is_not_zero)),
        ((-gamma2 - 1, _is_zero), (1 - gamma2, _is_not_zero), (gamma2 + 1, _is_not_zero)),
        ((-gamma2, _is_one), (-gamma2, _starts_a_byte), (-gamma2, _is_zero_among_others)),
    ):
        yield _with_sums(params, zeros, random, *sums)


def _is_zero(w1: Sequence[int], place: int) -> bool:
    return w1[place] == 0


def _is_not_zero(w1: Sequence[int], place: int) -> bool:
    return w1[place] != 0


def _is_one(w1: Sequence[int], place: int) -> bool:
    return w1[place] == 1


def _starts_a_byte(w1: Sequence[int], place: int) -> bool:
    """The device keeps a bit for each w1 that is not 0, and shifts the first of eight furthest."""
    return place % 8 == 0 and w1[place] != 0


def _is_zero_among_others(w1: Sequence[int], place: int) -> bool:
    return place % 8 == 0 and w1[place] == 0 and w1[place + 7] % 2 == 1


def _with_sums(
    params: DsaParams, zeros: SecretKey, random: Random, *sums: tuple[int, _Suits]
) -> Signing:
    """Returns a call in which r0 + c·t0 takes each value, at a place whose w1 suits it.

    These decide a hint. Each has a row of its own, and takes the place that is nearest already.
    """
    while True:
        mu = random.randbytes(params.digest_bytes)
        seed = seed_for(params, zeros, mu, random)
        first, t0, missed = next(attempts(params, zeros, mu, seed)), list(zeros.t0), 0
        for row, (value, suits) in enumerate(sums):
            w1, low = zip(*(decompose(params, w) for w in first.w[row]), strict=True)
            gaps = {place: value - r0 for place, r0 in enumerate(low) if suits(w1, place)}
            place = min(gaps, key=lambda at: abs(gaps[at]), default=0)
            t0[row] = _giving(first.c, place, gaps.get(place, 0), _LARGEST_T0)
            missed += (first.c * t0[row]).centred()[place] != gaps.get(place)
        sk = zeros._replace(t0=t0)
        if not missed and not attempt(params, sk, mu, first.y).rejection:
            return Signing(sk, mu, seed)


def _at_bound(
    params: DsaParams, zeros: SecretKey, random: Random, check: str, short: int, in_row: int | None
) -> Signing | None:
    """The challenge does not depend on s1, s2 or t0, so they can be made to suit it."""
    mu, seed = random.randbytes(params.digest_bytes), random.randbytes(params.sign_seed_bytes)
    first = next(attempts(params, zeros, mu, seed))
    if _failed(first) - {check}:
        return None
    wanted, sk = _bounds(params)[check] - short, zeros
    if check == "hints":
        sk = _with_hints(params, zeros, mu, first, wanted, random)
    elif check == "ct0":
        sk = sk._replace(t0=[*sk.t0[1:], _giving(first.c, 0, wanted, _LARGEST_T0)])
    else:
        vector = first.y if check == "z" else first.r0
        values = [value for row in vector for value in row.centred()]
        extreme = max(values, key=abs)
        row, place = divmod(values.index(extreme), N)
        if in_row is not None and row != in_row % len(vector):
            return None
        small = [_ZERO] * len(vector)
        missing = (wanted if extreme > 0 else -wanted) - extreme
        small[row] = _giving(first.c, place, missing if check == "z" else -missing, params.eta)
        sk = sk._replace(s1=small) if check == "z" else sk._replace(s2=small)
    made = attempts(params, sk, mu, seed)
    first = next(made)
    if _sizes(first)[check] != wanted or _failed(first) != (set() if short else {check}):
        return None
    is_soon_over = short or any(not later.rejection for later in islice(made, 2))
    return Signing(sk, mu, seed) if is_soon_over else None


def _with_hints(
    params: DsaParams, sk: SecretKey, mu: bytes, first: Attempt, wanted: int, random: Random
) -> SecretKey:
    """Hints grow in number with t0, so this steers its size towards as many as are wanted."""
    size = _LARGEST_T0 // 2
    for _ in range(40):
        t0 = [Poly(RING, random.choices((-size, size), k=N)) for _ in range(params.k)]
        sk = sk._replace(t0=t0)
        found = _sizes(attempt(params, sk, mu, first.y))["hints"]
        if found == wanted:
            break
        size = min(_LARGEST_T0, size * (3 * wanted) // (2 * wanted + found))
    return sk


def _bounds(params: DsaParams) -> dict[str, int]:
    """Returns the least size that each check rejects."""
    return {
        "z": params.gamma1 - params.beta,
        "r0": params.gamma2 - params.beta,
        "ct0": params.gamma2,
        "hints": params.omega + 1,
    }


def _sizes(made: Attempt) -> dict[str, int]:
    _, z, hints = made.signature
    sizes = norm(z), norm(made.r0), norm(made.ct0), sum(map(len, hints))
    return dict(zip(_bounds(made.params), sizes, strict=True))


def _failed(made: Attempt) -> set[str]:
    """Returns every check that it fails, for one that another hides would not be tested."""
    return {check for check, size in _sizes(made).items() if size >= _bounds(made.params)[check]}


def _giving(c: Poly, place: int, value: int, largest: int) -> Poly:
    """Returns a small polynomial whose product with c comes as near as it can to a value there."""
    small = [0] * N
    for power, sign in enumerate(c.centred()):
        if sign:
            step = max(-largest, min(largest, value))
            small[(place - power) % N] = step * (sign if power <= place else -sign)
            value -= step
    return Poly(RING, small)


def _disclosed(params: DsaParams, signing: Signing) -> list[object]:
    """Lists which polynomial first fails each norm, for each attempt, and the hints."""
    bounds, found = _bounds(params), list[object]()
    for each in attempts(params, *signing):
        vectors = {"r0": each.r0, "ct0": each.ct0, "z": each.signature.z}
        failing = (
            (check, i)
            for check, vector in vectors.items()
            for i, row in enumerate(vector)
            if norm([row]) >= bounds[check]
        )
        found.append(next(failing, each.signature.h))
        if not each.rejection:
            break
    return found


def _uniform(random: Random, count: int, largest: int) -> list[Poly]:
    return [Poly(RING, random.choices(range(-largest, largest + 1), k=N)) for _ in range(count)]


def _chosen(takes_first: list[bool], first: Poly, second: Poly) -> Poly:
    return Poly(RING, (a if t else b for t, a, b in zip(takes_first, first, second, strict=True)))
