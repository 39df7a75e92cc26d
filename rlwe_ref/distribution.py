"""Distributions on the integers, with tails that stay accurate far below a float's precision.

Convolution here only multiplies and adds non-negative numbers, so each mass keeps its relative
accuracy however small it is. An FFT would bury everything below 2^−50 in rounding error.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rlwe_ref.knuth_yao import probability_matrix
from rlwe_ref.noise import Binomial, Gaussian, Noise

Masses = NDArray[np.float64]

# Smaller masses are dropped, so that no product is a (very slow) subnormal number. In a sum of
# 2^13 terms over 2^23 residues, all that is dropped stays below 2^−460.
NEGLIGIBLE = 2.0**-500
_CHUNK = 2048  # fits the processor's first cache, and is too short for BLAS to start threads


@dataclass(frozen=True, eq=False)
class Distribution:
    """The value `first + i` has probability `masses[i]`."""

    first: int
    masses: Masses

    @property
    def values(self) -> NDArray[np.int64]:
        return np.arange(self.first, self.last + 1, dtype=np.int64)

    @property
    def last(self) -> int:
        return self.first + len(self.masses) - 1

    @property
    def variance(self) -> float:
        mean = np.sum(self.values * self.masses)
        return float(np.sum((self.values - mean) ** 2 * self.masses))

    def shifted(self, amount: int) -> "Distribution":
        return Distribution(self.first + amount, self.masses)

    def negated(self) -> "Distribution":
        return Distribution(-self.last, self.masses[::-1])

    def times(self, other: "Distribution") -> "Distribution":
        """Returns the product of two independent samples."""
        products = np.outer(self.values, other.values).ravel()
        first = int(products.min())
        return _trimmed(first, _tally(products - first, np.outer(self.masses, other.masses)))

    def plus(self, other: "Distribution", q: int) -> "Distribution":
        """Returns the sum of two independent samples, modulo q."""
        masses = np.zeros(len(self.masses) + len(other.masses) - 1)
        for start in range(0, len(other.masses), _CHUNK):
            part = np.convolve(self.masses, other.masses[start : start + _CHUNK])
            masses[start : start + len(part)] += part
        return Distribution(self.first + other.first, masses).modulo(q)

    def doubled(self, q: int) -> "Distribution":
        """Computes `self.plus(self, q)` in half the time, since each pair of chunks meets twice."""
        masses = np.zeros(2 * len(self.masses) - 1)
        for start in range(0, len(self.masses), _CHUNK):
            chunk, later = self.masses[start : start + _CHUNK], self.masses[start + _CHUNK :]
            part = np.convolve(np.concatenate([chunk, 2 * later]), chunk)
            masses[2 * start : 2 * start + len(part)] += part
        return Distribution(2 * self.first, masses).modulo(q)

    def repeated(self, count: int, q: int) -> "Distribution":
        """Returns the sum of `count` independent samples, modulo q, by doubling and adding."""
        total = single = self.modulo(q)
        for digit in f"{count:b}"[1:]:
            total = total.doubled(q)
            total = total.plus(single, q) if digit == "1" else total
        return total

    def modulo(self, q: int) -> "Distribution":
        """Returns the residues, as their representatives nearest to zero."""
        residues = (self.values + q // 2) % q - q // 2
        first = int(residues.min())
        return _trimmed(first, _tally(residues - first, self.masses))


def noise_distribution(noise: Noise) -> Distribution:
    """Returns what the sampler really gives. For a Gaussian that is the matrix, not the ideal."""
    if isinstance(noise, Gaussian):
        zero, *magnitudes = map(float, probability_matrix(noise).magnitudes)
        side = [mass / 2 for mass in magnitudes]
        return _trimmed(-len(side), np.array([*reversed(side), zero, *side]))
    if isinstance(noise, Binomial):
        counts = [math.comb(2 * noise.k, ones) for ones in range(2 * noise.k + 1)]
        return Distribution(-noise.k, np.array(counts) / 4.0**noise.k)
    return Distribution(0, np.array([0.5, 0.5]))


def rounding_distribution(q: int, bits: int) -> Distribution:
    """Returns what a uniform value modulo q gains when rounded to `bits` bits and scaled back."""
    values = np.arange(q)
    rounded = ((values << bits) + q // 2) // q
    errors = ((rounded * q + (1 << bits - 1)) >> bits) - values
    return Distribution(int(errors.min()), np.bincount(errors - errors.min()) / q)


def _tally(indices: NDArray[np.int64], masses: Masses) -> Masses:
    return np.asarray(np.bincount(indices, masses.ravel()), dtype=np.float64)


def _trimmed(first: int, masses: Masses) -> Distribution:
    masses = np.where(masses < NEGLIGIBLE, 0.0, masses)
    support = np.flatnonzero(masses)
    return Distribution(first + int(support[0]), masses[support[0] : support[-1] + 1])
