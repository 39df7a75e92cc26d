"""The permutation of the `fast` profile: one pass a round, in place, on interleaved lanes.

Slice z has one byte of each lane, with the bits z, z + 8, ... z + 56. Rho then sends that byte to
another slice, a fixed number of slices on (the lane's *hop*), and turns it within itself. So a
slice goes through chi, iota, the next theta and rho between one load and one store.

To work in place a slice must store into the 25 cells that it loaded. As many lanes hop d slices
forward as d back, so each has a partner with the opposite hop. An even round finds a slice in 25
adjacent cells, and leaves each byte in the cell of its partner. An odd round gathers a slice from
those cells, and they are the very ones where the next even round expects its results.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from codegen.kernels.fast.steps import Cursor, Step
from codegen.kernels.keccak.chi import Chi, chi_plan, input_name, output_name, overwritten_by
from codegen.kernels.keccak.layout import interleave
from codegen.kernels.keccak.pressure import DRIFT, SLICES, Pressure, hop, pressure_plan, turn
from codegen.kernels.keccak.slices import Helpers, ease
from codegen.kernels.keccak.standard import DESTINATIONS, LANE_BITS, LANES, ROUND_CONSTANTS, SIDE
from codegen.kernels.keccak.sweep import Stop, sweep

Steps = tuple[Step, ...]
Cells = Sequence[Sequence[int]]  # by the lane before pi, and then by slice
_LAST = SLICES - 1
# The next pass starts with the bytes that these lanes have in the last slice, and in slice 0 once
# that is complete. So they are kept in registers, and are neither stored nor loaded.
_KEPT = {z: [lane for lane in range(LANES) if (z + hop(lane)) % SLICES == 0] for z in (_LAST, 0)}
_ALL_KEPT = (*_KEPT[_LAST], *_KEPT[0])


@dataclass(frozen=True)
class Slice:
    number: int
    loads: Steps
    first_store: Steps  # of the lane whose register then sums the early column
    exchange: Steps  # two more stores, and the two late loads
    stores: Steps


@dataclass(frozen=True)
class Round:
    slices: tuple[Slice, ...]
    completion: Steps  # of slice 0, whose theta needs the parities of the last slice


@dataclass(frozen=True)
class InterleavedPlan:
    chi: Chi
    pressure: Pressure
    rounds: tuple[Round, Round]  # even and odd
    kept: tuple[int, ...]  # the inputs of chi that a pass finds in registers
    input_positions: tuple[int, ...]  # of each input of chi, within an even round's slice
    positions: tuple[int, ...]  # and of each lane between permutations
    constant_slices: tuple[int, ...]  # where some round constant is not zero
    constants: tuple[bytes, ...]  # those bytes for each pair of rounds, the last one needed first
    last_constant: bytes  # in every slice
    drift = DRIFT

    @property
    def stack_bytes(self) -> int:
        """The table's address, and the constants of two rounds."""
        return 2 + len(self.constants[0])


@cache
def interleaved_plan() -> InterleavedPlan:
    positions, partners = _positions(), _partners()
    homes = [[LANES * z + positions[lane] for z in range(SLICES)] for lane in range(LANES)]
    aways = [[homes[partners[lane]][z - hop(lane)] for z in range(SLICES)] for lane in range(LANES)]
    passes = _Pass(homes, aways), _Pass(aways, homes)
    routes, cursor = iter(sweep([group for one in passes for group in one.groups()])), Cursor()
    even, odd = (_Speller(one, routes, cursor).round() for one in passes)
    input_positions = tuple(positions[DESTINATIONS.index(lane)] for lane in range(LANES))

    # A pass ends one round and starts the next, so the first has no constant.
    drifted = (_drifted(constant, rounds) for rounds, constant in enumerate((0, *ROUND_CONSTANTS)))
    *constants, last = map(interleave, drifted)
    slices = tuple(z for z in range(SLICES) if any(constant[z] for constant in constants))
    used = [bytes(constant[z] for z in slices) for constant in constants]
    return InterleavedPlan(
        chi=chi_plan(),
        pressure=pressure_plan(),
        rounds=(even, Round(odd.slices, (*odd.completion, *cursor.move_to(0)))),
        kept=tuple(DESTINATIONS[lane] for lane in _ALL_KEPT),
        input_positions=input_positions,
        # The first pass skips chi, so each lane must rest where it is loaded into chi's result.
        positions=tuple(input_positions[overwritten_by(lane)] for lane in range(LANES)),
        constant_slices=slices,
        constants=tuple((a + b)[::-1] for a, b in zip(used[::2], used[1::2], strict=True)),
        last_constant=last,
    )


def _positions() -> list[int]:
    """Orders the lanes by hop, from the early ones on. An odd round then moves Y least often."""
    first = hop(pressure_plan().early[-1])
    by_hop = sorted(range(LANES), key=lambda lane: (hop(lane) - first) % SLICES)
    return [by_hop.index(lane) for lane in range(LANES)]


def _partners() -> dict[int, int]:
    lanes = [[lane for lane in range(LANES) if hop(lane) == d] for d in range(SLICES)]
    return {
        lane: partner
        for d in range(SLICES)
        for lane, partner in zip(lanes[d], lanes[-d], strict=True)
    }


def _drifted(constant: int, rounds: int) -> int:
    twice = constant << LANE_BITS | constant
    return (twice >> rounds * DRIFT % LANE_BITS) % (1 << LANE_BITS)


@dataclass(frozen=True)
class _Pass:
    """Lists the cells that a round visits, in groups. A group maps its cells to their lanes."""

    sources: Cells
    targets: Cells

    def groups(self) -> Iterator[Mapping[int, int]]:
        for z in range(SLICES):
            yield from self.groups_of(z)
        yield self.stored(range(LANES), 0)

    def groups_of(self, z: int) -> list[dict[int, int]]:
        """Returns the loads, each early store, the late loads and the other stores."""
        early, late = pressure_plan().early, list(map(DESTINATIONS.index, pressure_plan().late))
        not_loaded = (*late, *(_ALL_KEPT if z == 0 else ()))
        not_stored = (*early, *(_KEPT[z] if z == _LAST else ()))
        return [
            {self.sources[lane][z]: lane for lane in range(LANES) if lane not in not_loaded},
            *(self.stored([lane], z) for lane in early),
            {self.sources[lane][z]: lane for lane in late},
            self.stored([lane for lane in range(LANES) if lane not in not_stored], z),
        ]

    def stored(self, lanes: Sequence[int], z: int) -> dict[int, int]:
        return {self.targets[lane][(z + hop(lane)) % SLICES]: lane for lane in lanes}


class _Speller:
    """Spells a pass's steps. It takes the next of the pointer's routes for each group."""

    def __init__(self, cells: _Pass, routes: Iterator[list[Stop]], cursor: Cursor) -> None:
        self._cells, self._routes, self._cursor = cells, routes, cursor
        self._numbers = pressure_plan().registers.numbers
        self._reserved = {self._numbers[_next_name(lane)] for lane in _ALL_KEPT}

    def round(self) -> Round:
        return Round(tuple(map(self._slice, range(SLICES))), tuple(self._completion()))

    def _slice(self, z: int) -> Slice:
        loaded, first, second, third, late, others = self._cells.groups_of(z)
        summing = output_name(pressure_plan().early[0])
        loads = self._loads(loaded)
        first_store = self._stores(first, z, Helpers(self._numbers, ()))
        helpers = Helpers(self._numbers, (), may_multiply=False)
        exchange = (*self._stores(second, z, helpers), *self._stores(third, z, helpers))
        exchange += self._loads(late)
        reserved = self._reserved if z == _LAST else set()
        helpers = Helpers(self._numbers, [summing], reserved=reserved)
        stores = self._stores(others, z, helpers)
        for lane in sorted(_KEPT[z], key=self._is_out_of_the_way) if z == _LAST else ():
            stores += tuple(helpers.turned(output_name(lane), turn(lane, z), _next_name(lane)))
        return Slice(z, loads, first_store, exchange, stores)

    def _is_out_of_the_way(self, lane: int) -> bool:
        """Says whether no kept byte goes to this result's register."""
        return self._numbers[output_name(lane)] not in self._reserved

    def _loads(self, lanes: Mapping[int, int]) -> Steps:
        steps = []
        for position, cells in next(self._routes):
            steps += self._cursor.move_to(position)
            steps += [Step("load", (_next_name(lanes[cell]), cell - position)) for cell in cells]
        return tuple(steps)

    def _stores(self, lanes: Mapping[int, int], z: int, helpers: Helpers) -> Steps:
        turns = {cell: turn(lane, z) if z else 0 for cell, lane in lanes.items()}
        steps = []
        for position, cells in next(self._routes):
            steps += self._cursor.move_to(position)
            for cell in sorted(cells, key=lambda cell: ease(turns[cell])):
                steps += helpers.stored(output_name(lanes[cell]), turns[cell], cell - position)
                helpers.release(output_name(lanes[cell]))
        return tuple(steps)

    def _completion(self) -> Iterator[Step]:
        """Loads each byte of slice 0 again, to add a parity and to turn it."""
        names = {self._numbers[name]: name for name in map(output_name, range(LANES))}
        byte, *free = (name for number, name in names.items() if number not in self._reserved)
        helpers, lanes = Helpers(self._numbers, free), self._cells.stored(range(LANES), 0)
        for x in range(SIDE):
            yield from helpers.turned(f"parity{x}", -1 % 8, f"parity{x}")
        for position, cells in next(self._routes):
            yield from self._cursor.move_to(position)
            for cell in cells:
                lane = lanes[cell]
                name = _next_name(lane) if lane in _KEPT[0] else byte
                yield Step("load_and_add", (name, cell - position, f"parity{(lane + 1) % SIDE}"))
                if lane in _KEPT[0]:
                    yield from helpers.turned(name, turn(lane, 0), name)
                else:
                    yield from helpers.stored(name, turn(lane, 0), cell - position)


def _next_name(lane: int) -> str:
    """Names the input of chi that pi makes of a lane."""
    return input_name(DESTINATIONS[lane])
