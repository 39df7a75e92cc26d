"""A storage says where in a buffer the bits of each value lie."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from codegen.kernels.contract import Layout, Ring
from rlwe_ref.ntt import Vector
from rlwe_ref.storage import GROUP, PackedStorage

Moves = tuple[tuple[int, int], ...]  # each bit of the value, and the bit of the byte


class Piece(NamedTuple):
    """It is what one byte holds of a value."""

    byte: int
    moves: Moves
    mask: int  # the bits of the byte that it takes


@dataclass(frozen=True, eq=False)
class Storage:
    positions: Vector  # by value and then by bit, counted in bits from the buffer's start
    size: int  # in bytes

    @property
    def count(self) -> int:
        return len(self.positions)

    @property
    def bits(self) -> int:
        return int(self.positions.shape[1])

    @cached_property
    def pieces(self) -> list[list[Piece]]:
        """Each value has a list of its own."""
        return [_pieces(positions) for positions in self.positions.tolist()]

    def stored(self, values: Vector) -> bytes:
        bits = np.zeros(8 * self.size, np.uint8)
        bits[self.positions] = values[:, None] >> np.arange(self.bits) & 1
        return np.packbits(bits, bitorder="little").tobytes()

    def loaded(self, data: bytes) -> Vector:
        """Reads the values as unsigned."""
        bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
        values: Vector = bits[self.positions] @ (1 << np.arange(self.bits))
        return values


def _pieces(positions: list[int]) -> list[Piece]:
    moves: dict[int, list[tuple[int, int]]] = {}
    for bit, position in enumerate(positions):
        moves.setdefault(position // 8, []).append((bit, position % 8))
    return [
        Piece(byte, tuple(pairs), sum(1 << position for _, position in pairs))
        for byte, pairs in moves.items()
    ]


@cache
def packed(count: int, bits: int, stride: int | None = None) -> Storage:
    stride = stride or bits
    return Storage(np.arange(count)[:, None] * stride + np.arange(bits), count * stride // 8)


def words(count: int) -> Storage:
    return packed(count, 16)


@cache
def storage_of(layout: Layout, ring: Ring) -> Storage:
    if layout is Layout.ROWS:
        rows = PackedStorage(ring.bits)
        places = np.array([[rows.place(i, bit) for bit in range(ring.bits)] for i in range(ring.n)])
        return Storage(places @ (GROUP, 1), 2 * rows.rows(ring.n))
    if layout is Layout.PAIRED_BYTES:
        lower = packed(ring.n // 2, 8, stride=16).positions
        return Storage(np.concatenate([lower, lower + 8]), 2 * ring.n)
    return packed(ring.n, 24) if layout is Layout.TRIPLES else words(ring.n)
