"""The hashes, codings and samplers of FIPS 203, Section 4.

Its NTT, NTT⁻¹ and MultiplyNTTs (Algorithms 9 to 12) are `Poly.ntt`, `NttPoly.intt` and `*`.
"""

import hashlib
from collections.abc import Iterable
from itertools import islice

from rlwe_ref.mlkem.params import RING
from rlwe_ref.noise import Binomial
from rlwe_ref.packing import pack, unpack
from rlwe_ref.ring import NttPoly, Poly
from rlwe_ref.sampling import draws

XOF_BLOCK_BYTES = hashlib.shake_128().block_size


def prf(eta: int, s: bytes, b: int) -> bytes:
    """Computes Equation 4.3."""
    return hashlib.shake_256(s + bytes([b])).digest(RING.n * 2 * eta // 8)


def h(s: bytes) -> bytes:
    """Computes H of Equation 4.4."""
    return hashlib.sha3_256(s).digest()


def j(s: bytes) -> bytes:
    """Computes J of Equation 4.4."""
    return hashlib.shake_256(s).digest(32)


def g(c: bytes) -> tuple[bytes, bytes]:
    """Computes Equation 4.5."""
    digest = hashlib.sha3_512(c).digest()
    return digest[:32], digest[32:]


def compress(d: int, x: int) -> int:
    """Computes Equation 4.7: 2^d/q · x, rounded, modulo 2^d."""
    return ((x << d + 1) + RING.q) // (2 * RING.q) % (1 << d)


def decompress(d: int, y: int) -> int:
    """Computes Equation 4.8: q/2^d · y, with a half rounded up."""
    return (RING.q * y + (1 << d - 1)) >> d


def encode_vector(vector: Iterable[NttPoly]) -> bytes:
    """Applies ByteEncode₁₂ (Algorithm 5) to each polynomial."""
    return b"".join(pack(f, RING.bits) for f in vector)


def decode_vector(data: bytes) -> list[NttPoly]:
    """Applies ByteDecode₁₂ (Algorithm 6), which reduces modulo q, to each polynomial."""
    return [NttPoly(RING, values) for values in _polynomials(RING.bits, data)]


def encode_compressed(d: int, vector: Iterable[Poly]) -> bytes:
    """Applies ByteEncode_d(Compress_d(·)) to each polynomial."""
    return b"".join(pack((compress(d, x) for x in f), d) for f in vector)


def decode_compressed(d: int, data: bytes) -> list[Poly]:
    """Applies Decompress_d(ByteDecode_d(·)) to each polynomial."""
    return [Poly(RING, (decompress(d, y) for y in values)) for values in _polynomials(d, data)]


def sample_ntt(b: bytes) -> NttPoly:
    """Returns the first n of SHAKE128's 12-bit values that are below q (Algorithm 7)."""
    return NttPoly(RING, _accepted(b, xof_blocks(b))[: RING.n])


def xof_blocks(b: bytes) -> int:
    """Counts the blocks of SHAKE128 that `sample_ntt` reads. There is no bound."""
    blocks = RING.n * RING.bits // 8 // XOF_BLOCK_BYTES + 1
    while len(_accepted(b, blocks)) < RING.n:
        blocks += 1
    return blocks


def sample_poly_cbd(eta: int, b: bytes) -> Poly:
    """Samples centred binomial noise (Algorithm 8)."""
    return Poly(RING, islice(draws(Binomial(eta), iter(b)), RING.n))


def _accepted(b: bytes, blocks: int) -> list[int]:
    stream = hashlib.shake_128(b).digest(blocks * XOF_BLOCK_BYTES)
    return [d for d in unpack(stream, RING.bits) if d < RING.q]


def _polynomials(d: int, data: bytes) -> list[list[int]]:
    size = RING.n * d // 8
    return [unpack(data[start : start + size], d) for start in range(0, len(data), size)]
