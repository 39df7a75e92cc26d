"""ML-KEM's lessons, read as test_explain.py reads the others."""

import hashlib
import re

import pytest
from kyber_py import ml_kem

from codegen.bench.contract import Benchmark
from codegen.explain.exercise import STANDARD, Exercise
from codegen.explain.topics import TOPICS
from codegen.schemes import part_of
from codegen.schemes.mlkem.benchmark import case_of
from codegen.schemes.mlkem.lessons.keccak import permutations
from codegen.schemes.mlkem.rejection import blocks_distribution
from codegen.sim import Conditions
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.mlkem.auxiliary import xof_blocks
from tests.codegen.explain.test_explain import (
    bytes_after,
    check_equations,
    lesson,
    lists_in,
    rows_under,
)
from tests.command_line import refusal, run_cli
from tests.engines import explain
from tests.simulated import MEGA, library_of

LEVEL = LEVELS["mlkem768"]


@pytest.mark.parametrize("exercise", [STANDARD, Exercise(b"7", b"hello")], ids=["plain", "seeded"])
@pytest.mark.parametrize("level", LEVELS.values(), ids=str)
def test_every_formula_holds_and_the_text_stays_short(level, exercise):
    for topic in (*TOPICS, "keccak", "compression"):
        text = explain(topic, level, exercise)
        assert check_equations(text) or topic == "keccak", topic
        assert text.isascii()
        assert text.count("\n") < 260, topic
        assert max(map(len, text.splitlines())) <= 120, topic


def test_the_exchange_is_that_of_kyber_py():
    text, peer = lesson("scheme", LEVEL), ml_kem.ML_KEM_768
    pk, sk = peer.key_derive(bytes(range(64)))
    shared, ct = peer._encaps_internal(pk, bytes(range(0x80, 0xA0)))
    rejection = peer.decaps(sk, bytes([ct[0] ^ 1]) + ct[1:])
    assert bytes_after("pk", text) + bytes_after("ct", text) == [pk[:16], ct[:16]]
    assert bytes_after("K", text) == [shared[:16], shared[:16], rejection[:16]]
    v = lists_in(text)
    assert v["decoded"] == v["bits"]
    assert v["w"] == [(mu + noise) % 3329 for mu, noise in zip(v["mu"], v["noise"], strict=True)]


def test_the_rounds_of_keccak_end_in_the_hash():
    text, digest = lesson("keccak", LEVEL), hashlib.sha3_512(bytes([*range(32), 3])).digest()
    assert bytes_after("rho", text) + bytes_after("sigma", text) == [digest[:16], digest[32:48]]


def test_what_is_compressed_is_what_the_ciphertext_holds():
    sent = [int(row[2]) for row in rows_under("x +x ", lesson("compression", LEVEL))]
    ct = int.from_bytes(bytes_after("ct", lesson("scheme", LEVEL))[0], "little")
    assert sent == [ct >> 10 * i & 1023 for i in range(8)]


def test_the_kept_candidates_are_the_entry_of_the_matrix():
    text = lesson("sampler", LEVEL)
    shown = [(int(x), fate) for x, fate in re.findall(r"= (\d+) +(kept|dropped)", text)]
    rho = hashlib.sha3_512(bytes([*range(32), 3])).digest()[:32]
    stream = int.from_bytes(hashlib.shake_128(rho + bytes(2)).digest(168), "little")
    candidates = [stream >> 12 * index & 4095 for index in range(len(shown))]
    assert shown == [(x, "kept" if x < 3329 else "dropped") for x in candidates]
    assert {fate for _, fate in shown} == {"kept", "dropped"}
    assert [x for x in candidates if x < 3329][:8] == lists_in(text)["A00~"]


def test_the_chance_of_a_further_block():
    counts = [xof_blocks(index.to_bytes(34, "little")) for index in range(2000)]
    chances = blocks_distribution(LEVEL)
    assert sum(chances.values()) == pytest.approx(1)
    assert counts.count(4) / len(counts) == pytest.approx(chances[4], abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVELS.values(), ids=str)
def test_the_permutations_counted_are_those_that_run(level):
    library = library_of(level, "me", MEGA).under(Conditions(profile=True))
    calls = part_of(library.scheme, Benchmark).calls()

    def has_no_further_block(index):
        rho, places = case_of(level, index).values["pk"][-32:], range(level.k)
        return all(xof_blocks(rho + bytes([i, j])) == 3 for i in places for j in places)

    index, symbol = next(filter(has_no_further_block, range(9))), library.symbol("keccak_permute")
    names = "keypair", "encaps", "decaps", "permutation"
    inside = [calls[name].run(library, index).profile[symbol] for name in names]
    counts = [sum(column) for column in zip(*permutations(level).values(), strict=True)]
    assert [round(cycles / inside[3]) for cycles in inside[:3]] == counts


def test_its_own_topics_take_it_by_default_and_no_other_scheme():
    assert run_cli("explain", "compression").out == lesson("compression", LEVEL)
    assert "has no keccak" in refusal("explain", "keccak", "rlwe256")
