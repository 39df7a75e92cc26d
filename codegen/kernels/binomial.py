"""How the binomial sampler takes its bits out of whole bytes."""

import math
from dataclasses import dataclass
from itertools import groupby

from rlwe_ref.streams import BLOCK_BYTES

_BITS_WORTH_A_TABLE = 4  # a look-up takes up to 6 cycles, and counting 2 a bit


@dataclass(frozen=True)
class Field:
    """Describes bits of one byte that count towards one coefficient, with one sign."""

    bits: tuple[int, ...]
    negative: bool
    by_table: bool

    @property
    def mask(self) -> int:
        return sum(1 << bit for bit in self.bits)

    @property
    def starts_byte(self) -> bool:
        return self.bits[0] == 0


@dataclass(frozen=True)
class BinomialPlan:
    period: tuple[tuple[Field, ...], ...]  # the fewest coefficients that end on a whole byte
    within_block: bool  # whether a period never straddles two blocks
    ones: bytes  # how many each byte has; empty if no field is counted that way


def plan_of(k: int, *, with_table: bool) -> BinomialPlan:
    period_bits = math.lcm(2 * k, 8)
    period = tuple(
        _fields(range(start, start + k), False, with_table)
        + _fields(range(start + k, start + 2 * k), True, with_table)
        for start in range(0, period_bits, 2 * k)
    )
    uses_table = any(field.by_table for fields in period for field in fields)
    ones = bytes(byte.bit_count() for byte in range(256)) if uses_table else b""
    return BinomialPlan(period, 8 * BLOCK_BYTES % period_bits == 0, ones)


def _fields(positions: range, negative: bool, with_table: bool) -> tuple[Field, ...]:
    runs = (tuple(bit % 8 for bit in run) for _, run in groupby(positions, lambda bit: bit // 8))
    return tuple(
        Field(bits, negative, with_table and len(bits) >= _BITS_WORTH_A_TABLE) for bits in runs
    )
