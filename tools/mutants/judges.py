"""Builds a mutant, and runs `verify` and `prove` in pieces until one of them refuses it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain
from math import inf

from codegen.emit.generated import Generated
from codegen.prove.contract import Proofs, Provable
from codegen.schemes import part_of
from codegen.sim import BuildError, DoesNotFitError, SimulationError
from codegen.sim.avr import AvrTarget
from codegen.sim.compiler import Toolchain
from codegen.sim.cortex_m0 import CortexM0Target
from codegen.sim.image import Image
from codegen.sim.randomness import Generator, Setting
from codegen.verify import generator
from codegen.verify.checks import checks_of
from codegen.verify.contract import Verification
from codegen.verify.effort import Effort
from codegen.verify.key_places import probes_source
from codegen.verify.side_builds import KEY_PLACES, link_checks
from codegen.verify.subject import Subject
from tools.mutants.builds import Compilation
from tools.mutants.fates import Fate, Verdict
from tools.mutants.functions import Functions, marks_in
from tools.mutants.mutant import Mutant
from tools.mutants.order import EACH_WAY, Order, queues
from tools.mutants.proofs import ProofStep, ProofSteps
from tools.mutants.steps import Record, RememberingModel, Step, Steps

_SLACK_CYCLES = 2_000_000  # a call hangs if it takes so many more than twice its usual time
_EARLY_SECONDS = 0.1  # of steps, before the proof of a changed kernel
_BESIDES_RESULTS = ("interrupts", "wiping", "far tables")  # of which that proof says nothing

Attempt = Callable[[], Verdict | None]


class _Clock:
    """Counts the time that goes into a mutant, and not into the folder as generated."""

    def __init__(self, patience: float) -> None:
        self.patience = self._left = patience

    def timed(self, attempt: Attempt) -> Verdict | None:
        if self._left <= 0:
            return Verdict(Fate.UNDECIDED)
        began = time.process_time()
        verdict = attempt()
        self._left -= time.process_time() - began
        return verdict


class Judge(ABC):
    """Judges the mutants of one build of one folder."""

    _compilation: Compilation

    def verdict(self, mutant: Mutant, patience: float) -> Verdict:
        """Judges a mutant, and starts nothing new after `patience` seconds of CPU."""
        with self._compilation.edited(mutant) as (folder, toolchain):
            try:
                verdicts = self._verdicts(mutant, folder, toolchain, _Clock(patience))
                return next(filter(None, verdicts), Verdict(Fate.SURVIVED))
            except BuildError:
                return Verdict(Fate.UNBUILT)
            except SimulationError as error:
                return Verdict(Fate.VERIFY, f"build: {error}")

    @abstractmethod
    def _verdicts(
        self, mutant: Mutant, folder: Generated, toolchain: Toolchain, clock: _Clock
    ) -> Iterator[Verdict | None]:
        """Builds the edited folder, and yields what comes of each attempt to settle its fate."""


def _code(image: Image) -> object:
    """Returns what tells two programs apart. A mark for `prove` is a label, and counts."""
    return image.flash, image.statics, marks_in(image)


class GeneratorJudge(Judge):
    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        built = self._built(compilation.sources.generated, compilation.toolchain)
        generator.check_generator(built)
        self._original, self._trials = built.program(Setting()), list(generator.trials(built))

    def _built(self, folder: Generated, toolchain: Toolchain) -> Generator:
        return Generator(folder, self._compilation.device, toolchain)

    def _verdicts(
        self, mutant: Mutant, folder: Generated, toolchain: Toolchain, clock: _Clock
    ) -> Iterator[Verdict | None]:
        built = self._built(folder, toolchain)
        if _code(built.program(Setting())) == _code(self._original):
            yield Verdict(Fate.IDENTICAL)
        for trial in list(self._trials):
            yield clock.timed(partial(self._refusal, trial, built))

    def _refusal(self, trial: generator.Trial, built: Generator) -> Verdict | None:
        try:
            trial(built)
        except SimulationError as error:
            self._trials.sort(key=lambda other: other is not trial)
            return Verdict(Fate.VERIFY, f"EEPROM generator: {error}")
        return None


class LibraryJudge(Judge):
    def __init__(self, compilation: Compilation, saved: MutableMapping[str, Record]) -> None:
        self._compilation, self._saved = compilation, saved
        self._folder = compilation.sources.generated
        self._part = part_of(self._folder.scheme, Verification)
        self._model = RememberingModel(self._part)
        self._original = self._built(self._folder, compilation.toolchain)
        self._is_avr = compilation.device.runs_avr_code
        self._order = Order[Step | ProofStep]()
        self._queues = cache(self._queues_for)

    def _built(self, folder: Generated, toolchain: Toolchain) -> Subject:
        device = self._compilation.device
        if device.runs_avr_code:
            return Subject(AvrTarget(folder, device, toolchain), model=self._model)
        return Subject(CortexM0Target(folder, toolchain), model=self._model)

    @cached_property
    def _functions(self) -> Functions:
        return Functions(self._original.target.image, self._is_avr)

    @cached_property
    def _steps(self) -> Steps:
        device, flags = self._compilation.device, self._compilation.build.flags
        linked = link_checks(self._folder, self._part, device, flags)
        return Steps(checks_of(self._part, Effort.NORMAL) | linked, self._original, self._saved)

    @cached_property
    def _proofs(self) -> ProofSteps | None:
        return ProofSteps(self._provable(self._original), self._functions) if self._is_avr else None

    def _provable(self, library: Subject) -> Provable:
        proofs = part_of(self._folder.scheme, Proofs)
        return Provable(library.target, model=self._part, proofs=proofs)

    def _verdicts(
        self, mutant: Mutant, folder: Generated, toolchain: Toolchain, clock: _Clock
    ) -> Iterator[Verdict | None]:
        library = self._built(folder, toolchain)
        library.check_whole()
        meet = partial(self._meet, mutant, library, clock)
        is_same = _code(library.target.image) == _code(self._original.target.image)
        if self._changes_key_guards(mutant, library):
            yield from (meet(step) for step in self._steps.all if step.check == KEY_PLACES)
        elif is_same:
            yield Verdict(Fate.IDENTICAL)
        if is_same:
            return
        changed = self._functions.changed_in(library.target.image, mutant.edit.is_in_function)
        by_check = self._queues(changed)
        if library.target.image.flash == self._original.target.image.flash:  # a mark has gone
            by_check = self._proofs.queues(changed) if self._proofs else {}
        steps, spent = self._order.arranged(mutant, by_check), 0.0
        settling = self._proofs.settling(changed) if self._proofs else []
        if settling and clock.patience > _EARLY_SECONDS:
            hold = partial(self._meet, mutant, library, _Clock(inf))
            for step in (step for step in steps if step not in settling):
                yield hold(step)
                if (spent := spent + step.seconds) > _EARLY_SECONDS:
                    break
            findings = [self._holds(library, step) for step in settling]
            yield from (
                self._refusal(s) for s, f in zip(settling, findings, strict=True) if f is False
            )
            if all(findings):
                firsts = (by_check[check][0] for check in _BESIDES_RESULTS if check in by_check)
                sample = (*by_check[EACH_WAY], *firsts)
                yield from map(hold, sample)
                yield Verdict(Fate.PROVEN)
        yield from map(meet, steps)
        # An edit may also move a constant that has no name, and so change a function unseen.
        near = set(chain(*by_check.values()))
        yield from (meet(step) for step in self._steps.all if step not in near)

    def _changes_key_guards(self, mutant: Mutant, library: Subject) -> bool:
        """They are compiled into an application, of which the harness is no full example."""
        if not self._is_avr or not mutant.path.name.endswith("_guards.h"):
            return False
        ours, theirs = (
            _code(each.target.linked_with(probes_source(self._folder)).image)
            for each in (library, self._original)
        )
        return ours != theirs

    def _queues_for(self, changed: frozenset[str]) -> Mapping[str, Sequence[Step | ProofStep]]:
        steps = self._steps
        known = {name for s in steps.all if steps.is_borrowed(s) for name in s.record.ways}
        above = self._functions.nearest(changed, known)[0]
        found = queues((s, above if steps.is_borrowed(s) else changed) for s in steps.all)
        return {**found, **(self._proofs.queues(changed) if self._proofs else {})}

    def _meet(
        self, mutant: Mutant, library: Subject, clock: _Clock, step: Step | ProofStep
    ) -> Verdict | None:
        if isinstance(step, Step):
            self._steps.confirm(step)
            verdict = clock.timed(partial(self._verify, library, step))
        else:
            verdict = clock.timed(partial(self._prove, library, step))
        if verdict and not verdict.fate.is_open:
            self._order.note(mutant, step)
        return verdict

    def _verify(self, library: Subject, step: Step) -> Verdict | None:
        library.target.max_cycles = 2 * step.record.longest_call + _SLACK_CYCLES
        try:
            with suppress(DoesNotFitError):
                step.trial(library)
        except SimulationError as error:
            return Verdict(Fate.VERIFY, f"{step.check}: {error}")
        return None

    def _prove(self, library: Subject, step: ProofStep) -> Verdict | None:
        return self._refusal(step) if self._holds(library, step) is False else None

    def _holds(self, library: Subject, step: ProofStep) -> bool | None:
        longest = max(each.record.longest_call for each in self._steps.all)
        library.target.max_cycles = 2 * longest + _SLACK_CYCLES
        return step.holds(self._provable(library))

    def _refusal(self, step: ProofStep) -> Verdict | None:
        if self._proofs and self._proofs.holds_as_generated(step):
            return Verdict(Fate.PROVE, f"{step.part.value}: {step.symbol}")
        return None
