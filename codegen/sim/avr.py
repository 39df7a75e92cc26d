"""Calls the functions of a generated folder on a simulated AVR."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from codegen.chips.abi import CALL_SAVED
from codegen.chips.devices import Device
from codegen.chips.instructions import Feature
from codegen.emit.generated import Generated
from codegen.interface import STACK_BYTES
from codegen.sim.arguments import Argument, Code, FarFlash, written
from codegen.sim.avr_layout import LPM_REACH, Layout, StackOverflowError, bytes_of, in_flash, in_ram
from codegen.sim.build import Objects
from codegen.sim.compiler import Toolchain
from codegen.sim.errors import DoesNotFitError, HangError, SimulationError
from codegen.sim.harness import harness_symbol
from codegen.sim.image import read_image
from codegen.sim.machine import DATA_SPACE, Machine
from codegen.sim.target import PLAIN, Conditions, Run, Target

Request = Any  # `request` of shim/api.h

_RAMPZ = 0x5B
_NO_ADDRESS = 0xFFFFFFFF
_MAX_JUMPS = 1 << 20


@dataclass(frozen=True)
class Prepared:
    """Holds a call that is laid out in the core's memory and registers, and has not run."""

    request: Request
    addresses: Mapping[Argument, int]  # of each buffer, in RAM or in flash
    registers: tuple[range, ...]  # those that hold each argument


class AvrTarget(Target):
    """Runs calls in simavr. It stays alive, so a call costs little more than its instructions.

    With `unlimited_ram` the device has all 64 KiB of its data space.
    """

    is_steerable = has_stack_bounds = True

    def __init__(
        self,
        folder: Generated,
        device: Device,
        toolchain: Toolchain,
        extra_sources: Sequence[Path] = (),
        unlimited_ram: bool = False,
    ) -> None:
        self.device, self.mcu, self.modelled = device, device.name, device.is_modelled
        self.objects = Objects(folder, toolchain, extra_sources)
        self.max_cycles = self.scheme.most_cycles
        self._ram_end = DATA_SPACE if unlimited_ram else device.ram_end
        self._load(self.objects.link_harness())
        self._stack_bound = device.ram_bytes
        self._stack_bound = self.call(harness_symbol(self.manifest, STACK_BYTES.name)).result

    def linked_with(self, text: str) -> "AvrTarget":
        if text not in self._others:
            other = copy(self)
            other._load(self.objects.link_harness_with(text))
            self._others[text] = other
        self._others[text].max_cycles = self.max_cycles
        return self._others[text]

    def _load(self, program: Path) -> None:
        device, self.image = self.device, read_image(program)
        # No application links every function, as the harness does, so the core gets more flash.
        # That cannot be where the linker lets `rcall` wrap around a small one, or where `ld` reads
        # constants from the flash, since their addresses would pass the end of the data space.
        can_grow = device.offers(Feature.LONG_JUMPS) and self.image.constants_start is None
        room = max(device.flash_bytes, LPM_REACH if can_grow else 0)
        if (needed := len(self.image.flash)) > room:
            what = "the folder, with all its functions,"
            raise DoesNotFitError(what, "flash", needed, self.mcu, device.flash_bytes)
        self.core = Machine(device, self.image.flash, room)
        self._flash_needs: dict[tuple[str, ...], int] = {}
        self._others: dict[str, AvrTarget] = {}
        self.can_have_all_ram = not self.image.constants_start

    def call(
        self,
        symbol: str,
        *arguments: Argument,
        conditions: Conditions = PLAIN,
        registers: Mapping[int, int] | None = None,
        before: Callable[[Prepared], None] | None = None,
    ) -> Run:
        """Runs a call. `registers` sets some by number, for a routine with its own convention.

        `before` sees the call once it is laid out, and may give its request an observer.
        """
        if not before and self._crowds_out(arguments):
            alone = self._with_only(symbol, arguments)
            return alone.call(symbol, *arguments, conditions=conditions, registers=registers)
        ram_end = DATA_SPACE if conditions.all_ram else self._ram_end
        try:
            return self._call(symbol, arguments, conditions, registers, ram_end, before)
        except StackOverflowError:
            # Find out what it does need. A stack that runs away overflows again.
            stack = self._call(symbol, arguments, conditions, registers, DATA_SPACE).stack_bytes
        buffers = bytes_of(in_ram(arguments))
        needed, available = len(self.image.statics) + buffers + stack, self.device.ram_bytes
        name = self._shown(symbol)
        if stack > self._stack_bound:
            raise SimulationError(f"{name} takes {stack:,} bytes of stack, over STACKBYTES")
        raise DoesNotFitError(name, "RAM", needed, self.mcu, available)

    def prepare(
        self,
        symbol: str,
        *arguments: Argument,
        conditions: Conditions = PLAIN,
        ram_end: int | None = None,
    ) -> Prepared:
        """Fills the core's memory and registers."""
        request = self._request(symbol, conditions)
        self._check_flash(symbol, arguments)
        layout = Layout(self.core, self.image, arguments, conditions.junk)
        ram = range(self.device.ram_start, ram_end or self._ram_end)
        stack = layout.fill_ram(ram, self._stack_bound, conditions.stack_room)
        request.stack_floor, request.stack_top = stack.start, stack.stop - 1
        layout.fill_flash(self.device.flash_bytes)
        return Prepared(request, layout.addresses, layout.fill_registers())

    def _check_flash(self, symbol: str, arguments: Sequence[Argument]) -> None:
        """Checks the flash. If the harness is too large, a program with just this call counts."""
        keys, available = bytes_of(in_flash(arguments)), self.device.flash_bytes
        roots = (symbol, *(self._symbol(a.symbol) for a in arguments if isinstance(a, Code)))
        if self.image.flash_used + keys <= available:
            return
        if roots not in self._flash_needs:
            self._flash_needs[roots] = read_image(self.objects.link_call(roots)).flash_used
        if (needed := self._flash_needs[roots] + keys) > available:
            raise DoesNotFitError(self._shown(symbol), "flash", needed, self.mcu, available)

    def _crowds_out(self, arguments: Sequence[Argument]) -> bool:
        """Tells whether far buffers would lie past the chip's flash, where a call refuses them."""
        keys = in_flash(arguments)
        is_far = any(isinstance(key, FarFlash) for key in keys)
        return is_far and self.image.code_end + bytes_of(keys) > self.device.flash_bytes

    def _with_only(self, symbol: str, arguments: Sequence[Argument]) -> "AvrTarget":
        """Returns the target of a program with just this call. Raises DoesNotFitError."""
        self._check_flash(symbol, arguments)
        if symbol not in self._others:
            other = copy(self)
            other._load(self.objects.link_call([symbol]))
            self._others[symbol] = other
        return self._others[symbol]

    def _shown(self, symbol: str) -> str:
        """Returns the name for messages: an inline function's own, and not its wrapper's."""
        return symbol.replace(harness_symbol(self.manifest, ""), f"{self.manifest.prefix}_", 1)

    def _call(
        self,
        symbol: str,
        arguments: Sequence[Argument],
        conditions: Conditions,
        registers: Mapping[int, int] | None,
        ram_end: int,
        before: Callable[[Prepared], None] | None = None,
    ) -> Run:
        core, data = self.core, self.core.data
        prepared = self.prepare(symbol, *arguments, conditions=conditions, ram_end=ram_end)
        request, addresses = prepared.request, prepared.addresses
        for register, value in (registers or {}).items():
            data[register] = value
        cycles_at = np.zeros(len(self.image.flash) // 2 + 1 if conditions.profile else 0, np.uint32)
        jumps = np.empty((_MAX_JUMPS if conditions.trace else 0, 3), np.uint32)
        if conditions.profile:
            request.cycles_at = core.ffi.from_buffer("uint32_t[]", cycles_at)
        if conditions.trace:
            request.jumps, request.max_jumps = core.ffi.from_buffer("uint32_t[]", jumps), _MAX_JUMPS
        if before:
            before(prepared)

        at_entry = bytes(data[:32])
        core.shim.machine_call(core.handle, request)
        if request.fault:
            raise self._error(self._shown(symbol), request)
        if registers is None:
            self._check_abi(self._shown(symbol), at_entry)

        spent = {2 * int(word): int(cycles_at[word]) for word in cycles_at.nonzero()[0]}
        outputs = [(addresses[out], bytes_of([out])) for out in written(arguments)]
        return Run(
            result=int.from_bytes(data[24:26], "little", signed=True),
            long_result=int.from_bytes(data[22:26], "little"),
            outputs=tuple(bytes(data[start : start + size]) for start, size in outputs),
            cycles=request.cycles + self.device.call_cycles,
            stack_bytes=request.stack_top - request.lowest_sp,
            path=request.path,
            dead_stack=bytes(data[request.lowest_sp + 1 : request.stack_top + 1]),
            engine=bytes(core.engine),
            registers=bytes(data[:32]),
            profile=self.image.by_function(spent),
            cycles_at=spent,
            jumps=tuple(map(tuple, jumps[: request.jump_count].tolist())),
        )

    def _request(self, symbol: str, conditions: Conditions) -> Request:
        request: Request = self.core.ffi.new("request *")
        request.max_cycles = conditions.max_cycles or self.max_cycles
        request.entry = self.image.symbols[self._symbol(symbol)].address
        request.code_end, request.interrupts = self.image.code_end, conditions.interrupts
        request.no_junk_in_i_flag = conditions.stack_room is not None
        routines = self.scheme.interface.key_streams
        if conditions.streams is not None and routines:
            names = (routines.start, *routines.blocks)
            found = [self.image.symbols.get(f"{self.manifest.prefix}_{name}") for name in names]
            start, *blocks = (entry.address if entry else _NO_ADDRESS for entry in found)
            request.start_entry, request.block_entries = start, blocks
            size = max(map(len, conditions.streams.values()))
            streams = (conditions.streams.get(number, b"") for number in range(8))
            joined = b"".join(stream.ljust(size, b"\0") for stream in streams)
            # A structure does not keep alive what it points to.
            request.streams = self._streams = self.core.ffi.new("uint8_t[]", joined)
            request.stream_bytes = size
        return request

    def _error(self, symbol: str, request: Request) -> SimulationError:
        what, where = self.core.text(request.fault), self.locate(request.pc)
        if what == "hangs":
            return HangError(f"{symbol} hangs: at {where} after {request.cycles:,} cycles")
        kind = StackOverflowError if what == "overflows the stack" else SimulationError
        return kind(f"{symbol} {what} (0x{request.fault_address:04x}), at {where}")

    def _check_abi(self, symbol: str, before: bytes) -> None:
        data = self.core.data
        wrong = [f"r{number}" for number in CALL_SAVED if data[number] != before[number]]
        wrong += [name for name, address in (("r1", 1), ("RAMPZ", _RAMPZ)) if data[address]]
        if wrong:
            raise SimulationError(f"{symbol} returns with {', '.join(wrong)} changed")
