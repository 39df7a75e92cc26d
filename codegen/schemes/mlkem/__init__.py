"""ML-KEM (FIPS 203), whole and streamed, with HPKE for messages."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from codegen.emit.scheme import ALL_TECHNIQUES, Design, Trait
from codegen.interface import Interface
from codegen.kernels.parts import Techniques
from codegen.profiles import WITHOUT_HS, check_profile
from codegen.schemes.mlkem.interface import kem, streamed
from codegen.schemes.mlkem.messages.interface import messages
from codegen.schemes.shake.interface import SHAKE
from rlwe_ref.mlkem import KemParams


@dataclass(frozen=True)
class MlKem:
    params: KemParams

    profiles = WITHOUT_HS
    shake = SHAKE

    @property
    def preset(self) -> str:
        return self.params.name

    arguments = default_prefix = preset

    @property
    def summary(self) -> str:
        return f"{self.params} (FIPS 203)"

    @cached_property
    def whole(self) -> Interface:
        return kem(self.params)

    @cached_property
    def streamed(self) -> Interface:
        return streamed(self.params)

    @cached_property
    def messages(self) -> Interface:
        return messages()

    @cached_property
    def interface(self) -> Interface:
        return self.whole + self.streamed + self.messages + self.shake

    @property
    def most_cycles(self) -> int:
        return 25_000_000 * self.params.k**2

    def to_json(self) -> dict[str, Any]:
        params = self.params
        names = ("n", "q", "k", "eta1", "eta2", "du", "dv")
        return {"scheme": "ML-KEM", **{name: getattr(params, name) for name in names}}

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        from codegen.schemes.mlkem.design import design_of

        return design_of(self, self.params, check_profile(profile, self.profiles, "ML-KEM"))

    @property
    def traits(self) -> tuple[Trait, ...]:
        return (Trait("SET", "parameter set", str(self.params)),)
