"""The permutation of the `fast` profile: one pass a round, in place, on interleaved lanes.

Slice z has one byte of each lane, with the bits z, z + 8, ... z + 56. Rho then sends that byte to
another slice, a fixed number of slices on (the lane's *hop*), and turns it within itself. So a
slice goes through chi, iota, the next theta and rho between one load and one store.

To work in place a slice must store into the 25 cells that it loaded. As many lanes hop d slices
forward as d back, so each has a partner with the opposite hop. An even round finds a slice in 25
adjacent cells, and leaves each byte in the cell of its partner. An odd round gathers a slice from
those cells, and they are the very ones where the next even round expects its results.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from codegen.kernels.fast.steps import Cursor, Step
from codegen.kernels.keccak.chi import Chi, chi_plan, input_name
from codegen.kernels.keccak.layout import interleave
from codegen.kernels.keccak.slices import Result, Storer
from codegen.kernels.keccak.standard import (
    DESTINATIONS,
    LANE_BYTES,
    LANES,
    ROTATIONS,
    ROUND_CONSTANTS,
    column,
)
from codegen.kernels.keccak.sweep import sweep

SLICES = LANE_BYTES
# Theta finishes these columns before it needs the two parities that wait on the stack.
_EARLY_LANES = (*column(2), *column(3), *column(4))
_STACKED_PARITIES = 2


@dataclass(frozen=True)
class Slice:
    number: int
    loads: tuple[Step, ...]
    early_stores: tuple[Step, ...]  # in the middle of theta
    vacated: tuple[str, ...]  # the registers that those set free
    stores: tuple[Step, ...]


@dataclass(frozen=True)
class Round:
    slices: tuple[Slice, ...]
    completion: tuple[Step, ...]  # of slice 0, whose theta needs the parities of the last slice


@dataclass(frozen=True)
class InterleavedPlan:
    chi: Chi
    rounds: tuple[Round, Round]  # even and odd
    input_positions: tuple[int, ...]  # of each lane of chi's input, within an even round's slice
    positions: tuple[int, ...]  # and of each lane between permutations
    constant_slices: tuple[int, ...]  # where some round constant is not zero
    constants: tuple[bytes, ...]  # those bytes for each pair of rounds, the last one needed first
    last_constant: bytes  # in every slice

    @property
    def stack_bytes(self) -> int:
        """The table's address, the constants of two rounds and two parities."""
        return 2 + len(self.constants[0]) + _STACKED_PARITIES


@cache
def interleaved_plan() -> InterleavedPlan:
    chi = chi_plan()
    # The farther a lane hops, the earlier its position: an odd round's cells then lie closer.
    by_hop = sorted(range(LANES), key=lambda lane: -_hop(lane))
    positions = [by_hop.index(lane) for lane in range(LANES)]  # by the lane before pi
    partners = _partners()

    def home(lane: int, z: int) -> int:
        """Returns where an even round finds the lane's byte of slice z, once rho has moved it."""
        return LANES * (z % SLICES) + positions[lane]

    def away(lane: int, z: int) -> int:
        """Returns where an odd round finds the byte that `home` places for an even one."""
        return home(partners[lane], z - _hop(lane))

    cursor = Cursor()
    homes, aways = (
        [[cell(lane, z) for z in range(SLICES)] for lane in range(LANES)] for cell in (home, away)
    )
    even, odd = _round(homes, aways, cursor), _round(aways, homes, cursor)
    odd = Round(odd.slices, (*odd.completion, *cursor.move_to(0)))

    input_positions = tuple(positions[DESTINATIONS.index(lane)] for lane in range(LANES))
    # The first pass skips chi, so each lane must rest where it is loaded into chi's result.
    arrivals = [chi.spare_pair + r if r < 2 else r for r in chi.inputs]
    resting = tuple(input_positions[arrivals.index(register)] for register in chi.outputs)

    # A pass ends one round and starts the next, so the first has no constant.
    *constants, last = map(interleave, (0, *ROUND_CONSTANTS))
    slices = tuple(z for z in range(SLICES) if any(constant[z] for constant in constants))
    used = [bytes(constant[z] for z in slices) for constant in constants]
    pairs = tuple((a + b)[::-1] for a, b in zip(used[::2], used[1::2], strict=True))
    return InterleavedPlan(chi, (even, odd), input_positions, resting, slices, pairs, last)


def _hop(lane: int) -> int:
    return ROTATIONS[lane] % SLICES


def _partners() -> dict[int, int]:
    lanes = [[lane for lane in range(LANES) if _hop(lane) == hop] for hop in range(SLICES)]
    return {
        lane: partner
        for hop in range(SLICES)
        for lane, partner in zip(lanes[hop], lanes[-hop], strict=True)
    }


def _round(
    sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]], cursor: Cursor
) -> Round:
    """Plans a round. Sources and targets hold a cell for each lane before pi and each slice."""

    def results(z: int) -> list[Result]:
        hops = (divmod(z + rotation, SLICES) for rotation in ROTATIONS)
        return [Result(lane, targets[lane][to], turn % 8) for lane, (turn, to) in enumerate(hops)]

    slices = []
    for z in range(SLICES):
        names = {sources[lane][z]: input_name(DESTINATIONS[lane]) for lane in range(LANES)}
        loads = []
        for moves, cells in sweep(cursor, names, names):
            loads += [*moves, *(Step("load", (names[at], at - cursor.position)) for at in cells)]
        storer = Storer(cursor, results(z), [cells[(z + 1) % SLICES] for cells in sources])
        if z == 0:
            slices.append(Slice(z, tuple(loads), (), (), storer.unturned()))
            continue
        early, vacated = storer.early(_EARLY_LANES, _STACKED_PARITIES)
        stores = storer.rest(() if z == SLICES - 1 else vacated)
        slices.append(Slice(z, tuple(loads), early, vacated, stores))
    storer = Storer(cursor, results(0), [cells[0] for cells in targets])
    return Round(tuple(slices), storer.completion(slices[-1].vacated))
