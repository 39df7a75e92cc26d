"""The product that each profile picks."""

from codegen.emit.scheme import Scheme
from codegen.kernels import binary, key_checks, prg
from codegen.kernels.contract import Ring
from codegen.kernels.stack import Counted
from codegen.profiles import Profile
from codegen.schemes.lpr.design import Build, LprDesign, key_checks_of, scheme_stack
from rlwe_ref import Params
from rlwe_ref.scheme import noise_centre


def design_of(scheme: Scheme, params: Params, profile: Profile) -> LprDesign:
    assembly, warnings = None, []
    takes_primes = binary.takes_primes(Ring(params.n, params.q), profile)
    if takes_primes or (profile.has_assembly and params.q in binary.COMB_MODULI):
        assembly = _build(scheme, params, profile)
    elif profile.has_assembly:
        where = (
            f"below n = {binary.LEAST_N_FOR_PRIMES}" if profile.spends_flash else f"in {profile}"
        )
        warnings.append(
            f"{where}, binary noise has no assembly for q = {params.q}, so this is portable C"
        )
    fallback = _build(scheme, params, Profile.PORTABLE)
    return LprDesign(scheme, params, profile, "schemes/binary", assembly, fallback, tuple(warnings))


def _build(scheme: Scheme, params: Params, profile: Profile) -> Build:
    ring, decoder = Ring(params.n, params.q), binary.Decoder.of(params.q, noise_centre(params, 0))
    is_portable = not profile.has_assembly
    buffers, code = 0, f"binary {profile}"
    if is_portable:
        product, buffers = binary.paired_part(ring, decoder), binary.window_bytes(ring)
        code += " with short runs" * (binary.run_of(ring) <= binary.UNROLLED_RUN)
    elif binary.takes_primes(ring, profile):
        plan = binary.PrimesPlan.of(ring, decoder, profile)
        product, buffers, code = binary.primes_part(plan), plan.buffer_bytes, "binary with primes"
    else:
        product = binary.comb_part(ring, decoder, profile)
    streams = prg.part(params.seed_bytes, profile, called_from_c=True)
    prg_bytes = prg.state_bytes(params.seed_bytes, profile)
    # The streams have left the stack when a product starts, so it reuses their share.
    deepest = max(product.stack_bytes, prg_bytes + streams.stack_bytes)
    counted = scheme_stack(
        Counted(buffers, deepest - buffers), Counted(buffers, product.stack_bytes - buffers)
    )
    keys = key_checks.part(key_checks_of(params, profile), portable=is_portable)
    sources = (*streams.sources, *product.sources, *keys.sources)
    return Build(scheme.interface, code, counted, sources, 0, prg_bytes)
