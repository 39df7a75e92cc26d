"""A variable is an input or a sum, and a column is what a byte holds for each of its values."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from codegen.prove.arithmetic.polynomials import Polynomial
from rlwe_ref.ntt import Vector

MOST_VALUES = 1 << 17  # of a variable: a sum of two words, with its carry


class Column:
    """It holds a table's entries. Variables with the same values share columns, and their work."""

    def __init__(self, entries: NDArray[np.uint8]) -> None:
        self.entries = entries

    @cached_property
    def support(self) -> int:
        """These are the bits that are set in any entry."""
        return int(np.bitwise_or.reduce(self.entries))

    def read(self, is_signed: bool = False) -> NDArray[np.integer]:
        return self.entries.view(np.int8) if is_signed else self.entries

    def bounds(self, is_signed: bool = False) -> tuple[int, int]:
        return self._signed_bounds if is_signed else self._bounds

    @cached_property
    def _bounds(self) -> tuple[int, int]:
        return int(self.entries.min()), int(self.entries.max())

    @cached_property
    def _signed_bounds(self) -> tuple[int, int]:
        return int(self.read(True).min()), int(self.read(True).max())


Entries = Column | int  # an int where they are all the same


_ALIVE: WeakValueDictionary[tuple[int, bytes], Column] = WeakValueDictionary()  # by a sample
_SAMPLE = 61  # entries


def column_of(entries: NDArray[np.integer]) -> Entries:
    """Keeps the lowest byte of each entry. An equal column is used again, and so is its work."""
    narrow = entries.astype(np.uint8, copy=False)
    sample = narrow[:: len(narrow) // _SAMPLE | 1].tobytes()
    if sample.count(first := sample[0]) == len(sample) and (narrow == first).all():
        return first
    column = _ALIVE.get(key := (len(narrow), sample))
    if column is None or (column.entries != narrow).any():
        column = _ALIVE[key] = Column(narrow)
    return column


class Listed:
    """A variable runs through these integers."""

    def __init__(self, integers: Vector) -> None:
        self.integers, self.count = integers, len(integers)


class Interval:
    """A variable runs from `low` to `high`. Thousands are alive at once, so none keeps an array."""

    def __init__(self, low: int, high: int) -> None:
        self.low, self.high, self.count = low, high, high + 1 - low
        self._bytes: dict[int, Entries] = {}

    @property
    def integers(self) -> Vector:
        return np.arange(self.low, self.high + 1, dtype=np.int64)

    def byte(self, index: int) -> Entries:
        """Gives that byte of each value, in two's complement."""
        if index not in self._bytes:
            if index < len(_COUNTING):
                entries = _COUNTING[index][self.low & 0xFFFF :][: self.count]
                self._bytes[index] = column_of(entries)
            else:
                self._bytes[index] = column_of(self.integers >> 8 * index)
        return self._bytes[index]


# The two low bytes of every interval are slices of these.
_COUNTING = [(np.arange(0x10000 + MOST_VALUES) >> shift).astype(np.uint8) for shift in (0, 8)]
Values = Interval | Listed


@lru_cache(maxsize=1024)
def interval(low: int, high: int) -> Interval:
    assert high - low < MOST_VALUES
    return Interval(low, high)


@dataclass(eq=False, slots=True)
class Variable:
    values: Values
    meaning: Polynomial | None  # what it equals modulo q; None for what the caller left
    made_at: int | None = None  # the instruction that completed the sum
