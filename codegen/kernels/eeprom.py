"""The EEPROM that the generated `rlwe_randombytes` runs from, and its first contents.

The region is a row of slots, used in turn. One holds a secret and its check, and the others are
erased. Nothing here depends on the parameter set, so a device can change sets or link several.
"""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from codegen.errors import GeneratorError
from codegen.kernels.stack import Row, frames_of

FILLING, WIPING, ENTERING = (Row("eeprom", f) for f in ("fill", "wipe_stack", "rlwe_randombytes"))
_ADDRESS_SPACE = 1 << 16
_BLOCK_BYTES = 64


@dataclass(frozen=True)
class Region:
    """Places the slots, by default at the end of an Uno's EEPROM, as applications start at 0."""

    address: int = 768
    slots: int = 6

    secret_bytes: ClassVar[int] = 32
    check_bytes: ClassVar[int] = 8
    slot_bytes: ClassVar[int] = secret_bytes + check_bytes
    successor_block: ClassVar[int] = 0  # of the secret's ChaCha20 stream
    check_block: ClassVar[int] = 1
    erased: ClassVar[int] = 0xFF
    least_slots: ClassVar[int] = 2  # the new secret is written before the old one is erased
    most_slots: ClassVar[int] = 255
    most_remnants: ClassVar[int] = 8  # bytes of an old secret in a worn slot: 192 bits stay unknown
    frame_bytes: ClassVar[int] = max(frames_of(*FILLING))  # of the calls that hold secrets
    checked_bytes: ClassVar[int] = frame_bytes + max(frames_of(*WIPING))
    stack_bytes: ClassVar[int] = checked_bytes + max(frames_of(*ENTERING))

    def __post_init__(self) -> None:
        if not self.least_slots <= self.slots <= self.most_slots:
            raise GeneratorError(
                f"--slots must be from {self.least_slots} to {self.most_slots}, "
                "and the same as the firmware's RLWE_EEPROM_SLOTS"
            )
        if not 0 <= self.address <= _ADDRESS_SPACE - self.size:
            raise GeneratorError(
                f"--address must be from 0 to {_ADDRESS_SPACE - self.size}, "
                "and the same as the firmware's RLWE_EEPROM_ADDRESS"
            )

    @staticmethod
    def chosen(eeprom_bytes: int, address: int | None = None, slots: int | None = None) -> "Region":
        """Returns the header's region. With an address, its size is the same on any device."""
        fallback = Region()
        default = fallback.smaller.get(eeprom_bytes, fallback) if address is None else fallback
        return Region(
            default.address if address is None else address,
            default.slots if slots is None else slots,
        )

    @property
    def smaller(self) -> dict[int, "Region"]:
        """The defaults for smaller EEPROMs, by their size. Each leaves room for an `Identity`."""
        return {512: Region(256, 6), 256: Region(96, 4), 128: Region(48, 2)}

    @property
    def size(self) -> int:
        return self.slots * self.slot_bytes

    @property
    def end(self) -> int:
        return self.address + self.size

    def contents(self, secret: bytes, slot: int = 0) -> bytes:
        """Returns the whole region, so that writing it also erases any earlier secret."""
        blank = bytes([self.erased])
        filled = secret + _block(secret, self.check_block)[: self.check_bytes]
        return (blank * slot * self.slot_bytes + filled).ljust(self.size, blank)

    def intel_hex(self, secret: bytes, below: bytes = b"") -> bytes:
        """Returns a record for each slot, after one for any bytes directly below the region."""
        first = hex_text(dict(enumerate(below, self.address - len(below))))
        return first.removesuffix(hex_text({})) + hex_text(
            dict(enumerate(self.contents(secret), self.address))
        )


def advanced(secret: bytes) -> tuple[bytes, bytes]:
    """Takes the generator's one step, and returns the secret's successor and the bytes drawn."""
    block = _block(secret, Region.successor_block)
    return block[: Region.secret_bytes], block[Region.secret_bytes :]


def hex_text(cells: Mapping[int, int]) -> bytes:
    from intelhex import IntelHex

    text = io.StringIO()
    IntelHex(dict(cells)).write_hex_file(text, byte_count=Region.slot_bytes)
    return text.getvalue().encode()


def _block(secret: bytes, number: int) -> bytes:
    from Crypto.Cipher import ChaCha20

    cipher = ChaCha20.new(key=secret, nonce=bytes(12))
    cipher.seek(number * _BLOCK_BYTES)
    return cipher.encrypt(bytes(_BLOCK_BYTES))
