"""Key streams made to order, for Knuth-Yao walks that no seed would find."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from codegen.kernels.walk_budget import GROUP
from rlwe_ref import Gaussian
from rlwe_ref.knuth_yao import (
    COLUMNS,
    FIRST_TABLE_BITS,
    SECOND_TABLE_BITS,
    bytes_reaching,
    probability_matrix,
)
from rlwe_ref.streams import bits_of


class Stage(Enum):
    FIRST_TABLE = "first table"
    SECOND_TABLE = "second table"
    SCAN = "scan"


class End(NamedTuple):
    """Says where a walk ends: at a leaf, or at an inner node of the last column, which gives 0."""

    column: int
    distance: int
    magnitude: int

    @property
    def further_bytes(self) -> int:
        """The bytes that the walk takes after its first."""
        return self.column // 8

    @property
    def stage(self) -> Stage:
        if self.column < FIRST_TABLE_BITS:
            return Stage.FIRST_TABLE
        in_table = self.column < FIRST_TABLE_BITS + SECOND_TABLE_BITS
        return Stage.SECOND_TABLE if in_table else Stage.SCAN


@cache
def all_ends(noise: Gaussian) -> tuple[End, ...]:
    """Returns every way that a walk can end, the shallowest first."""
    tree = probability_matrix(noise).tree
    leaves = [End(c, d, row) for c, level in enumerate(tree) for d, row in enumerate(level.leaves)]
    first = len(tree[-1].leaves)
    return (*leaves, *(End(COLUMNS - 1, first + d, 0) for d in range(tree[-1].inner_nodes)))


@lru_cache(maxsize=1024)
def _path_to(noise: Gaussian, end: End, spare_bits: int) -> bytes:
    *whole, last = bytes_reaching(probability_matrix(noise), end.column, end.distance)
    return bytes([*whole, last | (spare_bits << (end.column % 8 + 1) & 0xFF)])


def stream_through(
    noise: Gaussian, ends: Sequence[End], signs: Iterable[int], spare_bits: int = 0
) -> bytes:
    """Returns walks to these ends, with a byte of `signs` a group. `spare_bits` go unread."""
    return with_signs(paths_to(noise, ends, spare_bits), signs)


def with_signs(paths: Sequence[bytes], signs: Iterable[int]) -> bytes:
    groups = (b"".join(paths[start : start + GROUP]) for start in range(0, len(paths), GROUP))
    return b"".join(bytes([byte]) + group for group, byte in zip(groups, signs, strict=False))


def paths_to(noise: Gaussian, ends: Iterable[End], spare_bits: int) -> list[bytes]:
    return [_path_to(noise, end, spare_bits) for end in ends]


def batches(paths: Iterable[bytes], n: int, further_bytes: float) -> Iterator[list[bytes]]:
    """Cuts walks into polynomials, each with no more than so many bytes besides the first ones."""
    batch: list[bytes] = []
    left = further_bytes
    for path in paths:
        if batch and (len(batch) == n or len(path) - 1 > left):
            yield batch
            batch, left = [], further_bytes
        batch.append(path)
        left -= len(path) - 1
    yield batch


def table_entries(noise: Gaussian) -> list[bytes]:
    """Returns a walk through each entry of the two look-up tables, with zeros from there on."""
    paths = []
    for first, node in enumerate(probability_matrix(noise).first_table):
        for second in range(1 if node.is_leaf else 1 << SECOND_TABLE_BITS):
            start = bytes([first, second])
            (end,) = ends_of(noise, chain([0], start, repeat(0)), 1)
            paths.append(start.ljust(COLUMNS, b"\0")[: end.column // 8 + 1])
    return paths


def ends_of(noise: Gaussian, source: Iterator[int], count: int) -> list[End]:
    """Returns where the first walks of a stream end."""
    tree, ends = probability_matrix(noise).tree, []
    for index in range(count):
        if index % GROUP == 0:
            next(source)
        distance = 0
        for column, bit in zip(range(COLUMNS), bits_of(source), strict=False):
            position, leaves = 2 * distance + bit, tree[column].leaves
            distance = position - len(leaves)
            if distance < 0:
                break
        ends.append(End(column, position, leaves[position] if distance < 0 else 0))
    return ends


@cache
def first_end(noise: Gaussian, stage: Stage) -> End:
    return next(end for end in all_ends(noise) if end.stage is stage)


@cache
def shallowest(noise: Gaussian) -> dict[int, End]:
    """Returns the first end that gives each magnitude."""
    return {end.magnitude: end for end in reversed(all_ends(noise))}
