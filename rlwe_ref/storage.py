"""The packed coefficient storage of Liu et al. (Section 3.6, Figure 3), for any width.

Sixteen coefficients of b bits fill b rows of 16 bits. The first b have a row each. The other
16 − b are scattered over the 16 − b spare bits at the top of the rows: each takes the spare bits
of as many rows as it can fill, and then one bit in each of the rows that are left over.
"""

from collections.abc import Sequence
from dataclasses import dataclass

GROUP = 16  # coefficients in a group, and bits in a row


@dataclass(frozen=True)
class PackedStorage:
    bits: int

    @property
    def spare_bits(self) -> int:
        """The spare bits in each row, which is also the number of scattered coefficients."""
        return GROUP - self.bits

    @property
    def filled_rows(self) -> int:
        """The rows whose spare bits one scattered coefficient has to itself."""
        return self.bits // self.spare_bits if self.spare_bits else 0

    @property
    def shared_rows(self) -> range:
        """The last rows, which have one of the top bits of every scattered coefficient."""
        return range(self.filled_rows * self.spare_bits, self.bits if self.spare_bits else 0)

    def rows(self, n: int) -> int:
        """Returns how many rows n coefficients take."""
        return n // GROUP * self.bits + min(n % GROUP, self.bits)

    def place(self, index: int, bit: int) -> tuple[int, int]:
        """Returns the row and the column of one bit of a coefficient."""
        group, slot = divmod(index, GROUP)
        if slot < self.bits:
            row, column = slot, bit
        elif bit in self.shared_rows:
            row, column = bit, slot
        else:
            piece, offset = divmod(bit, self.spare_bits)
            row, column = (slot - self.bits) * self.filled_rows + piece, self.bits + offset
        return group * self.bits + row, column

    def spare_owners(self) -> list[list[tuple[int, int]]]:
        """Lists, for each row of a group, the slot and the bit that own each of its spare bits."""
        scattered = [(slot, bit) for slot in range(self.bits, GROUP) for bit in range(self.bits)]
        owners = {self.place(*owner): owner for owner in scattered}
        spare = range(self.bits, GROUP)
        return [[owners[row, column] for column in spare] for row in range(self.bits)]

    def store(self, coefficients: Sequence[int]) -> list[int]:
        """Returns the rows that hold these coefficients."""
        rows = [0] * self.rows(len(coefficients))
        for index, value in enumerate(coefficients):
            for bit in range(self.bits):
                row, column = self.place(index, bit)
                rows[row] |= (value >> bit & 1) << column
        return rows

    def load(self, rows: Sequence[int], index: int) -> int:
        places = (self.place(index, bit) for bit in range(self.bits))
        return sum((rows[row] >> column & 1) << bit for bit, (row, column) in enumerate(places))
