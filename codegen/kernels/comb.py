"""The comb: a product with a binary polynomial that takes four secret bits at a time.

A tile of the key is `lanes` groups of four coefficients. Its table has a row for each subset of
the four, and in each lane the sum of that subset of one group. Four bits of the secret pick a row.
"""

from dataclasses import dataclass
from typing import ClassVar

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS

PAGE = 256
_REACH = 64  # of a displacement in ldd and std
_CALLS = 3 * RETURN_ADDRESS + 2 + 2  # with the frame pointer and the output's address


@dataclass(frozen=True)
class Step:
    """Describes how one entry of a lane follows from the one before, and where it goes."""

    row: int
    tooth: int  # the bit of `row` that has just changed
    adds: bool
    move: int  # of the table pointer, before the store
    displacement: int


@dataclass(frozen=True)
class Comb:
    """The frame holds, in this order: the spare bytes, n sums, the secret, a zero, the table."""

    TEETH: ClassVar[int] = 4

    n: int
    lanes: int

    @property
    def tile(self) -> int:
        """The number of coefficients in a tile, which is also the number of spare bytes."""
        return self.TEETH * self.lanes

    @property
    def table_bytes(self) -> int:
        return self.lanes << self.TEETH

    @property
    def is_paged(self) -> bool:
        """Whether the table starts a page, so that a row's offset is its low address byte."""
        return self.table_bytes > _REACH

    @property
    def row_shift(self) -> int:
        return self.lanes.bit_length() - 1

    @property
    def steps(self) -> tuple[Step, ...]:
        """The rows after the first in Gray-code order, so each is one addition or subtraction.

        A small table saves flash: the steps for its lower half run again for the upper half.
        """
        steps, previous = [], 0
        for index in range(1, 1 << self.TEETH - (not self.is_paged)):
            row = index ^ index >> 1
            changed = row ^ previous
            move = self._pointer(row) - self._pointer(previous)
            displacement = row * self.lanes - self._pointer(row)
            steps.append(Step(row, changed.bit_length() - 1, row > previous, move, displacement))
            previous = row
        return tuple(steps)

    @property
    def next_lane(self) -> int:
        """The move of the table pointer from a lane's last entry to the next lane's first."""
        return 1 - sum(step.move for step in self.steps)

    @property
    def secret_offset(self) -> int:
        return self.tile + self.n

    @property
    def table_offset(self) -> int:
        """The table's place in the frame. Only what lies below it depends on the secret."""
        return self.secret_offset + self.n // 8 + 1

    @property
    def frame_bytes(self) -> int:
        return self.table_offset + self.table_bytes + (PAGE - 1 if self.is_paged else 0)

    @property
    def saved_registers(self) -> tuple[int, ...]:
        """The lanes, which hold a group while the table is built, then the table's address."""
        count = max(self.lanes, self.TEETH) + (0 if self.is_paged else 2)
        return CALL_SAVED[:count]

    @property
    def stack_bytes(self) -> int:
        return self.frame_bytes + len(self.saved_registers) + _CALLS

    def _pointer(self, row: int) -> int:
        return row * self.lanes // _REACH * _REACH
