"""The generated code for binary noise, on simulated AVRs."""

import random
from functools import cache

import pytest

from codegen import generate
from codegen.checking import load
from codegen.interface import Result
from codegen.kernels import binary
from codegen.kernels.comb import Comb
from codegen.kernels.contract import Ring
from codegen.profiles import Profile
from codegen.schemes import scheme_of
from codegen.sim import Conditions
from rlwe_ref import PRESETS, Binary, Params, scheme
from rlwe_ref.packing import pack
from rlwe_ref.params import DEGREES
from tests import known_answers
from tests.binary_checks import (
    check_extremes,
    check_no_trace_of_secrets,
    check_the_decoder_at_every_value,
)
from tests.calls import called

ATMEGA, XMEGA = "atmega1284p", "atxmega128a1"
QUICK = [
    (256, 256, "fast"),
    (256, 128, "me"),
    (8, 128, "fast"),
    (32, 256, "fast"),
    (16, 256, "me"),
    (8, 509, "portable"),
    (128, 128, "portable"),
]
EVERY = [
    *((n, q, profile) for n in DEGREES for q in (128, 256) for profile in ("fast", "me")),
    *(
        (n, q, "portable")
        for n, q in zip(DEGREES, (512, 129, 255, 257, 384, 511, 512, 256, 509), strict=True)
    ),
]
CASES = [
    *QUICK,
    *(pytest.param(*case, marks=pytest.mark.slow) for case in EVERY if case not in QUICK),
]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @cache
    def built(params, profile, mcu=ATMEGA, flags=()):
        folder = tmp_path_factory.mktemp("binary")
        generate(params, folder, profile=profile)
        library = load(folder, mcu, flags=flags)
        assert library.target.objects.warnings == ""
        return library

    return built


def ring(n, q, **options):
    return Params(n, q, Binary(), **options)


def known_runs(library):
    params = library.scheme.params
    keys = called(library, "keypair_derand", known_answers.key_seed(params))
    pk, sk = keys.outputs
    message, seed = known_answers.message(params), known_answers.encryption_seed(params)
    sent = called(library, "encrypt_derand", message, pk, seed)
    received = called(library, "decrypt", sent.outputs[0], sk)
    assert received.outputs == (scheme.decrypt(params, sent.outputs[0], sk),)
    return keys, sent, received


@pytest.mark.parametrize("lanes", [2, 4, 8, 16])
def test_the_steps_fill_each_row_with_its_subset(lanes):
    comb, pointer, subset, table = Comb(256, lanes), 0, 0, {0: 0}
    for step in comb.steps:
        subset += (1 if step.adds else -1) << step.tooth
        pointer += step.move
        assert 0 <= step.displacement < 64
        table[pointer + step.displacement] = subset
    assert table == {row * lanes: row for row in range(16 if comb.is_paged else 8)}
    assert pointer + comb.next_lane == 1


def test_other_moduli_have_no_comb():
    assert [q for q in range(128, 513) if scheme_of(ring(8, q)).design("me").assembly] == [128, 256]
    with pytest.raises(ValueError, match="q = 512"):
        binary.comb_part(Ring(8, 512), binary.Decoder.of(512, 0), Profile.FAST)


@pytest.mark.parametrize(
    ("name", "profile"),
    [("binlwe1", "me"), ("binlwe2", "fast"), ("binlwe3", "fast"), ("binary_509", "fast")],
)
def test_known_answers(build, name, profile):
    keys, sent, _ = known_runs(build(known_answers.SETS[name], profile))
    assert known_answers.digests(*keys.outputs, *sent.outputs) == known_answers.DIGESTS[name]


@pytest.mark.parametrize(("n", "q", "profile"), CASES)
def test_it_equals_the_model_and_hides_its_secrets(build, n, q, profile):
    library = build(ring(n, q), profile)
    check_no_trace_of_secrets(library, stack_bound=library.constant("STACKBYTES"))
    check_extremes(library)


@pytest.mark.parametrize(("n", "q", "profile"), QUICK[:3] + QUICK[-2:])
def test_the_decoder_at_every_value(build, n, q, profile):
    check_the_decoder_at_every_value(build(ring(n, q), profile))


@pytest.mark.parametrize(("n", "q", "profile"), [QUICK[0], QUICK[1]])
def test_interrupts_change_nothing(build, n, q, profile):
    library = build(ring(n, q), profile)
    disturbed = known_runs(library.under(Conditions(junk=5, interrupts=True)))
    assert [run.outputs for run in disturbed] == [run.outputs for run in known_runs(library)]


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-flto"])
@pytest.mark.parametrize(
    ("n", "q", "profile"),
    [(8, 128, "portable"), (32, 128, "portable"), (64, 509, "portable"), (64, 128, "fast")],
)
def test_no_optimisation_level_reveals_a_secret(build, n, q, profile, level):
    library = build(ring(n, q, aes_bits=256), profile, "atmega2560", (level,))
    check_no_trace_of_secrets(library, stack_bound=library.constant("STACKBYTES"))


def test_a_core_without_a_multiplier_runs_the_c_in_constant_time(build):
    library = build(ring(8, 509), "portable", "at90usb162")
    check_no_trace_of_secrets(library, stack_bound=library.constant("STACKBYTES"))


@pytest.mark.parametrize("in_flash", [False, True])
@pytest.mark.parametrize(("n", "q", "profile"), [QUICK[0], QUICK[1], QUICK[-2]])
def test_a_blank_key_is_refused(build, n, q, profile, in_flash):
    params = ring(n, q)
    inputs = bytes(n // 8), bytes(params.public_key_bytes), bytes(params.seed_bytes)
    run = called(build(params, profile), "encrypt_derand" + "_P" * in_flash, *inputs)
    assert (run.result, run.outputs) == (Result.ERR_KEY, (bytes(params.ciphertext_bytes),))


@pytest.mark.parametrize("in_flash", [False, True])
def test_a_coefficient_of_q_is_refused_wherever_it_stands(build, in_flash):
    params = ring(8, 509)
    library, seed = build(params, "portable"), random.Random(0).randbytes(params.seed_bytes)
    for position in range(2 * params.n):
        for value in (params.q - 1, params.q):
            ct = pack((value * (i == position) for i in range(2 * params.n)), params.bits)
            pk = ct[:9] if position < params.n else ct[9:]
            sent = called(library, "encrypt_derand" + "_P" * in_flash, b"\xff", pk, seed)
            received = called(library, "decrypt" + "_P" * in_flash, ct, b"\xff")
            if value < params.q:
                assert (sent.result, received.result) == (Result.OK, Result.OK)
            else:
                assert (sent.result, sent.outputs) == (Result.ERR_KEY, (bytes(18),))
                assert (received.result, received.outputs) == (Result.ERR_CIPHERTEXT, (b"\0",))


@pytest.mark.parametrize("profile", ["fast", "me"])
def test_binlwe2_runs_on_an_uno_beside_serial(build, profile):
    params, serial = PRESETS["binlwe2"], 188
    library = build(params, profile, "atmega328p")
    _, sent, _ = known_runs(library)
    buffers = params.ciphertext_bytes + params.public_key_bytes + params.message_bytes
    assert sent.stack_bytes + buffers + params.seed_bytes + serial <= 2048


@pytest.mark.parametrize(
    ("n", "q", "encrypt", "decrypt"),
    [(256, 128, 210_000, 100_000), (256, 256, 210_000, 100_000), (512, 256, 670_000, 320_000)],
)
def test_fast_is_within_its_ceilings(build, n, q, encrypt, decrypt):
    _, sent, received = known_runs(build(ring(n, q), "fast"))
    assert sent.cycles <= encrypt
    assert received.cycles <= decrypt


@pytest.mark.parametrize(
    ("n", "q", "cycles", "flash"),
    [
        (256, 128, (420_000, 200_000), (1600, 1100)),
        (256, 256, (420_000, 200_000), (1600, 1100)),
        (512, 256, (1_550_000, 780_000), (2100, 1400)),
    ],
)
def test_me_is_within_its_ceilings(build, n, q, cycles, flash):
    params = ring(n, q, aes_bits=128)
    library = build(params, "me", XMEGA)
    _, sent, received = known_runs(library)
    assert sent.cycles <= cycles[0]
    assert received.cycles <= cycles[1]
    assert library.flash_bytes("encrypt_derand_P") + params.public_key_bytes < flash[0]
    assert library.flash_bytes("decrypt_P") + params.secret_key_bytes <= flash[1]
