"""Calls the functions of a generated folder on an emulated Cortex-M0, with modelled cycles."""

import random
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from codegen.chips.devices import CORTEX_M0, CORTEX_M0_DEVICE
from codegen.emit.generated import Generated
from codegen.sim.arguments import (
    Argument,
    Byte,
    Code,
    Flash,
    InOut,
    Long,
    Out,
    Outside,
    Struct,
    memories,
    size_of,
)
from codegen.sim.build import Objects
from codegen.sim.compiler import Toolchain
from codegen.sim.cortex_m0_core import RAM_BYTES, RAM_START, Core, Fault, Trace
from codegen.sim.cortex_m0_timing import CALL_CYCLES
from codegen.sim.errors import SimulationError
from codegen.sim.harness import harness_symbol
from codegen.sim.image import Image, read_image
from codegen.sim.target import PLAIN, Conditions, Run, Target

_ARGUMENT_REGISTERS = 4
_SAVED_REGISTERS = {**{number: f"r{number}" for number in range(4, 12)}, 13: "sp"}
_WIDEST_GAP = 64
_WORD_BYTES = 4


@dataclass(frozen=True)
class _Start:
    """Holds the machine as a call finds it. Places in RAM count from its beginning."""

    ram: bytes
    registers: list[int]
    outputs: list[slice]
    stack: slice


class CortexM0Target(Target):
    """Runs calls in unicorn. It ignores the conditions `interrupts` and `streams`."""

    device = CORTEX_M0_DEVICE
    mcu = CORTEX_M0
    modelled = True

    def __init__(
        self, folder: Generated, toolchain: Toolchain, extra_sources: Sequence[Path] = ()
    ) -> None:
        self.objects = Objects(folder, toolchain, extra_sources)
        self.max_cycles = self.scheme.most_cycles
        self._load(self.objects.link_harness())

    def linked_with(self, text: str) -> "CortexM0Target":
        other = copy(self)
        other._load(self.objects.link_harness_with(text))
        return other

    def _load(self, program: Path) -> None:
        self.image = _without_thumb_bits(read_image(program))
        self.core = Core(self.image.flash)

    def call(self, symbol: str, *arguments: Argument, conditions: Conditions = PLAIN) -> Run:
        entry = self.image.symbols[self._symbol(symbol)].address
        start = self._prepare(arguments, conditions.junk, self._is_kernel(symbol))
        try:
            trace = self.core.call(entry, start.registers, conditions.max_cycles or self.max_cycles)
        except Fault as fault:
            where = self.locate(fault.address)
            raise SimulationError(f"{symbol} {fault.what}, at {where}") from None
        ram, registers = self.core.ram(), self.core.registers()
        wrong = [name for i, name in _SAVED_REGISTERS.items() if registers[i] != start.registers[i]]
        if wrong:
            raise SimulationError(f"{symbol} returns with {', '.join(wrong)} changed")
        lowest, top = trace.lowest_sp - RAM_START, start.registers[-1] - RAM_START
        if lowest < start.stack.start:
            raise SimulationError(f"{symbol} overflows the stack")
        allowed = [slice(len(self.image.statics)), *start.outputs, slice(lowest, start.stack.stop)]
        _check_writes(symbol, start.ram, ram, allowed)

        cycles_at = self._cycles_at(trace) if conditions.profile else {}
        return Run(
            result=int.from_bytes(struct.pack("<I", registers[0]), "little", signed=True),
            outputs=tuple(ram[place] for place in start.outputs),
            cycles=trace.cycles + CALL_CYCLES,
            stack_bytes=top - lowest,
            path=hash(tuple(trace.starts)) % (1 << 64),
            dead_stack=ram[lowest:top],
            registers=struct.pack("<14I", *registers),
            profile=self.image.by_function(cycles_at),
            cycles_at=cycles_at,
            jumps=tuple(self._jumps(trace)) if conditions.trace else (),
        )

    @cached_property
    def _wide_sizes(self) -> set[int]:
        """A buffer of one of these sizes may hold a number or a type that has to be aligned."""
        names = (f"sizeof_{array.c_type}" for array in self.scheme.interface.arrays)
        sizes = (self.call(harness_symbol(self.manifest, name)).result for name in names)
        return {size for size in (_WORD_BYTES, *sizes) if size % _WORD_BYTES == 0}

    def _is_kernel(self, symbol: str) -> bool:
        """A function that is not in the table may take any buffer of whole words as words."""
        folder = self.objects.folder
        return symbol.startswith(f"{self.manifest.prefix}_") and symbol not in folder.public_symbols

    def _prepare(self, arguments: Sequence[Argument], junk: int, is_kernel: bool) -> _Start:
        chance = random.Random(junk)
        ram = bytearray(chance.randbytes(RAM_BYTES))
        in_ram, in_flash = len(self.image.statics), len(self.image.flash)
        ram[:in_ram] = self.image.statics
        # Without types of the header's own, buffers may lie anywhere.
        interface = self.scheme.interface
        usual = max([1 + bool(interface.types), *(a.value_bits // 8 for a in interface.arrays)])
        values, outputs = dict[Argument, int](), []
        for memory in memories(arguments):
            gap, size = chance.randrange(_WIDEST_GAP), size_of(memory, _WORD_BYTES)
            if isinstance(memory, Flash):
                values[memory], in_flash = in_flash + gap, in_flash + gap + size
                self.core.write(values[memory], memory.data)
                continue
            is_wide = isinstance(memory, Struct | Outside) or size in self._wide_sizes
            is_wide |= is_kernel and size % _WORD_BYTES == 0
            first = _round_up(in_ram + gap, _WORD_BYTES if is_wide else usual)
            values[memory], in_ram = RAM_START + first, first + size
            if isinstance(memory, Struct):
                ram[first:in_ram] = memory.image(
                    lambda member: self._word(member, values).to_bytes(_WORD_BYTES, "little")
                )
            elif not isinstance(memory, Out):
                ram[first:in_ram] = memory.data
            if isinstance(memory, InOut | Out):
                outputs.append(slice(first, in_ram))

        words = [self._word(argument, values) % (1 << 32) for argument in arguments]
        registers, stacked = words[:_ARGUMENT_REGISTERS], words[_ARGUMENT_REGISTERS:]
        sp = RAM_BYTES - _round_up(4 * len(stacked) + chance.randrange(1, _WIDEST_GAP), 8)
        struct.pack_into(f"<{len(stacked)}I", ram, sp, *stacked)
        registers += [chance.getrandbits(32) for _ in range(13 - len(registers))]
        self.core.write(RAM_START, bytes(ram))
        stack = slice(in_ram, sp + 4 * len(stacked))
        return _Start(bytes(ram), [*registers, RAM_START + sp], outputs, stack)

    def _word(self, argument: Argument, addresses: dict[Argument, int]) -> int:
        if isinstance(argument, Code):
            return self.image.symbols[self._symbol(argument.symbol)].address | 1  # Thumb
        if isinstance(argument, Byte | Long):
            return argument.value
        return argument if isinstance(argument, int) else addresses[argument]

    def _cycles_at(self, trace: Trace) -> dict[int, int]:
        spent: Counter[int] = Counter()
        for start, times in Counter(trace.starts).items():
            for address, cycles in self.core.blocks[start].cycles_at:
                spent[address] += times * cycles
        for (start, following), times in Counter(pairwise(trace.starts)).items():
            block = self.core.blocks[start]
            spent[block.last] += times * block.branch_cycles(following)
        return dict(spent)

    def _jumps(self, trace: Trace) -> Iterator[tuple[int, int, int]]:
        now = 0
        for start, following in pairwise(trace.starts):
            block = self.core.blocks[start]
            now += block.cycles + block.branch_cycles(following)
            if following != block.end:
                yield block.last, following, now


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _without_thumb_bits(image: Image) -> Image:
    every = tuple(
        replace(symbol, address=symbol.address & ~1) if symbol.is_function else symbol
        for symbol in image.every_symbol
    )
    return replace(image, symbols={symbol.name: symbol for symbol in every}, every_symbol=every)


def _check_writes(symbol: str, before: bytes, after: bytes, allowed: Iterable[slice]) -> None:
    changed = np.frombuffer(before, np.uint8) != np.frombuffer(after, np.uint8)
    for place in allowed:
        changed[place] = False
    if changed.any():
        address = RAM_START + int(changed.argmax())
        raise SimulationError(f"{symbol} writes outside its outputs and stack (0x{address:x})")
