"""One simavr core inside the shim, set up from a `Device` and the table of instructions."""

import weakref
from functools import cache
from typing import Any

from codegen.chips.cores import AVRE
from codegen.chips.decoder import fixed_bits
from codegen.chips.devices import Device
from codegen.chips.instructions import INSTRUCTIONS, Feature, Instruction
from codegen.errors import MissingToolError
from codegen.sim.native import load_shim

DATA_SPACE = 0x10000
_ENGINE_BYTES = 32


class Machine:
    """Holds a program in flash, and views of the memories. shim/api.h lists its functions."""

    def __init__(self, device: Device, image: bytes, flash_room: int = 0) -> None:
        """`flash_room` gives it more flash than the device has."""
        self.ffi, self.shim = load_shim()
        flash_room = max(flash_room, device.flash_bytes)
        name, rows = device.name.encode(), _encodings(device)
        self.handle = self.shim.machine_open(name, _part(device, flash_room), rows, len(rows))
        if not self.handle:
            raise MissingToolError(f"this simavr has no {device.name}; install simavr 1.6 or later")
        weakref.finalize(self, self.shim.machine_close, self.handle)
        self.data = self._view(self.shim.machine_data, DATA_SPACE)
        self.flash = self._view(self.shim.machine_flash, flash_room)
        self.writable = self._view(self.shim.machine_writable, DATA_SPACE)
        self.engine = self._view(self.shim.machine_engine, _ENGINE_BYTES * device.has_aes_engine)
        self.flash[: len(image)] = image

    def text(self, pointer: Any) -> str:
        return str(self.ffi.string(pointer), "ascii")

    def _view(self, start_of: Any, size: int) -> memoryview:
        return memoryview(self.ffi.buffer(start_of(self.handle), size))


def _part(device: Device, flash_room: int) -> Any:
    fields = {
        "flash_bytes": flash_room,
        "flash_sections": max(1, device.flash_bytes // (len(device.mapped_flash) or DATA_SPACE)),
        "ram_start": device.ram_start,
        "ram_bytes": device.ram_bytes,
        "eeprom_bytes": device.eeprom_bytes,
        "mapped_flash": device.mapped_flash.start,
        "is_modelled": device.is_modelled,
        "has_rampz": device.offers(Feature.FAR_FLASH),
        "has_external_ram": device.core.extends_pointers,
        "has_aes_engine": device.has_aes_engine,
        "stack_pointer_lock": device.core.stack_pointer_lock,
    }
    return load_shim().ffi.new("device *", fields)


def _encodings(device: Device) -> list[dict[str, Any]]:
    return [_encoding(row, device) for row in INSTRUCTIONS if device.has(row)]


@cache
def _encoding(row: Instruction, device: Device) -> dict[str, Any]:
    mask, value = fixed_bits(row)
    offset_bits = "".join("1" if letter in "qA" else "0" for letter in row.pattern[:16])
    meaning = {
        "kind": getattr(load_shim().lib, row.kind.name),
        "words": row.words,
        "pointer": row.pointer or 0,
        "offset": AVRE.io_start if "A" in row.pattern else min(row.step, 0),
        "step": row.step,
        "extra_cycles": row.cycles(device.core) - row.cycles(AVRE),
    }
    return {
        "fixed_bits": mask,
        "value": value,
        "offset_bits": int(offset_bits, 2),
        "meaning": meaning,
    }
