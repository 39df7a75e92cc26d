"""Runs compiled C, whose buffers and stack lie at fixed addresses.

C compares pointers with each other and with NULL, and an optimiser subtracts one buffer's address
from another's. Neither can be followed while addresses stay unknown, so this machine picks them.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from codegen.chips.abi import CALL_SAVED
from codegen.chips.decoder import Decoded
from codegen.chips.instructions import FLAGS, Kind, Z
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.symbolic.addresses import STACK, Address
from codegen.prove.symbolic.core import SPH, SPL
from codegen.prove.symbolic.machine import FIRST_ARGUMENT, INTERRUPTS, Argument, Machine
from codegen.prove.symbolic.values import Domain, Unknown, Value

# It does a function's work in Python, and returns the bytes of the result, if there is one.
StandIn = Callable[[], Sequence[Value] | None]

PLACES = "compiled C does the same for any buffers as for those at the addresses that were tried"

_SPACE = 0x10000  # the addresses that a pointer can hold
_RAMPZ = 0x3B  # the port that says which 64 KiB elpm reads
_STACK_TOP = _SPACE - 3
_CALL_CHANGES = tuple(number for number in range(32) if number not in (1, *CALL_SAVED))


class PlacedMachine(Machine):
    """The buffers lie above the program's variables, with a gap between any two.

    Those that are named in `in_flash` lie at the end of what `lpm` reaches instead.
    """

    def __init__(
        self,
        program: Program,
        domain: Domain,
        buffers: Mapping[str, list[Value]],
        in_flash: Collection[str] = (),
    ) -> None:
        super().__init__(program, domain, buffers)
        self.in_flash = in_flash
        self.stand_ins: dict[int, StandIn] = {}  # by the address of the function that it replaces
        self.flags[INTERRUPTS] = 1
        self.stack_pointer = list(_STACK_TOP.to_bytes(2, "little"))
        self._page: Value = 0
        self._written_halves: set[int] = set()
        self._starts: dict[str, int] = {STACK: _STACK_TOP}
        flash_end = min(_SPACE, program.device.flash_bytes)
        self._ram_end = program.image.variables_end
        for name, values in buffers.items():
            if name in in_flash:
                self._starts[name] = flash_end = flash_end - len(values) - 1
            else:
                # Just below a multiple of 256, so that a pointer carries, and each elsewhere.
                self._starts[name] = (self._ram_end // 256 + 2) * 256 - 2 * len(self._starts)
                self._ram_end = self._starts[name] + len(values)

    def start_of(self, buffer: str) -> int:
        return self._starts[buffer]

    def argument(self, index: int, width: int = 2) -> int:
        """Gives a stand-in one of its arguments. Those before it must take a pair of registers."""
        low = FIRST_ARGUMENT - 2 * index
        return sum(self.known(self.registers[low + i]) << 8 * i for i in range(width))

    def known(self, value: Value) -> int:
        """Gives a byte that has to be the same for all data."""
        if type(value) is int:
            return value
        cause = value.reason if type(value) is Unknown else "it depends on data"
        raise NotProven(f"an address or a length cannot be followed: {cause}", self.pc)

    def read(self, start: int, length: int, in_flash: bool = False) -> list[Value]:
        if length == 0:
            return []
        if in_flash and not self._flash_buffer(start):
            return list(self._program_bytes(start, length))
        base, first = self._span(start, length, in_flash, "reads")
        if base != STACK:
            return self.buffers[base][first : first + length]
        stack = self.stack
        return [
            stack[at] if at in stack else self.load(Address(STACK, at))
            for at in range(first, first + length)
        ]

    def write(self, start: int, values: Sequence[Value]) -> None:
        if not values:
            return
        base, first = self._span(start, len(values), False, "writes")
        if base == STACK:
            self.stack.update(enumerate(values, first))
        else:
            self.buffers[base][first : first + len(values)] = values

    def pointer(self, low: int) -> int:
        return self.known(self.registers[low]) + 256 * self.known(self.registers[low + 1])

    def advance(self, low: int, distance: int) -> None:
        address = self.pointer(low) + distance
        self.registers[low : low + 2] = address & 0xFF, address >> 8 & 0xFF

    @property
    def top(self) -> Address:
        low, high = self.stack_pointer
        if type(low) is not int or type(high) is not int or low + 256 * high < self._ram_end:
            raise NotProven("the stack pointer cannot be followed", self.pc)
        return Address(STACK, low + 256 * high - _STACK_TOP)

    def move_top(self, distance: int) -> None:
        address = _STACK_TOP + self.top.offset + distance
        self.stack_pointer = [address & 0xFF, address >> 8 & 0xFF]

    def read_port(self, port: int) -> Value:
        return self._page if port == _RAMPZ else super().read_port(port)

    def write_port(self, port: int, value: Value) -> bool:
        if port == _RAMPZ:
            self._page = value
            return True
        self._written_halves |= {port} & {SPL, SPH}
        return super().write_port(port, value)

    def _forget_dead_stack(self) -> None:
        """Forgets the dead stack, but only once both halves of the stack pointer are written."""
        if len(self._written_halves) == 2:
            self._written_halves.clear()
            top = self.top.offset
            self.stack = {at: value for at, value in self.stack.items() if at > top}

    def _bytes_of(self, argument: Argument) -> Sequence[Value]:
        if isinstance(argument, Address):
            argument = self._starts[argument.base] + argument.offset
        return super()._bytes_of(argument)

    def _step(self) -> int:
        if (stand_in := self.stand_ins.get(self.pc)) is None:
            return super()._step()
        if self.registers[1] != 0:
            raise NotProven("it calls a function while r1 is not zero", self.pc)
        result = stand_in() or ()
        for number in _CALL_CHANGES:
            self.registers[number] = self.domain.junk(8)
        for index in set(range(len(FLAGS))) - {INTERRUPTS}:
            self.flags[index] = self.domain.junk(1)
        self.registers[FIRST_ARGUMENT : FIRST_ARGUMENT + len(result)] = result
        return self._return()

    def _operand_address(self, found: Decoded, register: int) -> Address:
        low, step = found.instruction.pointer, found.instruction.step
        if not low or (step and register in (low, low + 1)):
            raise self._lost(f"the address of `{found}`", low)
        address = self.pointer(low) + found.q - (step < 0)
        if step:
            self.advance(low, step)
        return self._in_ram(address)

    def _from_flash(self, found: Decoded) -> Value:
        if found.instruction.kind is Kind.FAR_FLASH_READ and self._page != 0:
            raise NotProven("it reads flash beyond the first 64 KiB", self.pc)
        if not self._flash_buffer(address := self.pointer(Z)):
            return super()._from_flash(found)
        if step := found.instruction.step:
            if found.d >= Z:
                raise self._lost(f"the address of `{found}`", Z)
            self.advance(Z, step)
        return self.read(address, 1, in_flash=True)[0]

    def _span(self, start: int, length: int, in_flash: bool, verb: str) -> Address:
        first = (in_flash and self._flash_buffer(start)) or self._in_ram(start)
        for end in (first, first.plus(length - 1)):
            if end.base == STACK:
                self._check_live(end, verb)
            else:
                self._buffer(end, verb)
        return first

    def _in_ram(self, address: int) -> Address:
        """Resolves an address. A byte in a gap counts to the buffer before it, which refuses it."""
        if address > self._ram_end:
            return Address(STACK, address - _STACK_TOP)
        for name in reversed(self._starts):
            if address >= self._starts[name] and name not in self.in_flash:
                return Address(name, address - self._starts[name])
        raise NotProven(f"it uses address 0x{address:04x}, which is in no buffer", self.pc)

    def _flash_buffer(self, address: int) -> Address | None:
        for name in self.in_flash:
            if 0 <= address - self._starts[name] < len(self.buffers[name]):
                return Address(name, address - self._starts[name])
        return None

    def _program_bytes(self, start: int, length: int) -> bytes:
        if len(found := self.program.image.flash[start : start + length]) < length:
            raise NotProven("it reads flash beyond the program", self.pc)
        return found
