"""Every generated function against the model: one suite for all profiles, noises and targets."""

from itertools import product

import pytest
from hypothesis import given, settings

from codegen.checking import verify
from codegen.profiles import PROFILES
from codegen.schemes import scheme_of
from codegen.sim import SimulationError
from codegen.sim.compiler import Compiler
from codegen.sim.image import read_image
from codegen.sim.target import Conditions
from codegen.verify.effort import Effort
from codegen.verify.rules import matches_model
from rlwe_ref import PRESETS, Binary, Binomial, Gaussian, Params, encrypt_derand, keypair_derand
from tests import known_answers, strategies
from tests.calls import called
from tests.engines import provable_on
from tests.host_target import HostTarget
from tests.simulated import LEFT_OUT_WHEN_QUICK, MEGA, XMEGA, failures, folder_of, library_of
from tests.tiers import by_pairs, tiered

SETS = {
    **known_answers.SETS,
    "small_gaussian": Params(32, 7681, Gaussian(s="11.31")),
    "small_binomial": Params(32, 12289, Binomial(8)),
    "small_binary": Params(64, 256, Binary()),
}
RLWE256 = PRESETS["rlwe256"]
SMALL = ["small_gaussian", "small_binomial", "small_binary"]
OTHER_FLAGS = ["-O0", "-O2 -mrelax"]
# Only simavr can run these checks.
NEEDS_STEERING = {"extreme noise", "interrupts", "sampler walks", "stack guards"}


def builds(names, mcus, is_quick=lambda name, profile, mcu: True):
    return [
        pytest.param(
            name, profile, mcu, marks=() if is_quick(name, profile, mcu) else pytest.mark.slow
        )
        for name in names
        for profile in scheme_of(SETS[name]).profiles
        for mcu in mcus
    ]


def offers(name, profile, *_):
    return profile in scheme_of(SETS[name]).profiles


QUICK_BUILDS = [
    ("small_gaussian", "fast", XMEGA),
    ("small_gaussian", "hs", MEGA),
    ("small_binomial", "me", MEGA),
    ("small_binary", "portable", MEGA),
]


def check_every_function(library, examples, on_avr=True):
    params = library.scheme.params
    for function in library.interface.functions:

        @settings(max_examples=examples * settings.default.max_examples // 25)
        @given(case=strategies.cases(params, function.name, on_avr))
        def check(case):
            matches_model(library, case)

        check()


@pytest.mark.parametrize(
    ("name", "profile", "mcu"),
    builds(SMALL, [MEGA, XMEGA], lambda *build: build in QUICK_BUILDS)
    + builds(["rlwe256", "binlwe2"], [MEGA, XMEGA], lambda _, *build: build == ("fast", MEGA))
    + builds(["rlwe512", "cbd512"], [MEGA], lambda *_: False),
)
def test_every_function_matches_the_model(name, profile, mcu):
    check_every_function(library_of(SETS[name], profile, mcu), examples=10)


@pytest.mark.parametrize(
    "name",
    [
        *("rlwe256", "small_binomial", "binlwe1"),
        *(pytest.param(n, marks=pytest.mark.slow) for n in ("toy", "blocks_of_4", "binary_509")),
    ],
)
@pytest.mark.slow
def test_portable_matches_the_model_under_the_sanitisers(name):
    with HostTarget(folder_of(SETS[name], "portable")) as target:
        check_every_function(provable_on(target), examples=10, on_avr=False)
        assert target.objects.warnings == ""


@pytest.mark.slow
def test_the_sanitisers_catch_a_read_past_a_buffer():
    target = HostTarget(folder_of(SETS["toy"], "portable"))
    with target, pytest.raises(SimulationError, match="heap-buffer-overflow"):
        called(provable_on(target), "keypair_derand", bytes(15))


@pytest.mark.parametrize(
    ("name", "profile", "mcu"),
    builds(
        known_answers.SETS, [MEGA], lambda name, profile, _: profile == "fast" or name == "rlwe256"
    )
    + builds(PRESETS, [XMEGA], lambda name, *_: name == "rlwe256"),
)
def test_known_answers_without_warnings(name, profile, mcu):
    params, library = SETS[name], library_of(SETS[name], profile, mcu)
    message, seed = known_answers.message(params), known_answers.encryption_seed(params)
    pk, sk = called(library, "keypair_derand", known_answers.key_seed(params)).outputs
    (ct,) = called(library, "encrypt_derand", message, pk, seed).outputs
    assert known_answers.digests(pk, sk, ct) == known_answers.DIGESTS[name]
    assert library.target.objects.warnings == ""


@pytest.mark.slow
def test_the_copy_of_the_sbox_has_room_wherever_the_stack_and_the_ciphertext_lie():
    library = library_of(RLWE256, "fast", MEGA)
    seed, message = known_answers.key_seed(RLWE256), known_answers.message(RLWE256)
    keys = keypair_derand(RLWE256, seed)
    wanted = {
        "keypair_derand": ({"seed": seed}, [*keys]),
        "encrypt_derand": (
            {"msg": message, "pk": keys[0], "seed": seed},
            [encrypt_derand(RLWE256, message, keys[0], seed)],
        ),
    }
    for name, (inputs, outputs) in wanted.items():
        for junk in range(256):  # one for each place in a page
            run = library.under(Conditions(junk=junk)).invoke(name, inputs).run
            assert list(run.outputs) == outputs


@pytest.mark.parametrize("profile", PROFILES)
def test_unused_functions_and_tables_are_dropped(profile):
    library = library_of(RLWE256, profile, MEGA)

    def kept(*names):
        image = read_image(library.target.objects.link_only(map(library.symbol, names)))
        assert image.statics == b""
        return {name.removeprefix("rlwe256_") for name, s in image.symbols.items() if s.size}

    table = "a_words" if profile == "fast" else "global_a"
    forms = {"fast": {"ky_pages"}, "portable": {"ky_counts", "ky_leaves"}}
    walks = forms.get(profile, {"ky_first", "ky_matrix"})
    assert kept() == {"main"}
    assert kept("ntt").isdisjoint({"intt", "pointwise", "prg_start", *walks, table})
    assert kept("decrypt").isdisjoint({"decrypt_P", "prg_start", *walks, table})
    assert kept("encrypt_derand") >= {"prg_start", *walks, table}
    assert kept("encrypt_derand").isdisjoint({"keypair_derand", "decrypt", "sample", "pointwise"})
    assert 0 < library.flash_bytes("decrypt") < library.flash_bytes("decrypt", "encrypt_derand")


PRESET_BUILDS = [build for build in product(PRESETS, PROFILES) if offers(*build)]
# Each preset but the longest in its default profile, and each profile of each scheme.
PRESET_SAMPLE = [
    (n, p)
    for n, p in PRESET_BUILDS
    if (p == "fast" and n != "cbd1024") or n in ("rlwe256", "binlwe2")
]


@pytest.mark.parametrize(("name", "profile"), tiered(PRESET_BUILDS, slow=PRESET_SAMPLE))
def test_every_preset_verifies(name, profile):
    effort = Effort.NORMAL if profile == "fast" else Effort.QUICK
    may_skip = LEFT_OUT_WHEN_QUICK if effort is Effort.QUICK else ()
    assert failures(verify(folder_of(SETS[name], profile), MEGA, effort), may_skip) == {}


@pytest.mark.parametrize(
    ("name", "profile", "flags"),
    by_pairs(["small_gaussian", "small_binary"], list(PROFILES), OTHER_FLAGS, allowed=offers)
    + [pytest.param("rlwe256", "fast", flags, marks=pytest.mark.slow) for flags in OTHER_FLAGS],
)
def test_other_compiler_flags_verify(name, profile, flags):
    folder, compiler = folder_of(SETS[name], profile), Compiler(flags=tuple(flags.split()))
    mcu = "atmega2560"
    assert failures(verify(folder, mcu, Effort.QUICK, compiler=compiler), LEFT_OUT_WHEN_QUICK) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("mcu", ["at90usb162", "cortex-m0"])
def test_the_fallback_verifies_where_the_assembly_cannot_run(name, mcu):
    folder = folder_of(SETS[name], "fast" if mcu == "at90usb162" else "portable")
    may_skip = {"assembly"} if mcu == "at90usb162" else NEEDS_STEERING
    assert failures(verify(folder, mcu, Effort.QUICK, unlimited_ram=True), may_skip) == {}
