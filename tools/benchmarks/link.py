"""What the link costs a device. The calls run on a simulated ATmega328P, against the model."""

from collections import Counter
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory
from typing import NamedTuple

from codegen import generate
from codegen.bench.table import Table
from codegen.checking import load
from codegen.schemes.mlkem.link.script import traffic_of
from codegen.schemes.mlkem.link.stage import Story, staged
from codegen.verify.outcomes import simulated
from codegen.verify.rules import matches_model
from codegen.verify.subject import Subject
from rlwe_ref.link.cells import Cells
from rlwe_ref.mlkem import LEVELS

_PARAMS, _FRAME_BYTES, _READING_BYTES = LEVELS["mlkem768"], 64, 20
_RATED_WRITES, _MINUTES_IN_TEN_YEARS = 100_000, 3653 * 24 * 60
_SMALL_RING = 22  # what an EEPROM of 256 bytes leaves


class Cost(NamedTuple):
    what: str
    value: int
    most: int | None = None
    least: int | None = None


class _Call(NamedTuple):
    sent: int
    heard: int
    writes: int
    cycles: int


def costs() -> list[Cost]:
    with TemporaryDirectory() as folder:
        generate(_PARAMS, folder, profile="me")
        library = load(folder, "atmega328p")
    connecting = Story(frame_bytes=_FRAME_BYTES, counter=bytes(8))  # this boot begins a lap
    sending = replace(connecting, before=1, reading=_READING_BYTES)
    stories = (
        *(replace(connecting, has_root=False), connecting),
        *(replace(sending, before=0), sending, replace(sending, wants_answer=0)),
    )
    handshake, hello, first, reading, quiet = (_measured(library, story) for story in stories)
    after_reset = hello.sent + hello.heard + first.sent + first.heard - reading.sent - reading.heard
    return [
        Cost("A handshake: bytes, both ways together", handshake.sent + handshake.heard, 3200),
        Cost("The first reading after a reset: bytes more than another", after_reset, 100),
        Cost("A reading: bytes", reading.sent, 44),
        Cost("Its answer: bytes", reading.heard, 24),
        Cost("A reading that asks for no answer: bytes, both ways", quiet.sent + quiet.heard, 44),
        Cost("A reset: the most EEPROM cells written", hello.writes, 4),
        Cost(
            "Resets within the EEPROM's rated wear", _resets(Cells()), least=_MINUTES_IN_TEN_YEARS
        ),
        Cost("The same with 256 bytes of EEPROM", _resets(Cells(ring_cells=_SMALL_RING))),
        Cost("A handshake: cycles", handshake.cycles),
        Cost("A session without one: cycles", hello.cycles),
        Cost("A reading and its answer: cycles", reading.cycles),
    ]


def table(measured: list[Cost]) -> Table:
    rows = [(cost.what, cost.value, cost.most, cost.least) for cost in measured]
    return Table("The link", ("What", "Measured", "At most", "At least"), rows)


def exceeded(measured: list[Cost]) -> list[str]:
    return [
        f"the link misses a target: {what} is {value:,}"
        for what, value, most, least in measured
        if not (least or 0) <= value <= (most or value)
    ]


def _measured(library: Subject, story: Story) -> _Call:
    case = staged(_PARAMS, story, 0, 0)
    matches_model(library, case)
    outcome, run = simulated(library, case)
    return _Call(*traffic_of(bytes(outcome.outputs["io"])), run.cycles)


@dataclass
class _Wearing:
    cells: Counter[int]
    writes: Counter[int]

    def read(self, cell: int) -> int:
        return self.cells[cell]

    def write(self, cell: int, value: int) -> bool:
        self.cells[cell] = value
        self.writes[cell] += 1
        return True


def _resets(cells: Cells) -> int:
    """Scales up from the cell that is written most in some laps of the model's count."""
    eeprom, boots = _Wearing(Counter(), Counter()), 4 * cells.ring_cells
    for _ in range(boots):
        cells.count_boot(eeprom)
    return _RATED_WRITES * boots // max(eeprom.writes.values())
