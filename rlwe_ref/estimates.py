"""Whether a parameter set is any good: how often it fails, and what breaking it costs."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rlwe_ref.distribution import noise_distribution
from rlwe_ref.failure import RESOLUTION, bit_failures, can_fail
from rlwe_ref.knuth_yao import statistical_distance
from rlwe_ref.noise import Gaussian
from rlwe_ref.params import Params
from rlwe_ref.security import core_svp_bits, primal_block_size


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Probabilities are over random keys and seeds, and are 0 only if nothing can go wrong."""

    failure_per_bit: float  # for a random message; 2^−400 stands for that or less
    failure_per_message: float  # an upper bound, for any message
    block_size: int  # BKZ's β in the primal attack
    security_bits: int  # core-SVP: an estimate and no guarantee
    statistical_distance: float  # of one sample from the ideal noise


@cache
def estimate(params: Params) -> Estimate:
    """The set's failure probability and security.

    >>> from rlwe_ref import preset
    >>> figures = estimate(preset("rlwe256"))
    >>> f"{figures.failure_per_message:.1%} of messages, {figures.security_bits} bits"
    '0.9% of messages, 65 bits'
    """
    noise, failures = params.noise, bit_failures(params)
    floor = RESOLUTION if can_fail(params) else 0.0
    block_size = primal_block_size(params.n, params.q, noise_distribution(noise).variance)
    return Estimate(
        failure_per_bit=max(float(failures.mean()), floor),
        failure_per_message=min(float(np.maximum(failures.max(axis=1), floor).sum()), 1.0),
        block_size=block_size,
        security_bits=core_svp_bits(block_size),
        statistical_distance=statistical_distance(noise) if isinstance(noise, Gaussian) else 0.0,
    )
