"""The lessons attack, failures and timing, read as test_explain.py reads the others."""

import math
import re

import pytest
from kyber_py import ml_kem

from codegen.description.risks import risks_of
from codegen.explain.exercise import Exercise
from codegen.explain.failures import Message, Study
from codegen.explain.topics import toy_set
from codegen.schemes.lpr.attack import LprAttack
from codegen.schemes.lpr.example import key_seed
from codegen.schemes.mlkem.lessons import attack as kem_attack
from codegen.schemes.mlkem.lessons.attack import KemAttack
from codegen.schemes.ringlwe.lessons.timing import Timings
from rlwe_ref import (
    Binary,
    Binomial,
    Gaussian,
    Params,
    Poly,
    Ring,
    keypair_derand,
    mlkem,
    preset,
    sample,
)
from rlwe_ref.failure import decryption_noise
from rlwe_ref.mlkem import LEVELS, KemParams
from tests.codegen.explain.test_explain import (
    bytes_after,
    check_equations,
    lesson,
    lists_in,
    rows_under,
)
from tests.command_line import refusal, run_cli, run_python
from tests.engines import explain
from tests.simulated import simulator_of

slow = pytest.mark.slow
COARSE = KemParams(k=2, eta1=4, eta2=4, du=6, dv=2)  # it nearly always fails


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "params",
    [
        toy_set("attack"),
        Params(8, 17, Gaussian(sigma="20")),  # its noise wraps round
        Params(8, 29, Binomial(9)),
        Params(8, 128, Binary()),
        preset("rlwe256"),
        *(pytest.param(preset(name), marks=slow) for name in ("cbd1024", "binlwe1")),
        pytest.param(Params(16, 8380417, Binomial(2)), marks=slow),
    ],
    ids=str,
)
def test_the_attack_finds_the_key_in_as_few_decryptions_as_can_be(params):
    exercise = Exercise(b"Ada")
    attack, seed = LprAttack.of(params, exercise), key_seed(params, exercise)
    found = Poly(params, attack.queries[-1].lowest)
    assert found == sample(params, seed, 2)
    assert params.is_binary or found.ntt().pack() == keypair_derand(params, seed)[1]
    values = 2 if params.is_binary else min(2 * params.noise.bound + 1, params.q)
    assert len(attack.queries) <= math.ceil(math.log2(values))
    own, *_ = attack.progress
    assert sum(own.learned) == pytest.approx(own.unknown_bits)


def test_each_answer_in_the_lesson_follows_from_the_key():
    text = lesson("attack", toy_set("attack"))
    secret, (_, *rounds) = lists_in(text)["r2"], re.split(r"Decryption \d:", text)
    assert len(rounds) == 5
    for rows in map(lists_in, rounds):
        assert rows["bits"] == [
            int(24 < (s + c) % 97 < 73) for s, c in zip(secret, rows["c2"], strict=True)
        ]
        bounds = zip(rows["at least"], secret, rows["at most"], strict=True)
        assert all(low <= value <= high for low, value, high in bounds)
    assert lists_in(text)["found"] == secret
    assert bytes_after("sent", text) == bytes_after("read", text) == [b"R"]
    assert "All 9 answers are the same whatever s is" in words(text)
    assert text != explain("attack", toy_set("attack"), Exercise(b"1"))


@pytest.mark.parametrize(
    "name", ["mlkem512", *(pytest.param(n, marks=slow) for n in ("mlkem768", "mlkem1024"))]
)
def test_what_breaks_the_inner_encryption_gets_nothing_from_ml_kem(name, monkeypatch):
    params, sent, decaps = LEVELS[name], {}, mlkem.decaps

    def watched(params, ct, sk):
        sent.setdefault(ct, sk)
        return decaps(params, ct, sk)

    monkeypatch.setattr(kem_attack.mlkem, "decaps", watched)
    attack, peer = KemAttack.of(params), getattr(ml_kem, f"ML_KEM_{name[5:]}")
    assert (attack.found, len(attack.answers)) == (256 * params.k, 3 * params.k)
    assert attack.answers == [peer.decaps(sk, ct) for ct, sk in sent.items()]
    inner, whole = attack.progress
    assert (sum(inner.learned), sum(whole.learned)) == (pytest.approx(inner.unknown_bits), 0)


def test_the_lesson_would_notice_a_kem_that_skips_its_comparison(monkeypatch):
    def careless(params, ct, sk):
        return mlkem.pke.decrypt(params, sk[: params.k * params.poly_bytes], ct)

    monkeypatch.setattr(kem_attack.mlkem, "decaps", careless)
    assert "6 of the 6 answers depend on s" in words(explain("attack", LEVELS["mlkem512"]))


def test_a_module_that_is_too_coarse_for_the_search_says_so():
    assert "too coarse" in words(explain("attack", KemParams(1, 4, 1, du=1, dv=1)))


@pytest.mark.parametrize(
    ("params", "flips"),
    [
        (toy_set("failures"), True),
        *(
            pytest.param(*case, marks=slow)
            for case in [
                (preset("rlwe256"), True),
                (preset("binlwe1"), True),
                (COARSE, True),
                (Params(8, 65521, Binomial(1)), False),
                (LEVELS["mlkem512"], False),
            ]
        ),
    ],
    ids=str,
)
def test_failures_are_predicted_and_traced_to_a_coefficient(params, flips):
    text = lesson("failures", params)
    assert check_equations(text) == 2 and text.isascii()
    assert ("ML-KEM" in text) == (params in LEVELS.values())
    *bands, wrong = rows_under("size +predicted", text)
    total = int(re.search(r"their (\d+) coefficients", words(text))[1])
    assert sum(int(observed) for *_, observed in bands) == total
    for _, predicted, observed in (*bands, wrong):
        count = float(predicted.removeprefix("under "))
        assert int(observed) == pytest.approx(count, rel=0.1, abs=10 * count**0.5 + 1)
    rows, entry = lists_in(text), int(re.search(r"entry (\d+)", words(text))[1])
    at = rows["entry"].index(entry)
    assert (rows["sent"][at] != rows["decoded"][at]) == flips == ("that flipped" in text)
    assert rows["decoded"] == [int(params.q < 4 * x < 3 * params.q) for x in rows["received"]]


@pytest.mark.parametrize(("name", "shown"), [("rlwe256", 300), ("cbd512", 1)])
def test_a_failure_is_looked_for_only_where_one_is_due(name, shown):
    params, zero = preset(name), Poly(Ring(4, 17), [0] * 4)
    right, wrong = (Message([0] * 4, [bit] * 4, zero, zero, dict) for bit in (0, 1))
    source = iter([right] * 299 + [wrong] * 2)
    study = Study.of(params.n, decryption_noise(params), risks_of(params), source)
    assert (study.shown_number, study.wrong_bits) == (shown, 0)


@pytest.mark.parametrize(
    "arguments",
    [
        "--n 256 --q 7681 --s 13 --seed 8",
        "--n 1024 --q 128 --binary",
        "--rank 2 --eta1 4 --eta2 4 --du 6 --dv 2",
    ],
)
def test_the_lesson_on_the_scheme_shows_a_bit_that_it_calls_wrong(arguments):
    text = run_cli("explain", "scheme", *arguments.split()).out
    count, rows = (
        int(re.search(r"(\d+) of the \d+ bits came out wrong", words(text))[1]),
        lists_in(text),
    )
    assert len(rows["entry"]) == len(rows["noise"]) == min(count, 8)
    assert rows["sent"] == [1 - bit for bit in rows["decoded"]]


@slow
def test_the_papers_sampler_leaks_and_the_fixed_one_does_not():
    params, generator = toy_set("timing"), Exercise().random()
    timings = Timings.of(params)
    for index in range(20):
        seed = generator.randbytes(16)
        assert timings.largest[index] == max(map(abs, sample(params, seed, 2).centred()))
        for profile, cycles in timings.cycles.items():
            call = simulator_of(params, profile).call("sample", seed=seed, stream=2)
            assert cycles[index] == call.cycles
    assert timings.counts("fast") == 1 < timings.counts("hs")
    guess = timings.guess()
    assert guess.slow[0] / guess.slow[1] > 3 * guess.others[0] / guess.others[1]
    rows = rows_under("largest +seeds", run_cli("explain", "timing").out)
    assert rows == [list(map(str, row)) for row in timings.rows()]


@slow
def test_binomial_noise_takes_one_time_in_both_profiles():
    text = words(lesson("timing", Params(8, 97, Binomial(2))))
    assert text.count("so the time says nothing") == 2


@slow
def test_timing_says_what_it_lacks():
    assert "has no timing" in refusal("explain", "timing", "mlkem512")
    done = run_python("-m", "codegen", "explain", "timing", env={"PATH": ""}, text=True)
    assert (done.returncode, done.stdout) == (2, "") and "avr-gcc is missing" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "ntt --n 4 --q 17",
        "ntt --n 8 --q 17",
        "multiply --n 4 --q 17",
        "multiply --n 8 --q 17",
        "scheme --n 8 --q 7681 --binomial 1",
    ],
)
def test_a_blackboard_example_is_whole(arguments):
    text = run_cli("explain", *arguments.split()).out
    assert check_equations(text)
    assert not re.search(r"(?m)^    .*\.\.\.( \])?$", text)
    assert not re.search(r"(?m)^\d+ \+ ", text), "a formula has lost its indent"
