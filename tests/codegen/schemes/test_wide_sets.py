"""Ring-LWE with a prime above 2^16, from the model to each command."""

import json

import pytest
from hypothesis import given, settings

from codegen.checking import verify
from codegen.sim.compiler import Compiler
from codegen.verify.effort import Effort
from rlwe_ref import Binomial, Gaussian, Params
from tests import known_answers
from tests.calls import called
from tests.codegen.schemes.test_generated import NEEDS_STEERING, check_every_function
from tests.command_line import refusal, run_cli
from tests.engines import provable_on
from tests.host_target import HostTarget
from tests.simulated import LEFT_OUT_WHEN_QUICK, MEGA, XMEGA, failures, folder_of, library_of
from tests.tiers import tiered
from tools.drawn_sets import wide_sets_and_profiles

slow, sweep = pytest.mark.slow, pytest.mark.sweep
PAIRS = Params(16, 8388593, Gaussian(sigma=2))
FOURS = Params(16, 65657, Binomial(2))
ARGUMENTS = ("--n", 16, "--q", 8380417, "--binomial", 2)
BUILDS = [(name, p) for name in known_answers.WIDE_SETS for p in ("fast", "me", "portable")]


@pytest.mark.parametrize(
    ("name", "profile"),
    tiered(
        BUILDS,
        quick=[("wide", "fast")],
        slow=[("wide_gaussian", "me"), ("wide_blocks_of_4", "portable")],
    ),
)
def test_known_answers_without_warnings(name, profile):
    params = known_answers.WIDE_SETS[name]
    library = library_of(params, profile, MEGA)
    message, seed = known_answers.message(params), known_answers.encryption_seed(params)
    pk, sk = called(library, "keypair_derand", known_answers.key_seed(params)).outputs
    (ct,) = called(library, "encrypt_derand", message, pk, seed).outputs
    assert known_answers.digests(pk, sk, ct) == known_answers.DIGESTS[name]
    assert called(library, "decrypt", ct, sk).outputs == (message,)
    assert library.target.objects.warnings == ""


@slow
@settings(max_examples=max(1, settings.default.max_examples // 6))
@given(wide_sets_and_profiles((8, 16, 32, 64)))
def test_drawn_sets_verify(drawn):
    assert failures(verify(folder_of(*drawn), MEGA, Effort.QUICK), LEFT_OUT_WHEN_QUICK) == {}


@pytest.mark.parametrize(
    ("params", "profile", "mcu", "flags"),
    [
        pytest.param(PAIRS, "me", XMEGA, "-O0", marks=slow),
        pytest.param(FOURS, "fast", "atmega2560", "-O2 -mrelax", marks=slow),
        pytest.param(PAIRS, "fast", "at90usb162", "-Os", marks=sweep),
        pytest.param(FOURS, "portable", "cortex-m0", "-Os", marks=sweep),
        pytest.param(Params(2048, 8380417, Binomial(16)), "fast", MEGA, "-Os", marks=sweep),
    ],
    ids=str,
)
def test_other_chips_and_flags_verify(params, profile, mcu, flags):
    compiler = None if mcu == "cortex-m0" else Compiler(flags=tuple(flags.split()))
    options = {"compiler": compiler} if compiler else {}
    findings = verify(folder_of(params, profile), mcu, Effort.QUICK, unlimited_ram=True, **options)
    may_skip = {"at90usb162": {"assembly"}, "cortex-m0": NEEDS_STEERING}
    assert failures(findings, may_skip.get(mcu, LEFT_OUT_WHEN_QUICK)) == {}


@slow
def test_the_c_matches_the_model_under_the_sanitisers():
    with HostTarget(folder_of(PAIRS, "portable")) as target:
        check_every_function(provable_on(target), examples=5, on_avr=False)
        assert target.objects.warnings == ""


def test_hs_is_refused_with_the_reason(tmp_path):
    said = refusal("generate", *ARGUMENTS, "--profile", "hs", "--out", tmp_path / "folder")
    assert "16-bit words" in said and "65535" in said and "use fast, me, portable" in said
    assert not (tmp_path / "folder").exists()


def test_a_prime_above_the_limit_is_refused_with_it():
    assert "2^23" in refusal("params", "--n", 256, "--q", 8392193, "--binomial", 2)


def test_params_gives_the_transform_of_fips_204():
    facts = json.loads(run_cli("params", "--n", 256, *ARGUMENTS[2:], "--json").out)
    assert facts["transform"]["psi"] == 1753
    assert facts["sams2"] is None


def test_the_lessons_work_on_three_bytes():
    for topic, words in (("multiply", "nine multiplications"), ("packing", "three bytes")):
        assert words in " ".join(run_cli("explain", topic, *ARGUMENTS).out.split())
    assert "no sams2" in refusal("explain", "sams2", *ARGUMENTS)


@slow
def test_the_report_is_drawn(tmp_path):
    page, gaussian = tmp_path / "report.html", ("--n", 16, "--q", 65537, "--sigma", 7)
    assert run_cli("report", *gaussian, "--out", page).status == 0
    assert "A value takes three bytes" in page.read_text("utf-8")


def test_the_host_commands_give_a_message_back(tmp_path):
    public, secret, message, sent, back = (tmp_path / name for name in "psmcb")
    message.write_bytes(b"hi")
    for command in (
        ("keygen", "--public", public, "--secret", secret),
        ("encrypt", "--public", public, "--in", message, "--out", sent),
        ("decrypt", "--secret", secret, "--in", sent, "--out", back),
    ):
        assert run_cli(command[0], *ARGUMENTS, *command[1:]).status == 0
    assert back.read_bytes() == b"hi"
