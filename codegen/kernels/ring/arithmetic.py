"""The sums, the packing and the transform of a ring, from the kernels that Ring-LWE has too."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from codegen.kernels import fast, liu, portable, wide
from codegen.kernels.arithmetic import sums_in
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source, Techniques
from codegen.kernels.ring.transforms import WordsPlan, canonical_part
from codegen.profiles import Profile
from rlwe_ref.ntt import Transform

LEAST_N = 8  # the assembly takes so many coefficients at a time


class Arithmetic(NamedTuple):
    part: Part
    poly_bytes: int
    has_accessors: bool = False  # for a layout of its own
    multiplies_groups: bool = False


@dataclass(frozen=True)
class PlainPlan:
    ring: Ring
    modular: portable.PortablePlan | None

    @property
    def public(self) -> tuple[str, ...]:
        return portable.PUBLIC if self.modular else ("poly_add", "poly_sub", "poly_pack")


def arithmetic_of(
    ring: Ring, transform: Transform | None, profile: Profile, paper: Techniques | None
) -> Arithmetic:
    """`paper` is given where the profile takes the kernels of Liu et al."""
    if not profile.has_assembly:
        plan = PlainPlan(ring, portable.plan_of(transform) if transform else None)
        source = Source("_portable.c", "kernels/ring/portable.c.j2", plan)
        return Arithmetic(Part((source,)), ring.n * (4 if ring.is_wide else 2))
    if ring.is_wide:
        part = wide.part(transform, profile) if transform else wide.sums_part(ring, profile)
        size = ring.n * wide.WORD_BYTES
        return Arithmetic(part, size, has_accessors=True, multiplies_groups=bool(transform))
    if transform and paper:
        theirs = liu.plan_of(transform, paper, packed=profile.saves_memory)
        part = liu.part(replace(theirs, has_steps=False))
        return Arithmetic(part, theirs.poly_bytes, has_accessors=profile.saves_memory)
    if transform:
        part = canonical_part(transform, profile, has_sums=True)
    else:
        source = Source("_sums.S", "kernels/ring/words.S.j2", WordsPlan(ring, None, has_sums=True))
        part = Part((source,), fast.KERNEL_STACK)
    contracts = {**part.contracts, **sums_in(ring.canonical)}
    part = replace(part, contracts=contracts)
    return Arithmetic(part, 2 * ring.n, multiplies_groups=bool(transform))
