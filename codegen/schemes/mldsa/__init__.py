"""ML-DSA (FIPS 204): signatures, with verification that fits 2 KiB of RAM."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from codegen.emit.scheme import ALL_TECHNIQUES, Design, Trait
from codegen.interface import Interface
from codegen.kernels.parts import Techniques
from codegen.profiles import WITHOUT_HS, check_profile
from codegen.schemes.mldsa.interface import Tables
from codegen.schemes.shake.interface import SHAKE
from rlwe_ref.mldsa import DsaParams


@dataclass(frozen=True)
class MlDsa:
    params: DsaParams

    profiles = WITHOUT_HS
    shake = SHAKE

    @property
    def preset(self) -> str:
        return self.params.name

    arguments = default_prefix = preset

    @property
    def summary(self) -> str:
        return f"{self.params} (FIPS 204)"

    @cached_property
    def whole(self) -> Interface:
        return Tables(self.params).whole

    @cached_property
    def digests(self) -> Interface:
        return Tables(self.params).digests

    @cached_property
    def small(self) -> Interface:
        return Tables(self.params).small

    @cached_property
    def signatures(self) -> Interface:
        return self.whole + self.digests + self.small

    @cached_property
    def interface(self) -> Interface:
        return self.shake + self.signatures

    @property
    def most_cycles(self) -> int:
        """This allows dozens of attempts to sign, in C on a core without a multiplier."""
        return 400_000_000 * self.params.k * self.params.ell

    def to_json(self) -> dict[str, Any]:
        names = ("n", "q", "k", "ell", "eta", "tau", "gamma1", "gamma2", "omega")
        return {"scheme": "ML-DSA", **{name: getattr(self.params, name) for name in names}}

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        from codegen.schemes.mldsa.design import design_of

        return design_of(self, self.params, check_profile(profile, self.profiles, "ML-DSA"))

    @property
    def traits(self) -> tuple[Trait, ...]:
        return (Trait("SET", "parameter set", str(self.params)),)
