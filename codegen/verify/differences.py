"""Alterations of a string that a wrong comparison would miss."""

from collections.abc import Iterator


def flipped(data: bytes, *places: int, bit: int = 0) -> bytes:
    """Flips that bit of each of these bytes."""
    altered = bytearray(data)
    for place in places:
        altered[place] ^= 1 << bit
    return bytes(altered)


def cancelling(data: bytes, first: int, second: int) -> Iterator[bytes]:
    """Alters two bytes so that their differences cancel, if they are added or joined by XOR."""
    yield flipped(data, first, second)
    yield flipped(data, first, second, bit=7)
    moved = bytearray(data)
    moved[first], moved[second] = (data[first] + 1) % 256, (data[second] - 1) % 256
    yield bytes(moved)
