"""The registers and the stack along one path, where all data is unknown."""

from dataclasses import replace

from codegen.chips.decoder import Decoded
from codegen.chips.instructions import Kind
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.stack.bits import Partly, data, known_bits
from codegen.prove.stack.depths import Depths, Imprecise, Kept, Known, Unbalanced
from codegen.prove.symbolic.addresses import (
    PARTS,
    STACK,
    Address,
    address_in,
)
from codegen.prove.symbolic.core import SPH, SPL, Core
from codegen.prove.symbolic.semantics import Output
from codegen.prove.symbolic.values import Opaque, Step, Unknown, Value

_DEEPEST = 0x10000
_MOST_SLOTS = 64  # beyond that it is a wipe, and nothing comes back


class Frame(Core):
    def __init__(self, program: Program) -> None:
        super().__init__(Opaque())
        self.program, self.depths = program, Depths()
        self.slots: dict[int, Value] = {}  # what has been pushed, by offset

    def output(self, step: Step, wanted: Output) -> Value:
        exact = super().output(step, wanted)
        return known_bits(step, wanted) if isinstance(exact, Unknown) else exact

    def known(self) -> Known:
        cells = {("r", number): value for number, value in enumerate(self.registers)}
        cells |= {("flag", index): self.flag(index) for index in range(len(self.flags))}
        cells |= {("slot", offset): value for offset, value in self.slots.items()}
        return {
            key: value
            for key, value in cells.items()
            if isinstance(value, (int, Partly, Kept, *PARTS))
        }

    def restore(self, known: Known, offset: int) -> None:
        """Restores what is known. Bytes with the same known bits may differ, so each is a copy."""
        known = {key: replace(v) if type(v) is Partly else v for key, v in known.items()}
        self.registers = [known.get(("r", number), data()) for number in range(32)]
        self.flags = [known.get(("flag", index), data()) for index in range(len(self.flags))]
        self.slots = {key[1]: value for key, value in known.items() if key[0] == "slot"}
        self.stack_pointer = list(Address(STACK, offset).pair)

    def execute(self, found: Decoded) -> None:
        registers, row = self.registers, found.instruction
        match row.kind:
            case Kind.PLAIN | Kind.SLOW:
                self.compute(found)
            case Kind.PUSH:
                self.push(registers[found.r])
            case Kind.POP:
                registers[found.d] = self.pop()
            case Kind.PORT_READ:
                registers[found.d] = self.read_port(found.A)
            case Kind.PORT_WRITE:
                self.write_port(found.A, registers[found.r])
                if any(not isinstance(half, PARTS) for half in self.stack_pointer):
                    raise Imprecise("the stack pointer is set from data", self.pc)
                if address_in(*self.stack_pointer):
                    self.reach(-self.top.offset, self.pc)
                    self.slots = {at: v for at, v in self.slots.items() if at > self.top.offset}
            case Kind.LOAD | Kind.STORE | Kind.FLASH_READ | Kind.FAR_FLASH_READ:
                self._access(found)
            case Kind.SYSTEM if found.mnemonic in ("reti", "spm"):
                raise NotProven(f"`{found}` cannot be followed", self.pc)

    def push(self, value: Value) -> None:
        if len(self.slots) < _MOST_SLOTS:
            self.slots[self.top.offset] = value
        self.move_top(-1)
        self.reach(-self.top.offset, self.pc)

    def pop(self) -> Value:
        self.move_top(1)
        if self.top.offset > 0:
            raise Unbalanced("it takes its own return address off the stack", self.pc)
        return self.slots.pop(self.top.offset, data())

    def reach(self, depth: int, at: int) -> None:
        if depth > _DEEPEST:
            raise NotProven("the stack grows beyond the data space", at)
        if depth > self.depths.used:
            self.depths.used, self.depths.used_at = depth, at

    def _access(self, found: Decoded) -> None:
        row, flash = found.instruction, self.program.image.flash
        address = self.pointer(row.pointer) if row.pointer else None
        if row.mnemonic == "sts" and found.k - self.program.device.core.io_start in (SPL, SPH):
            raise NotProven("the stack pointer is set as if it were memory", self.pc)
        if row.pointer and row.step:
            self.advance(row.pointer, row.step)
        value: Value = data()
        if row.kind is Kind.FLASH_READ and isinstance(address, int) and address < len(flash):
            value = flash[address]
        elif row.kind in (Kind.LOAD, Kind.STORE) and isinstance(address, Address):
            slot = address.offset + found.q - (row.step < 0)
            if row.kind is Kind.STORE:
                self.slots.pop(slot, None)
            elif not isinstance(self.slots.get(slot, 0), int):  # a compiler pushes 0 for a variable
                value = self.slots[slot]
        if row.kind is not Kind.STORE:
            self.registers[found.d] = value
