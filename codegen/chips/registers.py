"""The names of each chip's registers and interrupts, as in <avr/io.h>."""

from collections.abc import Mapping
from configparser import ConfigParser
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_suffix(".ini")


class Names(NamedTuple):
    registers: Mapping[str, int]  # data addresses
    vectors: Mapping[str, int]
    power_bits: Mapping[str, int]  # such as PRR.PRADC

    def register_at(self, address: int) -> str:
        return _name_of(address, self.registers)

    def vector_numbered(self, number: int) -> str:
        return _name_of(number, self.vectors)


def _name_of(number: int, numbers: Mapping[str, int]) -> str:
    """Returns the last of a number's names, which is the usual one: TCA0_OVF, not TCA0_LUNF."""
    return max((name for name in numbers if numbers[name] == number), default=f"0x{number:04x}")


@cache
def _table() -> ConfigParser:
    table = ConfigParser()
    table.read_string(TABLE.read_text(encoding="utf-8"))
    return table


@cache
def names_of(mcu: str) -> Names:
    def numbers(key: str) -> dict[str, int]:
        pairs = (word.split("=") for word in _table().get(mcu, key, fallback="").split())
        return {name: int(number, 0) for name, number in pairs}

    return Names(*map(numbers, Names._fields))
