"""Finds the fate of each mutant of one folder."""

import math
from collections.abc import MutableMapping, Sequence
from pathlib import Path

from codegen import generate
from codegen.api import open_folder
from rlwe_ref import Gaussian, Params
from rlwe_ref.mlkem import LEVELS, KemParams
from tools.mutants.builds import BUILDS, Build, Compilation
from tools.mutants.judges import Fate, GeneratorJudge, Judge, LibraryJudge, Verdict
from tools.mutants.mutant import Mutant
from tools.mutants.reasons import reason_for
from tools.mutants.sources import Sources
from tools.mutants.steps import Record

SETS: dict[str, Params | KemParams] = {
    "mlkem": LEVELS["mlkem512"],
    "ringlwe": Params(32, 7681, Gaussian(s="11.31")),
}
_PATIENCE_WITH_A_REASON = 0.3  # seconds


def write_folder(name: str, path: Path) -> None:
    generate(SETS[name], path, eeprom_random=name == "mlkem")


class Campaign:
    """Judges mutants by editing the folder's files in place, and puts each file back."""

    def __init__(
        self,
        path: Path,
        saved: MutableMapping[str, Record] | None = None,
        builds: Sequence[Build] = BUILDS,
    ) -> None:
        self.sources, self.builds = Sources(open_folder(path.absolute())), builds
        self._saved = {} if saved is None else saved
        self._judges: dict[Build, Judge] = {}

    def verdict(self, mutant: Mutant, patience: float = math.inf) -> Verdict:
        """One with a reason is run too, for a moment, since a name with … may cover too much."""
        if not (reason := reason_for(mutant)):
            return self._judged(mutant, patience)
        verdict = self._judged(mutant, _PATIENCE_WITH_A_REASON)
        is_open = verdict.fate in (Fate.UNDECIDED, Fate.SURVIVED)
        return Verdict(Fate.EXPLAINED, reason.why) if is_open else verdict

    def _judged(self, mutant: Mutant, patience: float) -> Verdict:
        """A macro may be used by a later build than the first that defines it."""
        verdict = Verdict(Fate.UNCOMPILED)
        for judge in map(self._judge, self.builds):
            if judge.compilation.compiles(mutant):
                verdict = judge.verdict(mutant, patience)
                if verdict.fate is not Fate.IDENTICAL or mutant.edit.is_in_function:
                    break
        return verdict

    def _judge(self, build: Build) -> Judge:
        if build not in self._judges:
            made = Compilation(build, self.sources)
            judge = GeneratorJudge(made) if build.is_generator else LibraryJudge(made, self._saved)
            self._judges[build] = judge
        return self._judges[build]
