"""Lays out a call in a simulated AVR: its statics, buffers, stack and argument registers."""

from collections.abc import Sequence

from codegen.errors import GeneratorError
from codegen.sim.arguments import (
    Argument,
    Byte,
    Code,
    FarFlash,
    Flash,
    InOut,
    Long,
    Memory,
    Out,
    Outside,
    Struct,
    memories,
    size_of,
)
from codegen.sim.errors import SimulationError
from codegen.sim.image import Image
from codegen.sim.machine import Machine

LPM_REACH = 0x10000
_PAGE = 256
_WORD_BYTES = 2
_JUNK_BYTES = 8  # drawn at a time
_ARGUMENT_REGISTERS = range(8, 26)
# The gaps before each buffer, and last the one above the stack. Each address moves by an odd
# stride, so the junk seeds 0 to 255 put it at every place in a page.
_STRIDES = (37, 22, 58, 94, 6, 146, 182, 218, 101)


class StackOverflowError(SimulationError):
    pass


class Layout:
    """Lays a call out in the machine. Gaps vary with `junk`, so pointers carry in new places."""

    def __init__(self, machine: Machine, image: Image, arguments: Sequence[Argument], junk: int):
        self._machine, self._image, self._arguments, self._junk = machine, image, arguments, junk
        self.addresses: dict[Argument, int] = {}
        self._above_stack = 0

    def fill_ram(self, ram: range, stack_bound: int, stack_room: int | None) -> range:
        """Returns the stack's room. It is what is left, or `stack_room` just after the statics."""
        machine, junk, buffers = self._machine, self._junk, in_ram(self._arguments)
        outside = [memory for memory in memories(self._arguments) if isinstance(memory, Outside)]
        beyond = -(-bytes_of(outside) // _JUNK_BYTES) * _JUNK_BYTES
        ceiling = self._image.ram_ceiling // _JUNK_BYTES * _JUNK_BYTES
        address = end = min(ram.stop, ceiling - beyond)
        machine.shim.machine_scramble(machine.handle, junk, end + beyond)
        for memory in outside:
            address = self._fill(address, memory)

        floor = self._fill(ram.start, InOut(self._image.statics))
        stacked = sum(map(_width, self._arguments[len(self._registers()) :]))
        address = floor + (stack_room + stacked if stack_room else 0)
        end -= 0 if stack_room else stacked
        spare = end - address - bytes_of(buffers)
        if spare < 8:
            raise StackOverflowError("the arguments do not fit the data space")
        limit = min(_PAGE, 1 + max(0, spare - 2 * stack_bound) // (len(buffers) + 1))
        gaps = [(junk * stride + junk // _PAGE * stride**3) % limit for stride in _STRIDES]
        for buffer, gap in zip(buffers, gaps[:-1], strict=False):
            address = self._fill(address + gap, buffer)
        stack = range(floor, floor + stack_room) if stack_room else range(address, end - gaps[-1])
        self._above_stack = stack.stop
        return stack

    def fill_flash(self, on_chip: int) -> None:
        """Far buffers stay in the first `on_chip` bytes, if the program leaves room there."""
        keys, flash = in_flash(self._arguments), self._machine.flash
        spare = min(len(flash), LPM_REACH) - self._image.code_end - bytes_of(keys)
        is_far = all(isinstance(key, FarFlash) for key in keys)
        if spare < 0 and not is_far:
            raise GeneratorError(
                f"the folder, with all its functions, takes {self._image.code_end:,} bytes of "
                "flash, which leaves no room for a key in the first 64 KiB; compile it with -Os"
            )
        address = self._image.code_end + min(spare, self._junk * _STRIDES[0] % _PAGE)
        if keys and is_far:  # by turns they follow the code, straddle 64 KiB, and end the flash
            end = on_chip if self._image.code_end + bytes_of(keys) <= on_chip else len(flash)
            last = end - bytes_of(keys)
            wanted = (address, LPM_REACH - self._junk // 3 % bytes_of(keys), last)[self._junk % 3]
            address = min(max(wanted, self._image.code_end), last)
        for key in keys:
            self.addresses[key], address = address, address + len(key.data)
            flash[self.addresses[key] : address] = key.data

    def fill_registers(self) -> tuple[range, ...]:
        """Passes the arguments as avr-gcc does, and returns the registers that hold each."""
        taken, values = self._registers(), list(map(self._value, self._arguments))
        for registers, value in zip(taken, values, strict=False):
            self._machine.data[registers.start : registers.stop] = value
        stacked = values[len(taken) :]
        self._fill(self._above_stack, InOut(b"".join(stacked)))  # the callee may change them
        return (*taken, *[range(0)] * len(stacked))

    def _registers(self) -> list[range]:
        """Stops at the first argument that does not fit. It and the rest go on the stack."""
        end, taken = _ARGUMENT_REGISTERS.stop, []
        for width in map(_width, self._arguments):
            end -= width + width % 2
            if end not in _ARGUMENT_REGISTERS:
                break
            taken.append(range(end, end + width))
        return taken

    def _value(self, argument: Argument) -> bytes:
        if isinstance(argument, Byte | Long):
            return argument.value.to_bytes(_width(argument), "little")
        if isinstance(argument, FarFlash):
            return self.addresses[argument].to_bytes(_width(argument), "little")
        if isinstance(argument, Code):
            word = self._image.symbols[argument.symbol].address // 2
        else:
            word = argument if isinstance(argument, int) else self.addresses[argument]
        if not -0x8000 <= word <= 0xFFFF:
            raise ValueError(f"{word} does not fit 16 bits")
        return (word & 0xFFFF).to_bytes(_WORD_BYTES, "little")

    def _fill(self, start: int, buffer: Memory) -> int:
        self.addresses[buffer], end = start, start + bytes_of([buffer])
        if isinstance(buffer, Struct):
            self._machine.data[start:end] = buffer.image(self._value)
        elif not isinstance(buffer, Out):
            self._machine.data[start:end] = buffer.data
        if isinstance(buffer, InOut | Out):
            self._machine.writable[start:end] = b"\1" * (end - start)
        return end


def _width(argument: Argument) -> int:
    if isinstance(argument, Long | FarFlash):
        return 4
    return 1 if isinstance(argument, Byte) else _WORD_BYTES


def in_ram(arguments: Sequence[Argument]) -> list[Memory]:
    return [memory for memory in memories(arguments) if not isinstance(memory, Flash | Outside)]


def in_flash(arguments: Sequence[Argument]) -> list[Flash]:
    return [memory for memory in memories(arguments) if isinstance(memory, Flash)]


def bytes_of(buffers: Sequence[Memory]) -> int:
    return sum(size_of(buffer, _WORD_BYTES) for buffer in buffers)
