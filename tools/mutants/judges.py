"""Builds a mutant, and runs `verify` and then `prove` until the first of them refuses it."""

import re
import time
from abc import ABC, abstractmethod
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import NamedTuple

from codegen.prove.claims import reaches_of
from codegen.prove.contract import Proofs, Provable
from codegen.prove.findings import ProofPart
from codegen.prove.folder import prove
from codegen.schemes import part_of
from codegen.sim import BuildError, DoesNotFitError, SimulationError
from codegen.sim.avr import AvrTarget
from codegen.sim.cortex_m0 import CortexM0Target
from codegen.sim.image import Image
from codegen.sim.randomness import Generator, Setting
from codegen.sim.target import Target
from codegen.verify import generator
from codegen.verify.checks import checks_of
from codegen.verify.contract import Verification
from codegen.verify.effort import Effort
from codegen.verify.side_builds import fallback_calls, link_checks
from codegen.verify.subject import Subject
from tools.mutants.builds import FALLBACK, Compilation
from tools.mutants.mutant import Mutant
from tools.mutants.steps import Record, RememberingModel, Step, in_order, steps_of

_HANG_FACTOR = 2  # times the longest call of the folder as generated
_FAVOURITES = 3  # steps and checks that have just refused a mutant, and are tried first
_EARLY_SECONDS = 0.15  # of steps, before the proof of a changed kernel
_FAR_JUMP = re.compile(rb"[\x0c\x0e]\x94..", re.DOTALL)  # whose target moves with any edit


class Fate(Enum):
    UNBUILT = "does not build"
    VERIFY = "refused by verify"
    PROVE = "refused by prove"
    IDENTICAL = "same machine code"
    PROVEN = "proven to compute the same"
    UNCOMPILED = "no target compiles it"
    EXPLAINED = "has a reason"
    UNDECIDED = "out of time"
    SURVIVED = "survives"


class Verdict(NamedTuple):
    fate: Fate
    detail: str = ""


Attempt = Callable[[], Verdict | None]


class Judge(ABC):
    """Judges the mutants of one build of one folder."""

    def __init__(self, compilation: Compilation) -> None:
        self.compilation, self.folder = compilation, compilation.sources.folder

    def verdict(self, mutant: Mutant, patience: float) -> Verdict:
        """Judges a mutant, and starts nothing new after `patience` seconds of CPU."""
        original, store = self.original, self.compilation.store
        store.mutant = mutant
        try:
            with store.sources.edited(mutant):
                image, attempts = self._built(mutant)
                if _code(image) == _code(original):
                    return Verdict(Fate.IDENTICAL)
                deadline = time.process_time() + patience
                for attempt in attempts:
                    if time.process_time() > deadline:
                        return Verdict(Fate.UNDECIDED)
                    if verdict := attempt():
                        return verdict
            return Verdict(Fate.SURVIVED)
        except BuildError:
            return Verdict(Fate.UNBUILT)
        except SimulationError as error:
            return Verdict(Fate.VERIFY, f"build: {error}")
        finally:
            store.mutant = None

    @property
    @abstractmethod
    def original(self) -> Image:
        """The program as generated."""

    @abstractmethod
    def _built(self, mutant: Mutant) -> tuple[Image, Iterator[Attempt]]:
        """Builds the folder as it is now, and lists the ways to refuse it."""


def _code(image: Image) -> object:
    """Returns what tells two programs apart. A mark for `prove` is a label, and counts."""
    marks = sorted(
        (s.address, s.name.rpartition(".")[0]) for s in image.every_symbol if "." in s.name
    )
    return image.flash, image.statics, marks


class GeneratorJudge(Judge):
    @cached_property
    def original(self) -> Image:
        built = self._generator()
        generator.check_generator(built)
        self._trials = list(generator.trials(built))
        return built.program(Setting())

    def _generator(self) -> Generator:
        return Generator(self.folder, self.compilation.device, self.compilation.toolchain)

    def _built(self, mutant: Mutant) -> tuple[Image, Iterator[Attempt]]:
        built = self._generator()
        attempts = [partial(self._attempt, trial, built) for trial in self._trials]
        return built.program(Setting()), iter(attempts)

    def _attempt(self, trial: generator.Trial, built: Generator) -> Verdict | None:
        try:
            trial(built)
        except SimulationError as error:
            self._trials.sort(key=lambda other: other is not trial)
            return Verdict(Fate.VERIFY, f"EEPROM generator: {error}")
        return None


class LibraryJudge(Judge):
    def __init__(self, compilation: Compilation, saved: MutableMapping[str, Record]) -> None:
        super().__init__(compilation)
        self._part, self._saved = part_of(self.folder.scheme, Verification), saved
        self._model = RememberingModel(self._part)
        self._favourites: defaultdict[str, list[Step]] = defaultdict(list)
        self._last_checks: list[str] = []

    @cached_property
    def original(self) -> Image:
        library = Subject(self._target(), model=self._model)
        checks = checks_of(self._part, Effort.NORMAL) | link_checks(
            self._part, library.target.device
        )
        if self.compilation.build == FALLBACK:
            checks = {"C fallback": partial(fallback_calls, self._part)}
        self._steps = list(steps_of(checks, library, self._saved))
        return library.target.image

    def _target(self, unlimited_ram: bool = False) -> Target:
        folder = replace(self.folder)  # which has yet to look for edits
        device, toolchain = self.compilation.device, self.compilation.toolchain
        if not device.runs_avr_code:
            return CortexM0Target(folder, toolchain, ())
        unlimited_ram |= self.compilation.build == FALLBACK
        return AvrTarget(folder, device, toolchain, unlimited_ram=unlimited_ram)

    def _built(self, mutant: Mutant) -> tuple[Image, Iterator[Attempt]]:
        library = Subject(self._target(), model=self._model)
        library.check_whole()
        if isinstance(library.target, AvrTarget):
            longest = max(step.record.longest_call for step in self._steps)
            library.target.max_cycles = _HANG_FACTOR * longest
        return library.target.image, self._attempts(mutant, library)

    def _attempts(self, mutant: Mutant, library: Subject) -> Iterator[Attempt]:
        """Yields a few steps, the proof of the changed kernel, the other steps and other proofs."""
        image, favourites = library.target.image, self._favourites[mutant.edit.scope]
        changed = _changed(self.original, image)
        steps = in_order(self._steps, changed, self._last_checks)
        is_only_marked = image.flash == self.original.flash
        left = [] if is_only_marked else list(dict.fromkeys([*favourites, *steps]))
        early = bisect(list(accumulate(step.record.seconds for step in left)), _EARLY_SECONDS) + 1
        attempts = [partial(self._verify, step, library, favourites) for step in left]
        yield from attempts[:early]
        provable = cache(self._provable)
        if changed and changed <= self._subjects.get(ProofPart.ARITHMETIC, set()):
            yield partial(_prove_kernels, provable(), changed)
        yield from attempts[early:]
        near = {name for step in steps for name in step.record.addresses}
        for part, symbols in self._subjects.items():
            wanted = changed if part is ProofPart.ARITHMETIC and changed else near
            yield from (
                partial(_prove, provable(), part, name) for name in sorted(symbols & wanted)
            )

    def _provable(self) -> Provable:
        proofs = part_of(self.folder.scheme, Proofs)
        return Provable(self._target(unlimited_ram=True), model=self._part, proofs=proofs)

    @cached_property
    def _subjects(self) -> dict[ProofPart, set[str]]:
        """The symbols of which each part of `prove` says something."""
        if self.compilation.build == FALLBACK or not self.compilation.device.runs_avr_code:
            return {}  # `prove` reads neither
        library = self._provable()
        reaches = reaches_of(library).items()
        names = {part: [claim.subject for claim in reach.claims] for part, reach in reaches}
        public = [function.name for function in library.interface.external]
        names |= {ProofPart.STACK: public, ProofPart.SECRETS: public}
        return {part: set(map(library.symbol, subjects)) for part, subjects in names.items()}

    def _verify(self, step: Step, library: Subject, favourites: list[Step]) -> Verdict | None:
        try:
            with suppress(DoesNotFitError):
                step.trial(library)
        except SimulationError as error:
            favourites[:] = list(dict.fromkeys([step, *favourites]))[:_FAVOURITES]
            self._last_checks = list(dict.fromkeys([step.check, *self._last_checks]))[:_FAVOURITES]
            return Verdict(Fate.VERIFY, f"{step.check}: {error}")
        return None


def _prove_kernels(library: Provable, symbols: set[str]) -> Verdict | None:
    """Kernels that are still proven give the model's result for every input."""
    (proof,) = prove(library, [ProofPart.ARITHMETIC], sorted(symbols))
    if proof.failures:
        return Verdict(Fate.PROVE, f"arithmetic: {proof.failures[0].subject}")
    return Verdict(Fate.PROVEN) if len(proof.findings) >= len(symbols) else None


def _prove(library: Provable, part: ProofPart, subject: str) -> Verdict | None:
    for proof in prove(library, [part], [subject]):
        for failure in proof.failures:
            return Verdict(Fate.PROVE, f"{part.value}: {failure.subject}")
    return None


def _changed(original: Image, mutated: Image) -> set[str]:
    """Names the functions that differ. It is empty if a table does, which anything may read."""
    ours, theirs = (
        Counter(
            (s.name, s.is_function, _FAR_JUMP.sub(b"", image.flash[s.address : s.address + s.size]))
            for s in image.every_symbol
        )
        for image in (original, mutated)
    )
    different = [(name, is_function) for name, is_function, code in ours - theirs if code]
    return {name for name, _ in different} if all(kind for _, kind in different) else set()
