"""The proofs read a linked program's instructions, symbols and source lines from here."""

from bisect import bisect_right
from functools import cached_property
from pathlib import PurePosixPath

from codegen.chips.decoder import Decoded, decode
from codegen.chips.devices import Device
from codegen.prove.findings import Finding, NotProven, Place
from codegen.sim.image import Image, Symbol

_Row = tuple[int, str | None, int | None]  # from this address on: the file and the line


class Program:
    def __init__(self, image: Image, device: Device, prefix: str) -> None:
        self.image, self.device, self.prefix = image, device, prefix
        self._decoded: dict[int, Decoded] = {}

    def at(self, address: int) -> Decoded:
        if (found := self._decoded.get(address)) is None:
            found = decode(self.image.flash, address) if address >= 0 else None
            if found is None or not self.device.has(found.instruction):
                raise NotProven(f"it reaches what is no instruction of {self.device.name}", address)
            self._decoded[address] = found
        return found

    def entry(self, name: str) -> int:
        """Gives the address of one of the folder's global functions, named without the prefix."""
        if (symbol := self.image.symbols.get(f"{self.prefix}_{name}")) is None:
            raise NotProven(f"the program has no function {self.prefix}_{name}")
        return symbol.address

    def named(self, name: str) -> list[Symbol]:
        """Finds symbols with or without the prefix, and with any suffix from an optimiser."""
        names = (name, f"{self.prefix}_{name}")
        return [
            symbol for symbol in self.image.every_symbol if symbol.name.partition(".")[0] in names
        ]

    def failure(self, subject: str, reason: NotProven) -> Finding:
        place = None if reason.address is None else self.place(reason.address)
        return Finding(subject, False, str(reason), place, failing_input=reason.failing_input)

    def place(self, address: int) -> Place:
        index = bisect_right(self._lines, address, key=lambda row: row[0])
        _, file, line = self._lines[index - 1] if index else (0, None, None)
        return Place(address, self.image.function_at(address).name, file, line)

    @cached_property
    def _lines(self) -> list[_Row]:
        from elftools.elf.elffile import ELFFile

        rows: list[_Row] = []
        with self.image.path.open("rb") as stream:
            dwarf = ELFFile(stream).get_dwarf_info()
            for unit in dwarf.iter_CUs():
                if (table := dwarf.line_program_for_CU(unit)) is None:
                    continue
                files = [entry.name.decode(errors="replace") for entry in table["file_entry"]]
                first_file = 0 if table["version"] >= 5 else 1
                sequence: list[_Row] = []
                for state in (entry.state for entry in table.get_entries() if entry.state):
                    if not state.end_sequence:
                        name = PurePosixPath(files[state.file - first_file]).name
                        sequence.append((state.address, name, state.line))
                        continue
                    if sequence and sequence[0][0]:  # what the linker has dropped starts at 0
                        rows += [*sequence, (state.address, None, None)]
                    sequence = []
        return sorted(rows, key=lambda row: (row[0], row[1] is not None))
