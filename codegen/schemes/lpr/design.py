"""A folder of either paper's scheme."""

from collections.abc import Mapping
from dataclasses import dataclass

from codegen.description.risks import Risks, risks_of
from codegen.emit.scheme import Scheme
from codegen.interface import STACK_BYTES
from codegen.kernels.contract import Ring
from codegen.kernels.key_checks import KeyChecks, NoiseProbe
from codegen.kernels.parts import Source, StackNeed
from rlwe_ref import Params
from rlwe_ref.mistaken_keys import tells_keys_apart, text_bytes
from rlwe_ref.ntt import transform_of
from rlwe_ref.packing import pack
from rlwe_ref.scheme import global_polynomial

_INLINE_FRAME = 20  # at -O0


@dataclass(frozen=True)
class Build:
    """One way to compile a folder: with its assembly, or as plain C."""

    sources: tuple[Source, ...]
    poly_bytes: int
    prg_bytes: int
    inline_bytes: int  # what the header's randomised calls add to the stack
    stack_needs: Mapping[str, StackNeed]
    borrows: bool = False  # whether noise is drawn with a copy of the S-box in RAM
    half_holds_sbox: bool = False  # in the half of a polynomial that fresh noise leaves empty
    spill_bytes: int = 0  # if the factor stays in words: what the outputs have no room for

    @property
    def stack_bytes(self) -> int:
        return self.inline_bytes + max(need.bound for need in self.stack_needs.values())

    @property
    def stack_bounds(self) -> dict[str, int]:
        return {STACK_BYTES.name: self.stack_bytes}


def inline_bytes(params: Params, profile: str) -> int:
    """The C wipes all of its need, so none of that is left over for an inline function's frame."""
    return params.seed_bytes + (_INLINE_FRAME if profile == "portable" else 0)


def scheme_needs(
    keypair: StackNeed, encrypt: StackNeed, decrypt: StackNeed
) -> dict[str, StackNeed]:
    return {
        "keypair_derand": keypair,
        **dict.fromkeys(("encrypt_derand", "encrypt_derand_P"), encrypt),
        **dict.fromkeys(("decrypt", "decrypt_P"), decrypt),
    }


def key_checks_of(params: Params, profile: str) -> KeyChecks:
    can_tell = tells_keys_apart(params)
    return KeyChecks(
        Ring(params.n, params.q),
        text_bytes(params, secret=False),
        text_bytes(params, secret=True),
        NoiseProbe.of(transform_of(params), params.noise.bound) if can_tell else None,
        in_line=4 if profile == "fast" else 1,
    )


@dataclass(frozen=True)
class SchemePlan:
    global_a: bytes  # packed
    keys: KeyChecks


@dataclass(frozen=True)
class LprDesign:
    scheme: Scheme
    params: Params
    profile: str
    templates: str  # the folder that has the scheme's own
    assembly: Build | None
    portable: Build
    warnings: tuple[str, ...] = ()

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
            *self.portable.sources,
            *self._assembly_sources,
        )

    @property
    def _assembly_sources(self) -> tuple[Source, ...]:
        if self.assembly:
            return self.assembly.sources
        placeholder = Source("_no_assembly.S", "common/no_assembly.S.j2")
        return () if self.profile == "portable" else (placeholder,)
