"""The kernels that a ring picks in each profile."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from codegen.emit.scheme import Scheme
from codegen.kernels import keccak
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source, Techniques
from codegen.kernels.portable import PUBLIC
from codegen.kernels.ring.arithmetic import LEAST_N, Arithmetic, arithmetic_of
from codegen.kernels.ring.derived import DerivedPlan
from codegen.kernels.ring.methods import Method
from codegen.kernels.stack import Counted, StackPlan
from codegen.profiles import Profile
from codegen.schemes.shake import design as shake
from rlwe_ref import RingParams
from rlwe_ref.ntt import transform_of

_TEMPLATES = "schemes/ring"


@dataclass(frozen=True)
class Build(StackPlan):
    """Describes one way to compile a folder: with its assembly, or as plain C."""

    arithmetic: Part
    others: tuple[Part, ...]
    poly_bytes: int

    @property
    def type_bytes(self) -> Mapping[str, int]:
        return {"poly": self.poly_bytes}

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(s for part in (self.arithmetic, *self.others) for s in part.sources)


@dataclass(frozen=True)
class RingDesign:
    scheme: Scheme
    params: RingParams
    profile: Profile
    derived: DerivedPlan
    assembly: Build | None
    portable: Build

    has_far_tables = False

    @property
    def warnings(self) -> tuple[str, ...]:
        lacks = self.profile.has_assembly and not self.assembly
        return (f"there is no assembly for n = {self.params.n}, so this is portable C",) * lacks

    @property
    def keccak_bytes(self) -> int:
        return keccak.state_bytes(self.profile)

    @property
    def sources(self) -> tuple[Source, ...]:
        placeholder = Source("_no_assembly.S", "common/no_assembly.S.j2")
        return (
            Source(".h", f"{_TEMPLATES}/public.h.j2"),
            Source("_internal.h", f"{_TEMPLATES}/internal.h.j2"),
            self.derived.source,
            *[shake.source(self.profile)] * self.params.shake,
            *self.portable.sources,
            *(self.assembly.sources if self.assembly else [placeholder] * bool(self.warnings)),
        )


def design_of(
    scheme: Scheme, params: RingParams, profile: Profile, paper: Techniques | None
) -> RingDesign:
    """`paper` is given where the profile takes the kernels of Liu et al."""
    derived = _derived(params, profile)
    ring, transform, own = derived.ring, derived.transform, derived.profile
    tuned, plain = (arithmetic_of(ring, transform, p, paper) for p in (own, Profile.PORTABLE))
    derived = replace(
        derived,
        has_accessors=tuned.has_accessors,
        multiplies_groups=tuned.multiplies_groups,
        is_tuned=True,
    )
    assembly = _build(scheme, params, derived, own, tuned) if own.has_assembly else None
    fallback = _build(scheme, params, derived, Profile.PORTABLE, plain)
    return RingDesign(scheme, params, profile, derived, assembly, fallback)


def methods_of(params: RingParams, profile: Profile) -> dict[str, Method]:
    """Returns how each whole product is made, by the name of its function."""
    return _derived(params, profile).methods


def _derived(params: RingParams, profile: Profile) -> DerivedPlan:
    transform = transform_of(params.ring) if params.ring.has_transform else None
    own = profile if params.n >= LEAST_N else Profile.PORTABLE
    return DerivedPlan(Ring(params.n, params.q), transform, own, small=params.small)


def _build(
    scheme: Scheme, params: RingParams, derived: DerivedPlan, profile: Profile, basis: Arithmetic
) -> Build:
    code = "ring wide portable" if derived.ring.is_wide else "ring portable"
    counted = derived.counted(profile, basis.part, basis.poly_bytes)
    if not profile.has_assembly:
        names = (function.name for function in scheme.interface.functions)
        counted |= {name: Counted(0, 0) for name in names if name in PUBLIC}
    others = derived.parts(profile)
    if params.shake:
        counted |= shake.counted(profile)
        others += (keccak.part(profile),)
    return Build(scheme.interface, code, counted, basis.part, others, basis.poly_bytes)
