"""Who a device is to its gateway, as its EEPROM holds it directly below the generator's region."""

from binascii import crc_hqx
from dataclasses import dataclass, field
from typing import ClassVar

from codegen.errors import GeneratorError

_NUMBER_BYTES = _CHECK_BYTES = 2


@dataclass(frozen=True)
class Identity:
    device: int
    psk: bytes = field(repr=False)

    psk_bytes: ClassVar[int] = 32
    size: ClassVar[int] = _NUMBER_BYTES + psk_bytes + _CHECK_BYTES
    last_device: ClassVar[int] = 256**_NUMBER_BYTES - 1

    def __post_init__(self) -> None:
        if not 1 <= self.device <= self.last_device:
            raise GeneratorError(f"--device must be from 1 to {self.last_device}")

    @property
    def contents(self) -> bytes:
        """The number, the PSK, and the CRC that frames have too."""
        body = self.device.to_bytes(_NUMBER_BYTES, "big") + self.psk
        return body + crc_hqx(body, 0xFFFF).to_bytes(_CHECK_BYTES, "big")
