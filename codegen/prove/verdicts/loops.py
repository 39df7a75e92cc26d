"""Runs code whose addresses and counts are data too, for a proof about one turn of a loop."""

from typing import NamedTuple

from codegen.chips.decoder import Decoded
from codegen.chips.instructions import Kind
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.solver import Formula
from codegen.prove.symbolic.semantics import Op
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.paths import Path, PathMachine

_MOST_INSTRUCTIONS = 1000  # of one turn


class Load(NamedTuple):
    address: Formula
    byte: Value


class LoopMachine(PathMachine):
    """Every register starts as any byte. A load gives any byte, and notes where it was from."""

    def __init__(self, program: Program, path: Path) -> None:
        super().__init__(program, path, {})
        self.loads: list[Load] = []

    def turn(self, entry: int) -> bool:
        """Runs a function that starts with a jump to the test of its loop.

        Returns True if it comes back to that test, and False if it reaches its `ret` first.
        """
        self.pc, first = entry, self.program.at(entry)
        if first.mnemonic != "rjmp":
            raise NotProven("it does not start at the test of its loop", entry)
        self.pc = test = self.execute(first)
        for _ in range(_MOST_INSTRUCTIONS):
            if (found := self.program.at(self.pc)).mnemonic == "ret":
                return False
            self.pc = self.execute(found)
            if self.pc == test:
                return True
        raise NotProven("a turn of its loop does not end", self.pc)

    def execute(self, found: Decoded) -> int:
        row = found.instruction
        if row.kind in (Kind.PLAIN, Kind.SLOW, Kind.SKIP, Kind.BRANCH):
            return super().execute(found)
        low = row.pointer
        if row.kind is not Kind.LOAD or not low or row.step < 0 or found.d in (low, low + 1):
            raise NotProven(f"`{found}` cannot be followed in a loop", self.pc)
        address = self.path.number(self.registers[low : low + 2]) + found.q
        self.registers[found.d] = self.domain.junk(8)
        self.loads.append(Load(address, self.registers[found.d]))
        if row.step:
            flags = list(self.flags)
            self._add_to_pair(Op.ADD, low, row.step)
            self.flags = flags
        return self.pc + found.size
