"""The look that all the figures share, and their way into the page."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib.style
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
}


@dataclass(frozen=True)
class Picture:
    svg: bytes
    description: str
    is_wide: bool

    @property
    def address(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


def picture(description: str, size: tuple[float, float], draw: Callable[[Figure], None]) -> Picture:
    """Drawn in our own style, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]):
        figure, file = Figure(size, layout="constrained"), io.BytesIO()
        draw(figure)
        metadata = {"Description": description, "Date": None, "Creator": None}
        figure.savefig(file, format="svg", metadata=metadata)
    return Picture(file.getvalue(), description, size[0] > HALF)


def chart(description: str, size: tuple[float, float], draw: Callable[[Axes], None]) -> Picture:
    """A picture with one pair of axes."""
    return picture(description, size, lambda figure: draw(figure.add_subplot()))


def powers_of_two(axes: Axes, label: str) -> None:
    """For a y axis that is given logarithms."""
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"$2^{{{y:.0f}}}$" if y else "1"))
    axes.set_ylabel(label)


def legend_above(axes: Axes) -> None:
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4,
        borderaxespad=0.2,
        columnspacing=1.1,
        handlelength=1.3,
        handletextpad=0.5,
    )
