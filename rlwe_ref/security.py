"""The core-SVP cost of the primal attack (Alkim, Ducas, Pöppelmann and Schwabe, 2016).

m samples embed a secret of n values in a lattice of dimension d = n + m + 1. Under the geometric
series assumption, BKZ with block size β finds it once σ·√β ≤ δ^(2β − d − 1) · q^(m/d). The cost
counted is one call to a classical sieve in dimension β.
"""

import math

import numpy as np

LEFT_OUT = "dual and hybrid attacks (strongest on binary noise), and those on the implementation"
SMALLEST_BLOCK = 50  # the formula for δ does not hold below this, and a laptop does BKZ-50 anyway


def primal_block_size(n: int, q: int, variance: float, rank: int = 1) -> int:
    """Returns the least β that succeeds, or else the whole lattice's dimension.

    The secret is `rank` polynomials, and a ciphertext gives one more than that as samples.
    """
    largest = (2 * rank + 1) * n + 1
    sizes = range(SMALLEST_BLOCK, largest)
    return next((beta for beta in sizes if primal_succeeds(beta, n, q, variance, rank)), largest)


def primal_succeeds(beta: int, n: int, q: int, variance: float, rank: int = 1) -> bool:
    """Says whether this block size is enough, with the best number of samples."""
    samples = np.arange(1, (rank + 1) * n + 1)
    dimension = rank * n + samples + 1
    log_volume = samples / dimension * math.log(q)
    reach = (2 * beta - dimension - 1) * _log_root_hermite_factor(beta) + log_volume
    return bool(np.any((math.log(variance * beta) / 2 <= reach) & (beta <= dimension)))


def core_svp_bits(block_size: int) -> int:
    """Returns 0.292·β, rounded down."""
    return 292 * block_size // 1000


def least_block_size(bits: int) -> int:
    """Inverts `core_svp_bits`."""
    return -(-1000 * bits // 292)


def _log_root_hermite_factor(beta: int) -> float:
    power = math.log(math.pi * beta) / beta + math.log(beta / (2 * math.pi * math.e))
    return power / (2 * beta - 2)
