"""A folder of either paper's scheme."""

from dataclasses import dataclass

from codegen.description.risks import Risks, risks_of
from codegen.emit.scheme import Scheme
from codegen.kernels.contract import Ring
from codegen.kernels.key_checks import KeyChecks, NoiseProbe
from codegen.kernels.parts import Source
from codegen.kernels.stack import Counted, StackPlan
from codegen.profiles import Profile
from rlwe_ref import Params
from rlwe_ref.mistaken_keys import tells_keys_apart, text_bytes
from rlwe_ref.ntt import transform_of
from rlwe_ref.packing import pack
from rlwe_ref.scheme import global_polynomial


@dataclass(frozen=True)
class Build(StackPlan):
    """Describes one way to compile a folder: with its assembly, or as plain C."""

    sources: tuple[Source, ...]
    poly_bytes: int
    prg_bytes: int
    borrows: bool = False  # whether noise is drawn with a copy of the S-box in RAM
    half_holds_sbox: bool = False  # in the half of a polynomial that fresh noise leaves empty
    spill_bytes: int = 0  # if the factor stays in words: what the outputs have no room for


def scheme_stack(drawing: Counted, decrypting: Counted) -> dict[str, Counted]:
    return {
        **dict.fromkeys(("keypair_derand", "encrypt_derand", "encrypt_derand_P"), drawing),
        **dict.fromkeys(("decrypt", "decrypt_P"), decrypting),
    }


def key_checks_of(params: Params, profile: Profile) -> KeyChecks:
    can_tell = tells_keys_apart(params)
    return KeyChecks(
        Ring(params.n, params.q),
        text_bytes(params, secret=False),
        text_bytes(params, secret=True),
        NoiseProbe.of(transform_of(params), params.noise.bound) if can_tell else None,
        in_line=4 if profile.spends_flash else 1,
    )


@dataclass(frozen=True)
class SchemePlan:
    global_a: bytes  # packed
    keys: KeyChecks


@dataclass(frozen=True)
class LprDesign:
    scheme: Scheme
    params: Params
    profile: Profile
    templates: str  # the folder that has the scheme's own
    assembly: Build | None
    portable: Build
    warnings: tuple[str, ...] = ()
    shared: tuple[Source, ...] = ()  # further C that serves both builds

    has_far_tables = False

    @property
    def risks(self) -> Risks:
        return risks_of(self.params)

    @property
    def sources(self) -> tuple[Source, ...]:
        packed_a = pack(global_polynomial(self.params), self.params.bits)
        plan = SchemePlan(packed_a, key_checks_of(self.params, self.profile))
        return (
            Source(".h", f"{self.templates}/public.h.j2"),
            Source("_internal.h", f"{self.templates}/internal.h.j2"),
            Source("_scheme.c", f"{self.templates}/scheme.c.j2", plan),
            *self.shared,
            *self.portable.sources,
            *self._assembly_sources,
        )

    @property
    def _assembly_sources(self) -> tuple[Source, ...]:
        if self.assembly:
            return self.assembly.sources
        placeholder = Source("_no_assembly.S", "common/no_assembly.S.j2")
        return (placeholder,) if self.profile.has_assembly else ()
