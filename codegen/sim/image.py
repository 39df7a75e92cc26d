"""A linked program, read from its ELF file. simavr's own loader would drop some sections."""

import struct
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from codegen.sim.machine import DATA_SPACE

_RAM = range(0x800000, 0x810000)  # where the linker puts the data space
_EEPROM = range(0x810000, 0x820000)
_ALLOCATED = 2  # a section flag
_SYMBOL = struct.Struct("<IIIBxH")  # Elf32_Sym: name, value, size, binding and type, section
_FUNCTION, _ABSOLUTE = 2, 0xFFF1  # STT_FUNC and SHN_ABS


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
    path: Path = Path()  # of the ELF file, which may have gone since
    every_symbol: tuple[Symbol, ...] = ()  # in flash too, with the local ones that share a name
    code_end: int = 0  # on AVR Dx, constants follow after a gap, in the part that is mapped
    flash_used: int = 0  # without that gap
    constants_start: int | None = None  # their data address, where `ld` reads them from flash
    variables: Mapping[str, int] = field(default_factory=dict)  # addresses in RAM
    variables_end: int = 0
    eeprom: bytes = b""  # as the program's EEMEM variables have it

    @property
    def ram_ceiling(self) -> int:
        """How far a chip's RAM can be extended: over the mapped flash, up to the constants."""
        return self.constants_start or DATA_SPACE

    @cached_property
    def _extents(self) -> list[Symbol]:
        sized = (symbol for symbol in self.every_symbol if symbol.size)
        return sorted(sized, key=lambda symbol: (symbol.address, symbol.name))

    def function_at(self, address: int) -> Symbol:
        index = bisect_right(self._extents, address, key=lambda symbol: symbol.address)
        return self._extents[index - 1] if index else Symbol("flash", 0, 0, False)

    def locate(self, address: int) -> str:
        """Names an address by its function, or else its label: avr-libc gives `_exit` no size."""
        place = self.function_at(address)
        if place.address + place.size <= address < self.code_end:
            labels = (s for s in self.every_symbol if place.address < s.address <= address)
            place = max(labels, key=lambda label: (label.address, label.name), default=place)
        return f"{place.name}+0x{address - place.address:x}"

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

    flash, eeprom, code_end, used = bytearray(), bytearray(), 0, 0
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        for segment in sorted(elf.iter_segments("PT_LOAD"), key=lambda s: s["p_paddr"]):
            start, data = segment["p_paddr"], segment.data()
            if data and start in _EEPROM:
                _place(eeprom, start - _EEPROM.start, data)
            elif data and start < _RAM.start:
                _place(flash, start, data)
                is_apart = segment["p_vaddr"] >= _EEPROM.stop
                code_end = code_end if is_apart else len(flash)
                used += len(data) * is_apart
        sections = list(elf.iter_sections())  # each pass parses them anew
        in_ram = [
            (section["sh_addr"] - _RAM.start, section.data())
            for section in sections
            if section["sh_flags"] & _ALLOCATED and section["sh_addr"] in _RAM
        ]
        named = [
            symbol
            for table in sections
            if table["sh_type"] == "SHT_SYMTAB"
            for symbol in _symbols(table.data(), sections[table["sh_link"]].data())
        ]
        is_avr = elf["e_machine"] == "EM_AVR"
        constants = next((s for s in sections if is_avr and s.name == ".rodata"), None)
    in_flash = tuple(symbol for symbol in named if symbol.address < _RAM.start)
    return Image(
        bytes(flash),
        b"".join(data for _, data in in_ram),
        {symbol.name: symbol for symbol in in_flash},
        path=path,
        every_symbol=in_flash,
        code_end=code_end,
        flash_used=code_end + used,
        constants_start=constants["sh_addr"] & 0xFFFF if constants else None,
        variables={s.name: s.address - _RAM.start for s in named if s.address in _RAM},
        variables_end=max((start + len(data) for start, data in in_ram), default=0),
        eeprom=bytes(eeprom),
    )


def _symbols(table: bytes, names: bytes) -> Iterator[Symbol]:
    """Unpacks the entries itself, since pyelftools takes longer for them than the linker does."""
    if len(table) % _SYMBOL.size:
        raise ValueError("the table of symbols is cut short")
    for start, address, size, kind, section in _SYMBOL.iter_unpack(table):
        name = names[start : names.index(b"\0", start)].decode(errors="replace")
        if name and section != _ABSOLUTE:
            yield Symbol(name, address, size, kind & 0xF == _FUNCTION)


def _place(memory: bytearray, address: int, data: bytes) -> None:
    memory += b"\xff" * (address - len(memory))
    memory[address : address + len(data)] = data
