"""The files of a generated folder, their mutants, and which files an edit can reach."""

import re
import shutil
import tempfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from codegen.emit.generated import Generated
from tools.mutants import assembly, c
from tools.mutants.mutant import Mutant, named


class Block(NamedTuple):
    """Holds lines that no conditional directive divides."""

    path: Path
    lines: range


class Sources:
    """Holds the folder as it was `generated`, and a copy in which the edits are made."""

    def __init__(self, generated: Generated) -> None:
        self._directory = tempfile.TemporaryDirectory()
        copy = shutil.copytree(generated.path, Path(self._directory.name, "edited"))
        self.generated, self.folder = generated, (folder := replace(generated, path=copy))
        paths = (folder.path.absolute() / name for name in folder.manifest.files)
        self.texts = {path: path.read_text() for path in paths if path.suffix in (".c", ".h", ".S")}
        self._codes = {
            path: (assembly if path.suffix == ".S" else c).without_comments(text)
            for path, text in self.texts.items()
        }
        self._cuts = {path: _cuts(code) for path, code in self._codes.items()}
        decoration = c.decorations(self._codes.values())
        self.definitions = {
            path: list(c.definitions(code, decoration))
            for path, code in self._codes.items()
            if path.suffix != ".S"
        }

    @cached_property
    def mutants(self) -> list[Mutant]:
        found: list[Mutant] = []
        for path, code in self._codes.items():
            is_c = path in self.definitions
            edits = c.edits(code, self.definitions[path]) if is_c else assembly.edits(code)
            found += named(path, self.folder.manifest.prefix, code, edits)
        return found

    @contextmanager
    def edited(self, mutant: Mutant) -> Iterator[None]:
        mutant.path.write_text(mutant.applied_to(self.texts[mutant.path]))
        try:
            yield
        finally:
            mutant.path.write_text(self.texts[mutant.path])

    def reaches(self, mutant: Mutant, source: Path) -> bool:
        """Says whether that source, which may lie outside the folder, may compile differently."""
        if mutant.path.suffix != ".h":
            return source == mutant.path
        if source not in self._codes or mutant.edit.scope not in self._users:
            return True
        return not self._users[mutant.edit.scope].isdisjoint(
            re.findall(r"\w+", self._codes[source])
        )

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        """For each name that a header defines, the names that lead to it, its own among them."""
        users: defaultdict[str, set[str]] = defaultdict(set)
        inside = [d for path, ds in self.definitions.items() if path.suffix == ".h" for d in ds]
        for name in {d.name for d in inside if d.name != "enum"}:
            more = {name}
            while more:
                users[name] |= more
                more = {d.name for d in inside if d.words & more} - users[name]
        return dict(users)

    def block_at(self, path: Path, line: int) -> Block:
        cuts = self._cuts[path]
        after = bisect(cuts, line)
        return Block(path, range(cuts[after - 1] + 1, cuts[after]))

    def uses_of(self, mutant: Mutant) -> set[Block]:
        """Finds where the macro, type or table that it edits may be used."""
        names = self._users.get(mutant.edit.scope, {mutant.edit.scope})
        word = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
        return {
            self.block_at(path, code.count("\n", 0, found.start()) + 1)
            for path, code in self._codes.items()
            if mutant.path.suffix == ".h" or path == mutant.path
            for found in word.finditer(code)
        }


def _cuts(code: str) -> list[int]:
    """Returns the numbers of the conditional directives' lines, and those beyond both ends."""
    lines = code.split("\n")
    cuts = (n for n, line in enumerate(lines, 1) if re.match(r"#\s*(if|el|endif)", line))
    return [0, *cuts, len(lines) + 1]
