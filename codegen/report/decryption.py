"""The report's section on decryption: its noise against the threshold."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from codegen.explain.failures import Study
from codegen.report.drawing import (
    BLUE,
    HALF,
    INK,
    LIGHT_BLUE,
    ORANGE,
    RED,
    Picture,
    chart,
    legend_above,
    powers_of_two,
)
from rlwe_ref.distribution import Distribution
from rlwe_ref.failure import RESOLUTION

_BINS = 128
_SLIVER = 0.05  # of q
_STEPS = 600  # of a curve


@dataclass(frozen=True)
class Section:
    histogram: Picture
    tails: Picture
    study: Study


def section(study: Study) -> Section:
    return Section(_histogram(study), _tails(study.q, study.predicted), study)


def _histogram(study: Study) -> Picture:
    """Draws one turn round the residues, from −q/4, so that both bits have a whole half."""
    q, noise = study.q, study.predicted
    first, step = -(q // 4), max(1, q // _BINS)
    edges = np.arange(first, first + q + step, step) - 0.5

    def binned(
        values: NDArray[np.int64], weights: NDArray[np.float64] | None
    ) -> NDArray[np.float64]:
        counts, _ = np.histogram((values - first) % q + first, edges, weights=weights)
        return np.asarray(counts / counts.sum() / step, dtype=np.float64)

    def draw(axes: Axes) -> None:
        for bit, colour in ((0, BLUE), (1, ORANGE)):
            observed = binned(study.seen[study.sent == bit], None)
            axes.stairs(observed, edges, fill=True, color=colour, alpha=0.45, label=f"a {bit} sent")
            exact = binned(noise.values + bit * (q // 2), noise.masses)[: q // step]
            middles = (edges[: len(exact)] + step / 2).tolist()
            axes.plot(middles, exact, c=INK, lw=0.8, label="exact" if bit else None)
        thresholds(axes, [-q / 4, q / 4, 3 * q / 4])
        axes.set_xticks(np.arange(-1, 4) * q / 4, ["−q/4", "0", "q/4", "q/2", "3q/4"])
        axes.set(xlabel="decrypted coefficient", ylabel="probability")
        axes.ticklabel_format(axis="y", style="plain")
        legend_above(axes)

    return chart("A histogram of decrypted coefficients, by the bit sent", (HALF, 3.3), draw)


def _tails(q: int, noise: Distribution) -> Picture:
    resolved = np.flatnonzero(noise.masses > RESOLUTION)
    kept = resolved[:: max(1, len(resolved) // _STEPS)]
    values, logarithms = noise.values[kept], np.log2(noise.masses[kept])
    edges, wrong = np.append(values, values[-1] + 1) - 0.5, 4 * np.abs(values) > q
    floor = max(1.08 * logarithms.min() - 1, math.log2(RESOLUTION))

    def draw(axes: Axes) -> None:
        for where, colour, name in ((~wrong, LIGHT_BLUE, "decodes right"), (wrong, RED, "wrong")):
            if where.any():
                heights = np.where(where, logarithms, floor)
                axes.stairs(heights, edges, baseline=floor, fill=True, color=colour, label=name)
        thresholds(axes, [-q / 4, q / 4])
        if edges[-1] - edges[0] < q * _SLIVER:  # or it would be thinner than a line
            axes.set(xlabel="noise, far inside the thresholds", xlim=(edges[0], edges[-1]))
        else:
            axes.set_xticks(np.arange(-2, 3) * q / 4, ["−q/2", "−q/4", "0", "q/4", "q/2"])
            axes.set(xlabel="noise", xlim=(-q / 2, q / 2))
        axes.set_ylim(floor, -floor / 30)
        powers_of_two(axes, "probability")
        legend_above(axes)

    return chart("The exact distribution of the noise, on a logarithmic scale", (HALF, 3.3), draw)


def thresholds(axes: Axes, places: list[float]) -> None:
    for place in places:
        axes.axvline(place, color=RED, lw=1, ls="--")
