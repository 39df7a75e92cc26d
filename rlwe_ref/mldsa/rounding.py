"""High bits, low bits and hints (FIPS 204, Section 7.4), for one coefficient."""

from collections.abc import Iterable

from rlwe_ref.mldsa.params import D, DsaParams, Q
from rlwe_ref.ring import Poly


def mod_pm(m: int, alpha: int) -> int:
    """Returns m mod± alpha, which is above −alpha/2 and at most alpha/2."""
    r = m % alpha
    return r - alpha if 2 * r > alpha else r


def norm(vector: Iterable[Poly]) -> int:
    """Returns the infinity norm of Section 2.3."""
    return max(abs(value) for w in vector for value in w.centred())


def power2round(r: int) -> tuple[int, int]:
    """Algorithm 35 splits r into r1·2^d + r0."""
    r0 = mod_pm(r % Q, 2**D)
    return (r % Q - r0) >> D, r0


def decompose(params: DsaParams, r: int) -> tuple[int, int]:
    """Algorithm 36 splits r into r1·2γ2 + r0. The largest values wrap round to r1 = 0."""
    r0 = mod_pm(r % Q, 2 * params.gamma2)
    if r % Q - r0 == Q - 1:
        return 0, r0 - 1
    return (r % Q - r0) // (2 * params.gamma2), r0


def high_bits(params: DsaParams, r: int) -> int:
    """Returns r1 (Algorithm 37)."""
    return decompose(params, r)[0]


def low_bits(params: DsaParams, r: int) -> int:
    """Returns r0 (Algorithm 38)."""
    return decompose(params, r)[1]


def make_hint(params: DsaParams, z: int, r: int) -> bool:
    """Algorithm 39 says whether adding z changes the high bits of r."""
    return high_bits(params, r) != high_bits(params, r + z)


def use_hint(params: DsaParams, h: bool, r: int) -> int:
    """Algorithm 40 moves the high bits one step towards the nearer neighbour, if h is set."""
    r1, r0 = decompose(params, r)
    return (r1 + (1 if r0 > 0 else -1)) % params.high_values if h else r1
