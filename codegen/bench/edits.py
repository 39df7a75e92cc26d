"""What `rlwe-avr bench DIR` prints for an edited folder: its figures beside the original's."""

from collections.abc import Iterator, Mapping

from codegen.bench.measurement import Measurement
from codegen.bench.single import call_titles, title_of
from codegen.bench.table import Cell, Table, heading
from codegen.emit.generated import Changes

_COLUMNS = ("Original", "Edited", "Change", "")


def edits_in(changes: Changes) -> str:
    """Returns lines that name the files which are not as generated, if there are any."""
    kinds = {"Edited": changes.edited, "Missing": changes.missing}
    return "\n".join(f"{how}: {', '.join(names)}" for how, names in kinds.items() if names)


def edits_text(edited: Measurement, original: Measurement, edits: str) -> str:
    titles, before, after = call_titles(edited.job), original.figures, edited.figures
    calls = {name: title for name, title in titles.items() if name in edited.costs}
    sizes = {name: heading(name) for name in ("stack", "ram", *edited.flash)}
    for size in ("stack", "flash"):
        for call, title in calls.items():
            if before.get(f"{call}.{size}") != after.get(f"{call}.{size}"):
                sizes[f"{call}.{size}"] = f"{heading(size)} of {title}"
    tables = [
        Table(title_of(edited.job), ("Mean cycles", *_COLUMNS), list(_rows(calls, before, after))),
        Table("Memory", ("Bytes", *_COLUMNS), list(_rows(sizes, before, after))),
    ]
    for call, title in calls.items():
        new = edited.costs[call].functions
        old = original.costs[call].functions if call in original.costs else {}
        if rows := list(_rows({name: name for name in new | old}, old, new)):
            tables.append(Table(f"Inside {title}", ("Function, callees apart", *_COLUMNS), rows))
    preface = f"{edits}\nThe original is what this release generates for this set and profile."
    return "\n\n".join([preface, *(table.text() for table in tables)])


def _rows(
    titles: Mapping[str, str], before: Mapping[str, int], after: Mapping[str, int]
) -> Iterator[tuple[Cell, ...]]:
    for name, title in titles.items():
        old, new = before.get(name), after.get(name)
        if old and new and old != new:
            yield title, old, new, f"{new - old:+,}", f"{new / old - 1:+.2%}"
        elif old or new:
            yield title, old, new, None, None
