"""The report's section on chosen ciphertexts: how much of a key is left to find."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import sub

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from codegen.explain.attack import Progress
from codegen.report.drawing import BLUE, GREEN, ORANGE, WIDE, Picture, chart, legend_above


@dataclass(frozen=True)
class Section:
    search: Picture
    runs: Sequence[Progress]


def section(runs: Sequence[Progress]) -> Section:
    def draw(axes: Axes) -> None:
        styles = ((BLUE, "o"), (ORANGE, "s"), (GREEN, "^"))[-len(runs) :]
        for run, (colour, marker) in zip(runs, styles, strict=True):
            left = accumulate(run.learned, sub, initial=run.unknown_bits)
            shares = [100 * bits / run.unknown_bits for bits in left]
            axes.plot(shares, c=colour, marker=marker, ms=5, label=run.name)
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
        axes.set(xlabel="chosen ciphertexts", ylabel="bits of the secret still unknown, %")
        axes.set_ylim(-4, 104)
        legend_above(axes)

    about = "The share of a secret key that is unknown, after each chosen ciphertext"
    return Section(chart(about, (WIDE, 3.3), draw), runs)
