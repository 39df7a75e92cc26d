"""Keys and signatures as bytes (FIPS 204, Sections 7.1 and 7.2).

SimpleBitPack and SimpleBitUnpack (Algorithms 16 and 18) are `pack` and `unpack`.
"""

from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import accumulate, pairwise
from typing import NamedTuple

from rlwe_ref.errors import AuthenticationError
from rlwe_ref.mldsa.params import KEY_BYTES, RHO_BYTES, RING, TR_BYTES, D, DsaParams, packed_bytes
from rlwe_ref.packing import pack, unpack
from rlwe_ref.ring import Poly

Hints = Sequence[Sequence[int]]  # for each row, the places where h is 1, rising


class PublicKey(NamedTuple):
    rho: bytes
    t1: list[Poly]


class SecretKey(NamedTuple):
    rho: bytes
    key: bytes  # the standard's K
    tr: bytes
    s1: list[Poly]
    s2: list[Poly]
    t0: list[Poly]


class Signature(NamedTuple):
    c_tilde: bytes
    z: list[Poly]
    h: Hints


def bit_pack(vector: Iterable[Poly], b: int, bits: int) -> bytes:
    """Algorithm 17 stores b − w for each coefficient w, here of a whole vector."""
    return b"".join(pack((b - value for value in w.centred()), bits) for w in vector)


def bit_unpack(v: bytes, b: int, bits: int) -> Poly:
    """Undoes `bit_pack` for one polynomial (Algorithm 19)."""
    return Poly(RING, (b - value for value in unpack(v, bits)))


def hint_bit_pack(params: DsaParams, h: Hints) -> bytes:
    """Algorithm 20 lists the places, and then where each row's places end."""
    places = bytes(place for row in h for place in row)
    return places.ljust(params.omega, b"\0") + bytes(accumulate(map(len, h)))


def hint_bit_unpack(params: DsaParams, y: bytes) -> Hints:
    """Algorithm 21 accepts only what `hint_bit_pack` gives, so no signature has a second form."""
    ends = [0, *y[params.omega :]]
    if ends != sorted(ends) or ends[-1] > params.omega:
        raise AuthenticationError("the signature's counts of hints fall, or are too large")
    h = [list(y[start:end]) for start, end in pairwise(ends)]
    if any(a >= b for row in h for a, b in pairwise(row)):
        raise AuthenticationError("the signature's hints are out of order")
    if any(y[ends[-1] : params.omega]):
        raise AuthenticationError("the signature's hints are not padded with zeros")
    return h


def pk_encode(params: DsaParams, pk: PublicKey) -> bytes:
    """Returns a public key's bytes (Algorithm 22)."""
    return pk.rho + b"".join(pack(row, params.t1_bits) for row in pk.t1)


def pk_decode(params: DsaParams, pk: bytes) -> PublicKey:
    """Returns a public key's parts (Algorithm 23)."""
    read, bits = BytesIO(pk).read, params.t1_bits
    rho = read(RHO_BYTES)
    t1 = [Poly(RING, unpack(read(packed_bytes(bits)), bits)) for _ in range(params.k)]
    return PublicKey(rho, t1)


def sk_encode(params: DsaParams, sk: SecretKey) -> bytes:
    """Returns a secret key's bytes (Algorithm 24)."""
    small = bit_pack(sk.s1 + sk.s2, params.eta, params.s_bits)
    return sk.rho + sk.key + sk.tr + small + bit_pack(sk.t0, 2 ** (D - 1), D)


def sk_decode(params: DsaParams, sk: bytes) -> SecretKey:
    """Returns a secret key's parts (Algorithm 25)."""
    source = BytesIO(sk)
    rho, key, tr = map(source.read, (RHO_BYTES, KEY_BYTES, TR_BYTES))
    s1 = _read_vector(source, params.ell, params.eta, params.s_bits)
    s2 = _read_vector(source, params.k, params.eta, params.s_bits)
    return SecretKey(rho, key, tr, s1, s2, _read_vector(source, params.k, 2 ** (D - 1), D))


def sig_encode(params: DsaParams, sigma: Signature) -> bytes:
    """Returns a signature's bytes (Algorithm 26)."""
    z = bit_pack(sigma.z, params.gamma1, params.z_bits)
    return sigma.c_tilde + z + hint_bit_pack(params, sigma.h)


def sig_decode(params: DsaParams, sigma: bytes) -> Signature:
    """Returns a signature's parts, or raises AuthenticationError for bad hints (Algorithm 27)."""
    source = BytesIO(sigma)
    c_tilde = source.read(params.challenge_bytes)
    z = _read_vector(source, params.ell, params.gamma1, params.z_bits)
    return Signature(c_tilde, z, hint_bit_unpack(params, source.read()))


def w1_encode(params: DsaParams, w1: Iterable[Iterable[int]]) -> bytes:
    """Returns the high bits as they are hashed (Algorithm 28)."""
    return b"".join(pack(row, params.w1_bits) for row in w1)


def _read_vector(source: BytesIO, count: int, b: int, bits: int) -> list[Poly]:
    return [bit_unpack(source.read(packed_bytes(bits)), b, bits) for _ in range(count)]
