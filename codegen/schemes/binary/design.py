"""The product that each profile picks."""

from codegen.emit.scheme import Scheme
from codegen.kernels import binary, key_checks, prg
from codegen.kernels.contract import Ring
from codegen.kernels.parts import StackNeed
from codegen.schemes.lpr.design import Build, LprDesign, inline_bytes, key_checks_of, scheme_needs
from rlwe_ref import Params
from rlwe_ref.scheme import noise_centre

# The C functions of scheme.c.j2, with their return addresses and the registers that they save.
_BODY_FRAME = 18
_DRAW_FRAME = 14
_UNOPTIMISED = 16


def design_of(scheme: Scheme, params: Params, profile: str) -> LprDesign:
    assembly, warnings = None, []
    if profile != "portable" and params.q in binary.COMB_MODULI:
        assembly = _build(params, profile)
    elif profile != "portable":
        warnings.append(f"binary noise has no assembly for q = {params.q}, so this is portable C")
    fallback = _build(params, "portable")
    return LprDesign(scheme, params, profile, "schemes/binary", assembly, fallback, tuple(warnings))


def _build(params: Params, profile: str) -> Build:
    ring, decoder = Ring(params.n, params.q), binary.Decoder.of(params.q, noise_centre(params, 0))
    is_portable = profile == "portable"
    product = (
        binary.paired_part(ring, decoder)
        if is_portable
        else binary.comb_part(ring, decoder, profile)
    )
    streams = prg.part(params.seed_bytes, profile, called_from_c=True)
    prg_bytes = prg.state_bytes(params.seed_bytes, profile)
    # The streams have left the stack when a product starts, so it reuses their share.
    buffers = binary.window_bytes(ring) if is_portable else 0
    deepest = max(product.stack_bytes, prg_bytes + streams.stack_bytes + _DRAW_FRAME)
    drawing = StackNeed(buffers, deepest - buffers + _BODY_FRAME, _UNOPTIMISED)
    decrypt = StackNeed(buffers, product.stack_bytes - buffers + _BODY_FRAME, _UNOPTIMISED)
    needs = scheme_needs(keypair=drawing, encrypt=drawing, decrypt=decrypt)
    keys = key_checks.part(key_checks_of(params, profile), portable=is_portable)
    return Build(
        (*streams.sources, *product.sources, *keys.sources),
        0,
        prg_bytes,
        inline_bytes(params, profile),
        needs,
    )
