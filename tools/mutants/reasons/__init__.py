"""Reads why some mutants may survive. Each file is about the set that has its name as a prefix.

A name is the file, the definition and the line, with the edit in «before→after». It leaves out the
prefix, and … stands for any text. Where a definition has the same line again, the name covers that
too, unless it ends with the number of one, as in #2.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import tomli

from tools.mutants.mutant import Mutant

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Reason:
    why: str
    name: str
    is_gap: bool = False  # the mutant may be wrong, and `why` says why no check can tell
    prefix: str = ""  # of the files that it is about

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pattern = ".*".join(map(re.escape, self.name.removesuffix(" #1").split("…")))
        return re.compile(pattern if self.name.endswith(" #1") else rf"{pattern}( #\d+)?")

    def covers(self, mutant: Mutant) -> bool:
        return mutant.path.name.startswith(self.prefix) and bool(
            self._pattern.fullmatch(mutant.name)
        )


@cache
def reasons() -> list[Reason]:
    return [
        Reason(" ".join(entry["why"].split()), name, entry.get("is_gap", False), prefix)
        for path in sorted(_FOLDER.glob("*.toml"))
        for prefix in ["" if path.stem == "common" else path.stem]
        for entry in tomli.loads(path.read_text(encoding="utf-8"))["reason"]
        for name in entry["mutants"]
    ]


def reason_for(mutant: Mutant) -> Reason | None:
    return next((reason for reason in reasons() if reason.covers(mutant)), None)
