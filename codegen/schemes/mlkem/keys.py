"""The constants with which a device tells a secret key from a public one."""

from dataclasses import dataclass

from codegen.kernels.portable import RADIX
from rlwe_ref.mlkem import KemParams


@dataclass(frozen=True)
class NoiseTest:
    """Finds out, without a branch or a division, whether a word is a small multiple of a unit."""

    q_inverse: int  # modulo 2^16
    multiples: (
        int  # of q in an unsigned word, which times `q_inverse` are the least words. It is even
    )
    lift: int  # so many times q take a signed word into an unsigned one
    transformed_unit: int  # the factor that the inverse transform leaves, negated
    odds: int  # against a public key whose first two coefficients both look like noise

    @classmethod
    def of(cls, params: KemParams) -> "NoiseTest":
        q = params.q
        return cls(
            q_inverse=pow(q, -1, RADIX),
            multiples=(RADIX - 1) // q + 1,
            lift=RADIX // 2 // q,
            transformed_unit=-RADIX % q,
            odds=q**2 // (2 * params.eta1 + 1) ** 2,
        )
