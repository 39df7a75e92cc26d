"""Any rank, noise and compression on FIPS 203's algorithms, through each command."""

import json
import shlex

import pytest
from hypothesis import example, given, settings

from codegen.checking import provable
from codegen.explain.topics import ALL_TOPICS
from codegen.prove.findings import ProofPart
from codegen.prove.folder import prove
from codegen.search.bounds import Bounds
from codegen.search.modules import rough_failure, smallest_module
from codegen.verify.effort import Effort
from codegen.verify.session import Session
from rlwe_ref import estimate, mlkem
from rlwe_ref.mlkem import KemParams
from tests.codegen.schemes.mlkem.checks import assert_passes
from tests.command_line import refusal, run_cli
from tests.proofs import failures
from tests.simulated import MEGA, folder_of, library_of
from tools.drawn_sets import modules_and_profiles

TINY = KemParams(1, 4, 1, 8, 1)


def flags(*numbers):
    return "--rank {} --eta1 {} --eta2 {} --du {} --dv {}".format(*numbers).split()


OF_TINY = flags(1, 4, 1, 8, 1)


def check_each_call(params, profile):
    library = library_of(params, profile, MEGA)
    session = Session(library, Effort.QUICK, replays=False)
    names = [f.name for f in library.interface.external if not f.name.startswith("shake")]
    cases = [case for name in names for case in library.model.examples(session, name, 1)]
    assert session.against_model(cases) == len(names)
    assert_passes(library, "noise", "compression", "worst ranges")


def test_the_smallest_rank_matches_the_model():
    check_each_call(TINY, "fast")


@pytest.mark.slow
def test_the_smallest_rank_checks_for_all_the_stack_that_it_takes():
    assert failures(folder_of(TINY, "fast"), ProofPart.STACK) == {}


@pytest.mark.slow
@settings(max_examples=settings.default.max_examples // 6)
@example((KemParams(6, 3, 4, 1, 11), "me"))
@given(modules_and_profiles)
def test_any_module_matches_the_model(drawn):
    check_each_call(*drawn)


@pytest.mark.slow
def test_the_kernels_that_no_level_has_are_proven():
    library = provable(folder_of(KemParams(5, 4, 1, 8, 1), "me"))
    names = ["intt", "make_small", "split_small", "compress8", "subtract_decompressed1"]
    (proof,) = prove(library, [ProofPart.ARITHMETIC], names)
    assert len(proof.findings) == len(names) and not proof.failures


def test_the_numbers_of_a_level_name_that_level():
    assert run_cli("params", *flags(3, 2, 2, 10, 4)) == run_cli("params", "mlkem768")


@pytest.mark.parametrize("format", ["plain", "arduino"])
def test_no_other_is_called_ml_kem_and_each_is_warned_of(tmp_path, format):
    result = run_cli("generate", *OF_TINY, "--format", format, "--out", tmp_path)
    assert "decrypt wrongly" in result.err and "bits of security" in result.err
    texts = {path.name: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert texts["kem.h"].count("WARNING") == 2
    for name, text in texts.items():
        words = " ".join(text.replace("*", "").split()).replace("prefer ML-KEM", "").lower()
        assert "ml-kem" not in words and "hpke" not in words, name


@pytest.mark.parametrize("topic", [t for t in ALL_TOPICS if t not in ("failures", "timing")])
def test_each_lesson_speaks_of_this_set(topic):
    result = run_cli("explain", topic, *OF_TINY)
    assert result.status == 0 and "ML-KEM" not in result.out and "module_" not in result.out


@pytest.mark.slow
def test_bench_and_report_serve_a_set_that_mostly_fails(tmp_path):
    assert "decaps" in run_cli("bench", *OF_TINY, "--seeds", 1).out
    assert run_cli("report", *OF_TINY, "--out", tmp_path / "page.html").status == 0
    assert "<h1>A module KEM of rank 1" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (flags(7, 2, 2, 10, 4), "rank k = 7 is not supported; use 1 to 6"),
        (flags(2, 0, 2, 10, 4), "eta1 = 0 is not supported; use 1 to 4"),
        (flags(2, 2, 5, 10, 4), "eta2 = 5 is not supported; use 1 to 4"),
        (flags(2, 2, 2, 12, 4), "du = 12 is not supported; use 1 to 11"),
        (flags(2, 2, 2, 10, -1), "dv = -1 is not supported; use 1 to 11"),
        (OF_TINY[:6], "lacks --du and --dv"),
        (["mlkem512", "--du", "9"], "conflicts with a preset"),
        ([*OF_TINY, "--q", "7681", "--aes", "256"], "conflicts with --q and --aes"),
    ],
)
def test_bad_numbers_are_refused_with_the_limit(arguments, cause):
    assert cause in refusal("params", *arguments)


def test_the_host_does_no_arithmetic_on_secrets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seed = bytes(range(64))
    pk, sk = mlkem.keypair_derand(TINY, seed)
    ct, _ = mlkem.encaps_derand(TINY, pk, seed[:32])
    for name, data in {"seed": seed, "pk": pk, "sk": sk, "ct": ct}.items():
        (tmp_path / name).write_bytes(data)
    for command, cause in {
        "keygen --public a --secret b --pem": "constant-time",
        "header --secret seed --out a": "constant-time",
        "encaps --public pk --out a --shared b": "constant-time",
        "decaps --secret sk --in ct --shared b": "constant-time",
        "seal --public pk --in ct --out a": "HPKE is not defined",
        "open --secret sk --in ct --out a": "HPKE is not defined",
    }.items():
        assert cause in refusal(*command.split(), *OF_TINY), command
    assert len(list(tmp_path.iterdir())) == 4
    for option, name in (("--public", "pk"), ("--secret", "sk")):
        header = run_cli("header", *OF_TINY, option, name, "--out", "-").out
        assert f"kem_prepared_{option[2:]}_key" in header


def test_a_ciphertext_with_less_noise_than_the_key_decides_the_strength():
    wide, narrow = (estimate(KemParams(2, 4, eta2, 11, 4)).security_bits for eta2 in (4, 1))
    assert narrow < estimate(KemParams(2, 2, 2, 11, 4)).security_bits < wide


@pytest.mark.parametrize("numbers", [(2, 3, 2, 10, 4), (3, 1, 1, 8, 2), (1, 4, 4, 7, 11)])
def test_the_screening_lets_through_what_meets_a_bound(numbers):
    params = KemParams(*numbers)
    assert rough_failure(params) <= 4 * estimate(params).failure_per_message


@pytest.mark.slow
def test_search_proposes_a_module_that_is_shorter_than_the_level(tmp_path):
    found = json.loads(run_cli("search", "--bits", "128", "--failure", "2^-64", "--json").out)
    module, level = found["module"], found["mlkem"]
    assert module["preset"] is None and module["sizes"]["ciphertext_bytes"] < 1088
    assert module["security"]["bits"] >= 128 and module["failure"]["per_message"] <= 2**-64
    assert level["preset"] == "mlkem768"
    *command, _ = shlex.split(module["command"])
    assert run_cli(*command[1:], tmp_path).status == 0
    assert smallest_module(Bounds(1000, 0.5)) is smallest_module(Bounds(50, 2**-500)) is None
