"""The kernels that ML-DSA picks in each profile, and what each call then needs of the stack."""

from dataclasses import dataclass, replace

from codegen.emit.scheme import Scheme
from codegen.interface import Interface
from codegen.kernels import keccak, poly1305, portable, signature, wide
from codegen.kernels.parts import Part, Source
from codegen.kernels.signature import SignaturePlan
from codegen.kernels.stack import StackPlan
from codegen.profiles import Profile
from codegen.schemes.mldsa.workspace import Workspace
from codegen.schemes.shake import design as shake
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.params import RING
from rlwe_ref.ntt import transform_of

_TEMPLATES = "schemes/mldsa"


@dataclass(frozen=True)
class Build(StackPlan):
    """Describes one way to compile a folder: with its assembly, or as plain C."""

    parts: tuple[Part, ...]

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(source for part in self.parts for source in part.sources)


@dataclass(frozen=True)
class MlDsaDesign:
    scheme: Scheme
    profile: Profile
    signature: SignaturePlan
    workspace: Workspace
    assembly: Build | None
    portable: Build

    warnings = ()
    has_far_tables = True
    mac = poly1305.StateLayout()

    @property
    def keccak_bytes(self) -> int:
        return keccak.state_bytes(self.profile)

    @property
    def sources(self) -> tuple[Source, ...]:
        return (
            Source(".h", f"{_TEMPLATES}/public.h.j2"),
            Source("_internal.h", f"{_TEMPLATES}/internal.h.j2"),
            Source("_scheme.c", f"{_TEMPLATES}/scheme.c.j2", self.workspace),
            shake.source(self.profile),
            *self.portable.sources,
            *(self.assembly.sources if self.assembly else ()),
        )


def design_of(scheme: Scheme, params: DsaParams, profile: Profile) -> MlDsaDesign:
    largest = 1 << params.d - 1  # t0's coefficients
    plan = SignaturePlan(
        params.q, params.gamma1, params.gamma2, params.tau, largest, profile.spends_flash
    )
    workspace = Workspace(params, keeps_transforms=not profile.saves_memory)
    fallback = _build(scheme.interface, Profile.PORTABLE, plan, workspace)
    tuned = _build(scheme.interface, profile, plan, workspace) if profile.has_assembly else None
    return MlDsaDesign(scheme, profile, plan, workspace, tuned, fallback)


def _arithmetic(profile: Profile, workspace: Workspace) -> Part:
    """Returns the transforms, whose inverse cancels the factor that a product leaves."""
    transform = transform_of(RING)
    if profile.has_assembly:
        run = workspace.chunk if workspace.pairs_columns(profile) else 0
        return wide.part(
            transform,
            profile,
            inverse_factor=wide.RADIX,
            looped_too=True,
            paired_run=run,
            ring_calls=False,
        )
    plan = portable.plan_of(transform)
    plan = replace(plan, inverse_scale=plan.inverse_scale * wide.RADIX % transform.q)
    return Part((Source("_portable.c", f"{_TEMPLATES}/arithmetic.c.j2", plan),))


def _build(
    interface: Interface, profile: Profile, plan: SignaturePlan, workspace: Workspace
) -> Build:
    parts = (
        keccak.part(profile),
        _arithmetic(profile, workspace),
        signature.part(plan, profile),
        poly1305.part(profile),
    )
    counted = workspace.counted(profile, max(part.stack_bytes for part in parts))
    return Build(interface, f"mldsa {profile}", counted | shake.counted(profile), parts)
