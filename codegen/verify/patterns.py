"""Inputs whose every value is at one of two limits."""

from collections.abc import Iterator
from random import Random

from codegen.verify.cases import Values


def extremes(random: Random, length: int, low: int, high: int) -> Iterator[Values]:
    """Yields patterns of two values, which line up with the butterflies of each layer in turn."""
    yield (high,) * length
    yield tuple(random.choices((low, high), k=length))
    yield (low,) * length
    for bit in random.sample(range(length.bit_length() - 1), length.bit_length() - 1):
        yield tuple(high if i >> bit & 1 else low for i in range(length))
        yield tuple(low if i >> bit & 1 else high for i in range(length))
    while True:
        yield tuple(random.choices((low, high), k=length))
