"""The parameter sets of FIPS 203 (Section 8), and the sizes that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar

from rlwe_ref.errors import ParameterError, check_type
from rlwe_ref.noise import Binomial
from rlwe_ref.params import Params


@dataclass(frozen=True)
class KemParams:
    """Holds a row of Table 2."""

    k: int
    eta1: int
    eta2: int
    du: int
    dv: int

    n: ClassVar[int] = 256
    q: ClassVar[int] = 3329
    shared_secret_bytes: ClassVar[int] = 32
    keypair_seed_bytes: ClassVar[int] = 64
    encaps_seed_bytes: ClassVar[int] = 32

    @property
    def name(self) -> str:
        return f"mlkem{self.k * self.n}"

    @property
    def bits(self) -> int:
        """The width of a packed coefficient."""
        return (self.q - 1).bit_length()

    @property
    def poly_bytes(self) -> int:
        return self.n * self.bits // 8

    @property
    def public_key_bytes(self) -> int:
        return self.k * self.poly_bytes + 32

    @property
    def secret_key_bytes(self) -> int:
        return self.k * self.poly_bytes + self.public_key_bytes + 64

    @property
    def prepared_public_key_bytes(self) -> int:
        return self.public_key_bytes + 32 + self.k**2 * self.poly_bytes

    @property
    def prepared_secret_key_bytes(self) -> int:
        return self.secret_key_bytes + self.k**2 * self.poly_bytes

    @property
    def ciphertext_bytes(self) -> int:
        return self.n * (self.k * self.du + self.dv) // 8

    def __str__(self) -> str:
        return f"ML-KEM-{self.k * self.n}"


LEVELS: Mapping[str, KemParams] = MappingProxyType(
    {
        level.name: level
        for level in (
            KemParams(k=2, eta1=3, eta2=2, du=10, dv=4),
            KemParams(k=3, eta1=2, eta2=2, du=10, dv=4),
            KemParams(k=4, eta1=2, eta2=2, du=11, dv=5),
        )
    }
)

# Every level computes in this ring. Its transform is the standard's; its own noise is not used.
RING = Params(KemParams.n, KemParams.q, Binomial(2))


def check_level(params: KemParams) -> None:
    check_type("parameter set", params, KemParams, "one of rlwe_ref.mlkem.LEVELS")
    if params not in LEVELS.values():
        raise ParameterError(f"{params!r} is not in FIPS 203; take one of rlwe_ref.mlkem.LEVELS")
