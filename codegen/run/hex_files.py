"""Reads Intel HEX, and puts such a file's data into flash beside a program."""

import io
from dataclasses import replace
from pathlib import Path

from intelhex import IntelHex, IntelHexError

from codegen.chips.devices import Device
from codegen.errors import GeneratorError
from codegen.files.reading import read_source
from codegen.sim.image import Image
from rlwe_ref.text import decoded_text

_FLASH_REMEDY = "make it with `avr-objcopy -I binary -O ihex --change-addresses ADDRESS`"
_TEXT_PER_BYTE = 8  # Intel HEX takes under three characters, and twice that in UTF-16


def parsed_hex(name: str, contents: bytes, remedy: str) -> IntelHex:
    lines = decoded_text(contents).split()
    try:
        image = IntelHex(io.StringIO("\n".join(lines)))
    except (IntelHexError, ValueError):
        raise GeneratorError(f"{name} is not Intel HEX; {remedy}") from None
    # The parser would stop without a word at the first end record, or at the lack of one.
    if lines and [line for line in lines if line[7:9] == "01"] != lines[-1:]:
        raise GeneratorError(f"{name} is cut short, or holds two images; {remedy}")
    return image


def with_data(program: Image, path: Path, device: Device) -> Image:
    """Returns the program with the file's data behind it, as a programmer would write both."""
    too_long, limit = f"so it cannot fit {device.name}", _TEXT_PER_BYTE * device.flash_bytes
    source = read_source(path, "data", too_long, limit)
    data, end = parsed_hex(source.shown, source.contents, _FLASH_REMEDY), len(program.flash)
    if not len(data):
        raise GeneratorError(f"{path} holds no data; {_FLASH_REMEDY}")
    if data.minaddr() < end or data.maxaddr() >= device.flash_bytes:
        raise GeneratorError(
            f"{path} lies from {data.minaddr():#x} to {data.maxaddr():#x}, but the flash behind "
            f"the program is from {end:#x} to {device.flash_bytes - 1:#x}; {_FLASH_REMEDY}"
        )
    return replace(program, flash=program.flash + bytes(data.tobinarray(start=end)))
