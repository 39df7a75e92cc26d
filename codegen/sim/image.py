"""A linked program, read from its ELF file. simavr's own loader would drop some sections."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_AVR_RAM = 0x800000  # where the linker puts the data space
_AVR_EEPROM = 0x810000
_ALLOCATED = 2  # a section flag


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int
    is_function: bool


@dataclass(frozen=True)
class Image:
    flash: bytes
    statics: bytes  # .data and .bss, as main would find them
    symbols: Mapping[str, Symbol]  # those in flash

    @cached_property
    def _extents(self) -> list[Symbol]:
        sized = (symbol for symbol in self.symbols.values() if symbol.size)
        return sorted(sized, key=lambda symbol: (symbol.address, symbol.name))

    def function_at(self, address: int) -> Symbol:
        index = bisect_right(self._extents, address, key=lambda symbol: symbol.address)
        return self._extents[index - 1] if index else Symbol("flash", 0, 0, False)

    def locate(self, address: int) -> str:
        function = self.function_at(address)
        return f"{function.name}+0x{address - function.address:x}"

    def by_function(self, cycles_at: Mapping[int, int]) -> dict[str, int]:
        """Sums cycles over each function, the costliest first."""
        totals: Counter[str] = Counter()
        for address, cycles in cycles_at.items():
            totals[self.function_at(address).name] += cycles
        return dict(totals.most_common())

    def table(self, name: str) -> bytes:
        symbol = self.symbols[name]
        return self.flash[symbol.address : symbol.address + symbol.size]


def read_image(path: Path) -> Image:
    from elftools.elf.elffile import ELFFile

    flash, statics = bytearray(), bytearray()
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        for segment in elf.iter_segments("PT_LOAD"):
            if segment["p_paddr"] < _AVR_RAM and segment["p_filesz"]:
                _place(flash, segment["p_paddr"], segment.data())
        for section in elf.iter_sections():
            if section["sh_flags"] & _ALLOCATED and _AVR_RAM <= section["sh_addr"] < _AVR_EEPROM:
                statics += section.data()
        symbols = {
            entry.name: Symbol(
                entry.name,
                entry["st_value"],
                entry["st_size"],
                entry["st_info"]["type"] == "STT_FUNC",
            )
            for table in elf.iter_sections("SHT_SYMTAB")
            for entry in table.iter_symbols()  # type: ignore[attr-defined]
            if entry.name and entry["st_shndx"] != "SHN_ABS" and entry["st_value"] < _AVR_RAM
        }
    return Image(bytes(flash), bytes(statics), symbols)


def _place(memory: bytearray, address: int, data: bytes) -> None:
    memory += b"\xff" * (address - len(memory))
    memory[address : address + len(data)] = data
