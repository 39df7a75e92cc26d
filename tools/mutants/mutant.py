"""A mutant is one small edit of one file, with a name that survives edits elsewhere."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Edit(NamedTuple):
    """Replaces the characters from `start` to `stop`, in the definition named `scope`."""

    scope: str
    start: int
    stop: int
    text: str
    is_in_function: bool = True  # and not in a macro, a type or a table


@dataclass(frozen=True)
class Mutant:
    name: str  # hpke.c seal_body: if (len «<=→<» LONGEST_MESSAGE) {
    path: Path
    line: int
    edit: Edit
    context: str  # a hash of the definition that it edits

    @property
    def lot(self) -> float:
        """A number in [0, 1) that follows from the name alone, so a sample keeps its members."""
        return int.from_bytes(_hash(self.name), "big") / 2**32

    def applied_to(self, source: str) -> str:
        return source[: self.edit.start] + self.edit.text + source[self.edit.stop :]


def named(path: Path, prefix: str, code: str, edits: Iterable[Edit]) -> Iterator[Mutant]:
    """Names each edit without the prefix. `code` is the file with blanks for its comments."""
    seen: Counter[str] = Counter()
    lines = {
        edit: (code.rfind("\n", 0, edit.start) + 1, f"{code}\n".index("\n", edit.stop))
        for edit in sorted(set(edits), key=lambda edit: edit[1:])
    }
    words: defaultdict[str, list[str]] = defaultdict(list)
    for scope, (start, stop) in dict.fromkeys((edit.scope, span) for edit, span in lines.items()):
        words[scope] += code[start:stop].split()
    contexts = {scope: _hash(" ".join(each)).hex() for scope, each in words.items()}
    for edit, (start, stop) in lines.items():
        before, after = code[start : edit.start], code[edit.stop : stop]
        change = f"{before}«{code[edit.start : edit.stop]}→{edit.text}»{after}"
        name = " ".join(f"{path.name} {edit.scope}: {change}".split())
        name = name.replace(f"{prefix}_", "").replace(f"{prefix.upper()}_", "")
        seen[name] += 1
        repeat = f" #{seen[name]}" if seen[name] > 1 else ""
        line = code.count("\n", 0, edit.start) + 1
        yield Mutant(name + repeat, path, line, edit, contexts[edit.scope])


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:4]


def blank(text: str) -> str:
    """Returns as many spaces, with the line breaks in their places."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def moved(number: str, step: int) -> str:
    """Adds to a decimal or hexadecimal literal."""
    value = int(number, 0) + step
    return hex(value) if number.startswith("0x") else str(value)
