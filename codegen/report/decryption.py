"""The report's section on decryption: its noise against the threshold."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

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

_COEFFICIENTS = 1 << 16
_MESSAGE_LIMITS = (32, 512)
_BINS = 128
_STEPS = 600  # of a curve


@dataclass(frozen=True)
class Trials:
    """Holds a row for each message, under a key of its own."""

    sent: NDArray[np.int64]
    decoded: NDArray[np.int64]
    seen: NDArray[np.int64]  # the coefficients that were decoded, less the noise's centre

    @classmethod
    def of(cls, rows: Iterable[tuple[Sequence[int], Sequence[int], Sequence[int]]]) -> "Trials":
        return cls(*(np.array(column) for column in zip(*rows, strict=True)))

    @property
    def wrong_bits(self) -> int:
        return int((self.sent != self.decoded).sum())

    @property
    def wrong_messages(self) -> int:
        return int((self.sent != self.decoded).any(axis=1).sum())


@dataclass(frozen=True)
class Section:
    histogram: Picture
    tails: Picture
    trials: Trials
    deviation: float


def section(q: int, noise: Distribution, trials: Trials) -> Section:
    """Returns the section on decryption. `noise` is that of a coefficient picked at random."""
    return Section(_histogram(q, noise, trials), _tails(q, noise), trials, noise.variance**0.5)


def message_count(n: int) -> int:
    return int(np.clip(_COEFFICIENTS // n, *_MESSAGE_LIMITS))


def _histogram(q: int, noise: Distribution, trials: Trials) -> Picture:
    """Draws one turn round the residues, from −q/4, so that both bits have a whole half."""
    first, step = -(q // 4), max(1, q // _BINS)
    edges = np.arange(first, first + q + step, step) - 0.5

    def binned(
        values: NDArray[np.int64], weights: NDArray[np.float64] | None
    ) -> NDArray[np.float64]:
        counts, _ = np.histogram((values - first) % q + first, edges, weights=weights)
        return np.asarray(counts / counts.sum() / step, dtype=np.float64)

    def draw(axes: Axes) -> None:
        for bit, colour in ((0, BLUE), (1, ORANGE)):
            observed = binned(trials.seen[trials.sent == bit], None)
            axes.stairs(observed, edges, fill=True, color=colour, alpha=0.45, label=f"a {bit} sent")
            exact = binned(noise.values + bit * (q // 2), noise.masses)[: q // step]
            middles = (edges[: len(exact)] + step / 2).tolist()
            axes.plot(middles, exact, c=INK, lw=0.8, label="exact" if bit else None)
        _thresholds(axes, [-q / 4, q / 4, 3 * q / 4])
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
        _thresholds(axes, [-q / 4, q / 4])
        axes.set_xticks(np.arange(-2, 3) * q / 4, ["−q/2", "−q/4", "0", "q/4", "q/2"])
        axes.set(xlabel="noise", xlim=(-q / 2, q / 2), ylim=(floor, -floor / 30))
        powers_of_two(axes, "probability")
        legend_above(axes)

    return chart("The exact distribution of the noise, on a logarithmic scale", (HALF, 3.3), draw)


def _thresholds(axes: Axes, places: list[float]) -> None:
    for place in places:
        axes.axvline(place, color=RED, lw=1, ls="--")
