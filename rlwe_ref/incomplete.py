"""Incomplete reduction (Liu et al., Section 3.5): values stay below 2^b, not below q.

This is the paper's form, which reduces only when it has to, so that its reductions can be counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rlwe_ref.modular import move_and_add, sams2
from rlwe_ref.ntt import transform_of
from rlwe_ref.ring import NttPoly, Poly


@dataclass
class Reductions:
    """Counts how many times q was added or subtracted, by cause."""

    products: int = 0
    sums: int = 0
    differences: int = 0
    final: int = 0

    @property
    def total(self) -> int:
        return self.products + self.sums + self.differences + self.final


def counted_ntt(a: Poly, shifts: Sequence[int], *, incomplete: bool) -> tuple[NttPoly, Reductions]:
    """Transforms `a` through SAMS2 with these shifts, and counts the reductions that it took."""
    n, q, transform = a.params.n, a.params.q, transform_of(a.params)
    bound = 1 << a.params.bits if incomplete else q
    values, count = list(a), Reductions()
    for node in range(1, transform.blocks):
        layer = node.bit_length() - 1
        half = n >> (layer + 1)
        start = 2 * half * (node - (1 << layer))
        for i in range(start, start + half):
            z = move_and_add(values[i + half], transform.twiddles[node])[-1].total
            product, subtractions = sams2(z, q, shifts, bound)
            count.products += subtractions
            values[i + half], additions = _into_range(values[i] - product, q, bound)
            count.differences += additions
            values[i], subtractions = _into_range(values[i] + product, q, bound)
            count.sums += subtractions
    count.final = sum(value >= q for value in values)
    return NttPoly(a.params, values), count


def _into_range(value: int, q: int, bound: int) -> tuple[int, int]:
    steps = 0
    while not 0 <= value < bound:
        value, steps = value + (q if value < 0 else -q), steps + 1
    return value, steps
