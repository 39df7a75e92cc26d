"""Pictures of how random bits become a sample."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from codegen.report.drawing import BLUE, GREY, INK, LIGHT_BLUE, ORANGE, PALE, WIDE, Picture, chart
from rlwe_ref import Binomial, Params
from rlwe_ref.knuth_yao import COLUMNS, FIRST_TABLE_BITS, SECOND_TABLE_BITS, Level, Matrix
from rlwe_ref.streams import Stream, bits_of, key_stream

_WIDEST = 50  # nodes side by side that can still be labelled
_POINTS_ACROSS = 600
_SHOWN_COLUMNS = 64


def tree_rows(matrix: Matrix) -> list[tuple[Level, list[float]]]:
    """The top levels and where their nodes go: each level is centred below its parents."""
    rows: list[tuple[Level, list[float]]] = []
    centre = 0.0
    for level in matrix.tree[:FIRST_TABLE_BITS]:
        count = len(level.leaves) + level.inner_nodes
        places = [centre + index - (count - 1) / 2 for index in range(count)]
        if count > _WIDEST and any(earlier.leaves for earlier, _ in rows):
            break
        rows.append((level, places))
        centre += len(level.leaves) / 2
    return rows


def ddg_tree(matrix: Matrix) -> Picture:
    rows = tree_rows(matrix)
    left, right = min(places[0] for _, places in rows), max(places[-1] for _, places in rows)
    diameter = min(17.0, 0.92 * _POINTS_ACROSS / (right - left + 2))

    def draw(axes: Axes) -> None:
        parents, settled = [0.0], []
        axes.scatter([0], [-1], (diameter / 2.4) ** 2, INK, zorder=2)
        for depth, (level, places) in enumerate(rows):
            edges = [[(parents[i // 2], depth - 1), (x, depth)] for i, x in enumerate(places)]
            axes.add_collection(LineCollection(edges[::2], colors=LIGHT_BLUE, lw=1, zorder=1))
            axes.add_collection(LineCollection(edges[1::2], colors=GREY, lw=1, zorder=1))
            leaves, parents = places[: len(level.leaves)], places[len(level.leaves) :]
            axes.scatter(leaves, [depth] * len(leaves), diameter**2, BLUE, lw=0, zorder=2)
            axes.scatter(
                parents, [depth] * len(parents), (diameter / 2.4) ** 2, INK, lw=0, zorder=2
            )
            for x, row in zip(leaves, level.leaves, strict=True):
                size = 0.56 * diameter
                axes.text(
                    x, depth, str(row), c="white", size=size, ha="center", va="center_baseline"
                )
            settled.append(f"{1 - level.inner_nodes / 2 ** (depth + 1):.1%}")
        axes.set(xlim=(left - 1, right + 1), ylim=(len(rows) - 0.5, -1.4), xticks=[])
        axes.set(yticks=range(len(rows)), ylabel="level (column of the matrix)")
        shares = axes.secondary_yaxis("right")
        shares.set_ticks(range(len(rows)), settled)
        shares.set_ylabel("walks that have ended")
        for part in (axes, shares):
            part.spines[:].set_visible(False)
            part.tick_params(length=0)

    return chart(f"The first {len(rows)} levels of the DDG tree", (WIDE, 4.0), draw)


def matrix_bits(matrix: Matrix) -> Picture:
    rows = len(matrix.rows)
    # 0 for a zero in a byte of zeros, 1 for any other zero, and 2 for a one.
    cells = [
        [
            bool(column[row // 8]) + matrix.bit(row, c)
            for c, column in enumerate(matrix.column_bytes)
        ]
        for row in range(rows)
    ]
    second_end = FIRST_TABLE_BITS + SECOND_TABLE_BITS

    def draw(axes: Axes) -> None:
        _cells(axes, cells, ["white", PALE, BLUE])
        for edge in (FIRST_TABLE_BITS, second_end):
            axes.axvline(edge - 0.5, color=ORANGE, lw=1.2)
        stages = axes.secondary_xaxis("top")
        edges = np.array([0, FIRST_TABLE_BITS, second_end, COLUMNS]) - 0.5
        stages.set_ticks(
            (edges[1:] + edges[:-1]) / 2, ["table 1", "2", "scanned, a byte at a time"]
        )
        stages.tick_params(length=0)
        axes.set(xlabel="column (binary place)", ylabel="row (magnitude)")

    size = (WIDE, min(4.6, 1.4 + rows / 16))
    return chart(f"The {rows} by {COLUMNS} bits of the probability matrix", size, draw)


def binomial_lattice(k: int) -> Picture:
    """Every path that the count can take, with lines as heavy as they are likely."""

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


def stream_bits(params: Params, seed: bytes) -> Picture:
    """A column for each binomial sample, or for each byte of a binary polynomial."""
    noise = params.noise
    k = noise.k if isinstance(noise, Binomial) else 0
    height, width = 2 * k or 8, min(params.n if k else params.message_bytes, _SHOWN_COLUMNS)
    bits = np.array(list(islice(bits_of(key_stream(seed, Stream.R1)), width * height)))
    cells = bits.reshape(width, height).T
    samples = cells[:k].sum(axis=0) - cells[k:].sum(axis=0)
    if k:
        cells[k:] *= 2

    def draw(axes: Axes) -> None:
        _cells(axes, cells.tolist(), [PALE, BLUE, ORANGE])
        axes.set(xlabel="coefficient" if k else "byte of the stream", ylabel="bit")
        axes.vlines(np.arange(width) + 0.5, -0.5, height - 0.5, "white", lw=1)
        axes.hlines(np.arange(height) + 0.5, -0.5, width - 0.5, "white", lw=1)
        if k:
            top = axes.secondary_xaxis("top")
            top.set_ticks(range(width), [str(value) for value in samples], size=7)
            top.set_xlabel("sample")
            top.tick_params(length=0)

    return chart("The first bits of a key stream", (WIDE, 1.3 + min(height, 20) / 9), draw)


def _cells(axes: Axes, cells: Sequence[Sequence[int]], colours: list[str]) -> None:
    axes.imshow(cells, cmap=ListedColormap(colours), vmin=0, vmax=len(colours) - 1, aspect="auto")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
