"""Values of a fixed width in one little-endian bit string, as ByteEncode in FIPS 203."""

from collections.abc import Iterable

from rlwe_ref.errors import RlweError


def pack(values: Iterable[int], bits: int) -> bytes:
    items = list(values)
    string = sum(value << (bits * i) for i, value in enumerate(items))
    return string.to_bytes(-(-len(items) * bits // 8), "little")


def unpack(data: bytes, bits: int) -> list[int]:
    string, mask = int.from_bytes(data, "little"), (1 << bits) - 1
    return [string >> offset & mask for offset in range(0, 8 * len(data), bits)]


def unpack_below(
    q: int, what: str, data: bytes, bits: int, error: type[RlweError], count: int | None = None
) -> list[int]:
    """With `count`, the bits after so many values only fill the last byte."""
    values = unpack(data, bits)[:count]
    for index, value in enumerate(values):
        if value >= q:
            raise error(f"the {what} has a coefficient >= q = {q}, at index {index}")
    return values
