"""Whether a parameter set is any good: how often it fails, and what breaking it costs."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rlwe_ref.distribution import Masses, noise_distribution, rounding_distribution
from rlwe_ref.errors import ParameterError, plain, quoted
from rlwe_ref.failure import RESOLUTION, bit_failures, can_fail, kem_bit_failures
from rlwe_ref.knuth_yao import statistical_distance
from rlwe_ref.mlkem.params import KemParams
from rlwe_ref.noise import Binomial, Gaussian, Noise
from rlwe_ref.params import Params
from rlwe_ref.security import core_svp_bits, primal_block_size

LARGEST_DIMENSION = 4096  # rank times n


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Probabilities are over random keys and seeds, and are 0 only if nothing can go wrong."""

    failure_per_bit: float  # for a random message; 2^−400 stands for that or less
    failure_per_message: float  # an upper bound, for any message
    block_size: int  # BKZ's β in the primal attack
    security_bits: int  # core-SVP: an estimate and no guarantee
    statistical_distance: float  # of one sample from the ideal noise


def estimate(params: Params | KemParams, rank: int = 1) -> Estimate:
    """Estimates the failure probability and security of a Ring-LWE set, or an ML-KEM level.

    >>> from rlwe_ref import preset
    >>> figures = estimate(preset("rlwe256"))
    >>> f"{figures.failure_per_message:.1%} of messages, {figures.security_bits} bits"
    '0.9% of messages, 65 bits'

    With a `rank`, they are those of the same scheme over a module: its secrets are vectors of that
    many polynomials, and its global polynomial is a square matrix.

    >>> estimate(Params(256, 7681, Binomial(4)), rank=3).security_bits
    179
    """
    if not isinstance(params, Params | KemParams):
        raise ParameterError(f"{quoted(params)} is not a parameter set; take one from preset()")
    rank = plain(rank)
    if type(rank) is not int or not 1 <= rank * params.n <= LARGEST_DIMENSION:
        most = LARGEST_DIMENSION // params.n
        raise ParameterError(f"rank = {quoted(rank)} is not supported; use 1 to {most}")
    if isinstance(params, KemParams):
        if rank != 1:
            raise ParameterError(f"{params} has its own rank, {params.k}; leave the rank out")
        return _estimate_kem(params)
    if rank != 1 and params.is_binary:
        raise ParameterError("a module needs Gaussian or binomial noise; leave the rank out")
    return _estimate_lpr(params, rank)


@cache
def _estimate_lpr(params: Params, rank: int) -> Estimate:
    floor = RESOLUTION if can_fail(params, rank) else 0.0
    variance = noise_distribution(params.noise).variance
    block_size = primal_block_size(params.n, params.q, variance, rank)
    return _figures(bit_failures(params, rank), floor, block_size, params.noise)


@cache
def weakest_variance(eta1: int, eta2: int, width: int) -> float:
    """Returns that of a key's noise, or of a ciphertext's errors and rounding if that is less.

    The ciphertext's secret y then counts as no wider than its errors, which errs on the low side.
    """
    secret, error = (noise_distribution(Binomial(eta)) for eta in (eta1, eta2))
    return min(secret.variance, error.variance + rounding_distribution(KemParams.q, width).variance)


@cache
def _estimate_kem(params: KemParams) -> Estimate:
    variance = weakest_variance(params.eta1, params.eta2, max(params.du, params.dv))
    block_size = primal_block_size(params.n, params.q, variance, params.k)
    return _figures(kem_bit_failures(params), RESOLUTION, block_size, Binomial(params.eta1))


def _figures(failures: Masses, floor: float, block_size: int, noise: Noise) -> Estimate:
    return Estimate(
        failure_per_bit=max(float(failures.mean()), floor),
        failure_per_message=min(float(np.maximum(failures.max(axis=1), floor).sum()), 1.0),
        block_size=block_size,
        security_bits=core_svp_bits(block_size),
        statistical_distance=statistical_distance(noise) if isinstance(noise, Gaussian) else 0.0,
    )
