"""The pictures of a sampler: what it draws, against the ideal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from codegen.report.bits import binomial_lattice, stream_bits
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
from rlwe_ref import Binomial
from rlwe_ref.distribution import Distribution, noise_distribution

SAMPLES = 100_000


@dataclass(frozen=True)
class Counting:
    """Holds the section on a binomial sampler."""

    k: int
    paths: Picture
    bits: Picture
    histogram: Picture
    tails: Picture
    variances: tuple[float, float]  # sampled and ideal

    template = "report/binomial.html.j2"


def counting(noise: Binomial, stream: Iterator[int], n: int, sampled: Distribution) -> Counting:
    k, exact = noise.k, noise_distribution(noise)
    return Counting(
        k,
        binomial_lattice(k),
        stream_bits(stream, n, k),
        histogram(sampled, exact),
        tails(exact, gaussian((k / 2) ** 0.5, k + 2), "Gaussian"),
        (sampled.variance, exact.variance),
    )


def tally(samples: Iterable[int]) -> Distribution:
    values = np.array(list(islice(samples, SAMPLES)))
    return Distribution(int(values.min()), np.bincount(values - values.min()) / SAMPLES)


def gaussian(sigma: float, reach: int) -> Distribution:
    weights = np.exp(-((np.arange(-reach, reach + 1) / sigma) ** 2) / 2)
    return Distribution(-reach, weights / weights.sum())


def histogram(sampled: Distribution, ideal: Distribution) -> Picture:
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


def tails(exact: Distribution, smooth: Distribution, name: str) -> Picture:
    def draw(axes: Axes) -> None:
        size = min(5.0, 150 / len(exact.masses) + 0.6)
        axes.plot(smooth.values, np.log2(smooth.masses), c=ORANGE, lw=1, label=name)
        axes.plot(exact.values, np.log2(exact.masses), "o", c=BLUE, ms=size, label="the sampler")
        axes.set_xlabel("value")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        powers_of_two(axes, "probability")
        legend_above(axes)

    return chart("The sampler's exact distribution, on a logarithmic scale", (HALF, 3.2), draw)
