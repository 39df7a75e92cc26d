"""The table of compiled C's frames, and the tool that writes it."""

import shutil

import pytest

from codegen import generate
from codegen.kernels import stack
from codegen.kernels.stack import UNMEASURED, Frames, Row, frames_table
from codegen.prove.findings import ProofPart
from codegen.schemes import scheme_of
from rlwe_ref import Binary, Params
from tests.engines import prove
from tools.frames import __main__ as tool
from tools.frames.measure import Measured, measure
from tools.frames.samples import SETS, Sample, folders, paired_samples, usual_samples
from tools.frames.table import fitted, rows_in_use

SMALL = Params(32, 128, Binary())
SAMPLE = Sample(SMALL, "portable", "5.4", "-Os", "", "atmega2560")
ROW = Row("binary portable with short runs", "decrypt")


@pytest.fixture
def table(tmp_path, monkeypatch):
    """A copy of the file stands in for the checked-in one."""
    copy = shutil.copy(stack.FRAMES_FILE, tmp_path)
    for module in (stack, tool):
        monkeypatch.setattr(module, "FRAMES_FILE", tmp_path / copy)
    yield dict(frames_table())
    frames_table.cache_clear()


def shortfalls(samples):
    measured = measure(samples)
    assert measured
    return [str(found) for found in measured if found.size > found.allowed]


@pytest.mark.slow
def test_the_table_has_exactly_the_rows_that_the_plans_read():
    assert set(frames_table()) == rows_in_use(), "run make frames"


@pytest.mark.slow
@pytest.mark.parametrize("sample", list(paired_samples()), ids=str)
def test_the_table_holds_for_each_pair_of_choices(sample):
    assert shortfalls([sample]) == [], "run make frames"


@pytest.mark.sweep
@pytest.mark.parametrize(("scheme", "folder"), [(s, f) for s in SETS for f in folders(s)], ids=str)
def test_the_table_holds_for_all_that_the_tool_builds(scheme, folder):
    assert shortfalls(s for s in usual_samples(scheme) if s[:2] == folder) == []


def test_code_without_rows_builds_and_gets_them(table, monkeypatch):
    tool.write({row: frames for row, frames in table.items() if row.code != ROW.code})
    assert scheme_of(SMALL).design("portable").portable.stack_needs["decrypt"].frames == max(
        UNMEASURED
    )
    monkeypatch.setattr(tool, "quick_samples", lambda _: [SAMPLE])
    monkeypatch.setattr(tool, "measure_all", measure)  # in this process, which sees the copy
    assert tool.main(["binary", "--quick"]) == 0
    written = frames_table()
    assert written.keys() == table.keys()
    assert {row.code for row in table if written[row] != table[row]} == {ROW.code}
    assert written[ROW].for_size < table[ROW].for_size < UNMEASURED.for_size
    assert shortfalls([SAMPLE]) == []


def test_a_measurement_is_the_least_row_that_the_proof_accepts(table, tmp_path):
    (size,) = (found.size for found in measure([SAMPLE]) if found.row == ROW)
    for allowed, holds in ((size, True), (size - 4, False)):  # a need is rounded up to fours
        tool.write(table | {ROW: Frames(allowed, allowed, allowed)})
        generate(SMALL, tmp_path / "out", profile="portable")
        (proof,) = prove(tmp_path / "out", "atmega2560", parts=[ProofPart.STACK])
        assert {f.subject: f.is_proven for f in proof.findings}["decrypt"] is holds


@pytest.mark.parametrize(
    ("sizes", "kept", "wanted"),
    [
        ((40, 45, 60), {ROW: Frames(40, 50, 70)}, (40, 50, 70)),
        ((41, 50, 60), {ROW: Frames(40, 50, 70)}, (45, 50, 70)),
        ((40, 80, 160), {ROW: Frames(40, 50, 70)}, (40, 85, 170)),
        ((20, 25, 30), {}, (24, 29, 34)),
    ],
)
def test_a_row_stays_unless_it_is_too_small(sizes, kept, wanted):
    samples = [SAMPLE._replace(level=level) for level in ("-Os", "-Og", "-O0")]
    measured = [Measured(ROW, *pair) for pair in zip(sizes, samples, strict=True)]
    assert fitted([*measured, Measured(ROW, 1, SAMPLE)], kept) == {ROW: wanted}
