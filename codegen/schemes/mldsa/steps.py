"""These claims tell `prove` what the small steps of verification do, which are written in C."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import z3

from codegen.prove.arithmetic.bench import Bench, Claim
from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.machine import Argument
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.paths import Path, PathMachine, on_every_path
from codegen.prove.verdicts.stand_ins import entry_of_static, install
from codegen.sim.arguments import Byte
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.params import N, Q, packed_bytes

SOURCES = ("stored", "streamed")  # of a signature. Each has its own copy of the steps that read
_OTHER, _HIGH = 0x1234, 0x2FF0  # stand for pointers that a step only passes on
MOST_HINTS = 12  # of one row. Each more takes the solver longer, on two more paths


def step_claims(params: DsaParams, word_bytes: int) -> Iterator[Claim]:
    for source in SOURCES:
        yield _Hints(f"use_hints_{source}", params, word_bytes)
        yield _Padding(f"padding_of_{source}", params, word_bytes)
    yield _UseHint("use_hint", params, word_bytes)
    yield _Encoding("absorb_w1", params, word_bytes)


@dataclass(frozen=True)
class _Step:
    subject: str
    params: DsaParams
    word_bytes: int

    def _call(self, machine: PathMachine, *arguments: Argument) -> Formula:
        """Returns the byte that the step does."""
        machine.call(entry_of_static(machine.program, self.subject), *arguments)
        return machine.given(0, width=1)

    def _reader(self, machine: PathMachine) -> tuple[list[Formula], list[Formula]]:
        """Lets the step read any hints. The lists collect where it reads, and what it gets."""
        offsets, taken = list[Formula](), list[Formula]()

        def byte_of() -> list[Value]:
            if machine.argument(0) != _OTHER:
                raise NotProven("it reads the hints of another signature", machine.pc)
            offsets.append(machine.given(1, width=1))
            taken.append(machine.path.number(byte := machine.path.terms.inputs(1)))
            return byte

        install(machine, {f"byte_of_{self.subject.rpartition('_')[2]}": byte_of}, is_static=True)
        return offsets, taken


class _AllPaths(_Step, ABC):
    def check(self, bench: Bench) -> None:
        on_every_path(partial(self._check_path, bench))

    @abstractmethod
    def _check_path(self, bench: Bench, path: Path) -> None: ...


class _Hints(_AllPaths):
    statement = (
        "gives 0 exactly if a row's count neither falls nor passes omega and its places rise, and "
        f"has then used each of them once, for up to {MOST_HINTS} hints"
    )

    def _check_path(self, bench: Bench, path: Path) -> None:
        machine, counts = PathMachine(bench.program, path, {}), path.terms.inputs(2)
        first, end = (path.number([count]) for count in counts)
        counts_fit = z3.And(z3.ULE(first, end), z3.ULE(end, self.params.omega))
        path.assume(z3.Implies(counts_fit, z3.ULE(end - first, MOST_HINTS)))
        (offsets, places), used = self._reader(machine), list[tuple[Formula, Formula]]()

        def use_hint() -> None:
            used.append((machine.given(0), machine.given(1)))

        install(machine, {"use_hint": use_hint}, is_static=True)
        accepts = self._call(machine, _OTHER, _HIGH, counts[:1], counts[1:]) == 0
        if skips := [offset != first + n for n, offset in enumerate(offsets)]:
            path.refute("it does not read the hints one after another", z3.Or(skips))
        rise = z3.And(counts_fit, *map(z3.ULT, places, places[1:]))
        path.refute("it refuses hints that are well formed", z3.Not(accepts), rise)
        if not path.example(accepts):
            return
        path.refute("it accepts malformed hints", accepts, z3.Not(rise))
        path.refute("it reads too few hints, or too many", accepts, end - first != len(places))
        if len(used) != len(places):
            raise NotProven("it does not use each hint once")
        # The row lies somewhere in the verifier, so its start is whatever the first hint implies.
        wide = [z3.ZeroExt(8, place) for place in places]
        rows = [low - self.word_bytes * at for (_, low), at in zip(used, wide, strict=True)]
        astray = [high != _HIGH + at for (high, _), at in zip(used, wide, strict=True)]
        if used:
            astray += (row != rows[0] for row in rows)
            path.refute("it uses a hint at another place", z3.Or(astray))


class _Padding(_Step):
    statement = "gives 0 exactly if all the room after the last hint holds zeros"

    def check(self, bench: Bench) -> None:
        """A count above omega has been refused by then, so it only has to return."""
        for first in (*range(self.params.omega + 2), 0xFF):
            on_every_path(partial(self._check_from, first, bench))

    def _check_from(self, first: int, bench: Bench, path: Path) -> None:
        machine = PathMachine(bench.program, path, {})
        offsets, padding = self._reader(machine)
        accepts = self._call(machine, _OTHER, Byte(first)) == 0
        if [z3.simplify(at).as_long() for at in offsets] != [*range(first, self.params.omega)]:
            raise NotProven(f"it does not read the padding once, after {first} hints")
        is_zero = z3.And(*(byte == 0 for byte in padding), accepts.ctx)
        path.refute("it misjudges the padding", accepts != is_zero)


class _UseHint(_AllPaths):
    statement = "moves the high bits up if the low bits are positive and else down, cyclically"

    def _check_path(self, bench: Bench, path: Path) -> None:
        params = self.params
        buffers = {"high": path.terms.inputs(1), "low": path.terms.inputs(self.word_bytes)}
        high, low, kept = (
            path.number(buffers["high"]),
            path.number(buffers["low"]),
            [*buffers["low"]],
        )
        path.assume(z3.ULT(high, params.high_values), z3.ULT(low, Q))
        self._call(PathMachine(bench.program, path, buffers), Address("high", 0), Address("low", 0))
        is_positive = z3.And(low != 0, z3.ULE(low, params.gamma2))
        moved = z3.If(is_positive, high + 1, high + params.high_values - 1)
        wanted = z3.URem(moved, params.high_values)
        path.refute("it is not UseHint", path.number(buffers["high"]) != wanted)
        if buffers["low"] != kept:
            raise NotProven("it changes the low bits")


class _Encoding(_AllPaths):
    statement = "absorbs w1Encode of a row of high bits, and nothing else"

    def _check_path(self, bench: Bench, path: Path) -> None:
        bits, given = self.params.w1_bits, path.terms.inputs(N)
        machine, absorbed = PathMachine(bench.program, path, {"high": [*given]}), list[Value]()

        def absorb() -> None:
            if machine.argument(0) != _OTHER:
                raise NotProven("it absorbs into another sponge", machine.pc)
            absorbed.extend(machine.read(machine.argument(1), machine.argument(2)))

        install(machine, {"keccak_absorb": absorb})
        self._call(machine, _OTHER, Address("high", 0))
        if len(absorbed) != packed_bytes(bits):
            raise NotProven(f"it absorbs {len(absorbed)} bytes")
        for eight in range(N // 8):
            values = [path.number([byte]) for byte in given[8 * eight :][:8]]
            wanted = z3.Concat([z3.Extract(bits - 1, 0, value) for value in reversed(values)])
            made = path.number(absorbed[bits * eight :][:bits])
            in_range = (z3.ULT(value, self.params.high_values) for value in values)
            path.refute("it packs the high bits wrongly", *in_range, made != wanted)
