"""What can become of a mutant, and the file that keeps it from one run to the next."""

import json
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from tools.mutants.mutant import Mutant


class Fate(Enum):
    UNBUILT = "does not build"
    VERIFY = "refused by verify"
    PROVE = "refused by prove"
    IDENTICAL = "same machine code"
    PROVEN = "proven to compute the same"
    UNCOMPILED = "no target compiles it"
    EXPLAINED = "has a reason"
    GAP = "beyond the checks"
    UNDECIDED = "out of time"
    SURVIVED = "survives"

    @property
    def is_open(self) -> bool:
        return self in (Fate.UNDECIDED, Fate.SURVIVED)


class Verdict(NamedTuple):
    fate: Fate
    detail: str = ""


class Results:
    """Keeps verdicts as lines of JSON. One holds for as long as its definition is unchanged."""

    def __init__(self, path: Path, resume: bool) -> None:
        self._path = path
        if not resume or not path.exists():
            path.write_text("")
        self._known = {
            (row["name"], row["context"]): Verdict(Fate[row["fate"]], row["detail"])
            for row in map(json.loads, path.read_text().splitlines())
        }

    def known(self, mutant: Mutant) -> Verdict | None:
        return self._known.get((mutant.name, mutant.context))

    def add(self, mutant: Mutant, verdict: Verdict, seconds: float) -> None:
        row: dict[str, object] = {"name": mutant.name, "context": mutant.context}
        row |= {"fate": verdict.fate.name, "detail": verdict.detail, "seconds": round(seconds, 2)}
        with self._path.open("a") as file:
            print(json.dumps(row), file=file)
