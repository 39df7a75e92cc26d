"""K-PKE, the encryption inside ML-KEM (FIPS 203, Section 5). It is not safe by itself.

A name that ends in `_hat` is in the transform domain.
"""

from collections.abc import Iterable
from functools import reduce
from operator import add, mul

from rlwe_ref.mlkem.auxiliary import (
    decode_compressed,
    decode_vector,
    encode_compressed,
    encode_vector,
    g,
    prf,
    sample_ntt,
    sample_poly_cbd,
)
from rlwe_ref.mlkem.params import KemParams
from rlwe_ref.ring import NttPoly, Poly

RHO_BYTES = 32


def keygen(params: KemParams, d: bytes) -> tuple[bytes, bytes]:
    """Returns an encryption key and its decryption key (Algorithm 13)."""
    k = params.k
    rho, sigma = g(d + bytes([k]))
    a_hat = matrix(params, rho)
    s_hat = [noise(params.eta1, sigma, i).ntt() for i in range(k)]
    e_hat = [noise(params.eta1, sigma, k + i).ntt() for i in range(k)]
    t_hat = [dot(a_hat[i], s_hat) + e_hat[i] for i in range(k)]
    return encode_vector(t_hat) + rho, encode_vector(s_hat)


def encrypt(params: KemParams, ek: bytes, m: bytes, r: bytes) -> bytes:
    """Encrypts the message m with the randomness r (Algorithm 14)."""
    t_hat, rho = decode_vector(ek[:-RHO_BYTES]), ek[-RHO_BYTES:]
    return encrypt_with(params, t_hat, transposed_matrix(params, rho), m, r)


def encrypt_with(
    params: KemParams,
    t_hat: list[NttPoly],
    a_hat_transposed: list[list[NttPoly]],
    m: bytes,
    r: bytes,
) -> bytes:
    """Runs lines 9 to 24 of Algorithm 14, which is where a prepared key starts."""
    k = params.k
    y_hat = [noise(params.eta1, r, i).ntt() for i in range(k)]
    e1 = [noise(params.eta2, r, k + i) for i in range(k)]
    e2 = noise(params.eta2, r, 2 * k)
    u = [dot(a_hat_transposed[i], y_hat).intt() + e1[i] for i in range(k)]
    (mu,) = decode_compressed(1, m)
    v = dot(t_hat, y_hat).intt() + e2 + mu
    return encode_compressed(params.du, u) + encode_compressed(params.dv, [v])


def decrypt(params: KemParams, dk: bytes, c: bytes) -> bytes:
    """Decrypts the ciphertext c (Algorithm 15)."""
    return encode_compressed(1, [noisy_message(params, dk, c)])


def noisy_message(params: KemParams, dk: bytes, c: bytes) -> Poly:
    """Returns w, by lines 1 to 6 of Algorithm 15."""
    c1_bytes = params.n * params.du * params.k // 8
    u = decode_compressed(params.du, c[:c1_bytes])
    (v,) = decode_compressed(params.dv, c[c1_bytes:])
    return v - dot(decode_vector(dk), (f.ntt() for f in u)).intt()


def matrix(params: KemParams, rho: bytes) -> list[list[NttPoly]]:
    """Returns Â, whose entry in row i and column j is SampleNTT(ρ ‖ j ‖ i)."""
    indices = range(params.k)
    return [[sample_ntt(rho + bytes([j, i])) for j in indices] for i in indices]


def transposed_matrix(params: KemParams, rho: bytes) -> list[list[NttPoly]]:
    return [list(column) for column in zip(*matrix(params, rho), strict=True)]


def noise(eta: int, seed: bytes, counter: int) -> Poly:
    """Computes SamplePolyCBD_η(PRF_η(seed, N))."""
    return sample_poly_cbd(eta, prf(eta, seed, counter))


def dot(left: Iterable[NttPoly], right: Iterable[NttPoly]) -> NttPoly:
    total: NttPoly = reduce(add, map(mul, left, right))
    return total
