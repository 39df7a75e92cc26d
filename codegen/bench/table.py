"""A table of figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from codegen.tables import aligned

Cell = str | int | None

_HEADINGS = {
    "ntt": "NTT",
    "intt": "INTT",
    "sample": "sampler",
    "ram": "RAM",
    "attempt": "per attempt",
    "verify_stream_P": "streamed verify",
    "verify_PF_flash": "verify_PF flash",
    "hpke_flash": "HPKE's flash",
    "sender_start": "start",
    "encaps_stream_P": "streamed encaps",
    "decaps_stream_P": "streamed decaps",
}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1  # the first ones; the rest are numbers, set to the right

    @property
    def cells(self) -> list[list[str]]:
        """The rows as text. Backquotes mark code."""
        return [list(map(_shown, row)) for row in self.rows]

    def text(self) -> str:
        rows = ([cell.replace("`", "") for cell in row] for row in self.cells)
        numbers = range(self.text_columns, len(self.header))
        return f"{self.title}\n{aligned([self.header, *rows], right=numbers)}"


def heading(figure: str) -> str:
    """Turns a figure's name into a column's heading."""
    words = " ".join(_HEADINGS.get(word, word) for word in figure.split("."))
    return words[0].upper() + words[1:]


def against(value: int, base: int) -> Cell:
    """Returns a cell with the value and, if it is large enough to show, its change from `base`."""
    change = round(value / base - 1, 3)
    return f"{value:,} ({change:+.1%})" if change else value


def _shown(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else cell or ""
