"""Chi on one byte of each lane, all in registers, and which lanes to keep complemented for it.

Chi is a[x] = b[x] ^ (~b[x + 1] & b[x + 2]), and AVR has no and-not. But if just one of the two
factors is held complemented, `and` gives the product or `or` gives its complement. Five lanes in
a ring cannot all differ from their neighbours, so a row needs one `com`. The search finds lanes to
keep complemented between rounds such that no row needs more, whatever theta and pi do to them.

A set of lanes, of columns or of slots is a bit mask here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from operator import xor

from codegen.kernels.keccak.standard import DESTINATIONS, LANES, SIDE, lane_at, row

# A row works in seven slots. Slots 0 to 4 start with its five lanes, from any column on.
_COPIED, _COPIES, _FREED = (1, 2), (5, 6), (3, 4)  # pairs of slots, each in a pair of registers
_RESULTS = (5, 6, 2, 0, 1)
_ROW_MASK = (1 << SIDE) - 1
_PAIRED_COLUMN = 1  # if a row ends with this column and the next in a pair, one movw copies both


@dataclass(frozen=True)
class Operation:
    mnemonic: str
    slots: tuple[int, ...]  # the target, then the source


@dataclass(frozen=True)
class _Product:
    """Slot `target` becomes ~negated & plain, and is one of the two."""

    target: int
    negated: int
    plain: int


# Each product overwrites a copy, or a lane that nothing later reads.
_STEPS: tuple[Operation | _Product, ...] = (
    Operation("movw", (_COPIES[0], _COPIED[0])),
    _Product(5, 5, 2),
    Operation("eor", (5, 0)),
    _Product(6, 6, 3),
    Operation("eor", (6, 1)),
    _Product(1, 0, 1),
    Operation("eor", (1, 4)),
    _Product(0, 4, 0),
    Operation("eor", (0, 3)),
    _Product(4, 3, 4),
    Operation("eor", (2, 4)),
)


@dataclass(frozen=True)
class RowCode:
    first_column: int  # the one in slot 0
    operations: tuple[Operation, ...]
    takes: int  # the columns that it expects complemented
    gives: int  # and those that it leaves so


@dataclass(frozen=True)
class Line:
    """Holds an instruction of chi, on named registers."""

    mnemonic: str
    operands: tuple[str, ...]
    completes: int | None  # the lane that is ready after it


@dataclass(frozen=True)
class Chi:
    rows: tuple[tuple[Line, ...], ...]
    inputs: tuple[int, ...]  # the register of each lane before chi
    outputs: tuple[int, ...]  # and after it, when r0 and r1 are free
    spare_pair: int  # free before chi
    paired_row: int  # which ends with columns 1 and 2 in a pair of registers
    complemented: tuple[int, ...]  # the lanes that are, after chi
    complemented_inputs: tuple[int, ...]  # and those that theta and pi then make so


def input_name(lane: int) -> str:
    return f"b{lane % SIDE}{lane // SIDE}"


def output_name(lane: int) -> str:
    return f"a{lane % SIDE}{lane // SIDE}"


@cache
def chi_plan() -> Chi:
    """Plans chi in r0 to r26. Each row frees the pair that the next one makes its copies in."""
    codes = min(_solutions(), key=_cost)
    pairs = [*range(2, 4 * SIDE + 2, 2), 0]
    inputs, outputs, rows = [0] * LANES, [0] * LANES, []
    for y, code in enumerate(codes):
        copies, copied, freed = pairs[2 * y : 2 * y + 3]
        registers = {0: 2 * len(pairs) + y}
        for slots, pair in ((_COPIES, copies), (_COPIED, copied), (_FREED, freed)):
            registers |= dict(zip(slots, (pair, pair + 1), strict=True))
        lanes = [lane_at(code.first_column + slot, y) for slot in range(SIDE)]
        for slot, lane in enumerate(lanes):
            inputs[lane], outputs[lane] = registers[slot], registers[_RESULTS[slot]]
        rows.append(_lines(code, lanes))
    return Chi(
        rows=tuple(rows),
        inputs=tuple(inputs),
        outputs=tuple(outputs),
        spare_pair=pairs[0],
        paired_row=[code.first_column for code in codes].index(_PAIRED_COLUMN),
        complemented=_lanes_in([code.gives for code in codes]),
        complemented_inputs=_lanes_in([code.takes for code in codes]),
    )


def _lines(code: RowCode, lanes: list[int]) -> tuple[Line, ...]:
    names = [*map(input_name, lanes), *map(output_name, lanes[: len(_COPIES)])]
    return tuple(
        Line(
            operation.mnemonic,
            tuple(names[slot] for slot in operation.slots),
            lanes[_RESULTS.index(operation.slots[0])] if operation.mnemonic == "eor" else None,
        )
        for operation in code.operations
    )


def _lanes_in(masks: list[int]) -> tuple[int, ...]:
    return tuple(lane for lane in range(LANES) if masks[lane // SIDE] >> lane % SIDE & 1)


def _cost(codes: tuple[RowCode, ...]) -> tuple[bool, int]:
    lacks_pair = all(code.first_column != _PAIRED_COLUMN for code in codes)
    return lacks_pair, sum(code.gives.bit_count() for code in codes)


def _solutions() -> Iterator[tuple[RowCode, ...]]:
    """Yields five rows that take the complements that theta and pi make of those that they give."""
    codes = list(_row_codes())
    for parities in range(1 << SIDE):
        effects = _turned(parities, 1) ^ _turned(parities, -1)
        partial: list[tuple[tuple[RowCode, ...], int]] = [((), 0)]
        known = 0
        for y in range(SIDE):
            # A row's code fixes the lanes that it gives, and those that pi brings to it.
            sources = [DESTINATIONS.index(lane) for lane in row(y)]
            own, brought = _ROW_MASK << SIDE * y, sum(1 << lane for lane in sources)
            fitting: dict[int, list[tuple[RowCode, int]]] = {}
            for code in codes:
                given = code.gives << SIDE * y
                needed = sum(
                    ((code.takes >> x ^ effects >> lane % SIDE) & 1) << lane
                    for x, lane in enumerate(sources)
                )
                if not (given ^ needed) & own & brought:
                    fitting.setdefault((given | needed) & known, []).append((code, given | needed))
            partial = [
                ((*chosen, code), lanes | more)
                for chosen, lanes in partial
                for code, more in fitting.get(lanes & (own | brought), ())
            ]
            known |= own | brought
        for chosen, _ in partial:
            if reduce(xor, (code.gives for code in chosen)) == parities:
                yield chosen


def _row_codes() -> Iterator[RowCode]:
    """Yields every way to do a row with one `com`, once for each effect on the complements."""
    seen = set()
    for takes, place, slot in product(range(1 << SIDE), range(len(_STEPS)), range(SIDE + 2)):
        steps = (*_STEPS[:place], Operation("com", (slot,)), *_STEPS[place:])
        if (found := _follow(steps, takes)) and (takes, found[1]) not in seen:
            operations, gives = found
            seen.add((takes, gives))
            for first in range(SIDE):
                yield RowCode(first, operations, _turned(takes, first), _turned(gives, first))


def _follow(
    steps: tuple[Operation | _Product, ...], takes: int
) -> tuple[tuple[Operation, ...], int] | None:
    """Returns the instructions and complemented results, or None if two factors are alike."""
    flipped = [bool(takes >> slot & 1) for slot in range(SIDE + len(_COPIES))]
    operations = []
    for step in steps:
        if isinstance(step, _Product):
            if flipped[step.negated] == flipped[step.plain]:
                return None
            other = step.negated + step.plain - step.target
            operations.append(
                Operation("or" if flipped[step.plain] else "and", (step.target, other))
            )
            flipped[step.target] = flipped[step.plain]
            continue
        operations.append(step)
        target, source = step.slots[0], step.slots[-1]
        if step.mnemonic == "movw":
            flipped[target : target + 2] = flipped[source : source + 2]
        else:
            flipped[target] ^= step.mnemonic == "com" or flipped[source]
    return tuple(operations), sum(flipped[slot] << x for x, slot in enumerate(_RESULTS))


def _turned(columns: int, by: int) -> int:
    by %= SIDE
    return (columns << by | columns >> SIDE - by) & _ROW_MASK
