"""Frames, and how messages and the pieces of a handshake are cut to fit them.

    answer (1 bit)  kind (3)  last (1)  part (11)  device (16)  number (16)  length (8)  body

Numbers are big-endian. Whatever follows the body is a radio's padding.
"""

import struct
from binascii import crc_hqx
from dataclasses import dataclass, replace
from enum import IntEnum

from rlwe_ref.mlkem import KemParams

_HEADER = struct.Struct(">HHHB")
HEADER_BYTES, CRC_BYTES = _HEADER.size, 2
SHORTEST_FRAME, LONGEST_FRAME = 32, 250
LONGEST_TEXT = 32_000  # of a reading or a command
ANSWER, KIND_SHIFT, LAST = 0x80, 4, 0x08  # in a frame's first byte
PARTS = LAST << 8


class Kind(IntEnum):
    """Names a request, and the answer to it. No frame has kind 0."""

    HELLO = 1
    START = 2  # of a handshake
    UP = 3  # a piece of the ciphertext
    DOWN = 4  # a piece of the one-time key
    FIRST = 5  # the reading that opens a session
    READING = 6
    CONFIRM = 7  # of a command


@dataclass(frozen=True)
class Address:
    """Holds what all frames of one message share."""

    kind: Kind
    device: int
    number: int
    is_answer: bool = False

    @property
    def answer(self) -> "Address":
        return replace(self, is_answer=True)

    def __bytes__(self) -> bytes:
        first = ANSWER * self.is_answer | self.kind << KIND_SHIFT
        return struct.pack(">BHH", first, self.device, self.number)


@dataclass(frozen=True)
class Frame:
    address: Address
    part: int
    body: bytes = b""
    is_last: bool = False

    def __bytes__(self) -> bytes:
        to = self.address
        field = (bytes(to)[0] | LAST * self.is_last) << 8 | self.part
        return _HEADER.pack(field, to.device, to.number, len(self.body)) + self.body

    @staticmethod
    def parse(data: bytes) -> "Frame | None":
        if len(data) < HEADER_BYTES:
            return None
        field, device, number, length = _HEADER.unpack_from(data)
        kind, end = (data[0] & ~ANSWER) >> KIND_SHIFT, HEADER_BYTES + length
        if not kind or end > min(len(data), LONGEST_FRAME):
            return None
        address = Address(Kind(kind), device, number, bool(data[0] & ANSWER))
        return Frame(address, field % PARTS, bytes(data[HEADER_BYTES:end]), bool(data[0] & LAST))

    @property
    def piece(self) -> bytes | None:
        """The body without its CRC, if that is right."""
        return None if crc(bytes(self)) != bytes(CRC_BYTES) else self.body[:-CRC_BYTES]


def device_of(data: bytes) -> int | None:
    """Returns the device that a frame claims to come from, or None if it is no request."""
    frame = Frame.parse(data)
    return frame.address.device if frame and not frame.address.is_answer else None


def frames_of(address: Address, message: bytes, frame_bytes: int) -> tuple[bytes, ...]:
    size = frame_bytes - HEADER_BYTES
    return tuple(
        bytes(Frame(address, at // size, message[at : at + size], at + size >= len(message)))
        for at in range(0, len(message), size)
    )


def piece_bytes(frame_bytes: int) -> int:
    return frame_bytes - HEADER_BYTES - CRC_BYTES


def u_bytes_of(params: KemParams) -> int:
    """The ciphertext is u and then v. No piece holds some of both, as the key passes between."""
    return params.n * params.k * params.du // 8


def piece_frame(address: Address, part: int, piece: bytes) -> bytes:
    """A piece has no tag of its own, so a CRC keeps noise from spoiling the whole handshake."""
    checked = bytes(Frame(address, part, piece + bytes(CRC_BYTES)))[:-CRC_BYTES]
    return checked + crc(checked)


def crc(data: bytes) -> bytes:
    """Returns CRC-16/CCITT-FALSE, which is zero for bytes that end in their own."""
    return crc_hqx(data, 0xFFFF).to_bytes(CRC_BYTES, "big")
