"""The report's section on noise: the sampler's structure, and what it draws against the ideal."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from codegen.explain.example import key_seed
from codegen.report import tree
from codegen.report.drawing import (
    BLUE,
    HALF,
    LIGHT_BLUE,
    ORANGE,
    Picture,
    chart,
    legend_above,
    powers_of_two,
)
from rlwe_ref import Binomial, Gaussian, Params
from rlwe_ref.distribution import Distribution, noise_distribution
from rlwe_ref.knuth_yao import probability_matrix, statistical_distance
from rlwe_ref.sampling import draws
from rlwe_ref.streams import Stream, key_stream

SAMPLES = 100_000


@dataclass(frozen=True)
class Section:
    kind: str  # gaussian, binomial or binary
    tree: Picture | None
    bits: Picture
    histogram: Picture
    tails: Picture | None
    sampled_variance: float
    ideal_variance: float
    distance_bits: float | None  # log2 of the statistical distance from a true Gaussian

    samples = SAMPLES


def section(params: Params) -> Section:
    noise, seed = params.noise, key_seed(params)
    exact, sampled = noise_distribution(noise), sampled_distribution(params)
    if isinstance(noise, Gaussian):
        matrix, ideal = probability_matrix(noise), gaussian(float(noise.deviation), noise.bound)
        structure = tree.ddg_tree(matrix), tree.matrix_bits(matrix)
        tails, distance = _tails(exact, ideal, "ideal"), np.log2(statistical_distance(noise))
        return Section("gaussian", *structure, _histogram(sampled, ideal), tails,
                       sampled.variance, ideal.variance, distance)  # fmt: skip
    bits, histogram = tree.stream_bits(params, seed), _histogram(sampled, exact)
    variances = sampled.variance, exact.variance
    if isinstance(noise, Binomial):
        tails = _tails(exact, gaussian((noise.k / 2) ** 0.5, noise.k + 2), "Gaussian")
        lattice = tree.binomial_lattice(noise.k)
        return Section("binomial", lattice, bits, histogram, tails, *variances, None)
    return Section("binary", None, bits, histogram, None, *variances, None)


def sampled_distribution(params: Params) -> Distribution:
    stream = key_stream(key_seed(params), Stream.R1)
    values = np.array(list(islice(draws(params.noise, stream), SAMPLES)))
    return Distribution(int(values.min()), np.bincount(values - values.min()) / SAMPLES)


def gaussian(sigma: float, reach: int) -> Distribution:
    weights = np.exp(-((np.arange(-reach, reach + 1) / sigma) ** 2) / 2)
    return Distribution(-reach, weights / weights.sum())


def _histogram(sampled: Distribution, ideal: Distribution) -> Picture:
    def draw(axes: Axes) -> None:
        size = min(5.0, 150 / len(sampled.masses) + 0.6)
        axes.plot(ideal.values, ideal.masses, "o", c=ORANGE, ms=size, label="ideal")
        width = 0.8 if len(sampled.masses) < 60 else 1
        axes.bar(sampled.values, sampled.masses, width, color=LIGHT_BLUE, label="sampled")
        axes.set(xlim=(sampled.first - 0.9, sampled.last + 0.9), xlabel="value")
        axes.set_ylabel("probability")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend_above(axes)

    return chart("A histogram of the samples, with the ideal distribution", (HALF, 3.2), draw)


def _tails(exact: Distribution, smooth: Distribution, name: str) -> Picture:
    def draw(axes: Axes) -> None:
        size = min(5.0, 150 / len(exact.masses) + 0.6)
        axes.plot(smooth.values, np.log2(smooth.masses), c=ORANGE, lw=1, label=name)
        axes.plot(exact.values, np.log2(exact.masses), "o", c=BLUE, ms=size, label="the sampler")
        axes.set_xlabel("value")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        powers_of_two(axes, "probability")
        legend_above(axes)

    return chart("The sampler's exact distribution, on a logarithmic scale", (HALF, 3.2), draw)
