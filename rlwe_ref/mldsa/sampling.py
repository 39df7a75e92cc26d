"""The hash and the samplers of FIPS 204 (Sections 3.7 and 7.3)."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count, islice

from rlwe_ref.mldsa.encodings import bit_unpack
from rlwe_ref.mldsa.params import RING, DsaParams, N, Q, packed_bytes
from rlwe_ref.ring import NttPoly, Poly

Matrix = tuple[tuple[NttPoly, ...], ...]
_FIRST_SQUEEZE = 1024


def h(data: bytes, length: int) -> bytes:
    """H is SHAKE256."""
    return hashlib.shake_256(data).digest(length)


def h_stream(data: bytes) -> Iterator[int]:
    """Yields the bytes of H without end."""
    return _squeezed(hashlib.shake_256(data).digest)


def g_stream(data: bytes) -> Iterator[int]:
    """Yields the bytes of G, which is SHAKE128, without end."""
    return _squeezed(hashlib.shake_128(data).digest)


def coeff_from_three_bytes(b0: int, b1: int, b2: int) -> int | None:
    """Returns a value below q, or None for a rejected candidate (Algorithm 14)."""
    z = (b2 & 0x7F) << 16 | b1 << 8 | b0
    return z if z < Q else None


def coeff_from_half_byte(eta: int, b: int) -> int | None:
    """Algorithm 15 keeps the most half bytes that give each value equally often."""
    values = 2 * eta + 1
    return eta - b % values if b < 16 // values * values else None


def sample_in_ball(params: DsaParams, rho: bytes) -> Poly:
    """Algorithm 29 gives a polynomial with τ coefficients of ±1, and zeros elsewhere."""
    return ball_from(params, h_stream(rho))


def ball_from(params: DsaParams, stream: Iterator[int]) -> Poly:
    """Draws the challenge from any bytes (lines 4 to 13 of Algorithm 29)."""
    c = [0] * N
    signs = int.from_bytes(bytes(islice(stream, 8)), "little")
    for i in range(N - params.tau, N):
        j = next(byte for byte in stream if byte <= i)
        c[i] = c[j]
        c[j] = -1 if signs & 1 else 1
        signs >>= 1
    return Poly(RING, c)


def rej_ntt_poly(rho: bytes) -> NttPoly:
    """Returns a uniform transformed polynomial (Algorithm 30)."""
    return uniform_from(g_stream(rho))


def uniform_from(stream: Iterator[int]) -> NttPoly:
    """Draws that polynomial from any bytes (lines 4 to 10 of Algorithm 30)."""
    return NttPoly(RING, _accepted(map(coeff_from_three_bytes, stream, stream, stream)))


def rej_bounded_poly(eta: int, rho: bytes) -> Poly:
    """Returns a polynomial with coefficients from −η to η (Algorithm 31)."""
    halves = (half for z in h_stream(rho) for half in (z % 16, z // 16))
    return Poly(RING, _accepted(coeff_from_half_byte(eta, half) for half in halves))


@lru_cache(maxsize=8)
def expand_a(params: DsaParams, rho: bytes) -> Matrix:
    """Returns the public matrix, transformed (Algorithm 32)."""
    return tuple(
        tuple(rej_ntt_poly(rho + bytes([s, r])) for s in range(params.ell)) for r in range(params.k)
    )


def expand_s(params: DsaParams, rho: bytes) -> tuple[list[Poly], list[Poly]]:
    """Returns the secret vectors s1 and s2 (Algorithm 33)."""
    s = [rej_bounded_poly(params.eta, rho + _two_bytes(r)) for r in range(params.ell + params.k)]
    return s[: params.ell], s[params.ell :]


def expand_mask(params: DsaParams, rho: bytes, mu: int) -> list[Poly]:
    """Returns one attempt's mask y (Algorithm 34)."""
    bits = params.z_bits
    streams = (h(rho + _two_bytes(mu + r), packed_bytes(bits)) for r in range(params.ell))
    return [bit_unpack(v, params.gamma1, bits) for v in streams]


def _two_bytes(x: int) -> bytes:
    return (x % 2**16).to_bytes(2, "little")


def _accepted(candidates: Iterable[int | None]) -> Iterator[int]:
    return islice((value for value in candidates if value is not None), N)


def _squeezed(digest: Callable[[int], bytes]) -> Iterator[int]:
    for start in count(0, _FIRST_SQUEEZE):
        yield from digest(start + _FIRST_SQUEEZE)[start:]
