"""rlwe-avr run"""

import math
import os
from pathlib import Path
from typing import Annotated

import typer

from codegen.errors import GeneratorError

_CLOCKS = range(1_000, 48_000_001)
_LONGEST_SECONDS = 1e9


def run(
    firmware: Annotated[Path, typer.Argument(metavar="FIRMWARE.elf", help="Your linked program.")],
    mcu: Annotated[
        str | None,
        typer.Option("--mcu", metavar="MCU", help="The device. By default, the one it names."),
    ] = None,
    eeprom: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Intel HEX from `provision`. Writes are saved to it."),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Stop after this much simulated time.")
    ] = None,
    pty: Annotated[
        bool,
        typer.Option("--pty", help="Put the serial port on a pseudo-terminal, and print its path."),
    ] = False,
    clock: Annotated[int, typer.Option(metavar="HZ", help="The program's F_CPU.")] = 16_000_000,
    flash: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Intel HEX with data for the flash behind the program."),
    ] = None,
) -> None:
    """Run your own firmware in the simulator. Its serial port is standard input and output."""
    if os.name != "posix":
        raise GeneratorError("the simulator needs Linux or macOS; on Windows, use WSL")
    from codegen.run.board import run_board

    if seconds is not None and not 0 < seconds <= _LONGEST_SECONDS:
        raise GeneratorError("--seconds must be a positive number; leave it out to run for ever")
    if clock not in _CLOCKS:
        raise GeneratorError(f"--clock must be from {_CLOCKS[0]} to {_CLOCKS[-1]}, in hertz")
    raise typer.Exit(run_board(firmware, mcu, eeprom, seconds or math.inf, clock, pty, flash))
