"""A table of figures, as text for a terminal or as Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Cell = str | int | None

_HEADINGS = {"ntt": "NTT", "intt": "INTT", "sample": "sampler", "ram": "RAM"}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1  # the first ones; the rest are numbers, set to the right

    def text(self) -> str:
        cells = [[_shown(cell).replace("`", "") for cell in row] for row in self._all_rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = (
            "  ".join(
                cell.ljust(width) if i < self.text_columns else cell.rjust(width)
                for i, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in cells
        )
        return "\n".join([self.title, *lines])

    def markdown(self) -> str:
        rule = ["---" if i < self.text_columns else "--:" for i in range(len(self.header))]
        return "\n".join(map(markdown_row, [self.header, rule, *self.rows]))

    @property
    def _all_rows(self) -> list[Sequence[Cell]]:
        return [self.header, *self.rows]


def markdown_row(row: Iterable[Cell]) -> str:
    return f"| {' | '.join(map(_shown, row))} |"


def heading(figure: str) -> str:
    """A figure's name as a column's heading."""
    words = " ".join(_HEADINGS.get(word, word) for word in figure.split("."))
    return words[0].upper() + words[1:]


def _shown(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else cell or ""
