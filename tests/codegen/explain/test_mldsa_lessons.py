"""ML-DSA's lessons and its report, read as test_explain.py and test_report.py read the others."""

import hashlib
import re
from itertools import count

import pytest
from dilithium_py.ml_dsa import ML_DSA_44

from codegen.explain.contract import Lessons
from codegen.explain.exercise import STANDARD, Exercise
from codegen.schemes.mldsa.lessons.hashing import permutations
from codegen.schemes.mldsa.lessons.signing import Signing
from codegen.schemes.mldsa.report import ATTEMPTS, outcomes_of
from rlwe_ref.mldsa import LEVELS
from tests.codegen.explain.test_explain import (
    added,
    bytes_after,
    check_equations,
    lesson,
    lists_in,
    rows_under,
)
from tests.codegen.report.test_report import check_self_contained
from tests.command_line import refusal, run_cli
from tests.engines import explain, part

LEVEL = LEVELS["mldsa44"]


@pytest.mark.parametrize(
    ("level", "exercise"),
    [
        ("mldsa44", STANDARD),
        pytest.param("mldsa65", Exercise(b"7", b""), marks=pytest.mark.slow),
        pytest.param("mldsa87", Exercise(b"8", 999 * b"x"), marks=pytest.mark.slow),
    ],
)
def test_every_formula_holds_and_the_text_stays_short(level, exercise):
    for topic in part(LEVELS[level], Lessons).topics:
        text = explain(topic, LEVELS[level], exercise)
        assert check_equations(text) or topic == "keccak", topic
        assert text.isascii()
        assert text.count("\n") < 260, topic
        assert max(map(len, text.splitlines())) <= 120, topic


def test_the_signature_is_that_of_dilithium_py():
    text = lesson("scheme", LEVEL)
    pk, sk = ML_DSA_44.key_derive(bytes(range(32)))
    signature = ML_DSA_44._sign_internal(sk, b"\0\3ctxhello", bytes(range(0x80, 0xA0)))
    assert bytes_after("pk", text) + bytes_after("sig", text) == [pk[:16], signature[:16]]
    assert bytes_after("found", text) == [signature[:16]] != bytes_after("other", text)
    v = lists_in(text)
    assert added(v["y0"], v["c * s1_0"], q=LEVEL.q) == added(v["z0"], q=LEVEL.q)
    assert v["mended"] == v["high(w0)"]


@pytest.mark.parametrize("check", ["z", "r0"])
def test_each_attempts_fate_follows_from_the_numbers_shown(check):
    exercises = (Exercise(bytes([seed])) for seed in count())
    exercise = next(e for e in exercises if Signing.of(LEVEL, e).attempts[0].rejection == check)
    text = explain("scheme", LEVEL, exercise)
    excess, bound = re.search(rf"of {check}_?\d: .*?(\d+)\n +the bound: .* = (\d+)", text).groups()
    assert int(excess) >= int(bound)
    rows = rows_under("attempt +largest", text)
    passes = [int(z) < 130994 and int(r0) < 95154 and int(h) <= 80 for _, z, r0, h, _ in rows]
    assert passes == [row[-1] == "accepted" for row in rows] == [False] * len(rows[1:]) + [True]


def test_hints_mend_the_high_bits():
    rows = rows_under("row +place", lesson("compression", LEVEL))
    assert len(rows) == 8
    assert all(signers == mended != verifiers for *_, signers, _, verifiers, _, mended in rows)


def test_the_samplers_steps_give_what_the_model_sampled():
    text = lesson("sampler", LEVEL)
    kept = [int(value) for value in re.findall(r"= (\d+) +kept", text)]
    small = [int(row[2]) for row in rows_under("byte +b ", text) if row[2] != "dropped"]
    assert kept == lists_in(text)["A00~"]
    assert small == lists_in(text)["s1_0"][:7]
    c = Signing.of(LEVEL, STANDARD).accepted.c.centred()
    _, place, sign = rows_under("i +j ", text)[0]
    assert c[int(place)] == int(sign)


def test_the_rounds_of_keccak_end_in_the_seeds():
    text, seeds = lesson("keccak", LEVEL), hashlib.shake_256(bytes([*range(32), 4, 4])).digest(128)
    assert bytes_after("rho", text) + bytes_after("K", text) == [seeds[:16], seeds[96:112]]
    attempt, verification = map(sum, zip(*permutations(LEVEL).values(), strict=True))
    assert (attempt, verification) == (16 * 5 + 4 * 5 + 8, 16 * 5 + 8 + 11)


def test_a_topic_that_it_lacks_is_refused():
    assert "has no sams2" in refusal("explain", "sams2", "mldsa44")


@pytest.mark.slow
def test_the_report_shows_attempts_that_agree_with_the_standards_estimate(monkeypatch):
    monkeypatch.setattr("codegen.report.speed.SEEDS", 1)
    outcomes = outcomes_of(LEVEL)
    for each in outcomes:
        is_within = min(each.z_room, each.r0_room) > LEVEL.beta and each.hints <= LEVEL.omega
        assert is_within == (each.rejection is None)
    accepted = sum(each.rejection is None for each in outcomes)
    assert abs(accepted - ATTEMPTS / 4.25) < 18  # three standard deviations
    result = run_cli("report", "mldsa44", "--out", "-")
    document = check_self_contained(result.out)
    assert len(document.pictures) == 6
    assert f"Of {ATTEMPTS}, {accepted} pass" in document.text
    assert "Dilithium-on-AVR" in document.text
