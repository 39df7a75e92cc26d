"""A simulated device's EEPROM, kept in an Intel HEX file from one run to the next."""

import fcntl
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from intelhex import IntelHex

from codegen.chips.devices import Device
from codegen.errors import GeneratorError
from codegen.files.outputs import Output, check_writable, write_result
from codegen.files.reading import read_source
from codegen.kernels.eeprom import Region, hex_text
from codegen.run.hex_files import parsed_hex

_REMEDY = (
    "make one with `rlwe-avr provision --out FILE`, or give an empty file for an erased EEPROM"
)
_FIRST_VECTORS = 8  # every device has at least these
_JMP, _RJMP = 0x940C, 0xC000


class EepromFile:
    """Locks the file while it is open: two devices with one EEPROM would draw the same seeds."""

    def __init__(self, name: str, device: Device) -> None:
        self._name = name
        if not Path(name).is_file():
            raise GeneratorError(f"there is no file {name}; {_REMEDY}")
        check_writable(name)
        self._lock = self._locked()
        try:
            self._cells = self._parsed(device)
        except GeneratorError:
            self.close()
            raise

    def over(self, contents: bytes) -> bytes:
        """Returns what the EEPROM holds once the file is written over `contents`."""
        end = max(self._cells, default=-1) + 1
        cells = bytearray(contents.ljust(end, bytes([Region.erased])))
        for address, value in self._cells.items():
            cells[address] = value
        return bytes(cells)

    def save(self, cells: Iterable[tuple[int, int]]) -> None:
        self._cells.update(cells)
        write_result(Output(self._name, hex_text(self._cells), is_secret=True), force=True)
        with self._lock:  # which is on the file that has just been replaced
            self._lock = self._locked()

    def close(self) -> None:
        self._lock.close()

    def _locked(self) -> BinaryIO:
        file = Path(self._name).open("r+b")  # noqa: SIM115
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(file.fileno()), Path(self._name).stat()):
                return file
        except BlockingIOError:
            pass
        file.close()
        raise GeneratorError(f"another run is using {self._name}; give each device its own image")

    def _parsed(self, device: Device) -> dict[int, int]:
        if os.fstat(self._lock.fileno()).st_nlink > 1:
            raise GeneratorError(
                f"{self._name} has another name, a hard link, which would keep the used secret and "
                "give the same seeds again; delete all names but one"
            )
        source = read_source(Path(self._name), "image", f"so it is no image; {_REMEDY}")
        image = parsed_hex(self._name, source.contents, _REMEDY)
        if _is_program(image):
            raise GeneratorError(f"{self._name} holds a program, not an EEPROM's image; {_REMEDY}")
        if len(image) and image.maxaddr() >= device.eeprom_bytes:
            raise GeneratorError(
                f"{self._name} reaches address {image.maxaddr()}, and {device.name} has "
                f"{device.eeprom_bytes} bytes of EEPROM; provision with --mcu {device.name}"
            )
        return {address: image[address] for address in image.addresses()}


def _is_program(image: IntelHex) -> bool:
    """Says whether the image starts with jumps for interrupts, the unused ones to one place."""
    words = [image[at] | image[at + 1] << 8 for at in range(0, 4 * _FIRST_VECTORS, 2)]
    for stride in (1, 2):  # in words; a linker may shorten a vector of two to a relative jump
        targets = [_target(words, stride * vector) for vector in range(_FIRST_VECTORS)]
        if None not in targets and len(set(targets)) < len(targets):
            return True
    return False


def _target(words: Sequence[int], at: int) -> int | None:
    if words[at] == _JMP:
        return words[at + 1]
    return (at + 1 + words[at]) & 0xFFF if words[at] & 0xF000 == _RJMP else None
