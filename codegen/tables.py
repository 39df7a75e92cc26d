"""Rows of text as aligned columns, for every command that prints a table."""

from collections.abc import Container, Iterable, Sequence


def aligned(rows: Iterable[Sequence[object]], right: Container[int] = (), gap: int = 2) -> str:
    """Lays out rows under the first one. `right` has the columns, from 0, to set to the right."""
    from tabulate import DataRow, TableFormat, tabulate

    cells = [list(map(str, row)) for row in rows]
    spaced = DataRow("", " " * gap, "")
    style = TableFormat(None, None, None, None, spaced, spaced, padding=0, with_header_hide=None)
    sides = ["right" if column in right else "left" for column in range(len(cells[0]))]
    return tabulate(cells, tablefmt=style, colalign=sides, disable_numparse=True)
