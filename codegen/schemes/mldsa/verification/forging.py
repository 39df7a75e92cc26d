"""Signatures that are wrong in one way and right in every other, or right at the very edge.

A random change to a signature changes its hash too, so a verifier refuses it even without the check
that it was meant to test. These are made for a key whose t1·2^d is −1. That makes the verifier's w
equal to A·z + c, so z and the hints can be chosen first.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from codegen.schemes.mldsa.verification.model import QUARTERS
from codegen.schemes.mldsa.workspace import Workspace
from rlwe_ref.mldsa import DsaParams, digest
from rlwe_ref.mldsa.encodings import Hints, PublicKey, Signature, pk_encode, sig_encode
from rlwe_ref.mldsa.internal import challenge_hash, times_a, use_hints
from rlwe_ref.mldsa.params import RHO_BYTES, RING, D, N, Q, packed_bytes
from rlwe_ref.mldsa.sampling import expand_a, sample_in_ball
from rlwe_ref.ring import NttPoly, Poly

_MESSAGE_BYTES = 8
_MAC_BLOCK_BYTES = 16


class Forgery(NamedTuple):
    about: str
    is_valid: bool
    msg: bytes
    sig: bytes


class Changed(NamedTuple):
    """Holds a signature that suits a flip of the low bit at `offset`, from one reading on."""

    msg: bytes
    sig: bytes
    offset: int
    reading: int  # counted from 1


class Forger:
    def __init__(self, params: DsaParams, random: Random) -> None:
        self._params, self._random = params, random
        self._bound = params.gamma1 - params.beta
        self._rho = random.randbytes(RHO_BYTES)
        t1 = _with(Poly(RING, [0] * N), 0, (Q - 1) >> D)
        self.public_key = pk_encode(params, PublicKey(self._rho, [t1] * params.k))

    def hints(self) -> Iterator[Forgery]:
        k, omega = self._params.k, self._params.omega
        middle: list[list[int]] = [[] for _ in range(k - 2)]
        most = [list(range(omega - 1)), *middle, [0]]
        yield Forgery("as many hints as there is room for", True, *self._signed(most))
        yield Forgery("hints at both ends of a row", True, *self._signed([[], *middle, [0, N - 1]]))
        # A lenient verifier would take the first count for one more place.
        yield self._tail("a count above omega", [most[0], *middle, [0, omega - 1]], most, -1, 1)
        pair = [[5, 9], *middle, []]
        yield self._tail("places that fall", pair, [[9, 5], *middle, []])
        yield self._tail("two rows that fall", [[5, 9], *middle, [5, 9]], [[9, 5], *middle, [9, 5]])
        yield self._tail("a place that repeats", pair, [[5, 9, 9], *middle, []])
        last = [[N - 1], *middle, []]
        yield self._tail("the last place, twice", last, [[N - 1, N - 1], *middle, []])
        single = [[0], *middle, []]
        yield self._tail("a last count that falls", single, single, -1, -1)
        again = [[0], [], [0], *middle[1:]]
        yield self._tail("a count that falls and recovers", again, single, 1 - k, -1)
        yield self._tail("padding that starts with 1", pair, pair, 2 - omega - k, 1)
        yield self._tail("padding that ends with 128", pair, pair, -1 - k, 128)
        about, _, msg, sig = self._tail("padding with two bytes alike", pair, pair, -2 - k, 7)
        yield Forgery(about, False, msg, sig[: -1 - k] + b"\7" + sig[-k:])

    def norms(self) -> Iterator[Forgery]:
        ell = self._params.ell
        for sign, j, place in ((1, 0, 0), (-1, ell - 1, N - 1), (1, ell - 1, N - 1), (-1, 1, 77)):
            for size in (self._bound, self._bound - 1):
                z = self._z()
                z[j] = _with(z[j], place, sign * size)
                about = f"{sign * size} at place {place} of z[{j}]"
                yield Forgery(about, size < self._bound, *self._signed(self._no_hints(), z))
        z = [_with(poly, 0, self._bound) if j < 2 else poly for j, poly in enumerate(self._z())]
        yield Forgery("two values at the bound", False, *self._signed(self._no_hints(), z))

    def roundings(self) -> Iterator[Forgery]:
        gamma2 = self._params.gamma2
        for value in (Q - gamma2, Q - gamma2 - 1, 0, Q - 1, 1, gamma2, gamma2 + 1):
            for is_hinted in (True, False):
                place, hints = self._random.randrange(1, N), self._no_hints()
                hints[0] = [place] * is_hinted
                about = f"{value} in w, {'with' if is_hinted else 'without'} a hint"
                yield Forgery(about, True, *self._signed(hints, self._aimed(place, value), place))

    def hashes(self) -> Iterator[Forgery]:
        last = self._params.challenge_bytes - 1
        for places, change in (((last,), 1), ((3, last - 1), 0x80), ((0,), 0x10)):
            msg, sig = self._signed(self._no_hints())
            changed = bytes(b ^ change * (i in places) for i, b in enumerate(sig))
            yield Forgery(f"a challenge hash that differs at {places}", False, msg, changed)

    def changed_readings(self) -> Iterator[Changed]:
        """Yields signatures that pass unless the verifier notices that two readings differ.

        The first changes z between two rows, which is how a callback could really forge.
        """
        params, last = self._params, QUARTERS * self._params.k
        size, piece = packed_bytes(params.z_bits), Workspace.chunk * params.z_bits // 8
        shared = piece | _MAC_BLOCK_BYTES - 1  # it ends a block of the MAC that two pieces share
        changes = ((0, 0, QUARTERS + 1), (params.ell - 1, size - 1, last), (1, shared, 2))
        for j, byte, reading in changes:
            z, (place, bit) = self._z(), divmod(8 * byte, params.z_bits)
            z[j] = _with(z[j], place, 0)  # so the flip turns 0 into -2^bit
            w = times_a(params, self._rho, z)
            change = _with(Poly(RING, [0] * N), place, -(1 << bit)).ntt()
            for i, row in enumerate(expand_a(params, self._rho)):
                first = (reading - 1 - QUARTERS * i) * N // QUARTERS
                changed = (value * (at >= first) for at, value in enumerate(change * row[j]))
                w[i] += NttPoly(RING, changed).intt()
            msg, sig = self._signed(self._no_hints(), z, w=w)
            yield Changed(msg, sig, params.challenge_bytes + j * size + byte, reading)
        msg, sig = self._signed(self._no_hints())
        yield Changed(msg, bytes([sig[0] ^ 1]) + sig[1:], 0, 2)

    def _no_hints(self) -> list[list[int]]:
        return [[] for _ in range(self._params.k)]

    def _z(self) -> list[Poly]:
        values = range(1 - self._bound, self._bound)
        return [Poly(RING, self._random.choices(values, k=N)) for _ in range(self._params.ell)]

    def _aimed(self, place: int, value: int) -> list[Poly]:
        """Returns a z whose first two coefficients give this value in the first row of A·z."""
        z = self._z()
        z[0] = _with(_with(z[0], 0, 0), 1, 0)
        a = expand_a(self._params, self._rho)[0][0].intt()
        missing, inverse = (
            value - times_a(self._params, self._rho, z)[0][place],
            pow(a[place], -1, Q),
        )
        solutions = ((b, (missing - b * a[place - 1]) * inverse % Q) for b in range(self._bound))
        second, first = next(pair for pair in solutions if pair[1] < self._bound)
        z[0] = _with(_with(z[0], 0, first), 1, second)
        return z

    def _signed(
        self,
        hints: Hints,
        z: list[Poly] | None = None,
        untouched: int | None = None,
        w: list[Poly] | None = None,
    ) -> tuple[bytes, bytes]:
        """Finds a message whose challenge changes no high bits, and is 0 at `untouched`."""
        params, z = self._params, z or self._z()
        w = w or times_a(params, self._rho, z)
        w1 = use_hints(params, hints, w)
        while True:
            msg = self._random.randbytes(_MESSAGE_BYTES)
            c_tilde = challenge_hash(params, digest(params, msg, self.public_key), w1)
            c = sample_in_ball(params, c_tilde)
            if untouched is not None and c[untouched]:
                continue
            if use_hints(params, hints, [row + c for row in w]) == w1:
                fitting = hints if sum(map(len, hints)) <= params.omega else self._no_hints()
                return msg, sig_encode(params, Signature(c_tilde, z, fitting))

    def _tail(
        self, about: str, meant: Hints, written: Sequence[Sequence[int]], at: int = -1, by: int = 0
    ) -> Forgery:
        """Signs with the hints `meant`, but writes others, and adds `by` to the byte `at`."""
        params = self._params
        msg, sig = self._signed(meant)
        tail = bytearray(sig_encode(params, Signature(b"", [], written)))
        tail[at] += by
        return Forgery(about, False, msg, sig[: -len(tail)] + tail)


def _with(poly: Poly, place: int, value: int) -> Poly:
    return Poly(RING, (value if i == place else old for i, old in enumerate(poly)))
