"""The sum of many samples, where it spreads over too many values to convolve them directly.

An FFT gives a distribution only where it is not far below its peak. To *tilt* a distribution is to
multiply each mass by e^(θ·value). That moves the peak, and commutes with convolution. So each
stretch of the tail is computed under a tilt that puts the peak there, and is then tilted back.
"""

import math

import numpy as np

from rlwe_ref.distribution import NEGLIGIBLE, Distribution, Masses

_TRUSTED = 2.0**-16  # of the peak. An FFT's error leaves about seven digits of that
_HALVINGS = 40


def symmetric_sum(term: Distribution, count: int) -> Distribution:
    """Returns the sum of `count` independent samples of a term that is symmetric about zero."""
    reach = _reach(term, count)
    # What lies outside the window wraps round, so it leaves room for the tilted tails too.
    size = 1 << (2 * min(count * term.last, reach + 2 * term.last)).bit_length()
    side, done = np.zeros(reach + 1), 0
    while done <= reach:
        theta = _tilt_to(term, done / count)
        tilted, log_scale = _tilted(term, theta)
        spectrum = np.fft.rfft(np.bincount(term.values % size, tilted, minlength=size))
        total = np.fft.irfft(spectrum**count, size)
        trusted = np.flatnonzero(total[: reach + 1] >= _TRUSTED * total.max())
        stop = max(done, int(trusted.max(initial=0))) + 1
        untilting = np.exp(count * log_scale - theta * np.arange(done, stop))
        side[done:stop], done = np.maximum(total[done:stop], 0) * untilting, stop
    return Distribution(-reach, np.concatenate([side[:0:-1], side]))


def _tilted(term: Distribution, theta: float) -> tuple[Masses, float]:
    """Returns the tilted masses, and the logarithm of what they were divided by to add up to 1."""
    with np.errstate(divide="ignore"):
        logarithms = np.log(term.masses) + theta * term.values
    masses = np.exp(logarithms - logarithms.max())
    return masses / masses.sum(), float(logarithms.max() + np.log(masses.sum()))


def _tilt_to(term: Distribution, mean: float) -> float:
    """Finds the θ that gives a term this mean, by bisection."""
    low, high = 0.0, -math.log(NEGLIGIBLE) / term.last
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_short = _tilted(term, middle)[0] @ term.values < mean
        low, high = (middle, high) if is_short else (low, middle)
    return low


def _reach(term: Distribution, count: int) -> int:
    """Chernoff's bound: the sum passes this value with a negligible chance."""
    thetas = np.geomspace(1e-3, 1e3, 60) / term.last
    bounds = ((count * _tilted(term, t)[1] - math.log(NEGLIGIBLE)) / t for t in thetas)
    return min(math.ceil(min(bounds)), count * term.last)
