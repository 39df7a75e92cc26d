"""How much of its stream a Knuth-Yao sampler of fixed time reads."""

from functools import cache

import numpy as np

from rlwe_ref import Gaussian
from rlwe_ref.knuth_yao import probability_matrix
from rlwe_ref.streams import BLOCK_BYTES

GROUP = 8  # walks to a byte of signs
RUN_OUT_LOG2 = -90  # for a polynomial; Liu et al. allow each sample this distance from a Gaussian


def least_bytes(n: int) -> int:
    """Returns the bytes that a polynomial takes if every walk ends in its first byte."""
    return n + n // GROUP


def chance_of_running_out(noise: Gaussian, n: int, blocks: int) -> float:
    """Returns the chance that n walks and their signs need more than this many blocks."""
    spare = blocks * BLOCK_BYTES - least_bytes(n)
    return float(_further_bytes(noise, n)[spare + 1 :].sum()) if spare >= 0 else 1.0


@cache
def blocks_for(noise: Gaussian, n: int) -> int:
    """Returns the fewest blocks that run out with a chance of at most 2^RUN_OUT_LOG2."""
    blocks = least_bytes(n) // BLOCK_BYTES
    while chance_of_running_out(noise, n, blocks) > 2.0**RUN_OUT_LOG2:
        blocks += 1
    return blocks


def spare_bytes(noise: Gaussian, n: int) -> int:
    """Returns the bytes that a polynomial's walks may take besides their first ones."""
    return blocks_for(noise, n) * BLOCK_BYTES - least_bytes(n)


@cache
def _further_bytes(noise: Gaussian, n: int) -> np.ndarray:
    """Entry k is the chance that n walks take k bytes besides their first ones.

    Floats are precise enough, since a convolution only adds and multiplies positive numbers.
    """
    tree = probability_matrix(noise).tree
    going = [tree[level - 1].inner_nodes / 2**level for level in range(8, len(tree), 8)]
    chances = -np.diff([1.0, *going, 0.0])
    for _ in range(n.bit_length() - 1):  # n is a power of two
        chances = np.trim_zeros(np.convolve(chances, chances), "b")
    return chances
