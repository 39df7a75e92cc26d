"""Finds the fate of each mutant of one folder."""

import math
import re
from collections.abc import Iterator, MutableMapping, Sequence
from functools import cache, partial
from pathlib import Path

from codegen import generate
from codegen.api import open_folder
from codegen.chips.devices import device_named
from codegen.emit.scheme import ParameterSet
from rlwe_ref import Gaussian, Params, mldsa
from rlwe_ref.mlkem import LEVELS
from tools.mutants.builds import BUILDS, Build, Compilation
from tools.mutants.fates import Fate, Verdict
from tools.mutants.judges import GeneratorJudge, Judge, LibraryJudge
from tools.mutants.mutant import Mutant
from tools.mutants.reasons import reason_for
from tools.mutants.sources import Sources
from tools.mutants.steps import Record

SETS: dict[str, ParameterSet] = {
    "mlkem": LEVELS["mlkem512"],
    "ringlwe": Params(32, 7681, Gaussian(s="11.31")),
    "mldsa": mldsa.LEVELS["mldsa44"],
}
# The names of a set's mutants whose code is also in ML-KEM's folder, and is judged there.
_SHARED_FILES = r"(portable_)?(keccak|sponge|poly1305|shake)\.[cS] "
_SHARED_DEFINITIONS = r"internal\.h (load\d+|store\d+|poly1305|ZERO_REGISTERS_):"
REPEATED = {"mldsa": re.compile(f"{_SHARED_FILES}|{_SHARED_DEFINITIONS}")}
_PATIENCE_WITH_A_REASON = 0.1  # seconds


def write_folder(name: str, path: Path) -> None:
    generate(SETS[name], path, eeprom_random=name == "mlkem")


class Campaign:
    def __init__(
        self,
        path: Path,
        saved: MutableMapping[str, Record] | None = None,
        builds: Sequence[Build] = BUILDS,
    ) -> None:
        self.sources, self.builds = Sources(open_folder(path.absolute())), builds
        self._saved = {} if saved is None else saved
        self._compilation = cache(partial(Compilation, sources=self.sources))
        self._judge = cache(self._judge_of)

    def verdict(self, mutant: Mutant, patience: float = math.inf) -> Verdict:
        """One with a reason is run too, for a moment, since a name with … may cover too much."""
        has_reason, verdict = bool(reason_for(mutant)), Verdict(Fate.UNCOMPILED)
        for build in self._builds_for(mutant):
            seconds = _PATIENCE_WITH_A_REASON if has_reason else patience
            verdict = self._judge(build).verdict(mutant, seconds)
            if verdict.fate is not Fate.IDENTICAL or has_reason:
                break
        return verdict

    def _builds_for(self, mutant: Mutant) -> Iterator[Build]:
        """Yields the first build for each processor, and any that uses its macro in a new place."""
        block, processors = self.sources.block_at(mutant.path, mutant.line), set[bool]()
        uses = set() if mutant.edit.is_in_function else self.sources.uses_of(mutant)
        for build in self.builds:
            is_avr = device_named(build.mcu).runs_avr_code
            if (uses or is_avr not in processors) and self._compilation(build).compiles(block):
                used = set(filter(self._compilation(build).compiles, uses))
                if used or is_avr not in processors:
                    yield build
                uses -= used
                processors.add(is_avr)

    def _judge_of(self, build: Build) -> Judge:
        made = self._compilation(build)
        return GeneratorJudge(made) if build.is_generator else LibraryJudge(made, self._saved)


def explained(mutant: Mutant, verdict: Verdict) -> Verdict:
    if verdict.fate.is_open and (reason := reason_for(mutant)):
        return Verdict(Fate.GAP if reason.is_gap else Fate.EXPLAINED, reason.why)
    return verdict
