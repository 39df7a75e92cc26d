"""Chi on one byte of each lane, all in registers, and which lanes to keep complemented for it.

Chi is a[x] = b[x] ^ (~b[x + 1] & b[x + 2]), and AVR has no and-not. But if just one of the two
factors is held complemented, `and` gives the product or `or` gives its complement.

Where b[x + 2] is one, a[x + 1] equals b[x + 1], so either may be the first factor. That lets a row
work in place: each product overwrites its second factor, and only the first of those needs a copy.
It also lets all five pairs of factors differ, which a ring of five inputs alone cannot.

A row may start at any column. The search picks the five starts so that theta and pi bring each row
the complements that it needs, with as few columns as possible in which theta has to mend them.
"""

from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from operator import xor

from codegen.kernels.keccak.standard import DESTINATIONS, LANES, SIDE, lane_at

# Columns count from a row's start here.
_ORDER = (0, 3, 1, 4, 2)  # of the results
_COPIED = 2
_TAKES = (False, False, True, False, True)  # whether each input is complemented
_GIVES = tuple(_TAKES[x] != _TAKES[(x + 2) % SIDE] for x in range(SIDE))


@dataclass(frozen=True)
class Line:
    """Holds an instruction of chi, on named registers."""

    mnemonic: str
    operands: tuple[str, ...]
    completes: int | None = None  # the lane that is ready after it


@dataclass(frozen=True)
class Chi:
    starts: tuple[int, ...]  # the column of each row's first result
    complemented: tuple[int, ...]  # the lanes that are, after chi
    complemented_inputs: tuple[int, ...]  # and before it
    flipped: tuple[int, ...]  # the lanes that theta has to complement for that

    def first_of(self, y: int) -> int:
        """Returns the lane of a row's first result. Its register has the input to be copied."""
        return lane_at(self.starts[y], y)

    def row(self, y: int, copy: str) -> tuple[Line, ...]:
        """Returns a row's instructions, two for each result. The copy is in the register named."""
        lanes = [lane_at(self.starts[y] + x, y) for x in range(SIDE)]
        names = list(map(input_name, lanes))  # of each column's input, or else of its result
        lines = []
        for x in _ORDER:
            first, second = (x + 1) % SIDE, (x + 2) % SIDE
            lines.append(Line("or" if _TAKES[second] else "and", (names[second], names[first])))
            lines.append(Line("eor", (output_name(lanes[x]), names[x]), lanes[x]))
            names[second] = copy if second == _COPIED else output_name(lanes[second])
        return tuple(lines)


def input_name(lane: int) -> str:
    return f"b{lane % SIDE}{lane // SIDE}"


def output_name(lane: int) -> str:
    return f"a{lane % SIDE}{lane // SIDE}"


def overwritten_by(lane: int) -> int:
    """Returns the input whose register this result takes."""
    return lane_at(lane + _COPIED, lane // SIDE)


@cache
def chi_plan() -> Chi:
    starts = min(product(range(SIDE), repeat=SIDE), key=_columns_to_mend)
    return Chi(starts, _lanes_with(_GIVES, starts), _lanes_with(_TAKES, starts), _flipped(starts))


def _lanes_with(pattern: tuple[bool, ...], starts: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(lane for lane in range(LANES) if pattern[(lane - starts[lane // SIDE]) % SIDE])


def _flipped(starts: tuple[int, ...]) -> tuple[int, ...]:
    """Returns the lanes that theta and pi would bring to chi with the wrong complement."""
    given, taken = _lanes_with(_GIVES, starts), _lanes_with(_TAKES, starts)
    parities = reduce(xor, (1 << lane % SIDE for lane in given))
    effects = [(parities >> (x - 1) % SIDE ^ parities >> (x + 1) % SIDE) & 1 for x in range(SIDE)]
    return tuple(
        lane
        for lane in range(LANES)
        if (lane in given) ^ effects[lane % SIDE] ^ (DESTINATIONS[lane] in taken)
    )


def _columns_to_mend(starts: tuple[int, ...]) -> int:
    return len({lane % SIDE for lane in _flipped(starts)})
