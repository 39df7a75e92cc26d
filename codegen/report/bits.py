"""Pictures of how random bits are counted into a sample."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from codegen.report.drawing import BLUE, GREY, ORANGE, PALE, WIDE, Picture, chart
from rlwe_ref.streams import bits_of

_SHOWN_COLUMNS = 64


def binomial_lattice(k: int) -> Picture:
    """Draws every path that the count can take, with lines as heavy as they are likely."""

    def draw(axes: Axes) -> None:
        for step in range(2 * k):
            change, colour = (1, BLUE) if step < k else (-1, ORANGE)
            for ones in range(step + 1):
                count = ones - max(0, step - k)
                share = math.comb(step, ones) / math.comb(step, step // 2)
                for end, shade in ((count, GREY), (count + change, colour)):
                    axes.plot([step, step + 1], [count, end], c=shade, lw=0.25 + 2.2 * share)
        axes.axvline(k, color=PALE, zorder=0)
        axes.set(xlabel="bits read", ylabel="count")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))

    return chart(f"The paths of the count over {2 * k} bits", (WIDE, 3.4), draw)


def stream_bits(stream: Iterator[int], columns: int, k: int = 0) -> Picture:
    """Draws a column for each binomial sample of 2k bits, or without k for each byte."""
    height, width = 2 * k or 8, min(columns, _SHOWN_COLUMNS)
    bits = np.array(list(islice(bits_of(stream), width * height)))
    grid = bits.reshape(width, height).T
    samples = grid[:k].sum(axis=0) - grid[k:].sum(axis=0)
    if k:
        grid[k:] *= 2

    def draw(axes: Axes) -> None:
        cells(axes, grid.tolist(), [PALE, BLUE, ORANGE])
        axes.set(xlabel="coefficient" if k else "byte of the stream", ylabel="bit")
        axes.vlines(np.arange(width) + 0.5, -0.5, height - 0.5, "white", lw=1)
        axes.hlines(np.arange(height) + 0.5, -0.5, width - 0.5, "white", lw=1)
        if k:
            top = axes.secondary_xaxis("top")
            top.set_ticks(range(width), [str(value) for value in samples], size=7)
            top.set_xlabel("sample")
            top.tick_params(length=0)

    return chart("The first bits of a key stream", (WIDE, 1.3 + min(height, 20) / 9), draw)


def cells(axes: Axes, grid: Sequence[Sequence[int]], colours: list[str]) -> None:
    axes.imshow(grid, cmap=ListedColormap(colours), vmin=0, vmax=len(colours) - 1, aspect="auto")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
