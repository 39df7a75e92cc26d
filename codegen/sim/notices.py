"""What the simulator has to say of a running program, short of a crash."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from codegen.chips.peripherals import OUTSIDE_SOURCES
from codegen.chips.registers import Names


class Finding(Enum):
    """Names what a notice is about. Each value follows the words "the program"."""

    NOT_MODELLED = "uses what is not modelled: {}"
    WAITS_UNMODELLED = "waits on {}, which is not modelled and will not change"
    WAITS_FOR_INPUT = "waits on {}, and nothing drives the pins here"
    WAITS_IN_VAIN = "has waited a second on {}, whose peripheral is off or has nothing to do"
    SWITCHED_OFF = "uses {} while the power reduction register has switched it off"
    NOT_UNLOCKED = "writes {} while it is locked, so a chip ignores the change"
    EEPROM_BUSY = "writes {} while the EEPROM is busy, so a chip ignores it"
    TRANSMITTER_FULL = "writes {} before there is room, so the byte is lost"
    OUTPUT_CUT = "sleeps, resets or switches the USART off while a byte of {} is being sent"
    INPUT_MISSED = "misses input, since {} receives nothing in this sleep mode"


class Notice(NamedTuple):
    finding: Finding
    register: str
    place: str

    def __str__(self) -> str:
        return f"the program {self.finding.value.format(self.register)}, at {self.place}"


class SleepMode(Enum):
    IDLE = "idle"
    NOISE_REDUCTION = "ADC noise reduction"
    POWER_DOWN = "power-down"
    POWER_SAVE = "power-save"
    STANDBY = "standby"
    EXTENDED_STANDBY = "extended standby"


class Standstill(NamedTuple):
    """Describes a sleep, or a loop on a register, that nothing in the simulator will end."""

    sleep_mode: SleepMode | None
    polled: str  # if it is awake
    enabled_interrupts: tuple[str, ...]
    outside_sources: tuple[str, ...]  # registers that enable what might end it on a board

    @property
    def is_for_good(self) -> bool:
        return not self.outside_sources

    def __str__(self) -> str:
        if self.sleep_mode:
            state = f"sleeps in the {self.sleep_mode.value} mode"
        else:
            state = f"waits on {self.polled}"
        if self.outside_sources:
            sources = ", ".join(self.outside_sources)
            return f"{state} until a signal that is not modelled, which it enabled in {sources}"
        if not self.sleep_mode:
            return f"{state}, whose peripheral is off or has nothing to do"
        if not self.enabled_interrupts:
            return f"{state}, and nothing can wake it: no interrupt is enabled"
        return f"{state}, and nothing can wake it: {', '.join(self.enabled_interrupts)} cannot come"


def outside_sources(names: Names, value_at: Callable[[int], int], has_clock: bool) -> Iterator[str]:
    for name, address in names.registers.items():
        for source in OUTSIDE_SOURCES:
            is_enabled = re.fullmatch(source.registers, name) and value_at(address) & source.mask
            if is_enabled and (has_clock or source.works_without_clock):
                yield name
