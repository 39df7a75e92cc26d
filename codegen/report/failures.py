"""The report's section on failures: the observed noise beside the predicted, and one message."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from codegen.explain.failures import Study
from codegen.report.decryption import thresholds
from codegen.report.drawing import (
    BLUE,
    HALF,
    INK,
    LIGHT_BLUE,
    RED,
    Picture,
    chart,
    legend_above,
)

_BINS = 60
_FEWEST = 0.05  # predicted coefficients in a bin, below which the axis ends


@dataclass(frozen=True)
class Section:
    noise: Picture
    message: Picture
    study: Study


def section(study: Study) -> Section:
    return Section(_counts(study), _message(study), study)


def _reach(study: Study) -> int:
    """Returns how far an axis goes. A threshold that would dwarf the noise is left off it."""
    largest = max(np.abs(study.noise).max(), *map(abs, study.shown.noise.centred()), 1)
    wanted = max(largest, study.q / 4) if study.q / 4 < 4 * largest else largest
    return min(int(1.15 * wanted) + 1, study.q // 2)


def _counts(study: Study) -> Picture:
    reach, predicted = _reach(study), study.predicted
    step = 2 * (reach // _BINS) + 1  # odd, so that a bin is centred on 0
    half = reach // step if 2 * (reach + step) > study.q else -(-reach // step)
    edges = (np.arange(-half, half + 2) - 0.5) * step
    observed, _ = np.histogram(study.noise, edges)
    expected, _ = np.histogram(predicted.values, edges, weights=predicted.masses * study.noise.size)

    def draw(axes: Axes) -> None:
        axes.stairs(observed, edges, fill=True, color=LIGHT_BLUE, label="observed")
        axes.plot(edges[:-1] + step / 2, expected, c=INK, lw=0.9, label="predicted")
        thresholds(axes, [-study.q / 4, study.q / 4])
        axes.set(yscale="log", ylim=(_FEWEST, 2 * observed.max()), xlim=(-reach, reach))
        axes.set(xlabel="noise", ylabel="coefficients")
        legend_above(axes)

    return chart("The observed noise and the predicted, on a logarithmic scale", (HALF, 3.3), draw)


def _message(study: Study) -> Picture:
    shown, reach = study.shown, _reach(study)
    noise, worst = np.array(shown.noise.centred()), shown.worst
    is_wrong, size = np.isin(range(len(noise)), shown.wrong), min(5.0, 1.2 + 300 / len(noise))

    def draw(axes: Axes) -> None:
        axes.vlines(range(len(noise)), 0, noise, LIGHT_BLUE, lw=size / 4)
        for where, colour, name in ((~is_wrong, BLUE, "decoded right"), (is_wrong, RED, "flipped")):
            if where.any():
                dot = 5.0 if colour == RED and where.sum() < 20 else size
                axes.plot(np.flatnonzero(where), noise[where], "o", c=colour, ms=dot, label=name)
        for level in (-study.q / 4, study.q / 4):
            axes.axhline(level, color=RED, lw=1, ls="--")
        axes.plot(worst, noise[worst], "o", ms=11, mfc="none", mec=INK, label=f"entry {worst}")
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        axes.set(xlabel="coefficient", ylabel="noise", ylim=(-1.05 * reach, 1.05 * reach))
        legend_above(axes)

    return chart(
        f"The noise in each coefficient of message {study.shown_number}", (HALF, 3.3), draw
    )
