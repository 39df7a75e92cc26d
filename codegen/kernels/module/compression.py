"""Compress_d with no division and no reduction, proven on every value that it can meet.

Compress_d(x) is the top d bits of the fraction of x/q, rounded. A fraction does not change with a
multiple of q, so x may be unreduced. For x = lo + 256·hi it is lo·(1/q) + hi·(256/q) in fixed
point, where the integer part overflows away. The plan takes the fewest bytes that are exact.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from codegen.kernels.contract import Range
from codegen.kernels.fast.ranges import NoProofError
from codegen.kernels.module.sizes import Sizes

_MOST_BYTES = 4  # that the template has registers for


class Term(NamedTuple):
    """Describes one multiplication. Its low byte is left out if `place` is −1."""

    factor: int
    source: Literal["lo", "hi"]
    place: int  # the byte of the fraction that it is added at


@dataclass(frozen=True)
class Fraction:
    width: int
    length: int  # in bytes
    terms: tuple[Term, ...]  # those with the same factor are together
    start: int  # what they are added to: the rounding, and what makes hi unsigned


@dataclass(frozen=True)
class CompressionPlan:
    sizes: Sizes
    inputs: Range
    fractions: tuple[Fraction, ...]

    @property
    def least_high_byte(self) -> int:
        return self.inputs.low >> 8

    @staticmethod
    def period(width: int) -> int:
        """Returns the fewest fields that fill whole bytes."""
        return 8 // math.gcd(8, width)


def compression_plan(sizes: Sizes, inputs: Range) -> CompressionPlan:
    fractions = tuple(fraction_of(sizes.q, width, inputs) for width in sizes.widths)
    return CompressionPlan(sizes, inputs, fractions)


def fraction_of(q: int, width: int, inputs: Range) -> Fraction:
    for length in range(2, _MOST_BYTES + 1):
        for hidden in (0, 1):  # a byte of the constants that only its carries are kept of
            terms = tuple(sorted(_terms(q, length, hidden)))
            if (start := _start(q, width, inputs, length, terms)) is not None:
                return Fraction(width, length, terms, start)
    raise NoProofError


def _terms(q: int, length: int, hidden: int) -> Iterator[Term]:
    one = 256 ** (length + hidden)
    weights: dict[Literal["lo", "hi"], int] = {"lo": 1, "hi": 256}
    for source, weight in weights.items():
        constant = (weight * one + q // 2) // q
        for index, factor in enumerate(constant.to_bytes(length + hidden, "little")):
            if factor:
                yield Term(factor, source, index - hidden)


def _start(q: int, width: int, inputs: Range, length: int, terms: tuple[Term, ...]) -> int | None:
    """Finds the least start with which every input gives the standard's value, if any does."""
    x, one = np.arange(inputs.low, inputs.high + 1, dtype=np.int64), 256**length
    step = one >> width
    sources = {"lo": x & 255, "hi": (x >> 8) - (inputs.low >> 8)}
    total = sum((sources[t.source] * t.factor << 8 * (t.place + 1)) >> 8 for t in terms)
    lacking = (((x << width) + q // 2) // q * step - total) % one
    around_first = (lacking - lacking[0] + one // 2) % one - one // 2
    if around_first.max() - around_first.min() >= step:
        return None
    return int((lacking[0] + around_first.max()) % one)
