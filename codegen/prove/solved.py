"""Proves a kernel that compares, rounds or moves bits, by asking the solver about each piece of it.

A *piece* is a few input bytes and the output bytes that they decide. The pieces of a loop are the
same function of other bytes, so the solver is asked about each different function once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula, Solver
from codegen.prove.symbolic.machine import Argument
from codegen.prove.symbolic.terms import Operation, Term, history
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.paths import Path

RESULT = "result"  # stands for a buffer of one byte: what the function returns
_RESULT_REGISTER = 24
_STEPS = 50_000_000

Places = Sequence[tuple[str, int]]  # of bytes, each as a buffer and an index


class Piece(NamedTuple):
    reads: Places
    writes: Places


def span(buffer: str, start: int, length: int) -> Places:
    return [(buffer, index) for index in range(start, start + length)]


@dataclass(frozen=True)
class Solved:
    subject: str
    statement: str
    sizes: Mapping[str, int]  # of the buffers
    arguments: Sequence[Argument]
    pieces: Iterable[Piece]
    # It gets the numbers that a piece's inputs and outputs spell, and says whether they agree.
    holds: Callable[[Formula, Formula], Formula]

    def check(self, bench: Bench) -> None:
        path = Path(Solver("QF_BV", _STEPS), ())
        before = {name: path.terms.inputs(size) for name, size in self.sizes.items()}
        after = {name: list(values) for name, values in before.items()}
        machine = bench.machine(path.terms, after)
        machine.call(bench.program.entry(self.subject), *self.arguments)
        outputs = after | {RESULT: [machine.registers[_RESULT_REGISTER]]}
        proven, written = set(), set()
        try:
            for number, (reads, writes) in enumerate(self.pieces):
                given = [before[name][index] for name, index in reads]
                made = [outputs[name][index] for name, index in writes]
                written |= set(writes)
                if (shape := _shape(given, made)) not in proven:
                    self._prove(path, number, given, made)
                    proven.add(shape)
        finally:
            path.close()
        for name, values in before.items():
            if any(
                now is not values[i] and (name, i) not in written
                for i, now in enumerate(after[name])
            ):
                raise NotProven(f"it changes bytes of {name} that are not its output")

    def _prove(self, path: Path, number: int, given: list[Value], made: list[Value]) -> None:
        spelt = path.number(given)
        if example := path.example(~self.holds(spelt, path.number(made))):
            failing = list(example.value_of(spelt).to_bytes(len(given), "little"))
            raise NotProven(f"piece {number} of its output is wrong", None, {"its input": failing})


def _shape(given: Sequence[Value], made: Sequence[Value]) -> tuple[object, ...]:
    """Describes how the outputs come from the inputs, without saying which bytes those are."""
    names: dict[Value, object] = {term: ("given", index) for index, term in enumerate(given)}

    def name(value: Value) -> object:
        return names[value] if isinstance(value, Term) else value

    steps = []
    for term in history(made, names):
        kind = (term.op, term.output) if isinstance(term, Operation) else getattr(term, "bits", 0)
        steps.append((kind, *map(name, term.operands)))
        names[term] = ("step", len(steps))
    return (*steps, *map(name, made))
