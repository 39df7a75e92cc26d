"""Places as few reductions as it can find, following the range of each value of a pass.

This is a beam search: a state survives if no other is both cheaper and smaller. Its result is
only a proposal, which `listing` proves again step by step.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from codegen.plan.fast.network import Gate, Kind, Pass
from codegen.plan.fast.ranges import NoProofError, Range, Reduction, barrett_of, fold_of, hull

BEAM_WIDTH = 24


class Place(NamedTuple):
    """Before a layer of a pass. One past its last layer means before the store."""

    pass_index: int
    layer: int
    value: int


class _State(NamedTuple):
    cycles: int
    values: tuple[Range, ...]
    placed: tuple[tuple[Place, Reduction], ...]


def place_reductions(
    passes: Sequence[Pass], inputs: Range, q: int, finish: Callable[[Sequence[Range]], int | None]
) -> dict[Place, Reduction]:
    """`finish` gives the cycles that a column's final ranges still cost, or None to reject them."""
    states = [_State(0, (inputs,), ())]
    for index, current in enumerate(passes):
        runs = current.shape.n // current.shape.size
        states = [
            state._replace(values=current.loaded or state.values * current.shape.size)
            for state in states
        ]
        for layer, gates in enumerate(current.layers):
            for gate in gates:
                at = Place(index, layer, gate.a)
                states = _best([s for old in states for s in _through(old, gate, at, runs, q)])
        if index + 1 < len(passes):
            at = Place(index, len(current.layers), 0)
            states = _best([s for old in states for s in _stored(old, at, runs, q)])
    costs = [(state, finish(state.values)) for state in states]
    finished = [(state.cycles + runs * cost, state) for state, cost in costs if cost is not None]
    if not finished:
        raise NoProofError
    return dict(min(finished, key=lambda entry: entry[0])[1].placed)


@cache
def _choices(x: Range, q: int) -> tuple[tuple[Reduction | None, Range], ...]:
    """Doing nothing, and then each reduction that gains something over the cheaper ones."""
    choices: list[tuple[Reduction | None, Range]] = [(None, x)]
    for reduction in (fold_of(x, q), barrett_of(q)):
        reduced = reduction.apply(x)
        if reduced.magnitude < choices[-1][1].magnitude:
            choices.append((reduction, reduced))
    return tuple(choices)


def _through(state: _State, gate: Gate, at: Place, runs: int, q: int) -> Iterator[_State]:
    # A value that is only multiplied may be as large as it likes.
    a_choices, b_choices = (_choices(state.values[x], q) for x in (gate.a, gate.b))
    if gate.kind is Kind.SCALE:
        a_choices = a_choices[:1]
    if gate.kind in (Kind.SCALE, Kind.FORWARD):
        b_choices = b_choices[:1]
    for (on_a, a), (on_b, b) in product(a_choices, b_choices):
        if outputs := gate.apply(a, b):
            values = list(state.values)
            values[gate.a], values[gate.b] = outputs
            yield _next(state, values, at, runs, {gate.b: on_b, gate.a: on_a})


def _stored(state: _State, at: Place, runs: int, q: int) -> Iterator[_State]:
    """The next pass cannot tell these values apart, so it can pay to reduce the largest ones."""
    choices = [_choices(x, q) for x in state.values]
    least = max(each[-1][1].magnitude for each in choices)
    for limit in sorted({x.magnitude for each in choices for _, x in each}):
        if limit >= least:
            taken = [next(c for c in each if c[1].magnitude <= limit) for each in choices]
            reductions = {value: reduction for value, (reduction, _) in enumerate(taken)}
            yield _next(state, [hull(x for _, x in taken)], at, runs, reductions)


def _next(
    state: _State, values: list[Range], at: Place, runs: int, chosen: dict[int, Reduction | None]
) -> _State:
    cycles, placed = state.cycles, state.placed
    for value, reduction in chosen.items():
        if reduction:
            cycles += runs * reduction.cycles
            placed += ((Place(at.pass_index, at.layer, value), reduction),)
    return _State(cycles, tuple(values), placed)


def _best(states: list[_State]) -> list[_State]:
    sized = [(s.cycles, sum(x.low**2 + x.high**2 for x in s.values), s) for s in states]
    front: list[_State] = []
    smallest = float("inf")
    for _, size, state in sorted(sized, key=lambda entry: entry[:2]):
        if size < smallest:
            front.append(state)
            smallest = size
    # The smallest stays too, as the one most likely to get through.
    return front if len(front) <= BEAM_WIDTH else [*front[: BEAM_WIDTH - 1], front[-1]]
