"""The emulated Cortex-M0, and the portable profile on it."""

import sys
from pathlib import Path

import pytest

from codegen import generate
from codegen.checking import load
from codegen.errors import MissingToolError
from codegen.sim import Conditions, Flash, In, InOut, SimulationError
from codegen.sim.cortex_m0_core import Core
from rlwe_ref import Binary, Params, scheme
from tests import known_answers
from tests.binary_checks import check_extremes, check_no_trace_of_secrets
from tests.calls import called

PROBES = Path(__file__).with_name("cortex_m0_probes.S")
CALL = 4
PAPER = {
    "binlwe1": (999_000, 437_000),
    "binlwe2": (944_000, 403_000),
    "binlwe3": (3_483_000, 1_701_000),
}


def build(params, folder, **options):
    generate(params, folder, profile="portable")
    library = load(folder, "cortex-m0", **options)
    assert library.target.objects.warnings == ""
    return library


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    params = Params(8, 128, Binary())
    return build(params, tmp_path_factory.mktemp("probes"), extra_sources=[PROBES]).target


def test_a_missing_emulator_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "unicorn", None)
    with pytest.raises(MissingToolError, match="pip install unicorn"):
        Core(b"")


@pytest.mark.slow
class TestTheModel:
    @pytest.mark.parametrize("turns", [1, 2, 100])
    def test_a_branch_costs_more_when_taken(self, probes, turns):
        run = probes.call("count_down", turns, conditions=Conditions(profile=True, trace=True))
        assert run.cycles == CALL + (1 + 3) * (turns - 1) + (1 + 1) + 3
        assert sum(run.cycles_at.values()) == run.cycles - CALL
        assert [when for _, _, when in run.jumps] == [4 * turn for turn in range(1, turns)]

    def test_the_path_shows_the_branches(self, probes):
        first, again, other = (probes.call("count_down", turns).path for turns in (2, 2, 3))
        assert first == again != other

    def test_each_kind_of_instruction(self, probes):
        run = probes.call("each_kind", 12)
        assert (run.result, run.cycles, run.stack_bytes) == (144, CALL + 33, 28)

    def test_a_frame_that_opens_and_closes_within_a_block(self, probes):
        assert probes.call("large_frame", 4000).stack_bytes == 4000

    def test_the_fifth_argument_is_on_the_stack(self, probes):
        assert probes.call("fifth_argument", 1, 2, 3, 4, -5).result == -5

    @pytest.mark.parametrize(
        ("name", "argument", "message"),
        [
            ("unaligned_word", 0, "unaligned access"),
            ("unaligned_halfword", 0, "unaligned access"),
            ("divides", 0, "instruction that the core lacks"),
            ("compares_and_branches", 0, "instruction that the core lacks"),
            ("clobbers", 0, "returns with r9 changed"),
            ("writes_argument", In(b"a"), "writes outside"),
            ("writes_argument", Flash(b"a"), "crashes"),
            ("writes_argument", 0, "crashes"),
            ("writes_below_stack", 0, "writes outside"),
            ("large_frame", 70_000, "overflows the stack"),
            ("spins", 0, "hangs"),
        ],
    )
    def test_a_broken_rule_is_caught(self, probes, name, argument, message):
        with pytest.raises(SimulationError, match=message):
            probes.call(name, argument, conditions=Conditions(max_cycles=1000))
        assert probes.call("writes_argument", InOut(b"\x0f")).outputs == (b"\xf0",)


@pytest.mark.slow
@pytest.mark.parametrize("name", known_answers.SETS)
def test_known_answers(tmp_path, name):
    params = known_answers.SETS[name]
    library = build(params, tmp_path)
    pk, sk = called(library, "keypair_derand", known_answers.key_seed(params)).outputs
    message, seed = known_answers.message(params), known_answers.encryption_seed(params)
    sent = called(library, "encrypt_derand", message, pk, seed)
    received = called(library, "decrypt", sent.outputs[0], sk)
    assert known_answers.digests(pk, sk, *sent.outputs) == known_answers.DIGESTS[name]
    assert received.outputs == (scheme.decrypt(params, sent.outputs[0], sk),)
    if name in PAPER:
        assert sent.cycles <= PAPER[name][0]
        assert received.cycles <= PAPER[name][1]


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2", "-O3"])
@pytest.mark.parametrize(("n", "q"), [(8, 128), (64, 509)])
def test_binary_sets_hide_their_secrets(tmp_path, n, q, level):
    library = build(Params(n, q, Binary()), tmp_path, flags=[level])
    check_no_trace_of_secrets(library)
    check_extremes(library)
