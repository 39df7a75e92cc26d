"""The Knuth-Yao sampler of Liu et al.: its matrix, its DDG tree, and Algorithms 2 and 3."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

import mpmath

from rlwe_ref.noise import WORKING_BITS, Gaussian
from rlwe_ref.streams import bits_of

COLUMNS = 109
FIRST_TABLE_BITS = 8
SECOND_TABLE_BITS = 5


class Node(NamedTuple):
    """Names a place in the DDG tree: a leaf with its row, or an inner node with its distance."""

    is_leaf: bool
    value: int


class Level(NamedTuple):
    """Holds a level of the DDG tree: its leaves' rows, from distance 0 on, then inner nodes."""

    leaves: tuple[int, ...]
    inner_nodes: int


@dataclass(frozen=True)
class Matrix:
    """Holds the probability matrix. Row k is P(magnitude = k), in units of 2^−COLUMNS."""

    rows: tuple[int, ...]

    def bit(self, row: int, column: int) -> int:
        return self.rows[row] >> (COLUMNS - 1 - column) & 1

    @cached_property
    def magnitudes(self) -> tuple[Fraction, ...]:
        """The exact distribution of the walk's result. A walk that ends in no row gives 0."""
        others = [Fraction(row, 1 << COLUMNS) for row in self.rows[1:]]
        return (Fraction(1) - sum(others), *others)

    @cached_property
    def tree(self) -> tuple[Level, ...]:
        """The DDG tree, a level for each column: every one in the column is a leaf."""
        levels, inner_nodes = [], 1
        for column in range(COLUMNS):
            leaves = tuple(row for row in reversed(range(len(self.rows))) if self.bit(row, column))
            inner_nodes = 2 * inner_nodes - len(leaves)
            levels.append(Level(leaves, inner_nodes))
        return tuple(levels)

    @cached_property
    def column_bytes(self) -> tuple[bytes, ...]:
        """Each column, with row r in bit r % 8 of byte r // 8."""
        size = (len(self.rows) + 7) // 8
        columns = (sum(1 << row for row in level.leaves) for level in self.tree)
        return tuple(column.to_bytes(size, "little") for column in columns)

    @cached_property
    def first_table(self) -> tuple[Node, ...]:
        """Where the walk is after one byte."""
        return self._table(0, range(FIRST_TABLE_BITS))

    @cached_property
    def second_table(self) -> tuple[tuple[Node, ...], ...]:
        """Where the walk is five bits later, indexed by the distance and then by those bits."""
        columns = range(FIRST_TABLE_BITS, FIRST_TABLE_BITS + SECOND_TABLE_BITS)
        distances = range(self.tree[FIRST_TABLE_BITS - 1].inner_nodes)
        return tuple(self._table(distance, columns) for distance in distances)

    def walk(self, distance: int, columns: range, bits: Iterable[int]) -> Node:
        """Runs the loops of Algorithm 2 over some columns, scanning bit by bit."""
        for column, random_bit in zip(columns, bits, strict=False):
            distance = 2 * distance + random_bit
            for row in reversed(range(len(self.rows))):
                distance -= self.bit(row, column)
                if distance == -1:
                    return Node(True, row)
        return Node(False, distance)

    def _table(self, distance: int, columns: range) -> tuple[Node, ...]:
        indices = range(1 << len(columns))
        return tuple(self.walk(distance, columns, bits_of(iter([index]))) for index in indices)


@cache
def probability_matrix(noise: Gaussian) -> Matrix:
    """Returns the true probabilities up to the tail cut, each cut after `COLUMNS` places."""
    kept = _true_magnitudes(noise)[: noise.bound + 1]
    return Matrix(tuple(math.floor(probability * (1 << COLUMNS)) for probability in kept))


def statistical_distance(noise: Gaussian) -> float:
    """Returns how far one sample of the walk is from the true discrete Gaussian."""
    pairs = zip_longest(_true_magnitudes(noise), probability_matrix(noise).magnitudes, fillvalue=0)
    return math.fsum(abs(float(true - sampled)) for true, sampled in pairs) / 2


@cache
def _true_magnitudes(noise: Gaussian) -> tuple[Fraction, ...]:
    """Entry 0 is ρ(0)/S and entry k is 2ρ(k)/S, where S sums ρ over Z."""
    with mpmath.workprec(WORKING_BITS):
        sigma = mpmath.mpf(noise.deviation.numerator) / noise.deviation.denominator
        # Beyond 24σ the terms are below 2^−400.
        rho = [mpmath.exp(-(k**2) / (2 * sigma**2)) for k in range(2 * noise.bound + 3)]
        weights = [rho[0], *(2 * value for value in rho[1:])]
        total = mpmath.fsum(weights)
        scaled = (int(mpmath.ldexp(weight / total, WORKING_BITS)) for weight in weights)
        return tuple(Fraction(value, 1 << WORKING_BITS) for value in scaled)


def algorithm_2(matrix: Matrix, source: Iterator[int]) -> int:
    """Draws a magnitude by the plain walk, which defines the result. It starts on a fresh byte."""
    node = matrix.walk(0, range(COLUMNS), bits_of(source))
    return node.value if node.is_leaf else 0


def algorithm_3(matrix: Matrix, source: Iterator[int]) -> int:
    """Draws the same magnitude from the same bytes, by two tables and byte-wise scanning."""
    node = matrix.first_table[next(source)]
    if node.is_leaf:
        return node.value
    byte = next(source)
    node = matrix.second_table[node.value][byte % (1 << SECOND_TABLE_BITS)]
    if node.is_leaf:
        return node.value

    distance = node.value
    unused = (byte >> position & 1 for position in range(SECOND_TABLE_BITS, 8))
    columns = matrix.column_bytes[FIRST_TABLE_BITS + SECOND_TABLE_BITS :]
    for column, random_bit in zip(columns, chain(unused, bits_of(source)), strict=False):
        distance = 2 * distance + random_bit
        for index, eight_rows in reversed(list(enumerate(column))):
            if eight_rows == 0:
                continue
            if distance < eight_rows.bit_count():
                rows = [8 * index + bit for bit in reversed(range(8)) if eight_rows >> bit & 1]
                return rows[distance]
            distance -= eight_rows.bit_count()
    return 0


def bytes_reaching(matrix: Matrix, column: int, distance: int) -> bytes:
    """Returns stream bytes that lead a walk to a chosen node, as a seed almost never would.

    `distance` counts along the level of `column`: first its leaves, then its inner nodes.
    """
    path = 0
    for level in range(column, -1, -1):
        distance, random_bit = divmod(distance, 2)
        path |= random_bit << level
        if level:
            distance += len(matrix.tree[level - 1].leaves)
    return path.to_bytes(column // 8 + 1, "little")
