"""Values of a fixed width in one little-endian bit string, as ByteEncode in FIPS 203."""

from collections.abc import Iterable


def pack(values: Iterable[int], bits: int) -> bytes:
    items = list(values)
    string = sum(value << (bits * i) for i, value in enumerate(items))
    return string.to_bytes(len(items) * bits // 8, "little")


def unpack(data: bytes, bits: int) -> list[int]:
    string, mask = int.from_bytes(data, "little"), (1 << bits) - 1
    return [string >> offset & mask for offset in range(0, 8 * len(data), bits)]
