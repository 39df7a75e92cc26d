"""Keccak in C: step by step on a small machine, and a whole round at a time on a larger one."""

from dataclasses import dataclass
from typing import NamedTuple

from codegen.kernels.keccak.standard import (
    DESTINATIONS,
    LANE_BITS,
    ROTATIONS,
    ROUND_CONSTANTS,
    SIDE,
    column,
    row,
)

_WORD_BITS = (64, 32)


@dataclass(frozen=True)
class Move:
    """Describes what rho and pi do to one lane."""

    source: int
    destination: int
    rotation: int


class Turned(NamedTuple):
    """Names a word, and how far to turn it to the left."""

    word: int
    rotation: int


class Row(NamedTuple):
    """Names five words that chi mixes, before rho and pi and after them."""

    sources: tuple[Turned, ...]
    destinations: tuple[int, ...]


@dataclass(frozen=True)
class Round:
    """Describes a round on words of so many bits.

    A lane is `parts` neighbouring words, which take its bits in turn. So turning a lane only
    exchanges its words and turns each within itself. The parities and theta's effects are
    numbered like the words of the first row.
    """

    bits: int

    @property
    def parts(self) -> int:
        return LANE_BITS // self.bits

    @property
    def columns(self) -> list[list[int]]:
        """The words that each parity is the sum of."""
        return [[self._word(lane, part) for lane in column(x)] for x, part in self._first_row]

    @property
    def effects(self) -> list[tuple[int, Turned]]:
        """The parities on the left and on the right, which theta adds to each column."""
        return [
            (self._word((x - 1) % SIDE, part), self._turned((x + 1) % SIDE, 1, part))
            for x, part in self._first_row
        ]

    @property
    def rows(self) -> list[Row]:
        return [
            Row(
                tuple(self._turned(lane, ROTATIONS[lane], part) for lane in sources),
                tuple(self._word(lane, part) for lane in row(y)),
            )
            for y in range(SIDE)
            for sources in [[DESTINATIONS.index(lane) for lane in row(y)]]
            for part in range(self.parts)
        ]

    @property
    def constants(self) -> list[int]:
        """The words of iota's constants."""
        return [
            sum((constant >> (i * self.parts + part) & 1) << i for i in range(self.bits))
            for constant in ROUND_CONSTANTS
            for part in range(self.parts)
        ]

    @property
    def _first_row(self) -> list[tuple[int, int]]:
        return [(x, part) for x in range(SIDE) for part in range(self.parts)]

    def _word(self, lane: int, part: int) -> int:
        return lane * self.parts + part

    def _turned(self, lane: int, distance: int, part: int) -> Turned:
        """Returns where that part of the lane comes from, when the lane turns by the distance."""
        source = (part - distance) % self.parts
        return Turned(self._word(lane, source), (source + distance) // self.parts % self.bits)


@dataclass(frozen=True)
class PortablePlan:
    cycle: tuple[Move, ...]  # each move's destination is the source of the next
    packed_constants: bytes  # bit j is a round constant's bit 2^j - 1, and it has no others

    rounds = tuple(map(Round, _WORD_BITS))


def portable_plan() -> PortablePlan:
    cycle, lane = [], 1
    for _ in DESTINATIONS[1:]:
        cycle.append(Move(lane, DESTINATIONS[lane], ROTATIONS[lane]))
        lane = DESTINATIONS[lane]
    packed = bytes(
        sum((constant >> (2**j - 1) & 1) << j for j in range(LANE_BITS.bit_length()))
        for constant in ROUND_CONSTANTS
    )
    return PortablePlan(tuple(cycle), packed)
