"""The kernels that ML-KEM picks in each profile, and what each call then needs of the stack."""

from dataclasses import dataclass

from codegen.description.risks import Risks, risks_of
from codegen.emit.scheme import Scheme
from codegen.interface import Interface
from codegen.kernels import keccak
from codegen.kernels.contract import check_chain
from codegen.kernels.module import assembly, portable
from codegen.kernels.module.sizes import Sizes
from codegen.kernels.parts import Part, Source
from codegen.kernels.stack import StackPlan
from codegen.profiles import Profile
from codegen.schemes.mlkem.interface import LONGEST_PIECE
from codegen.schemes.mlkem.keys import NoiseTest
from codegen.schemes.mlkem.link.design import Link
from codegen.schemes.mlkem.messages.design import Messages
from codegen.schemes.mlkem.stack import Workspace
from codegen.schemes.shake import design as shake
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.params import RING
from rlwe_ref.ntt import transform_of

_TEMPLATES = "schemes/mlkem"
# Each chunk of a matrix entry costs two calls, and two bytes of stack a coefficient.
_SHORT_CHUNK, _LONG_CHUNK = 32, 128


@dataclass(frozen=True)
class Build(StackPlan):
    """Describes one way to compile a folder: with its assembly, or as plain C."""

    parts: tuple[Part, ...]

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(source for part in self.parts for source in part.sources)


@dataclass(frozen=True)
class MlKemDesign:
    scheme: Scheme
    params: KemParams
    profile: Profile
    sizes: Sizes
    workspace: Workspace
    assembly: Build | None
    portable: Build

    warnings = ()
    has_far_tables = False
    longest_piece = LONGEST_PIECE

    @property
    def noise_test(self) -> NoiseTest:
        return NoiseTest.of(self.params)

    @property
    def keccak_bytes(self) -> int:
        return keccak.state_bytes(self.profile)

    @property
    def messages(self) -> Messages | None:
        return _messages_of(self.params)

    @property
    def link(self) -> Link | None:
        return Link(self.params) if self.params.is_level else None

    @property
    def risks(self) -> Risks:
        return risks_of(self.params)

    @property
    def sources(self) -> tuple[Source, ...]:
        return (
            Source(".h", f"{_TEMPLATES}/public.h.j2"),
            Source("_internal.h", f"{_TEMPLATES}/internal.h.j2"),
            Source("_scheme.c", f"{_TEMPLATES}/scheme.c.j2", self.workspace),
            *([self.messages.source] if self.messages else ()),
            *([self.link.source] if self.link else ()),
            shake.source(self.profile),
            *self.portable.sources,
            *(self.assembly.sources if self.assembly else ()),
        )


def sizes_of(params: KemParams) -> Sizes:
    return Sizes(transform_of(RING), params.k, params.eta1, params.eta2, params.du, params.dv)


def design_of(scheme: Scheme, params: KemParams, profile: Profile) -> MlKemDesign:
    sizes = sizes_of(params)
    chunk = _LONG_CHUNK if profile.spends_flash else _SHORT_CHUNK
    workspace = Workspace(sizes, chunk, keeps_transforms=not profile.saves_memory)
    sponge = keccak.state_bytes(profile)  # the type is the same in both builds
    fallback = _build(
        scheme.interface, params, Profile.PORTABLE, workspace, portable.part(sizes), sponge
    )
    if not profile.has_assembly:
        return MlKemDesign(scheme, params, profile, sizes, workspace, None, fallback)
    arithmetic = assembly.part(assembly.module_plan(sizes, is_compact=profile.saves_memory))
    tuned = _build(scheme.interface, params, profile, workspace, arithmetic, sponge)
    return MlKemDesign(scheme, params, profile, sizes, workspace, tuned, fallback)


def _messages_of(params: KemParams) -> Messages | None:
    """HPKE has a number for each level, and for nothing else."""
    return Messages(params) if params.is_level else None


def _chains(params: KemParams) -> tuple[tuple[str, ...], ...]:
    """Lists the ways that a polynomial takes through scheme.c.j2."""
    return (
        ("sample_noise", "ntt", "encode"),
        ("sample_noise", "make_small"),
        ("split_small", "ntt_half", "encode"),
        ("ntt_half", "multiply"),
        ("ntt_half", "encode_run"),
        ("multiply_onto_reduced", "encode_run"),
        ("sample_uniform", "multiply", "add_rescaled", "encode"),
        ("multiply", "intt", "add_noise", f"compress{params.du}"),
        ("add_noise", "add_decompressed", f"compress{params.dv}"),
        ("decompress", "ntt", "multiply", "intt", "subtract_decompressed", "compress1"),
    )


def _build(
    interface: Interface,
    params: KemParams,
    profile: Profile,
    workspace: Workspace,
    arithmetic: Part,
    sponge: int,
) -> Build:
    for chain in _chains(params):
        check_chain(arithmetic.contracts, *chain)
    samplers = keccak.sampler_part(
        profile, params.q, params.eta1, params.eta2, workspace.sizes.small_bits
    )
    parts: tuple[Part, ...] = (keccak.part(profile), samplers, arithmetic)
    counted = workspace.counted(sponge, max(part.stack_bytes for part in parts))
    if messages := _messages_of(params):
        counted |= messages.counted(profile)
        counted |= Link(params).counted(profile, counted["encaps_stream_derand"])
        parts += tuple(messages.parts(profile))
    return Build(interface, f"mlkem {profile}", counted | shake.counted(profile), parts)
