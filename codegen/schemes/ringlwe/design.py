"""The arithmetic, storage and sampler that each profile picks."""

from functools import partial

from codegen.emit.scheme import Scheme
from codegen.kernels import fast, key_checks, liu, portable, prg, sampler
from codegen.kernels.contract import Layout, Ring, check_chain
from codegen.kernels.parts import Techniques
from codegen.kernels.ring.derived import DerivedPlan
from codegen.kernels.stack import Counted
from codegen.kernels.wide import WORD_BYTES
from codegen.profiles import Profile
from codegen.schemes.lpr.design import Build, LprDesign, key_checks_of, scheme_stack
from codegen.schemes.ringlwe import wide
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
_UINT32_BYTES = 4
_STASHING_STEPS = ("pack_twice", "public_key", "stash", "mul_add", "mul_add_global")


def design_of(
    scheme: Scheme, params: Params, profile: Profile, techniques: Techniques
) -> LprDesign:
    has_accessors = profile.saves_memory or (profile.has_assembly and params.is_wide)
    in_groups = profile.has_assembly and (params.is_wide or not profile.follows_paper)
    ring = Ring(params.n, params.q)
    derived = DerivedPlan(ring, transform_of(params), profile, has_accessors, in_groups)
    build = partial(_build, scheme, params, derived, techniques)
    assembly = build(profile) if profile.has_assembly else None
    fallback = build(Profile.PORTABLE)
    leaks = isinstance(params.noise, Gaussian) and profile.follows_paper and not params.is_wide
    warning = (
        f"the profile {profile} has the paper's Gaussian sampler, whose time leaks the secret "
        "noise; fast and portable give the same bytes in fixed time"
    )
    warnings = (warning,) if leaks else ()
    templates, shared = "schemes/ringlwe", (derived.source,)
    return LprDesign(scheme, params, profile, templates, assembly, fallback, warnings, shared)


def fast_plan(params: Params) -> fast.FastPlan:
    return fast.plan_of(transform_of(params), params.noise.bound, tuple(global_polynomial(params)))


def _build(
    scheme: Scheme, params: Params, derived: DerivedPlan, techniques: Techniques, profile: Profile
) -> Build:
    assert isinstance(params.noise, Gaussian | Binomial)
    transform, layout, poly_bytes = transform_of(params), Layout.WORDS, 2 * params.n
    spill_bytes, code = 0, f"ringlwe {profile}"
    wrapper_bytes = 0
    if params.is_wide:
        code = f"wide {profile}"
        poly_bytes = params.n * (WORD_BYTES if profile.has_assembly else _UINT32_BYTES)
    if not profile.has_assembly:
        arithmetic = portable.part(transform)
    elif params.is_wide:
        arithmetic, wrapper_bytes = wide.part(params, profile), wide.wrapper_bytes(profile)
    elif not profile.follows_paper:
        arithmetic, layout = fast.part(fast_plan(params)), fast_plan(params).noise_layout
        spill_bytes = fast_plan(params).products.spill_bytes
        code += "" if fast_plan(params).products.is_fused else " with groups in C"
    else:
        plan = liu.plan_of(transform, techniques, packed=profile.saves_memory)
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
    drawing = noise.stack_bytes + streams.stack_bytes + wrapper_bytes
    keys = key_checks.part(key_checks_of(params, profile), portable=not profile.has_assembly)
    deepest = max(drawing, arithmetic.stack_bytes, keys.stack_bytes)
    counted = scheme_stack(Counted(workspace, deepest), Counted(poly_bytes, arithmetic.stack_bytes))
    counted["sample"] = Counted(prg_bytes, drawing)
    for_c = prg.part(params.seed_bytes, profile, called_from_c=True)
    counted["sample_uniform"] = Counted(prg_bytes, for_c.stack_bytes)
    in_c = () if profile.has_assembly else portable.PUBLIC
    counted |= dict.fromkeys(in_c, Counted(0, arithmetic.stack_bytes))
    counted |= derived.counted(profile, arithmetic, poly_bytes)
    parts = (streams, noise, arithmetic, keys, *derived.parts(profile))
    sources = tuple(source for part in parts for source in part.sources)
    return Build(
        scheme.interface,
        code,
        counted,
        sources,
        poly_bytes,
        prg_bytes,
        borrows,
        half_holds_sbox,
        spill_bytes,
    )
