"""The internal algorithms of FIPS 204 (Section 6), on decoded keys and the digest μ.

NTT and NTT⁻¹ (Algorithms 41 and 42) are `Poly.ntt` and `NttPoly.intt`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count, islice
from operator import add

from rlwe_ref.errors import AuthenticationError, InvalidKeyError
from rlwe_ref.mldsa.encodings import Hints, PublicKey, SecretKey, Signature, pk_encode, w1_encode
from rlwe_ref.mldsa.params import RING, TR_BYTES, D, DsaParams
from rlwe_ref.mldsa.rounding import high_bits, low_bits, make_hint, norm, power2round, use_hint
from rlwe_ref.mldsa.sampling import expand_a, expand_mask, expand_s, h, sample_in_ball
from rlwe_ref.ring import Poly


@dataclass(frozen=True)
class Attempt:
    """Holds one turn of the loop of Algorithm 7, computed to its end even if it is rejected."""

    params: DsaParams
    y: list[Poly]
    w: list[Poly]
    c: Poly
    r0: list[Poly]
    ct0: list[Poly]
    signature: Signature

    @property
    def rejection(self) -> str | None:
        """The first check of lines 23 and 28 that it fails: "z", "r0", "ct0" or "hints"."""
        params, (_, z, hints) = self.params, self.signature
        fails = {
            "z": norm(z) >= params.gamma1 - params.beta,
            "r0": norm(self.r0) >= params.gamma2 - params.beta,
            "ct0": norm(self.ct0) >= params.gamma2,
            "hints": sum(map(len, hints)) > params.omega,
        }
        return next((check for check in fails if fails[check]), None)


def keygen_internal(params: DsaParams, xi: bytes) -> tuple[PublicKey, SecretKey]:
    """Returns the key pair of the seed ξ (Algorithm 6)."""
    seeds = h(xi + bytes([params.k, params.ell]), 128)
    rho, rho_prime, key = seeds[:32], seeds[32:96], seeds[96:]
    return key_from(params, rho, key, *expand_s(params, rho_prime))


def key_from(
    params: DsaParams, rho: bytes, key: bytes, s1: list[Poly], s2: list[Poly]
) -> tuple[PublicKey, SecretKey]:
    """Completes a key pair from its seeds and small vectors (lines 5 to 10 of Algorithm 6)."""
    t = map(add, times_a(params, rho, s1), s2)
    parts = [[power2round(value) for value in row] for row in t]
    t1, t0 = ([Poly(RING, (pair[i] for pair in row)) for row in parts] for i in (0, 1))
    pk = PublicKey(rho, t1)
    return pk, SecretKey(rho, key, h(pk_encode(params, pk), TR_BYTES), s1, s2, t0)


def sign_internal(params: DsaParams, sk: SecretKey, mu: bytes, rnd: bytes) -> Signature:
    """Returns the first attempt that passes (Algorithm 7). With a damaged t0 there may be none."""
    for each in islice(attempts(params, sk, mu, rnd), params.most_attempts):
        if not each.rejection:
            return each.signature
    raise InvalidKeyError(f"the secret key is damaged: {params.most_attempts} attempts all failed")


def attempts(params: DsaParams, sk: SecretKey, mu: bytes, rnd: bytes) -> Iterator[Attempt]:
    """Yields attempts without end (lines 7 to 11 and 31 of Algorithm 7)."""
    rho_second = h(sk.key + rnd + mu, 64)
    for kappa in count(0, params.ell):
        yield attempt(params, sk, mu, expand_mask(params, rho_second, kappa))


def attempt(params: DsaParams, sk: SecretKey, mu: bytes, y: list[Poly]) -> Attempt:
    """Returns the attempt with the mask y (lines 12 to 26 of Algorithm 7)."""
    w = times_a(params, sk.rho, y)
    c_tilde = challenge_hash(params, mu, [[high_bits(params, v) for v in row] for row in w])
    c = sample_in_ball(params, c_tilde)
    z = [mask + c * s for mask, s in zip(y, sk.s1, strict=True)]
    r = [row - c * s for row, s in zip(w, sk.s2, strict=True)]
    r0 = [Poly(RING, (low_bits(params, value) for value in row)) for row in r]
    ct0 = [c * row for row in sk.t0]
    hints = [
        [j for j, (a, b) in enumerate(zip(-t, row + t, strict=True)) if make_hint(params, a, b)]
        for row, t in zip(r, ct0, strict=True)
    ]
    return Attempt(params, y, w, c, r0, ct0, Signature(c_tilde, z, hints))


def verify_internal(params: DsaParams, pk: PublicKey, mu: bytes, sigma: Signature) -> None:
    """Raises AuthenticationError for a wrong signature (Algorithm 8)."""
    if norm(sigma.z) >= params.gamma1 - params.beta:
        raise AuthenticationError("the signature's z is too large")
    w1 = use_hints(params, sigma.h, w_approx(params, pk, sigma))
    if challenge_hash(params, mu, w1) != sigma.c_tilde:
        raise AuthenticationError("the signature is not for this key, message and context")


def w_approx(params: DsaParams, pk: PublicKey, sigma: Signature) -> list[Poly]:
    """Returns the verifier's estimate of w (lines 8 and 9 of Algorithm 8)."""
    c, az = sample_in_ball(params, sigma.c_tilde), times_a(params, pk.rho, sigma.z)
    return [row - c * t * 2**D for row, t in zip(az, pk.t1, strict=True)]


def use_hints(params: DsaParams, hints: Hints, w: list[Poly]) -> list[list[int]]:
    """Recovers w1 from that estimate (line 10 of Algorithm 8)."""
    return [
        [use_hint(params, j in places, value) for j, value in enumerate(row)]
        for places, row in zip(hints, w, strict=True)
    ]


def challenge_hash(params: DsaParams, mu: bytes, w1: Sequence[Sequence[int]]) -> bytes:
    """Returns c̃ (line 15 of Algorithm 7, and line 12 of Algorithm 8)."""
    return h(mu + w1_encode(params, w1), params.challenge_bytes)


def times_a(params: DsaParams, rho: bytes, vector: Sequence[Poly]) -> list[Poly]:
    """Returns NTT⁻¹(Â ∘ NTT(vector))."""
    transformed = [each.ntt() for each in vector]
    products = (
        [a * v for a, v in zip(row, transformed, strict=True)] for row in expand_a(params, rho)
    )
    return [reduce(add, row).intt() for row in products]
