"""ML-KEM (FIPS 203), whole and streamed, with HPKE for messages and a link to a gateway.

Other modules run the same algorithms. They are never called ML-KEM, and have no HPKE or link.
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from codegen.emit.scheme import ALL_TECHNIQUES, Design, Trait
from codegen.interface import Interface
from codegen.kernels.parts import Techniques
from codegen.profiles import WITHOUT_HS, check_profile
from codegen.schemes.mlkem.interface import kem, streamed, unprepared
from codegen.schemes.mlkem.link.interface import LINK
from codegen.schemes.mlkem.messages.interface import messages
from codegen.schemes.shake.interface import SHAKE
from rlwe_ref.mlkem import KemParams


@dataclass(frozen=True)
class MlKem:
    params: KemParams

    profiles = WITHOUT_HS
    shake = SHAKE

    @property
    def preset(self) -> str | None:
        return self.params.name if self.params.is_level else None

    @property
    def arguments(self) -> str:
        flags = "--rank {k} --eta1 {eta1} --eta2 {eta2} --du {du} --dv {dv}"
        return self.preset or flags.format(**asdict(self.params))

    @property
    def default_prefix(self) -> str:
        return self.preset or "kem"

    @property
    def kind(self) -> str:
        """It is what sentences call the scheme."""
        return "ML-KEM" if self.preset else "this module KEM"

    @property
    def summary(self) -> str:
        if self.preset:
            return f"{self.params} (FIPS 203)"
        return f"A module KEM of {self.params} (no standard)"

    @cached_property
    def whole(self) -> Interface:
        return kem(self.params)

    @cached_property
    def streamed(self) -> Interface:
        return streamed(self.params)

    @cached_property
    def unprepared(self) -> Interface:
        return unprepared(self.params)

    @cached_property
    def messages(self) -> Interface:
        return messages() if self.preset else Interface((), (), ())

    @cached_property
    def link(self) -> Interface:
        return LINK if self.preset else Interface((), (), ())

    @cached_property
    def interface(self) -> Interface:
        return self.whole + self.streamed + self.unprepared + self.messages + self.link + self.shake

    @property
    def most_cycles(self) -> int:
        return 100_000_000 * max(self.params.k, 2) ** 2

    def to_json(self) -> dict[str, Any]:
        params = self.params
        names = ("n", "q", "k", "eta1", "eta2", "du", "dv")
        scheme = "ML-KEM" if self.preset else "module KEM"
        return {"scheme": scheme, **{name: getattr(params, name) for name in names}}

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        from codegen.schemes.mlkem.design import design_of

        return design_of(self, self.params, check_profile(profile, self.profiles, self.kind))

    @property
    def traits(self) -> tuple[Trait, ...]:
        return (Trait("SET", "parameter set", str(self.params)),)
