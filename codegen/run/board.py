"""Joins a running firmware to its serial line and its EEPROM's file, and tells how it ended."""

import math
import time
from contextlib import ExitStack, closing
from pathlib import Path

from codegen.console import FAILED_CHECK, say, warn
from codegen.run.eeprom_file import EepromFile
from codegen.run.hex_files import with_data
from codegen.run.lines import MOST_QUEUED, Line, PseudoTerminal, StandardStreams
from codegen.run.program import read_program
from codegen.sim.errors import SimulationError
from codegen.sim.firmware import Firmware, Stop
from codegen.sim.notices import Finding

_SLICE_SECONDS = 0.005  # simulated between two looks at the line
_MOST_LAG_SECONDS = 0.1  # that it makes up for by running faster


def run_board(
    program: Path,
    mcu: str | None,
    eeprom: str | None,
    seconds: float,
    clock: int,
    has_pty: bool,
    data: Path | None = None,
) -> int:
    """Returns the exit status."""
    image, device = read_program(program, mcu)
    if data is not None:
        image = with_data(image, data, device)
    with ExitStack() as stack:
        file = None if eeprom is None else stack.enter_context(closing(EepromFile(eeprom, device)))
        contents = file.over(image.eeprom) if file else image.eeprom
        firmware = Firmware(image, device.name, eeprom=contents, frequency=clock)
        line: Line = StandardStreams()
        if has_pty:
            line = terminal = PseudoTerminal()
            print(terminal.path, flush=True)
        stack.callback(line.close)
        try:
            return _serve(firmware, line, file, seconds)
        except SimulationError as crash:
            say("error", f"{crash}, after {firmware.seconds:.3f} s")
            return FAILED_CHECK
        finally:
            _summarise(firmware)


def _serve(firmware: Firmware, line: Line, file: EepromFile | None, seconds: float) -> int:
    """Returns the exit status. While input may come, simulated time does not outrun real time."""
    last_cycle = math.inf if math.isinf(seconds) else round(seconds * firmware.frequency)
    slice_cycles = math.ceil(_SLICE_SECONDS * firmware.frequency)
    due = time.monotonic()
    while firmware.cycles < last_cycle:
        if firmware.unread < MOST_QUEUED:
            firmware.send(line.read())
        if line.is_open:
            time.sleep(max(0.0, due - time.monotonic()))
        before, restarts = firmware.seconds, firmware.restarts
        try:
            stop = firmware.run(max_cycles=int(min(slice_cycles, last_cycle - firmware.cycles)))
        finally:
            # The EEPROM first: were we killed between the two, seeds that were used would return.
            if file and firmware.eeprom_writes:
                cells = firmware.eeprom
                file.save((address, cells[address]) for address, _ in firmware.eeprom_writes)
            firmware.eeprom_writes.clear()
            if sent := firmware.take_output():
                line.write(sent)
            _pass_on_notices(firmware)
        due = max(due, time.monotonic() - _MOST_LAG_SECONDS) + firmware.seconds - before
        if firmware.restarts and not restarts:
            warn(
                f"the watchdog or the program has reset the device, after {firmware.seconds:.3f} s"
            )
        if stop is Stop.HALTED:
            how = " asleep with interrupts off, so that nothing can wake it," * firmware.is_asleep
            say("note", f"the program has stopped,{how} at {firmware.place}")
            return 0
        if stop is Stop.STUCK:
            return _judge_standstill(firmware)
    return _judge_standstill(firmware) if firmware.is_stalled else 0


def _judge_standstill(firmware: Firmware) -> int:
    """Reports a standstill. Waiting for a button is no fault, though none is pressed here."""
    standstill = firmware.standstill
    kind, status = ("error", FAILED_CHECK) if standstill.is_for_good else ("warning", 0)
    say(kind, f"at {firmware.place}, the program {standstill}")
    return status


def _pass_on_notices(firmware: Firmware) -> None:
    """Prints the notices. Setting a peripheral up touches many registers, so those share a line."""
    if registers := ", ".join(firmware.unmodelled):
        warn(f"the program {Finding.NOT_MODELLED.value.format(registers)}")
    warn(*(str(n) for n in firmware.notices if n.finding is not Finding.NOT_MODELLED))
    firmware.notices.clear()


def _summarise(firmware: Firmware) -> None:
    if firmware.restarts > 1:
        warn(f"the watchdog or the program reset the device {firmware.restarts:,} times")
    kind = "modelled" if firmware.device.is_modelled else "simulated"
    ram = f"{max(firmware.free_ram, 0):,} of {firmware.device.ram_bytes:,} bytes"
    say("note", f"ran for {firmware.seconds:.3f} {kind} seconds; least free RAM: {ram}")
