"""Pictures of the Knuth-Yao sampler."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from codegen.report.bits import cells
from codegen.report.drawing import BLUE, GREY, INK, LIGHT_BLUE, ORANGE, PALE, WIDE, Picture, chart
from rlwe_ref.knuth_yao import COLUMNS, FIRST_TABLE_BITS, SECOND_TABLE_BITS, Level, Matrix

_WIDEST = 50  # nodes side by side that can still be labelled
_POINTS_ACROSS = 600


def tree_rows(matrix: Matrix) -> list[tuple[Level, list[float]]]:
    """Returns the top levels and their nodes' places, each level centred below its parents."""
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
    grid = [
        [
            bool(column[row // 8]) + matrix.bit(row, c)
            for c, column in enumerate(matrix.column_bytes)
        ]
        for row in range(rows)
    ]
    second_end = FIRST_TABLE_BITS + SECOND_TABLE_BITS

    def draw(axes: Axes) -> None:
        cells(axes, grid, ["white", PALE, BLUE])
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
