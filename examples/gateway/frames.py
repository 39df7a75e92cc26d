"""What travels: frames of at most 32 bytes, and messages of one or two frames."""

import struct
from binascii import crc_hqx
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

FRAME_BYTES = 32
_HEADER = struct.Struct(">BHHB")
_CRC_BYTES, _CRC_START = 2, 0xFFFF
BODY_BYTES = FRAME_BYTES - _HEADER.size - _CRC_BYTES
MESSAGE_BYTES = 2 * BODY_BYTES
FIRST, LAST = 1, 2  # the flags in `part`
WHOLE = FIRST | LAST


class Kind(IntEnum):
    """The top bit marks the gateway's answer to the kind without it."""

    PIECE = 0x01
    POLL = 0x02
    HELLO = 0x03
    READING = 0x04
    MISSING = 0x82
    WELCOME = 0x83
    REPLY = 0x84


@dataclass(frozen=True)
class Frame:
    kind: Kind
    device: int
    number: int  # of a reading and its reply; in a handshake, the token that the device drew
    part: int  # a piece's index, or FIRST and LAST
    body: bytes

    def encode(self) -> bytes:
        checked = _HEADER.pack(self.kind, self.device, self.number, self.part) + self.body
        return checked + crc_hqx(checked, _CRC_START).to_bytes(_CRC_BYTES, "big")

    @staticmethod
    def decode(data: bytes) -> "Frame | None":
        """Returns the frame, or None for noise. The CRC proves nothing about the sender."""
        if not _HEADER.size + _CRC_BYTES <= len(data) <= FRAME_BYTES or crc_hqx(data, _CRC_START):
            return None
        kind, device, number, part = _HEADER.unpack_from(data)
        if kind not in set(Kind):
            return None
        return Frame(Kind(kind), device, number, part, data[_HEADER.size : -_CRC_BYTES])


def split(kind: Kind, device: int, number: int, message: bytes) -> list[Frame]:
    if len(message) <= BODY_BYTES:
        return [Frame(kind, device, number, WHOLE, message)]
    return [
        Frame(kind, device, number, FIRST, message[:BODY_BYTES]),
        Frame(kind, device, number, LAST, message[BODY_BYTES:]),
    ]


def joined(frame: Frame, earlier: Iterable[Frame]) -> Iterator[bytes]:
    """Yields each message that a frame may complete. Only a tag tells which halves belong."""
    if frame.part == WHOLE:
        yield frame.body
    for other in earlier:
        if other.number == frame.number and {frame.part, other.part} == {FIRST, LAST}:
            first, last = (frame, other) if frame.part == FIRST else (other, frame)
            if len(first.body) == BODY_BYTES:
                yield first.body + last.body
