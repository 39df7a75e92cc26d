"""Ring-LWE encryption on a transform, with Gaussian or binomial noise (Liu et al.)."""

from functools import cached_property

from codegen.emit.scheme import ALL_TECHNIQUES, Design
from codegen.errors import GeneratorError
from codegen.interface import Interface
from codegen.kernels.parts import Techniques
from codegen.profiles import PROFILES, check_profile
from codegen.schemes.lpr import Lpr
from codegen.schemes.ringlwe.interface import kernels


class RingLwe(Lpr):
    profiles = PROFILES

    @cached_property
    def interface(self) -> Interface:
        return self.encryption + self.kernels

    @cached_property
    def kernels(self) -> Interface:
        return kernels(self.params)

    @property
    def most_cycles(self) -> int:
        return 2_000_000 + 100_000 * self.params.n

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        from codegen.schemes.ringlwe.design import design_of

        if self.params.is_wide:
            raise GeneratorError("no code is generated for q above 65535; only the model has it")
        return design_of(self, self.params, check_profile(profile, self.profiles), techniques)
