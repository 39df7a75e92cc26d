"""Runs a whole program from reset, with a serial line and an EEPROM."""

from collections import deque
from collections.abc import Mapping
from enum import Enum, auto
from functools import cache, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

from codegen.chips.devices import DEFAULT_MCU, DEVICES, Device, device_named
from codegen.chips.peripherals import peripherals_of, roles_of
from codegen.chips.registers import names_of
from codegen.errors import GeneratorError
from codegen.sim.errors import DoesNotFitError, SimulationError
from codegen.sim.image import Image, read_image
from codegen.sim.machine import Machine
from codegen.sim.native import load_shim
from codegen.sim.notices import Finding, Notice, SleepMode, Standstill, outside_sources

DEFAULT_FREQUENCY = 16_000_000
_MOST_HANDLER_SECONDS = 0.05
_Named = TypeVar("_Named", bound=Enum)


class Stop(Enum):
    """Says why `Firmware.run` came back."""

    HALTED = auto()  # main returned, or it sleeps or loops with interrupts off
    STUCK = auto()  # nothing here can end its sleep or its wait; `standstill` says why
    OUTPUT = auto()  # it sent what was waited for
    POWER_CUT = auto()
    TIME_UP = auto()


class Firmware:
    """Runs one power-up of a device. For the next, pass its `eeprom` to a new `Firmware`.

    The power fails during EEPROM write number `cut_at_write`, counted from 0. That cell then holds
    `torn_value`, or by default what it held before. A cell in `worn` no longer changes the bits of
    its mask. Time that the program sleeps away, or spends polling a register, costs nothing.
    """

    def __init__(
        self,
        program: Path | Image,
        mcu: str = DEFAULT_MCU,
        *,
        eeprom: bytes = b"",
        cut_at_write: int | None = None,
        torn_value: int | None = None,
        worn: Mapping[int, int] = MappingProxyType({}),
        frequency: int = DEFAULT_FREQUENCY,
    ) -> None:
        self.device = device = device_named(mcu)
        if not device.runs_avr_code:
            raise GeneratorError(f"only AVR programs can run; use one of {', '.join(DEVICES)}")
        self.image = image = program if isinstance(program, Image) else read_image(program)
        for what, memory, needed, available in (
            ("the program", "flash", len(image.flash), device.flash_bytes),
            ("the image", "EEPROM", len(eeprom), device.eeprom_bytes),
        ):
            if needed > available:
                raise DoesNotFitError(what, memory, needed, mcu, available)
        self.frequency = frequency
        self.eeprom_writes: list[tuple[int, int]] = []  # the completed ones: address and value
        self.restarts = 0  # by the watchdog, or by a software reset
        self.notices: list[Notice] = []
        self._cut_at_write, self._torn_value, self._worn = cut_at_write, torn_value, worn
        self._is_off, self._input, self._output = False, b"", bytearray()
        self._arrived: deque[int] = deque()  # output that `run` has yet to look at
        self._names = names_of(device.name)
        self._cells = bytearray(eeprom.ljust(device.eeprom_bytes, b"\xff"))
        self._machine = Machine(device, image.flash)
        self._attach()

    def _attach(self) -> None:
        machine, image = self._machine, self.image
        entries = {name: symbol.address for name, symbol in image.symbols.items()}
        self._session = session = machine.ffi.new("session *")
        session.frequency, session.code_end = self.frequency, image.code_end
        session.variables_end = max(image.variables_end, self.device.ram_start)
        session.heap_pointer = image.variables.get("__brkval", 0)
        session.abort_entry = entries.get("abort", 0)
        if not entries.get("__vector_default"):  # or BADISR_vect handles the rest
            session.unhandled_interrupt_entry = entries.get("__bad_interrupt", 0)
        session.sleep_mode = machine.shim.AWAKE
        session.eeprom = machine.ffi.from_buffer("uint8_t[]", self._cells)
        roles, units = _wiring(self.device)
        session.roles[0 : len(roles)] = roles
        machine.shim.firmware_attach(machine.handle, session, units, len(units))

    @property
    def cycles(self) -> int:
        return int(self._session.cycles)

    @property
    def seconds(self) -> float:
        return self.cycles / self.frequency

    @property
    def free_ram(self) -> int:
        """The least that has been left between the stack and the variables or the heap."""
        return int(self._session.free_ram)

    @property
    def place(self) -> str:
        return self.image.locate(self._session.pc)

    @property
    def eeprom(self) -> bytes:
        return bytes(self._cells)

    @property
    def output(self) -> bytes:
        """All that the UART has sent, since the last `take_output`."""
        return bytes(self._output)

    @property
    def unread(self) -> int:
        """How many queued bytes the UART has yet to receive."""
        return len(self._input) - int(self._session.input_used)

    @property
    def bus_waits(self) -> int:
        """How often a modelled core stood still, because it touched an EEPROM that was busy."""
        return int(self._session.bus_waits)

    @property
    def unmodelled(self) -> list[str]:
        """The registers that were used for something that the simulator does not have."""
        return [n.register for n in self.notices if n.finding is Finding.NOT_MODELLED]

    @property
    def is_asleep(self) -> bool:
        return bool(self._session.sleep_mode != self._machine.shim.AWAKE)

    @property
    def is_stalled(self) -> bool:
        """Whether it is still in a wait of `Finding.WAITS_IN_VAIN`, while its interrupts go on."""
        seen = int(self._session.stalled_at)
        return seen > 0 and self.cycles - seen < _MOST_HANDLER_SECONDS * self.frequency

    @property
    def standstill(self) -> Standstill:
        """What the program waits for, after `Stop.STUCK` or while it is stalled."""
        session, names, machine = self._session, self._names, self._machine
        is_awake = not self.is_asleep
        mode = None if is_awake else _member(SleepMode, session.sleep_mode)
        vectors = [n for n in sorted({*names.vectors.values()}) if session.enabled_vectors >> n & 1]
        value_at = partial(machine.shim.firmware_register, machine.handle)
        sources = [*outside_sources(names, value_at, has_clock=mode in (None, SleepMode.IDLE))]
        if session.beyond_models:
            sources.append(names.register_at(session.beyond_models))
        polled = names.register_at(session.polled) if is_awake else ""
        return Standstill(mode, polled, (*map(names.vector_numbered, vectors),), (*sources,))

    @property
    def ram(self) -> bytes:
        return bytes(self._machine.data[self.device.ram_start : self.device.ram_end])

    def variable(self, name: str, size: int) -> bytes:
        start = self.image.variables[name]
        return bytes(self._machine.data[start : start + size])

    def take_output(self) -> bytes:
        taken, self._output = self.output, bytearray()
        return taken

    def send(self, data: bytes) -> None:
        """Queues bytes for the UART, which receives them at its baud rate once it is on."""
        session = self._session
        self._input = self._input[session.input_used :] + data
        session.input = self._machine.ffi.from_buffer("uint8_t[]", self._input)
        session.input_bytes, session.input_used = len(self._input), 0

    def run(self, until: bytes | None = None, max_cycles: int = 200_000_000) -> Stop:
        """Goes on until the output from here on ends in `until`, or something else stops it."""
        session, start = self._session, len(self._output)
        session.until_cycle = session.cycles + max_cycles
        stop = None
        while True:
            while self._arrived:
                self._output.append(self._arrived.popleft())
                if until and self._output.endswith(until, start):
                    return Stop.OUTPUT
            if session.fault:
                what = f"{self._machine.text(session.fault)} (0x{session.fault_address:04x})"
                raise SimulationError(f"the program {what}, at {self.place}")
            if self._is_off:
                return Stop.POWER_CUT
            if stop:
                return stop
            stop = self._advance()

    def _advance(self) -> Stop | None:
        session, shim = self._session, self._machine.shim
        event = shim.firmware_run(self._machine.handle)
        self._arrived.extend(session.sent[0 : session.sent_count])
        for notice in session.notices[0 : session.notice_count]:
            register, place = self._names.register_at(notice.address), self.image.locate(notice.pc)
            self.notices.append(Notice(_member(Finding, notice.finding), register, place))
        if event == shim.WROTE_EEPROM:
            self._write(session.address, session.value)
        elif event == shim.RESTARTED:
            self.restarts += 1
        elif event == shim.TIME_UP:
            return Stop.TIME_UP
        elif event in (shim.HALTED, shim.STUCK):
            return Stop.HALTED if event == shim.HALTED else Stop.STUCK
        return None

    def _write(self, address: int, value: int) -> None:
        held, stuck = self._cells[address], self._worn.get(address, 0)
        self._is_off = len(self.eeprom_writes) == self._cut_at_write
        if self._is_off:
            value = held if self._torn_value is None else self._torn_value
        else:
            self.eeprom_writes.append((address, value))
        self._cells[address] = held & stuck | value & ~stuck


def _member(kind: type[_Named], number: int) -> _Named:
    """Returns the member that the shim gives this number. Its enums have our names."""
    return next(member for member in kind if getattr(load_shim().lib, member.name) == number)


@cache
def _wiring(device: Device) -> tuple[bytes, Any]:
    """Returns the roles of the device's registers, and its units, as the shim takes them."""
    ffi, shim = load_shim()
    roles = bytearray([shim.UNMODELLED] * (1 + max(roles_of(device))))
    for address, role in roles_of(device).items():
        roles[address] = getattr(shim, role.name)
    units = [
        p._asdict() | {"model": getattr(shim, p.model.name), "outlier_count": len(p.outliers)}
        for p in peripherals_of(device)
    ]
    return bytes(roles), ffi.new("peripheral[]", units)
