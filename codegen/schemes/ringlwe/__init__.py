"""Ring-LWE encryption on a transform, with Gaussian or binomial noise (Liu et al.)."""

from functools import cached_property

from codegen.emit.scheme import ALL_TECHNIQUES, Design
from codegen.errors import GeneratorError
from codegen.interface import Interface
from codegen.kernels.parts import Techniques
from codegen.profiles import PROFILES, WITHOUT_HS, Profile, check_profile
from codegen.schemes.lpr import Lpr
from codegen.schemes.ring.interface import kernels
from codegen.schemes.ringlwe.interface import samplers
from rlwe_ref.params import LARGEST_NARROW


class RingLwe(Lpr):
    @property
    def profiles(self) -> tuple[str, ...]:
        return WITHOUT_HS if self.params.is_wide else PROFILES

    @cached_property
    def interface(self) -> Interface:
        return self.encryption + self.kernels + self.samplers

    @cached_property
    def kernels(self) -> Interface:
        return kernels(self.params.ring)

    @cached_property
    def samplers(self) -> Interface:
        return samplers(self.params)

    @property
    def most_cycles(self) -> int:
        return 2_000_000 + (400_000 if self.params.is_wide else 100_000) * self.params.n

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        from codegen.schemes.ringlwe.design import design_of

        if self.params.is_wide and profile == Profile.HS:
            raise GeneratorError(
                "the profile hs is Liu et al.'s arithmetic on 16-bit words, which ends at "
                f"q = {LARGEST_NARROW}; for q = {self.params.q}, use {', '.join(self.profiles)}"
            )
        return design_of(self, self.params, check_profile(profile, self.profiles), techniques)
