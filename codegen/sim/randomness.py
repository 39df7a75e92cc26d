"""Builds a folder's EEPROM generator into small programs, and runs them from reset."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from codegen.chips.abi import SCRATCH
from codegen.chips.devices import Device
from codegen.chips.registers import names_of
from codegen.emit.generated import Generated
from codegen.emit.render import render
from codegen.kernels.eeprom import Region
from codegen.sim.build import Objects
from codegen.sim.compiler import Toolchain
from codegen.sim.errors import SimulationError
from codegen.sim.firmware import Firmware, Stop
from codegen.sim.image import Image, read_image

UNTOUCHED = 0xA5  # what the program's buffer holds before the draws

_MOST_CYCLES = 100_000_000
_LEAST_ROOM = 32  # of stack: enough to refuse with
_RAM_FOR_A_LONG_DRAW = 1024
_EEPROM_SECTION = 0x810000
# What the program notices for itself, by the variable that it sets.
_COMPLAINTS = {
    "leaves_output": "does not zero its output when it lacks stack",
    "changes_settings": "changes the EEPROM's registers or the interrupt flag",
    "passes_the_end": "reads or writes a cell beyond the EEPROM's end",
    "serves_two": "does not fail when it interrupts another call",
}


def generator_source(folder: Generated) -> Path | None:
    path = folder.source_path / f"{folder.manifest.prefix}_randombytes.c"
    return path if path.is_file() else None


class Setting(NamedTuple):
    """Describes what a program does besides drawing."""

    variables: range = range(0)  # the cells of its EEMEM variables
    leaves_bits: bool = False  # in the controller, for its own next write
    has_handler: bool = False  # which uses the EEPROM, and draws


@dataclass(frozen=True)
class PowerUp:
    """Holds what a program has left when it ends."""

    results: list[int]
    drawn: bytes  # each draw, and then one byte that it must not touch
    eeprom: bytes
    writes: list[tuple[int, int]]  # cell and value
    ram: bytes
    dead_stack: bytes
    registers: bytes  # those that a call may leave changed, and the flags


class Generator:
    """Runs a folder's `generator_source` on an AVR that has an EEPROM."""

    def __init__(self, folder: Generated, device: Device, toolchain: Toolchain) -> None:
        source = generator_source(folder)
        assert source is not None
        self.device, self._header = device, f"{source.stem}.h"
        self.lengths = (16, 0, 33, 31, 288)[: 4 + (device.ram_bytes >= _RAM_FOR_A_LONG_DRAW)]
        self._objects = Objects(folder, toolchain, [source])
        self._programs: dict[Setting, Image] = {}

    @property
    def can_have_handler(self) -> bool:
        """Whether it has the ATmega's timer 0, and RAM for a second call."""
        has_timer = {"TIMSK0", "TCCR0B"} <= names_of(self.device.name).registers.keys()
        return has_timer and self.device.ram_bytes > _RAM_FOR_A_LONG_DRAW

    @cached_property
    def region(self) -> Region:
        layout = self._run(Setting(), b"", {}).variable("layout", 4)
        return Region(*(int.from_bytes(layout[at : at + 2], "little") for at in (0, 2)))

    def program(self, setting: Setting) -> Image:
        if setting not in self._programs:
            main = render(
                "sim/draws.c.j2",
                header=self._header,
                p=self._objects.folder.manifest.prefix,
                cells=self.device.eeprom_bytes,
                lengths=self.lengths,
                setting=setting,
                complaints=[*_COMPLAINTS, "was_interrupted"],
                registers=SCRATCH,
                least_room=_LEAST_ROOM,
                untouched=UNTOUCHED,
            )
            place = f"-Wl,--section-start=.eeprom={_EEPROM_SECTION + setting.variables.start:#x}"
            flags = [place] if setting.variables.start else []
            self._programs[setting] = read_image(self._objects.link_program(main, flags))
        return self._programs[setting]

    def power_up(
        self, eeprom: bytes, setting: Setting, worn: Mapping[int, int] = MappingProxyType({})
    ) -> PowerUp:
        """Raises SimulationError if the generator hangs, or disturbs the program."""
        firmware = self._run(setting, eeprom, worn)
        for variable, complaint in _COMPLAINTS.items():
            if any(firmware.variable(variable, 1)):
                raise SimulationError(f"rlwe_randombytes {complaint}")
        if setting.has_handler and not any(firmware.variable("was_interrupted", 1)):
            raise SimulationError("rlwe_randombytes keeps interrupts off while it waits")
        if firmware.notices or firmware.bus_waits:
            raise SimulationError("rlwe_randombytes touches the EEPROM while that is busy")
        count, ram = len(self.lengths), firmware.ram
        return PowerUp(
            results=memoryview(firmware.variable("results", count)).cast("b").tolist(),
            drawn=firmware.variable("drawn", sum(self.lengths) + count),
            eeprom=firmware.eeprom,
            writes=firmware.eeprom_writes,
            ram=ram,
            registers=firmware.variable("registers", len(SCRATCH) + 1),
            dead_stack=ram[firmware.image.variables_end - self.device.ram_start :],
        )

    def _run(self, setting: Setting, eeprom: bytes, worn: Mapping[int, int]) -> Firmware:
        firmware = Firmware(self.program(setting), self.device.name, eeprom=eeprom, worn=worn)
        if firmware.run(max_cycles=_MOST_CYCLES) is not Stop.HALTED:
            raise SimulationError(f"rlwe_randombytes hangs, at {firmware.place}")
        return firmware
