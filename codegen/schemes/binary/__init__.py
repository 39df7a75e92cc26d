"""Ring-LWE encryption with binary noise, and no transform (Buchmann et al.)."""

from functools import cached_property

from codegen.emit.scheme import ALL_TECHNIQUES, Design
from codegen.interface import Interface
from codegen.kernels.parts import Techniques
from codegen.profiles import WITHOUT_HS, check_profile
from codegen.schemes.lpr import Lpr


class BinaryLwe(Lpr):
    profiles = WITHOUT_HS

    @cached_property
    def interface(self) -> Interface:
        return self.encryption

    @property
    def most_cycles(self) -> int:
        return 2_000_000 + 100_000 * self.params.n + 400 * self.params.n**2

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        from codegen.schemes.binary.design import design_of

        return design_of(self, self.params, check_profile(profile, self.profiles, "binary noise"))
