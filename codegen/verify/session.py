"""Runs checks on one built folder, and turns what goes wrong into findings."""

import random
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum

from codegen.interface import Buffer, Counted, Result
from codegen.sim import BuildError, DoesNotFitError, Library, Run, SimulationError
from codegen.verify.cases import Case
from codegen.verify.effort import Effort
from codegen.verify.outcomes import modelled, simulated
from codegen.verify.rules import Rule, matches_model
from codegen.verify.shrink import shrunk
from codegen.verify.subject import Subject

Progress = Callable[[str, int, int], None]  # the check, steps done, and steps in all

_OF_CIRCUMSTANCES = ("junk", "interrupts")  # checks that vary what surrounds a call
_SHRINK_ATTEMPTS = 600
_SHRINK_CYCLES = 200_000_000  # a bound in simulated time, so that the outcome repeats


class Status(Enum):
    PASSED = "ok"
    FAILED = "FAIL"
    NOTE = "note"
    SKIPPED = "skip"


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    detail: str
    counterexample: tuple[Rule, Case] | None = None


class CheckFailed(SimulationError):
    def __init__(self, message: str, counterexample: tuple[Rule, Case] | None = None) -> None:
        super().__init__(message)
        self.counterexample = counterexample


class Skipped(Exception):
    """The check cannot be made on this target."""


class Note(str):
    """A check returns this if it measures something, and cannot fail."""


Check = Callable[["Session"], str]  # returns what it covered
Trial = Callable[[Subject], object]  # a few calls that are no case; it raises SimulationError


class Session:
    def __init__(
        self,
        library: Subject,
        effort: Effort,
        progress: Progress = lambda *_: None,
        *,
        replays: bool = True,
        is_edited: bool = False,
    ) -> None:
        self.library, self.effort, self.scheme = library, effort, library.scheme
        self.compared: set[str] = set()  # the functions that were held against the model
        self.longest: Counter[tuple[str, str]] = Counter()  # by function and buffer, with RLWE_OK
        self.too_large: dict[str, DoesNotFitError] = {}  # by function
        self.is_edited = is_edited  # whether the assembly is no longer what the plans have proven
        self.calls = self.deepest_stack = 0
        self.failed: list[str] = []
        self._progress, self._replays, self._check = progress, replays, ""
        self._longest_call = 1
        self.random = random.Random("")

    def run(self, name: str, check: Check) -> Finding:
        """Runs a check. The same name always gives the same cases."""
        self._check = name
        self.random.seed(name)
        try:
            said = check(self)
            return Finding(name, Status.NOTE if isinstance(said, Note) else Status.PASSED, said)
        except Skipped as reason:
            return Finding(name, Status.SKIPPED, str(reason))
        except DoesNotFitError as error:
            return Finding(name, Status.SKIPPED, error.summary)
        except (BuildError, SimulationError) as error:
            example = error.counterexample if isinstance(error, CheckFailed) else None
            if example and name in _OF_CIRCUMSTANCES and self._is_wrong_anyway(example[1]):
                name = example[1].function
            self.failed.append(name)
            return Finding(name, Status.FAILED, str(error), example)

    def _is_wrong_anyway(self, case: Case) -> bool:
        """Says whether the call gives one wrong result in all circumstances, which clears them."""
        calm = [replace(case, junk=case.junk + step, interrupts=False) for step in range(1, 4)]
        try:
            wanted = modelled(self.library, case)
            first, *others = (simulated(self.library, each)[0] for each in (case, *calm))
        except SimulationError:
            return False
        return first != wanted and all(first == other for other in others)

    def on(self, library: Library) -> "Session":
        """Returns a session on another build, whose failures cannot be replayed on this one."""
        subject = Subject(library.target, model=self.library.model)
        other = Session(subject, self.effort, self._progress, replays=False)
        other._check = self._check
        return other

    def case(self, function: str, /, **inputs: Iterable[int] | int) -> Case:
        """Returns a call with junk of its own."""
        return Case(function, {}, junk=self.random.randrange(1, 1 << 32)).having(inputs)

    def needs_steering(self) -> None:
        if not self.library.target.is_steerable:
            raise Skipped("only the AVR simulator can do this")

    def advance(self, done: int, total: int) -> None:
        self._progress(self._check, done, total)

    def require(self, rule: Rule, *groups: Iterable[Case]) -> int:
        """Holds every case to the rule, and returns how many of them fit the device."""
        cases, count = [case for group in groups for case in group], 0
        for index, case in enumerate(cases):
            self.advance(index, len(cases))
            count += self.require_one(rule, case)
        if cases and not count:
            raise self.too_large[cases[0].function]
        return count

    def require_one(self, rule: Rule, case: Case) -> bool:
        try:
            run = rule(self.library, case)
        except DoesNotFitError as error:
            # A call that is refused early needs less than the function does.
            known = self.too_large.get(case.function, error)
            self.too_large[case.function] = max(known, error, key=lambda each: each.needed)
            return False
        except SimulationError as error:
            raise self._smallest_failure(rule, case, str(error)) from None
        self.calls += 1
        if rule is matches_model:
            self._record(case, run)
        self.deepest_stack = max(self.deepest_stack, run.stack_bytes)
        self._longest_call = max(self._longest_call, run.cycles)
        return True

    def attempt(self, trials: Iterable[Trial]) -> int:
        """Runs each, and returns how many of them fit the device."""
        trials, count = list(trials), 0
        for index, trial in enumerate(trials):
            self.advance(index, len(trials))
            with suppress(DoesNotFitError):
                trial(self.library)
                count += 1
        return count

    def _record(self, case: Case, run: Run) -> None:
        self.compared.add(case.function)
        for arg in self.scheme.interface[case.function].flat_args:
            if (
                run.result == Result.OK
                and isinstance(arg, Buffer)
                and isinstance(arg.size, Counted)
            ):
                key, length = (case.function, arg.name), case.length_of(self.scheme, arg.size.by)
                self.longest[key] = max(self.longest[key], length)

    def against_model(self, *groups: Iterable[Case]) -> int:
        return self.require(matches_model, *groups)

    def _smallest_failure(self, rule: Rule, case: Case, message: str) -> CheckFailed:
        if not self._replays:
            return CheckFailed(message)
        messages = [message]
        # A hang runs to the cycle limit every time.
        attempts = 12 if " hangs" in message else _SHRINK_ATTEMPTS
        attempts = min(attempts, max(100, _SHRINK_CYCLES // self._longest_call))

        def fails(candidate: Case) -> bool:
            self._progress(f"{self._check}: shrinking", len(messages), 0)
            try:
                rule(self.library, candidate)
            except DoesNotFitError:
                return False
            except SimulationError as error:
                messages.append(str(error))
                return True
            return False

        smallest = shrunk(case, fails, attempts)
        return CheckFailed(messages[-1], (rule, smallest))
