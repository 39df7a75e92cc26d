"""How a lesson looks in a terminal: prose is refilled, and indented lines stay as they are."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence

from codegen.emit.render import render
from codegen.explain.excerpts import Excerpt
from codegen.tables import aligned

WIDTH = 88
SHOWN = 8  # entries of a long list
_INDENT = "    "
_COMMENT_COLUMN = 32
_DUMP_COLUMN = 11  # after the indent and a name
_LONGEST_EXCERPT = 120


def page(template: str, **facts: object) -> str:
    helpers = {"vectors": vectors, "table": table, "assembly": assembly, "dump": dump}
    text = render(f"explain/{template}.txt.j2", **helpers, SHOWN=SHOWN, **facts)
    return "\n\n".join(map(_filled, re.split(r"\n{2,}", text.strip("\n")))) + "\n"


def vectors(rows: Mapping[str, Iterable[int]], at: Sequence[int] = ()) -> str:
    """Lays out named lists one above the other, from their start or only `at` some places."""
    lists = {name: list(values) for name, values in rows.items()}
    if at:
        lists = {"entry": list(at)} | {name: [row[i] for i in at] for name, row in lists.items()}
    width = max(len(str(value)) for values in lists.values() for value in values[:SHOWN])
    names = max(map(len, lists))
    return "\n".join(
        f"{_INDENT}{name:{names}} [ {'  '.join(f'{value:{width}}' for value in values[:SHOWN])}"
        f"{' ...' * (len(values) > SHOWN)} ]"
        for name, values in lists.items()
    )


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()
) -> str:
    """Lays out a table, with numbers and the columns in `right` set to the right."""
    body = list(rows)
    numbers = [column for column, cell in enumerate(body[0]) if not isinstance(cell, str)]
    return textwrap.indent(aligned([header, *body], right={*numbers, *right}, gap=3), _INDENT)


def dump(data: bytes, whole: bool = False) -> str:
    if whole:
        return f"\n{_INDENT:{_DUMP_COLUMN}}".join(textwrap.wrap(data.hex(" "), 3 * 2 * SHOWN))
    return data[: 2 * SHOWN].hex(" ") + " ..." * (len(data) > 2 * SHOWN)


def assembly(excerpt: Excerpt) -> str:
    """Lays out the excerpt, with each instruction's cycles in the margin."""
    lines = []
    for statement, cycles in excerpt.lines:
        comment = f"; {statement.comment}" if statement.comment else ""
        code = f"{statement.code:{_COMMENT_COLUMN - 1}} " if statement.name else ""
        label = f"{statement.label}:" if statement.label else ""
        lines.append(f"{_INDENT}{cycles or '':>3} | {label:3}{code}{comment}".rstrip())
    if len(lines) > _LONGEST_EXCERPT:
        hidden = sum(cycles for _, cycles in excerpt.lines[_LONGEST_EXCERPT:])
        lines[_LONGEST_EXCERPT:] = [f"{_INDENT}{hidden:3} |    ..."]
    total = f"{_INDENT}{excerpt.cycles:3} cycles on an ATmega ({excerpt.origin})"
    return "\n".join([*lines, f"{_INDENT}---", total])


def _filled(paragraph: str) -> str:
    if paragraph.startswith("# "):
        title = paragraph.removeprefix("# ")
        return f"{title}\n{'-' * len(title)}"
    if paragraph.startswith(" "):
        return paragraph
    # A formula stays on one line.
    joined = re.sub(r" ([-+*=<]|>>|<=) ", "\0\\1\0", " ".join(paragraph.split()))
    return textwrap.fill(joined, WIDTH, break_on_hyphens=False).replace("\0", " ")
