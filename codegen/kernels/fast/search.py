"""Places as few reductions as it can find, following the range of each value of a pass.

This is a beam search. A state is judged by its cycles, and by how large the outputs of the pass
would be with no further reduction. The result is only a proposal, which `listing` proves again.
"""

import bisect
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codegen.kernels.fast.network import Gate, Kind, Pass
from codegen.kernels.fast.ranges import (
    Fold,
    NoProofError,
    Range,
    Reduction,
    barrett_of,
    fold_of,
    hull,
)

TOLERANCE = 2  # how many states may beat one on both counts before it is dropped
Matrix = NDArray[np.int64]
_AS_THEY_ARE = np.eye(2, dtype=np.int64)


class Place(NamedTuple):
    """Names a place before a layer of a pass. One past the last layer means before the store."""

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
    """Places reductions. `finish` gives the cycles that final ranges cost, or None to reject."""
    states = [_State(0, (inputs,), ())]
    for index, current in enumerate(passes):
        states = [
            state._replace(values=current.loaded or state.values * current.shape.size)
            for state in states
        ]
        gates = [(layer, gate) for layer, own in enumerate(current.layers) for gate in own]
        outlooks = _outlooks([gate for _, gate in gates], current.shape.size, q)
        for (layer, gate), outlook in zip(gates, outlooks, strict=True):
            at = Place(index, layer, gate.a)
            states = _best(
                [s for old in states for s in _through(old, gate, at, current, q)], outlook
            )
        if index + 1 < len(passes):
            at = Place(index, len(current.layers), 0)
            states = _best(
                [s for old in states for s in _stored(old, at, current, q)], _AS_THEY_ARE
            )
    costs = [(state, finish(state.values)) for state in states]
    finished = [
        (state.cycles + passes[-1].shape.runs * cost, state)
        for state, cost in costs
        if cost is not None
    ]
    if not finished:
        raise NoProofError
    return dict(min(finished, key=lambda entry: entry[0])[1].placed)


@cache
def _choices(x: Range, q: int) -> tuple[tuple[Reduction | None, Range], ...]:
    """Lists no reduction, and then each one that gains something over the cheaper ones."""
    choices: list[tuple[Reduction | None, Range]] = [(None, x)]
    for reduction in (fold_of(x, q), barrett_of(q)):
        reduced = reduction.apply(x)
        if reduced.magnitude < choices[-1][1].magnitude:
            choices.append((reduction, reduced))
    return tuple(choices)


def _through(state: _State, gate: Gate, at: Place, current: Pass, q: int) -> Iterator[_State]:
    # A value that is only multiplied may be as large as it likes.
    a_choices, b_choices = (_choices(state.values[x], q) for x in (gate.a, gate.b))
    if gate.kind is Kind.SCALE:
        a_choices = a_choices[:1]
    if gate.kind in (Kind.SCALE, Kind.FORWARD):
        b_choices = b_choices[:1]
    for (on_a, a), (on_b, b) in itertools.product(a_choices, b_choices):
        if outputs := gate.apply(a, b):
            values = list(state.values)
            values[gate.a], values[gate.b] = outputs
            yield _next(state, values, at, current, {gate.b: on_b, gate.a: on_a})


def _stored(state: _State, at: Place, current: Pass, q: int) -> Iterator[_State]:
    """Yields ways to store. The next pass treats values alike, so reducing the largest can pay."""
    choices = [_choices(x, q) for x in state.values]
    least = max(each[-1][1].magnitude for each in choices)
    for limit in sorted({x.magnitude for each in choices for _, x in each}):
        if limit >= least:
            taken = [next(c for c in each if c[1].magnitude <= limit) for each in choices]
            reductions = {value: reduction for value, (reduction, _) in enumerate(taken)}
            yield _next(state, [hull(x for _, x in taken)], at, current, reductions)


def _next(
    state: _State,
    values: list[Range],
    at: Place,
    current: Pass,
    chosen: dict[int, Reduction | None],
) -> _State:
    cycles, placed = state.cycles, state.placed
    for value, reduction in chosen.items():
        if reduction:
            copies = current.is_low(value) * (2 if isinstance(reduction, Fold) else 1)
            cycles += current.shape.runs * (reduction.cycles + copies)
            placed += ((Place(at.pass_index, at.layer, value), reduction),)
    return _State(cycles, tuple(values), placed)


def _outlooks(gates: list[Gate], size: int, q: int) -> list[Matrix]:
    """Returns, after each gate, the linear map from (magnitudes, 1) to the outputs' magnitudes."""
    outlooks = [np.eye(size + 1, dtype=np.int64)]
    for gate in reversed(gates[1:]):
        step = np.eye(size + 1, dtype=np.int64)
        a, b = step[gate.a].copy(), step[gate.b].copy()
        product = step[size] * (q + q // 7)  # a typical bound, which only guides the search
        step[gate.a], step[gate.b] = {
            Kind.FORWARD: (a + product, a + product),
            Kind.INVERSE: (a + b, product),
            Kind.PLAIN: (a + b, a + b),
            Kind.SCALE: (a, a),  # it must fit first
        }[gate.kind]
        outlooks.append(outlooks[-1] @ step)
    return outlooks[::-1]


def _best(states: list[_State], outlook: Matrix) -> list[_State]:
    if not states:
        raise NoProofError
    magnitudes = np.array([[*(x.magnitude for x in state.values), 1] for state in states])
    sizes = ((magnitudes @ outlook.T) ** 2).sum(axis=1).tolist()
    ranked = sorted(zip(states, sizes, strict=True), key=lambda entry: (entry[0].cycles, entry[1]))
    kept: dict[tuple[Range, ...], _State] = {}
    smallest: list[int] = []
    for state, size in ranked:
        if state.values not in kept and bisect.bisect(smallest, size) < TOLERANCE:
            kept[state.values] = state
            bisect.insort(smallest, size)
    return list(kept.values())
