"""The parameter sets of FIPS 203 (Section 8) and other modules, and the sizes that follow."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from itertools import starmap
from types import MappingProxyType
from typing import ClassVar

from rlwe_ref.errors import ParameterError, check_type, make_plain, quoted
from rlwe_ref.noise import Binomial
from rlwe_ref.params import Params
from rlwe_ref.rings import Ring

# These are the most that each field may be. The least is 1.
LIMITS: Mapping[str, int] = MappingProxyType({"k": 6, "eta1": 4, "eta2": 4, "du": 11, "dv": 11})
_TABLE_2 = ((2, 3, 2, 10, 4), (3, 2, 2, 10, 4), (4, 2, 2, 11, 5))


@dataclass(frozen=True)
class KemParams:
    """Holds a row of Table 2, which is a level of ML-KEM, or other numbers for its algorithms.

    >>> print(KemParams(k=3, eta1=2, eta2=2, du=10, dv=4))
    ML-KEM-768
    >>> print(KemParams(k=5, eta1=2, eta2=1, du=11, dv=6))
    rank 5, eta1 = 2, eta2 = 1, du = 11, dv = 6
    """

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

    def __post_init__(self) -> None:
        make_plain(self)
        for field, most in LIMITS.items():
            if type(value := getattr(self, field)) is not int or not 1 <= value <= most:
                what = "the rank k" if field == "k" else field
                raise ParameterError(f"{what} = {quoted(value)} is not supported; use 1 to {most}")

    @property
    def is_level(self) -> bool:
        return astuple(self) in _TABLE_2

    @property
    def ring(self) -> Ring:
        return Ring(self.n, self.q)

    @property
    def name(self) -> str:
        """A level has the name of its preset. Any other set has one that spells its numbers."""
        if self.is_level:
            return f"mlkem{self.k * self.n}"
        return "module_" + "_".join(map(str, astuple(self)))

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
        if self.is_level:
            return f"ML-KEM-{self.k * self.n}"
        return "rank {}, eta1 = {}, eta2 = {}, du = {}, dv = {}".format(*astuple(self))


LEVELS: Mapping[str, KemParams] = MappingProxyType(
    {level.name: level for level in starmap(KemParams, _TABLE_2)}
)

# Every set computes in this ring. Its transform is the standard's; its own noise is not used.
RING = Params(KemParams.n, KemParams.q, Binomial(2))


def check_params(params: KemParams) -> None:
    check_type("parameter set", params, KemParams, "one of rlwe_ref.mlkem.LEVELS")


def check_level(params: KemParams) -> None:
    """HPKE, PEM and the constant-time library know only the levels."""
    check_params(params)
    if not params.is_level:
        raise ParameterError(f"{params!r} is not in FIPS 203; take one of rlwe_ref.mlkem.LEVELS")
