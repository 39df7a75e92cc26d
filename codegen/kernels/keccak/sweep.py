"""The fewest moves of a pointer that bring some cells within reach of a displacement."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from codegen.kernels.fast.steps import MAX_DISPLACEMENT, Cursor, Step

_Route = list[tuple[int, list[int]]]  # where the pointer stops, and the cells that it serves there


def sweep(
    cursor: Cursor, cells: Collection[int], then: Collection[int] = ()
) -> Iterator[tuple[list[Step], list[int]]]:
    """Yields the cells in groups, each after its move, and ends where `then` is cheapest."""

    @cache
    def moves_after(end: int) -> int:
        # Where a route ends does not change how many moves it has.
        routes = _routes(end, then, most_ends=1)
        return min((_moves(end, route) for route in routes), default=0)

    start = cursor.position
    best = min(_routes(start, cells), key=lambda r: _moves(start, r) + moves_after(r[-1][0]))
    for position, group in best:
        yield cursor.move_to(position), group


def is_in_reach(position: int, cell: int) -> bool:
    return 0 <= cell - position <= MAX_DISPLACEMENT


def _moves(start: int, route: _Route) -> int:
    return len(route) - (route[0][0] == start)


def _routes(start: int, cells: Collection[int], most_ends: int | None = None) -> Iterator[_Route]:
    """Yields routes up or down, with or without the near cells first, to any end that serves."""
    near = sorted(cell for cell in cells if is_in_reach(start, cell))
    far = [cell for cell in cells if cell not in near]
    if near and not far:
        yield [(start, near)]
    for first, others in (([], cells), ([(start, near)] if near else [], far)):
        for is_descending in (False, True) if others else ():
            *stops, (_, last) = ((group[0], group) for group in _groups(others, is_descending))
            for position in range(last[0], last[-1] - MAX_DISPLACEMENT - 1, -1)[:most_ends]:
                yield [*first, *stops, (position, last)]


def _groups(cells: Iterable[int], is_descending: bool) -> list[list[int]]:
    groups: list[list[int]] = []
    for cell in sorted(cells, reverse=is_descending):
        if not groups or abs(cell - groups[-1][0]) > MAX_DISPLACEMENT:
            groups.append([])
        groups[-1].append(cell)
    return list(map(sorted, groups))
