"""The order in which an interleaved slice is stored, and how each byte is turned on its way.

A turn may need a helper: a register that holds zero, a factor or nothing. No register is spare at
first, but each store sets one free.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from codegen.kernels.fast.steps import Cursor, Step
from codegen.kernels.keccak.chi import chi_plan, output_name
from codegen.kernels.keccak.standard import LANES, SIDE
from codegen.kernels.keccak.sweep import is_in_reach, sweep

# By the bits that a byte turns left. The template's `turn` swaps nibbles, and shifts the rest.
_NEEDS_ZERO = (1, 2, 5, 6)
_NEEDS_SCRATCH = (3, 7)
_FASTER_BY_PRODUCT = (2, 3, 6)  # 3 cycles against 4, 4 and 5
_CHEAPEST_FIRST = (0, 4, 7, 1, 5, 3, 2, 6)
_FIRST_IMMEDIATE = 16  # ldi takes no lower register
_PRODUCT = "r0"
_SPARE_IN_THETA = "parity0"


@dataclass(frozen=True)
class Result:
    """Describes a byte that theta has finished."""

    lane: int
    cell: int
    turn: int

    @property
    def name(self) -> str:
        return output_name(self.lane)


class Storer:
    """Stores each result of one slice once. `then` are the cells to be loaded next."""

    def __init__(self, cursor: Cursor, results: Iterable[Result], then: Collection[int]) -> None:
        self._cursor, self._then = cursor, then
        self._left = {result.cell: result for result in results}
        self._steps: list[Step] = []
        self._free: list[str] = []
        self._constants: dict[int, str] = {}

    def unturned(self) -> tuple[Step, ...]:
        for result in self._in_order(self._left, self._then):
            self._steps.append(Step("store", (result.name, self._displacement(result))))
        return tuple(self._steps)

    def early(self, lanes: Collection[int], count: int) -> tuple[tuple[Step, ...], tuple[str, ...]]:
        """Stores the cheapest few of these lanes, and names their registers. r0 is taken."""
        ready = [result for result in self._left.values() if result.lane in lanes]
        here = self._cursor.position
        ready.sort(key=lambda result: (not is_in_reach(here, result.cell), _rank(result)))
        self._free = [_SPARE_IN_THETA]
        for result in self._in_order([result.cell for result in ready[:count]], ()):
            self._store(result.name, result, may_multiply=False)
            self._free.append(result.name)
        steps, self._steps, self._constants = tuple(self._steps), [], {}
        return steps, tuple(result.name for result in ready[:count])

    def rest(self, free: Sequence[str]) -> tuple[Step, ...]:
        self._free = list(free)
        for result in self._in_order(self._left, self._then):
            self._store(result.name, result, may_multiply=True)
            self._free.append(result.name)
        return tuple(self._steps)

    def completion(self, stacked: Sequence[str]) -> tuple[Step, ...]:
        """Loads each byte again to add a parity. `stacked` now hold those of columns 1 and 2."""
        parities = ["parity0", *stacked, "parity3", "parity4"]
        byte, *self._free = (name for name in map(output_name, range(LANES)) if name not in stacked)
        zero = self._constant(0)
        self._steps += [Step("turn", (parity, 1, zero)) for parity in parities]
        for result in self._in_order(self._left, self._then):
            parity = parities[(result.lane + 1) % SIDE]
            self._steps.append(Step("load_and_add", (byte, self._displacement(result), parity)))
            self._store(byte, result, may_multiply=True)
        return tuple(self._steps)

    def _in_order(self, cells: Collection[int], then: Collection[int]) -> Iterator[Result]:
        for moves, group in sweep(self._cursor, list(cells), then):
            self._steps += moves
            yield from sorted(map(self._left.pop, group), key=_rank)

    def _displacement(self, result: Result) -> int:
        return result.cell - self._cursor.position

    def _store(self, byte: str, result: Result, *, may_multiply: bool) -> None:
        at, turn = self._displacement(result), result.turn
        if may_multiply and turn in _FASTER_BY_PRODUCT and self._can_hold(1 << turn):
            step = Step("store_product", (byte, at, self._constant(1 << turn)))
        elif turn in _NEEDS_ZERO:
            step = Step("store_turned", (byte, at, turn, self._constant(0)))
        elif turn in _NEEDS_SCRATCH:
            scratch = _PRODUCT if may_multiply else self._free[0]
            step = Step("store_turned", (byte, at, turn, scratch))
        else:
            step = Step("store_turned", (byte, at, turn)) if turn else Step("store", (byte, at))
        self._steps.append(step)

    def _can_hold(self, factor: int) -> bool:
        return factor in self._constants or any(map(_takes_immediates, self._free))

    def _constant(self, value: int) -> str:
        if value not in self._constants:
            name = (max if value else min)(self._free, key=_takes_immediates)
            self._free.remove(name)
            self._constants[value] = name
            self._steps.append(Step("ldi", (name, value)) if value else Step("clr", (name,)))
        return self._constants[value]


def _rank(result: Result) -> int:
    return _CHEAPEST_FIRST.index(result.turn)


def _takes_immediates(name: str) -> bool:
    registers = enumerate(chi_plan().outputs)
    return any(output_name(lane) == name and r >= _FIRST_IMMEDIATE for lane, r in registers)
