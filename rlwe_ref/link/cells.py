"""What a device keeps in its EEPROM for the link: its identity, its root and its count of boots."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from rlwe_ref.errors import InvalidKeyError, RlweError
from rlwe_ref.link.frames import CRC_BYTES, crc
from rlwe_ref.link.secrecy import BOOT_BYTES, KEY_BYTES

IDENTITY_BYTES = 2 + KEY_BYTES + CRC_BYTES
LAP_BYTES = BOOT_BYTES - 1
LONGEST_RING = 255


class WornError(RlweError):
    """A write to the EEPROM did not stick. In C this is RLWE_ERR_RANDOM."""


class Eeprom(Protocol):
    def read(self, cell: int) -> int: ...

    def write(self, cell: int, value: int) -> bool:
        """Says whether the value has stuck."""


@dataclass(frozen=True)
class Cells:
    """Places the identity, and from `address` on the root, two laps and the ring, as on an Uno."""

    identity: int = 732
    address: int = 572
    ring_cells: int = 56

    fixed_bytes: ClassVar[int] = KEY_BYTES + 2 * LAP_BYTES

    @property
    def size(self) -> int:
        return self.fixed_bytes + self.ring_cells

    def read_identity(self, eeprom: Eeprom) -> tuple[int, bytes]:
        """Returns the device's number and its PSK."""
        data = _read(eeprom, self.identity, IDENTITY_BYTES)
        if crc(data) != bytes(CRC_BYTES):
            raise InvalidKeyError("the EEPROM has no device number and PSK; provision it")
        return int.from_bytes(data[:2], "big"), data[2:-CRC_BYTES]

    def read_root(self, eeprom: Eeprom) -> bytes:
        """An erased or torn root needs no check, since it is one that no gateway knows."""
        return _read(eeprom, self.address, KEY_BYTES)

    def write_root(self, eeprom: Eeprom, root: bytes) -> None:
        _write(eeprom, self.address, root)

    def count_boot(self, eeprom: Eeprom) -> bytes:
        """Returns a count that it has never returned, from any first contents and after any cut.

        Only the lowest bit of each cell of the ring counts, so a torn write has either happened or
        not. A boot flips the first cell that differs from cell 0. If none does, a new lap begins.
        Cell 0 picks one of two copies of the lap, so flipping it takes up the copy just written.
        """
        laps, ring = self.address + KEY_BYTES, self.address + self.fixed_bytes
        side = eeprom.read(ring) & 1
        lap = _read(eeprom, laps + side * LAP_BYTES, LAP_BYTES)
        differing = (i for i in range(self.ring_cells) if eeprom.read(ring + i) & 1 != side)
        place = next(differing, 0)
        if place == 0:
            lap = ((int.from_bytes(lap, "big") + 1) % 256**LAP_BYTES).to_bytes(LAP_BYTES, "big")
            _write(eeprom, laps + (side ^ 1) * LAP_BYTES, lap)
        _write(eeprom, ring + place, bytes([eeprom.read(ring + place) ^ 1]))
        return lap + bytes([place])


def _read(eeprom: Eeprom, first: int, count: int) -> bytes:
    return bytes(eeprom.read(first + i) for i in range(count))


def _write(eeprom: Eeprom, first: int, data: bytes) -> None:
    for cell, value in enumerate(data, first):
        if not eeprom.write(cell, value):
            raise WornError(f"cell {cell} of the EEPROM takes no write")
