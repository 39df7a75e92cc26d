"""The arithmetic, storage and sampler that each profile picks."""

from codegen.emit.scheme import Scheme
from codegen.kernels import fast, key_checks, liu, portable, prg, sampler
from codegen.kernels.contract import Layout, Ring, check_chain
from codegen.kernels.parts import StackNeed, Techniques
from codegen.schemes.lpr.design import Build, LprDesign, inline_bytes, key_checks_of, scheme_needs
from rlwe_ref import Binomial, Gaussian, Params
from rlwe_ref.ntt import transform_of
from rlwe_ref.scheme import global_polynomial

# The ways that a polynomial takes through scheme.c.j2.
_CHAINS = (
    ("noise", "noise_transform"),
    ("noise", "add_message", "noise_transform"),
    ("unmask", "decode"),
    ("draw", "ntt", "pointwise", "pointwise_add", "intt", "poly_add", "poly_sub", "poly_pack"),
    ("read_poly", "ntt"),
)
_STASHING_STEPS = ("store", "public_key", "stash", "mul_add", "mul_add_global")

# The C functions of scheme.c.j2, with their return addresses and the registers that they save.
_KEYPAIR_FRAMES = 28
_ENCRYPT_FRAMES = 36
_DECRYPT_FRAMES = 34  # with decode's own
_UNOPTIMISED = 24


def design_of(scheme: Scheme, params: Params, profile: str, techniques: Techniques) -> LprDesign:
    assembly = None if profile == "portable" else _build(params, profile, techniques)
    fallback = _build(params, "portable", techniques)
    leaks = isinstance(params.noise, Gaussian) and profile in sampler.PAPER_PROFILES
    warning = (
        f"the profile {profile} has the paper's Gaussian sampler, whose time leaks the secret "
        "noise; fast and portable give the same bytes in fixed time"
    )
    warnings = (warning,) if leaks else ()
    return LprDesign(scheme, params, profile, "schemes/ringlwe", assembly, fallback, warnings)


def fast_plan(params: Params) -> fast.FastPlan:
    return fast.plan_of(transform_of(params), params.noise.bound, tuple(global_polynomial(params)))


def _build(params: Params, profile: str, techniques: Techniques) -> Build:
    assert isinstance(params.noise, Gaussian | Binomial)
    transform, layout, poly_bytes = transform_of(params), Layout.WORDS, 2 * params.n
    spill_bytes = 0
    if profile == "portable":
        arithmetic = portable.part(transform)
    elif profile == "fast":
        arithmetic, layout = fast.part(fast_plan(params)), fast_plan(params).noise_layout
        spill_bytes = fast_plan(params).products.spill_bytes
    else:
        plan = liu.plan_of(transform, techniques, packed=profile == "me")
        arithmetic, poly_bytes = liu.part(plan), plan.poly_bytes
        layout = Layout.ROWS if plan.packing else Layout.WORDS
    # Paired bytes leave the upper half of their polynomial empty while they are drawn.
    half_holds_sbox = layout is Layout.PAIRED_BYTES and poly_bytes // 2 >= prg.ROOM_TO_BORROW
    borrows = half_holds_sbox or spill_bytes > 0
    ring = Ring(params.n, params.q)
    noise = sampler.part(ring, params.noise, profile, layout, techniques, borrows=borrows)
    steps = fast.WORD_FACTOR_STEPS if spill_bytes else _STASHING_STEPS
    for chain in (*_CHAINS, *(("noise_transform", step) for step in steps)):
        check_chain({**noise.contracts, **arithmetic.contracts}, *chain)
    rounds_in_ram = fast_plan(params).rounds_in_line if borrows else 0
    streams = prg.part(params.seed_bytes, profile, rounds_in_ram=rounds_in_ram)
    prg_bytes = prg.state_bytes(params.seed_bytes, profile, rounds_in_ram=rounds_in_ram)
    # Beside e2 in the ciphertext, and in the whole polynomial when keys are made.
    assert not spill_bytes or min(2 * ring.packed_bytes - ring.n, poly_bytes) >= prg.ROOM_TO_BORROW
    workspace = poly_bytes + max(prg_bytes, spill_bytes)
    drawing = noise.stack_bytes + streams.stack_bytes
    keys = key_checks.part(key_checks_of(params, profile), portable=profile == "portable")
    deepest = max(drawing, arithmetic.stack_bytes, keys.stack_bytes)
    needs = scheme_needs(
        keypair=StackNeed(workspace, deepest + _KEYPAIR_FRAMES, _UNOPTIMISED),
        encrypt=StackNeed(workspace, deepest + _ENCRYPT_FRAMES, _UNOPTIMISED),
        decrypt=StackNeed(poly_bytes, arithmetic.stack_bytes + _DECRYPT_FRAMES, _UNOPTIMISED),
    )
    needs["sample"] = StackNeed(prg_bytes, drawing + _KEYPAIR_FRAMES, _UNOPTIMISED)
    for_c = prg.part(params.seed_bytes, profile, called_from_c=True).stack_bytes
    needs["sample_uniform"] = StackNeed(prg_bytes, for_c + _KEYPAIR_FRAMES, _UNOPTIMISED)
    needs["poly_unpack"] = StackNeed(0, arithmetic.stack_bytes + _KEYPAIR_FRAMES, _UNOPTIMISED)
    if profile == "portable":
        needs |= dict.fromkeys(portable.PUBLIC, StackNeed(0, arithmetic.stack_bytes))
    sources = (*streams.sources, *noise.sources, *arithmetic.sources, *keys.sources)
    inline = inline_bytes(params, profile)
    return Build(
        sources, poly_bytes, prg_bytes, inline, needs, borrows, half_holds_sbox, spill_bytes
    )
