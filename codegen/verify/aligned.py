"""Polynomials that drive a lazy transform's values to the ends of their ranges.

A sum of random values is seldom large. When the operands of a butterfly are equal or opposite it
often is, and then one of its outputs is zero. So these inputs are made backwards, from a layer
after which most values are zero.
"""

from collections.abc import Iterator
from itertools import cycle
from random import Random

import numpy as np

from rlwe_ref.ntt import Transform, Vector

_MOST_LAYERS = 3  # that a pass merges


def aligned(transform: Transform, random: Random, *, inverse: bool) -> Iterator[Vector]:
    """Yields inputs of the transform or its inverse, for each run of adjacent layers in turn."""
    chance, layers = np.random.default_rng(random.getrandbits(64)), transform.layers
    runs = [
        range(first, first + count)
        for count in range(1, _MOST_LAYERS + 1)
        for first in range(layers - count + 1)
    ]
    for run in cycle(random.sample(runs, len(runs))):
        groups, width = 1 << run.start, 1 << len(run)
        values = chance.integers(transform.q, size=transform.n).reshape(groups, width, -1)
        survivor = chance.integers(width, size=(groups, 1, values.shape[2]))
        values = (values * (survivor == np.arange(width)[:, None])).ravel()
        for layer in range(run.start, layers) if inverse else ():
            values = transform.forward_layer(values, layer)
        for layer in () if inverse else reversed(range(run.stop)):
            values = transform.inverse_layer(values, layer)
        yield values
