"""Coefficients as a string of bits."""

from collections.abc import Sequence

from codegen.explain.layout import SHOWN
from rlwe_ref.packing import pack


def facts(values: Sequence[int], bits: int) -> dict[str, object]:
    """Returns what templates/explain/bit_string.txt.j2 needs."""
    data = pack(values[:SHOWN], bits)
    start, shift = divmod(bits, 8)  # of coefficient 1
    return {
        "values": values,
        "b": bits,
        "data": data,
        "owners": [_owners(byte, bits, len(values)) for byte in range(len(data))],
        "spanned": data[start : (2 * bits + 7) // 8],
        "shift": shift,
    }


def _owners(byte: int, bits: int, count: int) -> list[tuple[int, int, int]]:
    """Lists each coefficient in a byte, from the top, with its highest and lowest bit there."""
    low, high = 8 * byte, 8 * byte + 7
    return [
        (i, min(high - bits * i, bits - 1), max(low - bits * i, 0))
        for i in range(min(high // bits, count - 1), low // bits - 1, -1)
    ]
