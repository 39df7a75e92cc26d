"""Where the fast AES keeps its state, so that a round never moves a byte.

MixColumns works on two columns at once, with each row of them in a register pair. On the second
two it leaves three rows one pair further on, which frees a pair. From there SubBytes can put every
byte straight into the place that ShiftRows wants, since that place has just been read.
"""

from dataclasses import dataclass
from typing import NamedTuple

from codegen.kernels.aes import Aes

SPARE_PAIR = 0
_FIRST_PAIR = 2
_MIXING_ORDER = (1, 2, 3, 0)  # row 0 is last, and so stays, because ShiftRows leaves it alone


class Spread(NamedTuple):
    """Names the registers that MixColumns adds one byte into, by their factors."""

    twice: int
    thrice: int
    once: int
    once_more: int


@dataclass(frozen=True)
class StateRegisters:
    """Assigns registers to the state. Each tuple of 16 is indexed by the state's byte."""

    shifted: tuple[int, ...]  # the register that holds it after ShiftRows
    mixed: tuple[int, ...]  # and after MixColumns
    order: tuple[int, ...]  # in which SubBytes takes the bytes, and round keys are stored
    target: tuple[int, ...]  # the byte that ShiftRows makes of it
    pairs: tuple[tuple[int, ...], ...]  # the rows of each two columns, in mixing order

    spare_pair = SPARE_PAIR

    @property
    def free_pair(self) -> int:
        """The register pair that MixColumns leaves empty."""
        return min(set(self.shifted) - set(self.mixed))

    @property
    def position(self) -> tuple[int, ...]:
        """Each byte's place in a stored round key."""
        return tuple(self.order.index(byte) for byte in range(16))

    def spread(self, byte: int) -> Spread:
        """Returns the registers in which a byte has its effect after one more round."""
        column, row = divmod(self.target[byte], 4)
        return Spread(*(self.mixed[4 * column + (row - step) % 4] for step in range(4)))


def state_registers(aes: Aes) -> StateRegisters:
    pairs = tuple(
        tuple(_FIRST_PAIR + 8 * half + 2 * row for row in _MIXING_ORDER) for half in range(2)
    )
    a, b, _, d = pairs[1]
    shifted, mixed = _by_byte(pairs), _by_byte((pairs[0], (SPARE_PAIR, a, b, d)))
    target = tuple(aes.shift_rows.index(byte) for byte in range(16))

    order: list[int] = []
    while waiting := [byte for byte in range(16) if byte not in order]:
        unread = {mixed[byte] for byte in waiting}
        order.append(next(i for i in waiting if shifted[target[i]] not in unread - {mixed[i]}))
    return StateRegisters(shifted, mixed, tuple(order), target, pairs)


def _by_byte(pairs: tuple[tuple[int, ...], ...]) -> tuple[int, ...]:
    return tuple(
        pairs[column // 2][_MIXING_ORDER.index(row)] + column % 2
        for column in range(4)
        for row in range(4)
    )
