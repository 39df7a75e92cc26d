"""Quick figures that say which moduli are worth the exact estimate.

Security falls as q grows, and so does the failure rate. So a degree and a noise meet both bounds
on one interval of moduli, whose two ends are found here.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

import numpy as np

from rlwe_ref.distribution import Masses, noise_distribution
from rlwe_ref.failure import RESOLUTION
from rlwe_ref.noise import Noise
from rlwe_ref.params import LARGEST_NARROW
from rlwe_ref.security import SMALLEST_BLOCK, least_block_size, primal_succeeds

_SLACK = 0.97  # lets through the moduli on which the approximation might be wrong
_TILTS = np.geomspace(1e-4, 30, 400)  # in units of one over a product's deviation

_distribution = cache(noise_distribution)


def secure_moduli(n: int, noise: Noise, moduli: Sequence[int], bits: int) -> Sequence[int]:
    """Keeps the rising `moduli` at which the attack needs a block size that costs `bits`."""
    too_cheap, variance = least_block_size(bits) - 1, _distribution(noise).variance
    if too_cheap > 3 * n:  # the whole lattice is no larger
        return ()
    if too_cheap < SMALLEST_BLOCK:
        return moduli
    end = bisect_left(moduli, True, key=lambda q: primal_succeeds(too_cheap, n, q, variance))
    return moduli[:end]


def least_modulus(n: int, noise: Noise, failure: float) -> float:
    """Returns a little less than the least q at which a message fails so rarely.

    A coefficient's noise is a sum of n pairs of products, whose tails must end within q/4.
    The saddle-point method gives a tail to a few per cent however far out it is: tilting the
    distribution by e^(t·x) moves its mean there, where the normal approximation is good.
    """
    if failure < n * RESOLUTION:  # the estimate gets no lower, unless nothing can go wrong
        return _SLACK * 4 * n * noise.bound * (noise.bound - _distribution(noise).first)
    if _distribution(noise).variance ** 2 * 2 * n * -math.log(failure) > (LARGEST_NARROW / 4) ** 2:
        return math.inf  # far too wide, and slow to tilt
    tilts, log_moment, mean, variance = _tilted_pair(noise)
    width = tilts * np.sqrt(2 * math.pi * n * variance)
    log_tail = n * (log_moment - tilts * mean) - np.log(np.maximum(width, 2))
    too_likely = log_tail > math.log(failure) - math.log(2 * n)
    return float(_SLACK * 4 * n * mean[too_likely].max(initial=0))


@cache
def _tilted_pair(noise: Noise) -> tuple[Masses, Masses, Masses, Masses]:
    """Returns each tilt t, the log of the mean of e^(t·x), and the tilted mean and variance.

    They are those of one product less another, which is centred whatever the noise.
    """
    sample = _distribution(noise)
    product = sample.times(sample)
    possible = product.masses > 0
    values, logs = product.values[possible].astype(float), np.log(product.masses[possible])
    tilts = _TILTS / math.sqrt(product.variance)

    def tilted(signed: Masses) -> tuple[Masses, Masses, Masses]:
        exponents = np.outer(tilts, signed) + logs
        log_moment = np.logaddexp.reduce(exponents, axis=1)
        weights = np.exp(exponents - log_moment[:, None])
        mean = weights @ signed
        return log_moment, mean, (weights * (signed - mean[:, None]) ** 2).sum(axis=1)

    log_moment, mean, variance = np.add(tilted(values), tilted(-values))
    return tilts, log_moment, mean, variance
