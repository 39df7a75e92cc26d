"""A ring by itself: its kernels, with no noise, keys or encryption."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from codegen.emit.scheme import ALL_TECHNIQUES, Design, Trait
from codegen.errors import GeneratorError
from codegen.interface import STACK_BYTES, Constant, Function, Interface
from codegen.kernels.parts import Techniques
from codegen.profiles import PROFILES, WITHOUT_HS, Profile, check_profile
from codegen.schemes.ring.interface import kernels
from codegen.schemes.shake.interface import SHAKE
from rlwe_ref import Ring, RingParams
from rlwe_ref.params import DEGREES, LARGEST_NARROW, PRIME_LIMITS

NAME = "ring"  # in a manifest, and as the default prefix
REFUSALS = {  # by the part that it lacks
    "Host": "a ring by itself has no keys or messages; add a noise, or name a preset",
    "Sketches": "a ring by itself has no sketches; leave --format out, and put the folder's files "
    "beside your own sketch",
}
_LEAN = Constant("KERNELSTACKBYTES")
_WHOLE_PRODUCTS = {"poly_mul": STACK_BYTES, "poly_mul_small": Constant("SMALLSTACKBYTES")}
_IN_FIT_TABLE = ("poly_add", "ntt", "pointwise", *_WHOLE_PRODUCTS)


@dataclass(frozen=True)
class RingAlone:
    params: RingParams

    preset = None
    default_prefix = NAME

    @property
    def traits(self) -> tuple[Trait, ...]:
        return ()

    @property
    def ring(self) -> Ring:
        return self.params.ring

    @property
    def arguments(self) -> str:
        params = self.params
        words = [
            f"--n {params.n} --q {params.q}",
            *[f"--small {params.small}"] * bool(params.small),
        ]
        return " ".join([*words, *["--shake"] * params.shake])

    @property
    def summary(self) -> str:
        return f"The ring {self.ring}"

    @property
    def has_paper_arithmetic(self) -> bool:
        """Whether Liu et al.'s kernels exist, as they do for the narrow rings of Ring-LWE."""
        n, q = self.ring.n, self.ring.q
        return self.ring.has_transform and n in DEGREES and PRIME_LIMITS[0] <= q <= LARGEST_NARROW

    @property
    def profiles(self) -> tuple[str, ...]:
        return PROFILES if self.has_paper_arithmetic else WITHOUT_HS

    @cached_property
    def kernels(self) -> Interface:
        table = kernels(self.ring, self.params.small)
        functions = tuple(map(_with_own_bound, table.functions))
        bounds = dict.fromkeys([STACK_BYTES, *(function.stack for function in functions)])
        constants = (Constant("N", self.ring.n), Constant("Q", self.ring.q), *table.constants)
        return replace(table, constants=(*constants, *bounds), functions=functions)

    @property
    def shake(self) -> Interface | None:
        return SHAKE if self.params.shake else None

    @cached_property
    def interface(self) -> Interface:
        return self.kernels + self.shake if self.shake else self.kernels

    @property
    def most_cycles(self) -> int:
        return 20_000_000 + 400_000 * self.ring.n

    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design:
        from codegen.schemes.ring.design import design_of

        if profile == Profile.HS and not self.has_paper_arithmetic:
            raise GeneratorError(
                f"the profile hs is Liu et al.'s transform, for n from {DEGREES[0]} and a prime "
                f"from {PRIME_LIMITS[0]} to {LARGEST_NARROW} that is 1 modulo n/2; for this ring, "
                f"use {', '.join(self.profiles)}"
            )
        chosen = check_profile(profile, self.profiles)
        follows_paper = chosen.follows_paper and self.has_paper_arithmetic
        return design_of(self, self.params, chosen, techniques if follows_paper else None)

    def to_json(self) -> dict[str, Any]:
        params = self.params
        given = {"n": params.n, "q": params.q, "small": params.small, "shake": params.shake}
        return {"scheme": NAME, **given}


def params_from_json(given: dict[str, Any]) -> RingParams:
    return RingParams(given["n"], given["q"], small=given["small"], shake=given["shake"])


def _with_own_bound(function: Function) -> Function:
    """Only the whole products keep polynomials on the stack."""
    label = function.name if function.name in _IN_FIT_TABLE else None
    return replace(function, label=label, stack=_WHOLE_PRODUCTS.get(function.name, _LEAN))
