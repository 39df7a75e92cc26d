"""The parameter sets of FIPS 204 (Section 4), and the sizes that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp
from types import MappingProxyType
from typing import ClassVar

from rlwe_ref.errors import ParameterError, check_type
from rlwe_ref.noise import Binomial
from rlwe_ref.params import Params
from rlwe_ref.rings import Ring

N, Q = 256, 8380417
D = 13  # the bits that a public key drops from t
RHO_BYTES = KEY_BYTES = 32  # of the matrix's seed, and of the secret K
TR_BYTES = 64


@dataclass(frozen=True)
class DsaParams:
    """Holds a column of Table 1. `strength` is its λ, and `ell` its ℓ."""

    k: int
    ell: int
    eta: int
    tau: int
    strength: int
    gamma1: int
    gamma2: int
    omega: int

    n: ClassVar[int] = N
    q: ClassVar[int] = Q
    d: ClassVar[int] = D
    keypair_seed_bytes: ClassVar[int] = 32
    sign_seed_bytes: ClassVar[int] = 32
    digest_bytes: ClassVar[int] = 64
    longest_context: ClassVar[int] = 255
    most_attempts: ClassVar[int] = 814  # Appendix C: a true key needs more once in 2^256 times
    t1_bits: ClassVar[int] = (Q - 1).bit_length() - D

    @property
    def ring(self) -> Ring:
        return Ring(self.n, self.q)

    @property
    def name(self) -> str:
        return f"mldsa{self.k}{self.ell}"

    @property
    def beta(self) -> int:
        """No coefficient of c·s1 or c·s2 is larger."""
        return self.tau * self.eta

    @property
    def mean_attempts(self) -> float:
        """The "repetitions" of Table 1: how many attempts the checks of z and r0 cost."""
        return exp(N * self.beta * (self.ell / self.gamma1 + self.k / self.gamma2))

    @property
    def high_values(self) -> int:
        """The number of values that HighBits takes, which Algorithm 40 calls m."""
        return (Q - 1) // (2 * self.gamma2)

    @property
    def s_bits(self) -> int:
        return (2 * self.eta).bit_length()

    @property
    def z_bits(self) -> int:
        return (2 * self.gamma1 - 1).bit_length()

    @property
    def w1_bits(self) -> int:
        return (self.high_values - 1).bit_length()

    @property
    def challenge_bytes(self) -> int:
        return self.strength // 4

    @property
    def public_key_bytes(self) -> int:
        return RHO_BYTES + self.k * packed_bytes(self.t1_bits)

    @property
    def secret_key_bytes(self) -> int:
        vectors = (self.ell + self.k) * packed_bytes(self.s_bits) + self.k * packed_bytes(D)
        return RHO_BYTES + KEY_BYTES + TR_BYTES + vectors

    @property
    def signature_bytes(self) -> int:
        return self.challenge_bytes + self.ell * packed_bytes(self.z_bits) + self.omega + self.k

    def __str__(self) -> str:
        return f"ML-DSA-{self.k}{self.ell}"


def packed_bytes(bits: int) -> int:
    """Returns the size of a polynomial whose coefficients have this width."""
    return N * bits // 8


LEVELS: Mapping[str, DsaParams] = MappingProxyType(
    {
        level.name: level
        for level in (
            DsaParams(4, 4, 2, 39, strength=128, gamma1=2**17, gamma2=(Q - 1) // 88, omega=80),
            DsaParams(6, 5, 4, 49, strength=192, gamma1=2**19, gamma2=(Q - 1) // 32, omega=55),
            DsaParams(8, 7, 2, 60, strength=256, gamma1=2**19, gamma2=(Q - 1) // 32, omega=75),
        )
    }
)

# Every level computes in this ring. Its transform is the standard's; its own noise is not used.
RING = Params(N, Q, Binomial(2))


def check_level(params: DsaParams) -> None:
    check_type("parameter set", params, DsaParams, "one of rlwe_ref.mldsa.LEVELS")
    if params not in LEVELS.values():
        raise ParameterError(f"{params!r} is not in FIPS 204; take one of rlwe_ref.mldsa.LEVELS")
