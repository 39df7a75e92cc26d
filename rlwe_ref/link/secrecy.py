"""The link's keys and sealed messages. All come from one function of a key, which is SHAKE256.

A device whose EEPROM is put back repeats its nonces. So messages are sealed as in SIV (Rogaway and
Shrimpton, 2006): the tag covers the text, and the pad that hides the text follows from the tag.
"""

import hashlib
import hmac
import struct
from enum import IntEnum, IntFlag
from typing import NamedTuple

from rlwe_ref.link.frames import Address

KEY_BYTES, TAG_BYTES = 32, 16
BOOT_BYTES, HELD_BYTES, CHALLENGE_BYTES = 4, 4, 8
OVERHEAD = TAG_BYTES + 1  # the tag and the flags
OPENING = struct.Struct(f">{BOOT_BYTES}sBH")  # the boot count, a frame's size, a command's room


class Label(IntEnum):
    TAG = 1
    PAD = 2
    HELD = 3
    SESSION = 4
    SEED = 5
    ROOT = 6


class Flags(IntFlag):
    """A HELLO has the rank of its ML-KEM level in place of these."""

    NONE = 0
    KNOWN = 1  # the gateway has the device's root
    SHAKE = 2  # it asks for a handshake
    QUIET = 4  # the device wants no answer


class Message(NamedTuple):
    flags: int
    text: bytes = b""


def derive(key: bytes, label: Label, data: bytes, length: int = KEY_BYTES) -> bytes:
    return hashlib.shake_256(key + bytes([label]) + data).digest(length)


def held(root: bytes, boot: bytes, number: int) -> bytes:
    """Tells one root from another, and nothing more about it."""
    return derive(root, Label.HELD, boot + number.to_bytes(2, "big"), HELD_BYTES)


def session_key(root: bytes, boot: bytes, number: int, challenge: bytes) -> bytes:
    """The boot count and the number make it fresh to the device, the challenge to the gateway."""
    return derive(root, Label.SESSION, boot + number.to_bytes(2, "big") + challenge)


def seal(key: bytes, address: Address, message: Message, context: bytes = b"") -> bytes:
    """Returns the tag, and then the hidden flags and text.

    The context of an answer is its request's tag, and that of a START or a FIRST is its opening.
    """
    plain = bytes([message.flags]) + message.text
    tag = _tag(key, address, context, plain)
    return tag + padded(key, tag, plain)


def unseal(key: bytes, address: Address, sealed: bytes, context: bytes = b"") -> Message | None:
    if len(sealed) < OVERHEAD:
        return None
    tag = sealed[:TAG_BYTES]
    plain = padded(key, tag, sealed[TAG_BYTES:])
    is_right = hmac.compare_digest(tag, _tag(key, address, context, plain))
    return Message(plain[0], plain[1:]) if is_right else None


def _tag(key: bytes, address: Address, context: bytes, plain: bytes) -> bytes:
    return derive(key, Label.TAG, bytes(address) + context + plain, TAG_BYTES)


def padded(key: bytes, tag: bytes, data: bytes) -> bytes:
    pad = derive(key, Label.PAD, tag, len(data))
    return bytes(a ^ b for a, b in zip(data, pad, strict=True))
