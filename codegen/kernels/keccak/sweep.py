"""The fewest moves of a pointer that bring each of many cells within reach of a displacement.

The cells come in *groups*, which are served in turn. Within a group any order will do. A move costs
the same for any distance, so it is enough to know where the cheapest routes so far can end: from
there, every other place is one more move away.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from codegen.kernels.fast.steps import MAX_DISPLACEMENT
from codegen.kernels.keccak.standard import STATE_BYTES

_WINDOW = (2 << MAX_DISPLACEMENT) - 1  # the cells in reach of position 0. Sets are bit masks here
_POSITIONS = range(STATE_BYTES - MAX_DISPLACEMENT)


class Stop(NamedTuple):
    position: int
    cells: tuple[int, ...]  # that are served from there


def sweep(groups: Sequence[Collection[int]]) -> list[list[Stop]]:
    """Returns each group's stops. The pointer starts at 0, and ends there if that is free."""
    steps = []
    ends: Iterable[int] = (0,)
    for group in groups:
        ends = cheapest = _cheapest_ends(ends, sum(1 << cell for cell in group))
        steps.append(cheapest)
    routes, end = [], min(ends)
    for group, cheapest in zip(reversed(groups), reversed(steps), strict=True):
        start = cheapest[end]
        between = _cover(sum(1 << cell for cell in group) & ~(_WINDOW << start | _WINDOW << end))
        routes.append(list(_stops(group, (start, *between, end))))
        end = start
    return routes[::-1]


def _cheapest_ends(starts: Iterable[int], cells: int) -> dict[int, int]:
    """Returns the start of a cheapest route for each place where one ends."""
    left = {start: cells & ~(_WINDOW << start) for start in starts}
    if stays := {start: start for start, far in left.items() if not far}:
        return stays
    distinct = {far: start for start, far in left.items()}
    options = {}
    for near in {cells & _WINDOW << end for end in _POSITIONS}:
        options[near] = min((len(_cover(far & ~near)), start) for far, start in distinct.items())
    fewest, _ = min(options.values())
    routes = ((end, *options[cells & _WINDOW << end]) for end in _POSITIONS)
    return {end: start for end, moves, start in routes if moves == fewest}


def _cover(cells: int) -> list[int]:
    positions = []
    while cells:
        positions.append((cells & -cells).bit_length() - 1)
        cells &= ~(_WINDOW << positions[-1])
    return positions


def _stops(group: Collection[int], positions: Iterable[int]) -> Iterator[Stop]:
    left = set(group)
    for position in positions:
        near = {cell for cell in left if 0 <= cell - position <= MAX_DISPLACEMENT}
        left -= near
        yield Stop(position, tuple(sorted(near)))
