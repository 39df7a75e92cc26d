"""The ChaCha20 block function (RFC 8439, section 2.3)."""

import struct
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from codegen.chips.abi import RETURN_ADDRESS
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile

BLOCK_BYTES, KEY_BYTES, POSITION_BYTES = 64, 32, 16


class QuarterRound(NamedTuple):
    """Names the words of the state that a quarter round works on, one from each row."""

    a: int
    b: int
    c: int
    d: int


def _diagonal(column: int) -> QuarterRound:
    return QuarterRound(*(4 * row + (column + row) % 4 for row in range(4)))


@dataclass(frozen=True)
class ChaCha20:
    constant: ClassVar[tuple[bytes, ...]] = struct.unpack(4 * "4s", b"expand 32-byte k")
    double_rounds: ClassVar[int] = 10
    saves: ClassVar[range] = range(5, 18)
    diagonals: ClassVar[tuple[QuarterRound, ...]] = tuple(map(_diagonal, reversed(range(4))))


def part(profile: Profile) -> Part:
    if not profile.has_assembly:
        source = Source("_portable_chacha20.c", "kernels/chacha20/portable.c.j2", ChaCha20())
        return Part((source,))
    source = Source("_chacha20.S", "kernels/chacha20/block.S.j2", ChaCha20())
    pointers = 4  # the key's and the position's wait on the stack during the rounds
    return Part((source,), 3 * RETURN_ADDRESS + len(ChaCha20.saves) + pointers)
