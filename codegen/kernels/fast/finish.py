"""From the ranges that the last layer leaves to the range that the caller wants."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from codegen.kernels.fast.ranges import (
    Lift,
    Range,
    Reduction,
    barrett_of,
    fold_of,
    hull,
    unsigned_barretts,
)


class Output(Enum):
    SIGNED = auto()
    UNSIGNED = auto()
    CANONICAL = auto()


class Finish(NamedTuple):
    """Holds a multiple of q that raises all values of a column, and the reductions of each."""

    bias: int
    chains: tuple[tuple[Reduction, ...], ...]

    @property
    def cycles(self) -> int:
        return sum(step.cycles for chain in self.chains for step in chain)


def finish_of(values: Sequence[Range], output: Output, q: int, *, may_raise: bool) -> Finish | None:
    """Returns the cheapest finish, if any. Raising is almost free after forward butterflies."""
    outputs, count = hull(values), len(values)
    if output is Output.SIGNED:
        return Finish(0, ((),) * count)
    if output is Output.UNSIGNED:
        bias = _bias_into(Range(0, (1 << 16) - 1), outputs, q)
        return None if bias is None else Finish(bias, ((),) * count)
    ways = [Finish(0, tuple(to_canonical(x, q) for x in values))]
    for reduction in unsigned_barretts(q) if may_raise else ():
        if (bias := _bias_into(reduction.domain, outputs, q)) is not None:
            ways.append(Finish(bias, ((reduction,),) * count))
    return min(ways, key=lambda way: way.cycles)


@cache
def to_canonical(x: Range, q: int) -> tuple[Reduction, ...]:
    """Returns the cheapest signed reductions that bring a range into [0, q)."""
    barrett = barrett_of(q)
    chains = (_halvings(x, q), (barrett, *_halvings(barrett.apply(x), q)))
    return min(chains, key=lambda chain: sum(step.cycles for step in chain))


def _halvings(x: Range, q: int) -> tuple[Reduction, ...]:
    if -q <= x.low and x.high < q:
        return (Lift(q),) if x.low < 0 else ()
    fold = fold_of(x, q)
    return (fold, *_halvings(fold.apply(x), q))


def _bias_into(target: Range, x: Range, q: int) -> int | None:
    bias = -((x.low - target.low) // q) * q
    return bias if x.high + bias <= target.high else None
