"""These claims prove the product with the challenge, for every challenge, in two steps.

The challenge chooses addresses, so no single run covers it. The first claim is about one turn of
the loop over its terms. By induction that gives the whole loop, which the second takes as known.
The registers are those of templates/kernels/signature/challenge.S.j2.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import z3

from codegen.kernels.signature import ENTRY_BIAS, SignaturePlan
from codegen.kernels.wide import WORD_BYTES
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.machine import INTERRUPTS
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.loops import LoopMachine
from codegen.prove.verdicts.paths import Path, PathMachine, on_every_path

_BLOCK = SignaturePlan.block
_SUMS = [(2 + 2 * lane, 3 + 2 * lane, 2 + 2 * _BLOCK + lane) for lane in range(_BLOCK)]
_FIRST, _BIASES, _ENTRIES, _TERMS, _PLACES = (18,), (19,), (22, 23), (24,), (26, 27)
_SCRATCH = (0, 30, 31)
_CHANGED = (*(register for each in _SUMS for register in each), *_BIASES, *_PLACES)
_ENTRY_BYTES = 2


def _held(path: Path, registers: Sequence[Value], numbers: Sequence[int]) -> Formula:
    return path.number([registers[number] for number in numbers])


class TermsClaim:
    subject = "add_terms"
    statement = (
        f"each turn adds {_BLOCK} entries from first - place on to the sums, or subtracts them if "
        "that wraps round, and there are as many turns as terms"
    )

    def check(self, bench: Bench) -> None:
        on_every_path(partial(self._check_path, bench))

    def _check_path(self, bench: Bench, path: Path) -> None:
        machine = LoopMachine(bench.program, path)
        machine.registers[1] = 0
        start, interrupts = list(machine.registers), machine.flags[INTERRUPTS]
        goes_on = machine.turn(bench.program.entry(self.subject))
        before, after = partial(_held, path, start), partial(_held, path, machine.registers)
        path.refute("it takes too many terms, or too few", (before(_TERMS) != 0) != goes_on)
        free = (*_SCRATCH, *_TERMS, *(_CHANGED if goes_on else ()))
        if changed := [n for n in range(32) if n not in free and machine.registers[n] != start[n]]:
            raise NotProven(f"it changes r{changed[0]}")
        if machine.flags[INTERRUPTS] != interrupts:
            raise NotProven("it changes the interrupt flag")
        if not goes_on:
            return
        if len(machine.loads) != 1 + _ENTRY_BYTES * _BLOCK:
            raise NotProven("a turn does not read one place and one block of entries")
        term, *block = machine.loads
        place, first = path.number([term.byte]), before(_FIRST)
        wraps, address = z3.ULT(first, place), before(_ENTRIES) + 2 * z3.ZeroExt(8, first - place)
        wanted = [
            term.address == before(_PLACES),
            after(_PLACES) == before(_PLACES) + 1,
            after(_TERMS) == before(_TERMS) - 1,
            after(_BIASES) == z3.If(wraps, before(_BIASES) + 1, before(_BIASES) - 1),
            *(load.address == address + offset for offset, load in enumerate(block)),
        ]
        for registers, low, high in zip(_SUMS, block[::2], block[1::2], strict=True):
            entry = path.number([low.byte, high.byte, 0])
            wanted.append(after(registers) == before(registers) + z3.If(wraps, -entry, entry))
        path.refute("a turn does not add its term", z3.Not(z3.And(wanted)))


@dataclass(frozen=True)
class ProductClaim:
    plan: SignaturePlan

    subject = "challenge_product"

    @property
    def statement(self) -> str:
        return (
            f"{self.plan.group} coefficients of c * s modulo q, for any c of {self.plan.tau} terms "
            f"and any s within {self.plan.largest_small}, given what add_terms does"
        )

    def check(self, bench: Bench) -> None:
        on_every_path(lambda path: _ProductRun(self.plan, bench, path).check())


class _ProductRun(PathMachine):
    """Runs the product, with any totals in the place of those that add_terms would find."""

    def __init__(self, plan: SignaturePlan, bench: Bench, path: Path) -> None:
        sizes = {
            "out": WORD_BYTES * plan.group,
            "small": _ENTRY_BYTES * plan.table_length,
            "c": 1 + plan.tau,
        }
        buffers = {name: path.terms.inputs(size) for name, size in sizes.items()}
        super().__init__(bench.program, path, buffers)
        self._plan, self._loop = plan, bench.program.entry(TermsClaim.subject)
        self._inputs = {name: list(buffers[name]) for name in ("small", "c")}
        self._first = path.terms.inputs(1)
        self._negatives = path.number(buffers["c"][:1])
        self._totals: list[list[Formula]] = []  # of each call and each sum, without their biases
        path.assume(z3.ULE(self._negatives, plan.tau), path.number(self._first) % plan.group == 0)

    def check(self) -> None:
        plan, path = self._plan, self.path
        arguments = (Address(name, 0) for name in self.buffers)
        self.call(self.program.entry(ProductClaim.subject), *arguments, self._first)
        if len(self._totals) != 2 * plan.group // _BLOCK:
            raise NotProven("it does not take each term once for each block")
        if any(self.buffers[name] != given for name, given in self._inputs.items()):
            raise NotProven("it changes its input")
        largest = plan.tau * plan.largest_small
        for index in range(plan.group):
            block, lane = divmod(index, _BLOCK)
            value = self._totals[2 * block + 1][lane] - self._totals[2 * block][lane]
            made = path.number(self.buffers["out"][WORD_BYTES * index :][:WORD_BYTES])
            is_wrong = made != z3.If(value < 0, value + plan.q, value)
            path.refute(f"output {index} is wrong", -largest <= value, value <= largest, is_wrong)

    def _step(self) -> int:
        if self.pc != self._loop:
            return super()._step()
        self._require_arguments()
        path, start = self.path, list(self.registers)
        for number in (*_SCRATCH, *_TERMS, *_CHANGED):
            self.registers[number] = self.domain.junk(8)
        self.flags[:INTERRUPTS] = [self.domain.junk(1) for _ in range(INTERRUPTS)]
        before, after = partial(_held, path, start), partial(_held, path, self.registers)
        # Each entry brings its bias along, so the sums gain that many more than they lose.
        gained, terms = before(_BIASES) - after(_BIASES), before(_TERMS)
        path.assume(-terms <= gained, gained <= terms)
        path.assume(after(_PLACES) == before(_PLACES) + z3.ZeroExt(8, terms))
        biases = z3.SignExt(16, gained) * ENTRY_BIAS
        self._totals.append([after(each) - before(each) - biases for each in _SUMS])
        return self._return()

    def _require_arguments(self) -> None:
        """Each block takes the negative terms, and then the positive ones."""
        path, held = self.path, partial(_held, self.path, self.registers)
        block, is_second = divmod(len(self._totals), 2)
        if block == self._plan.group // _BLOCK:
            raise NotProven("it computes too many coefficients", self.pc)
        passed = z3.ZeroExt(8, self._negatives) * is_second
        wanted = [
            held((1,)) == 0,
            held(_FIRST) == path.number(self._first) + block * _BLOCK,
            held(_ENTRIES) == self.start_of("small"),
            held(_PLACES) == self.start_of("c") + 1 + passed,
            held(_TERMS) == (self._plan.tau - self._negatives if is_second else self._negatives),
        ]
        path.refute("it hands add_terms the wrong terms or entries", z3.Not(z3.And(wanted)))
