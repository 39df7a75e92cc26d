"""Finds the module with the shortest ciphertext that meets the bounds on security and failure."""

import math
from functools import cache
from itertools import groupby, product, starmap

from codegen.search.bounds import Bounds
from rlwe_ref import Binomial
from rlwe_ref.distribution import noise_distribution, rounding_distribution
from rlwe_ref.estimates import weakest_variance
from rlwe_ref.failure import RESOLUTION
from rlwe_ref.mlkem.params import LIMITS, KemParams
from rlwe_ref.security import SMALLEST_BLOCK, least_block_size, primal_succeeds

_N, _Q = KemParams.n, KemParams.q
_SLACK = 4  # the factor by which the rough failure rate may be too high


def smallest_module(bounds: Bounds) -> KemParams | None:
    """Returns it, though it may be a level. Of each size and rank only the likeliest is tried."""
    if bounds.failure < _N * RESOLUTION:  # the estimate gets no lower
        return None
    every = starmap(KemParams, product(*(range(1, most + 1) for most in LIMITS.values())))
    rated = {p: rough_failure(p) for p in every if _is_secure(p, bounds.bits)}
    likely = [params for params, failure in rated.items() if failure <= _SLACK * bounds.failure]
    alike = (group for _, group in groupby(sorted(likely, key=_costs), key=_costs))
    return next(filter(bounds.hold_for, (min(g, key=rated.__getitem__) for g in alike)), None)


def rough_failure(params: KemParams) -> float:
    """Takes the sum of products to be normal. Its tails are heavier, so this is mostly too low."""
    secret, error = _variance(params.eta1), _variance(params.eta2)
    products = params.k * _N * secret * (secret + error + _rounding(params.du)[0])
    deviation, most_rounding = math.sqrt(products + error), _rounding(params.dv)[1]
    if (margin := (_Q / 4 - most_rounding) / deviation) <= 0:
        return 1
    # The rounding of v is uniform, and only this share of it is near enough to its end to count.
    share = 1 / (1 + 2 * most_rounding * max(margin, 2) / deviation)
    return min(1, _N * share * math.erfc(margin / math.sqrt(2)))


def _costs(params: KemParams) -> tuple[int, int]:
    return params.ciphertext_bytes, params.k


def _is_secure(params: KemParams, bits: int) -> bool:
    variance = weakest_variance(params.eta1, params.eta2, max(params.du, params.dv))
    return _resists(bits, params.k, variance)


@cache
def _resists(bits: int, rank: int, variance: float) -> bool:
    too_cheap = least_block_size(bits) - 1
    if too_cheap > (2 * rank + 1) * _N:  # the whole lattice is no larger
        return False
    return too_cheap < SMALLEST_BLOCK or not primal_succeeds(too_cheap, _N, _Q, variance, rank)


@cache
def _variance(eta: int) -> float:
    return noise_distribution(Binomial(eta)).variance


@cache
def _rounding(width: int) -> tuple[float, int]:
    """Returns the variance of what compression adds, and the most that it adds."""
    errors = rounding_distribution(_Q, width)
    return errors.variance, errors.last
