"""The sampler of fixed time behind a cache, where a look-up has to pass over its whole table."""

import math
import struct
from dataclasses import dataclass
from fractions import Fraction

from codegen.kernels.walk_budget import GROUP, RUN_OUT_LOG2, blocks_for, spare_bytes
from codegen.kernels.walk_tables import Levels, levels_of
from rlwe_ref import Gaussian
from rlwe_ref.streams import BLOCK_BYTES

_ROW = struct.Struct("<4I")
Rows = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Scans:
    """Every walk scans the first rows of leaves. The few that go deeper get a pass each."""

    counts: Rows
    leaves: Rows
    shallow_rows: int
    deep_walks: int
    reaches: tuple[range, ...]  # for each block, the pairs of coefficients that may end in it


def scans_of(noise: Gaussian, n: int) -> Scans:
    levels = levels_of(noise)
    leaves = _rows(levels.leaves)
    best, least_cost = (0, 0), math.inf
    # A magnitude takes the place of its leaf, and must not pass for a deep one.
    for rows in range(noise.bound // _ROW.size + 1, len(leaves) + 1):
        if n * rows >= least_cost:
            break
        walks = most_walks(chance_of_leaves(levels, rows * _ROW.size), n)
        # A row takes about as long to scan as a coefficient.
        if (cost := n * rows + walks * (n + len(leaves))) < least_cost:
            best, least_cost = (rows, walks), cost
    reaches = (_reach(block, spare_bytes(noise, n), n) for block in range(blocks_for(noise, n)))
    return Scans(_rows(levels.counts), leaves, *best, tuple(reaches))


def chance_of_leaves(levels: Levels, first: int) -> Fraction:
    """Bounds the chance that a walk ends in this leaf or a later one."""
    chance, end = Fraction(0), 0
    for level, count in enumerate(levels.counts, 1):
        end += count
        chance += Fraction(min(count, max(0, end - first)), 2**level)
    return chance


def most_walks(chance: Fraction, n: int) -> int:
    """Returns how many of n walks may have this luck, but for a chance of 2^RUN_OUT_LOG2."""
    bound = 1.0  # on the chance of more: the ways to pick one more walk, times all of their luck
    for walks in range(n):
        bound *= (n - walks) / (walks + 1) * float(chance)
        if bound <= 2.0**RUN_OUT_LOG2:
            return walks
    return n


def _reach(block: int, spare: int, n: int) -> range:
    def walks_begun(first_bytes: int) -> int:
        return first_bytes * GROUP // (GROUP + 1)

    least = max(0, walks_begun(block * BLOCK_BYTES - spare) - 1)
    most = min(n, walks_begun((block + 1) * BLOCK_BYTES))
    return range(least // 2, (most + 1) // 2)


def _rows(table: bytes) -> Rows:
    return tuple(_ROW.iter_unpack(table + bytes(-len(table) % _ROW.size)))
