"""The kernels that ML-KEM picks in each profile, and what each call then needs of the stack."""

from dataclasses import dataclass

from codegen.emit.scheme import Scheme
from codegen.interface import Interface
from codegen.kernels import keccak
from codegen.kernels.module import assembly, portable
from codegen.kernels.module.sizes import Sizes
from codegen.kernels.parts import Part, Source, StackNeed
from codegen.kernels.portable import RADIX
from codegen.schemes.mlkem.interface import LONGEST_PIECE
from codegen.schemes.mlkem.messages.design import Messages
from codegen.schemes.mlkem.stack import Workspace, stack_bounds
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.params import RING
from rlwe_ref.ntt import transform_of

_TEMPLATES = "schemes/mlkem"
# Each chunk of a matrix entry costs two calls, and two bytes of stack a coefficient.
_SHORT_CHUNK, _LONG_CHUNK = 32, 128


@dataclass(frozen=True)
class Build:
    """One way to compile a folder: with its assembly, or as plain C."""

    parts: tuple[Part, ...]
    stack_needs: dict[str, StackNeed]  # by function
    stack_bounds: dict[str, int]  # by macro

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(source for part in self.parts for source in part.sources)


@dataclass(frozen=True)
class MlKemDesign:
    scheme: Scheme
    params: KemParams
    profile: str
    sizes: Sizes
    workspace: Workspace
    assembly: Build | None
    portable: Build

    warnings = ()
    longest_piece = LONGEST_PIECE

    @property
    def q_inverse(self) -> int:
        return pow(self.sizes.q, -1, RADIX)

    @property
    def keccak_bytes(self) -> int:
        return keccak.state_bytes(self.profile)

    @property
    def messages(self) -> Messages:
        return Messages(self.params)

    @property
    def sources(self) -> tuple[Source, ...]:
        return (
            Source(".h", f"{_TEMPLATES}/public.h.j2"),
            Source("_internal.h", f"{_TEMPLATES}/internal.h.j2"),
            Source("_scheme.c", f"{_TEMPLATES}/scheme.c.j2", self.workspace),
            self.messages.source,
            *self.portable.sources,
            *(self.assembly.sources if self.assembly else ()),
        )


def sizes_of(params: KemParams) -> Sizes:
    return Sizes(transform_of(RING), params.k, params.eta1, params.eta2, params.du, params.dv)


def design_of(scheme: Scheme, params: KemParams, profile: str) -> MlKemDesign:
    sizes = sizes_of(params)
    chunk = _LONG_CHUNK if profile == "fast" else _SHORT_CHUNK
    workspace = Workspace(sizes, chunk, keeps_transforms=profile != "me")
    sponge = keccak.state_bytes(profile)  # the type is the same in both builds
    fallback = _build(scheme.interface, params, "portable", workspace, portable.part(sizes), sponge)
    if profile == "portable":
        return MlKemDesign(scheme, params, profile, sizes, workspace, None, fallback)
    arithmetic = assembly.part(assembly.module_plan(sizes, is_compact=profile == "me"))
    tuned = _build(scheme.interface, params, profile, workspace, arithmetic, sponge)
    return MlKemDesign(scheme, params, profile, sizes, workspace, tuned, fallback)


def _build(
    interface: Interface,
    params: KemParams,
    profile: str,
    workspace: Workspace,
    arithmetic: Part,
    sponge: int,
) -> Build:
    samplers = keccak.sampler_part(profile, params.q, (params.eta1, params.eta2))
    parts = (keccak.part(profile), samplers, arithmetic)
    needs = workspace.needs(sponge, max(part.stack_bytes for part in parts))
    messages = Messages(params)
    needs |= messages.stack_needs(profile)
    return Build((*parts, *messages.parts(profile)), needs, stack_bounds(interface, needs))
