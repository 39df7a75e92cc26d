"""The look that all the figures share, and their way into the page."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

INK, GREY, PALE = "#1d2733", "#6b7785", "#dde3ea"
BLUE, LIGHT_BLUE, ORANGE, GREEN, RED = "#1f63a8", "#a9c8e8", "#d9791a", "#22876b", "#c0392b"
WIDE, HALF = 10.0, 4.9  # inches: across the page, or one of two side by side

_STYLE = {
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "image.interpolation": "none",
    "svg.hashsalt": "rlwe-avr",  # or its ids are random
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
}
_TIMELESS = {  # so that a picture comes out the same twice
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


@dataclass(frozen=True)
class Picture:
    description: str
    size: tuple[float, float]
    draw: Callable[[Figure], None]

    @property
    def is_wide(self) -> bool:
        return self.size[0] > HALF

    @property
    def address(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.saved("svg")).decode()

    def saved(self, kind: str) -> bytes:
        """Returns an svg or pdf file in our own style, whatever the user's matplotlibrc says."""
        with matplotlib.style.context(["default", _STYLE]):
            figure, file = Figure(self.size, layout="constrained"), io.BytesIO()
            self.draw(figure)
            described = {"Description" if kind == "svg" else "Subject": self.description}
            figure.savefig(file, format=kind, metadata={**described, **_TIMELESS[kind]})
        return file.getvalue()


def chart(description: str, size: tuple[float, float], draw: Callable[[Axes], None]) -> Picture:
    """Returns a picture with one pair of axes."""
    return Picture(description, size, lambda figure: draw(figure.add_subplot()))


def powers_of_two(axes: Axes, label: str) -> None:
    """Labels a y axis that is given logarithms with powers of two."""
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"$2^{{{y:.0f}}}$" if y else "1"))
    axes.set_ylabel(label)


def legend_above(axes: Axes, columns: int = 4) -> None:
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        borderaxespad=0.2,
        columnspacing=1.1,
        handlelength=1.3,
        handletextpad=0.5,
    )


def stacked_counts(
    axes: Axes, parts: Mapping[str, Sequence[int]], bars: Sequence[str], unit: str
) -> None:
    """Draws a bar for each name, out of up to five parts that each have a count for every bar."""
    left, colours = np.zeros(len(bars)), (BLUE, GREEN, GREY, ORANGE, RED)[: len(parts)]
    for (name, counts), colour in zip(parts.items(), colours, strict=True):
        drawn = axes.barh(bars, counts, 0.6, left, color=colour, label=name)
        labels = [str(count or "") for count in counts]
        axes.bar_label(drawn, labels, label_type="center", color="white")
        left += counts
    axes.invert_yaxis()
    axes.set_xlabel(unit)
    legend_above(axes, len(parts))
