"""Reads why some mutants may survive. In a name, … stands for any text."""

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
    is_gap: bool = False  # the mutant is wrong, and `why` says why no check can tell

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(".*".join(map(re.escape, self.name.split("…"))))

    def covers(self, mutant: Mutant) -> bool:
        return self._pattern.fullmatch(mutant.name) is not None


@cache
def reasons() -> list[Reason]:
    texts = (path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.toml")))
    listed = (reason for text in texts for reason in tomli.loads(text)["reason"])
    return [
        Reason(" ".join(r["why"].split()), name, r.get("is_gap", False))
        for r in listed
        for name in r["mutants"]
    ]


def reason_for(mutant: Mutant) -> Reason | None:
    return next((reason for reason in reasons() if reason.covers(mutant)), None)
