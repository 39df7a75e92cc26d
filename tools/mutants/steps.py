"""Takes `verify` apart into steps, so that a mutant meets only those that run its code.

A step is one case under one rule, one trial, or what a check does besides those. Together they are
what `verify` runs, but for its longer search in edited assembly.
Before a step judges a mutant, it has passed the program as generated.
"""

import hashlib
import pickle
import time
from collections import UserDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from codegen.sim import BuildError, DoesNotFitError, Library, Run, SimulationError
from codegen.sim.target import PLAIN, Conditions, Target
from codegen.verify.cases import Case, Outcome
from codegen.verify.effort import Effort
from codegen.verify.rules import Rule
from codegen.verify.session import Check, Session, Skipped, Trial
from codegen.verify.subject import Model, Subject
from tools.mutants.functions import names_in

# What a call costs, roughly. A clock would count the model and the watching too.
_CYCLES_A_SECOND, _SECONDS_A_CALL = 60e6, 3e-4


class Record(NamedTuple):
    """Holds what a step did with a program as generated."""

    program: bytes  # a hash
    seconds: float
    longest_call: int  # in cycles
    ways: Mapping[str, int]  # by function: a hash of those of its instructions that ran
    is_whole_check: bool = False


class SavedRecords(UserDict[str, Record]):
    """Keeps records in a file that only grows, so that several runs may share it."""

    def __init__(self, path: Path, resume: bool) -> None:
        super().__init__()
        self._path = path
        with path.open("a+b" if resume else "w+b") as file, suppress(EOFError):
            file.seek(0)
            while True:
                self.data.update(pickle.load(file))

    def __setitem__(self, key: str, record: Record) -> None:
        self.data[key] = record
        with self._path.open("ab", buffering=0) as file:
            file.write(pickle.dumps({key: record}))


@dataclass(eq=False)
class Step:
    check: str
    trial: Trial
    key: str
    record: Record

    @property
    def seconds(self) -> float:
        """What it takes to refuse. A check of many calls fails at one of its first, as a rule."""
        record = self.record
        return record.seconds / 8 if record.is_whole_check and record.ways else record.seconds


class RememberingModel:
    """Computes each of the model's answers once."""

    def __init__(self, model: Model) -> None:
        self._model, self._answers = model, dict[object, Outcome]()

    def expected(self, case: Case) -> Outcome:
        if (key := (case.function, *case.inputs.items())) not in self._answers:
            self._answers[key] = self._model.expected(case)
        return Outcome(self._answers[key].result, dict(self._answers[key].outputs))

    def twin(self, case: Case, library: Library) -> Case:
        return self._model.twin(case, library)


class _Collector(Session):
    """Lists cases and trials, in place of running them."""

    def __init__(self, library: Subject) -> None:
        super().__init__(library, Effort.NORMAL)
        self.trials: list[Trial] = []

    def require_one(self, rule: Rule, case: Case) -> bool:
        self.trials.append(partial(_held, rule, case))
        return True

    def attempt(self, trials: Iterable[Trial]) -> int:
        self.trials += trials
        return len(self.trials)


def _held(rule: Rule, case: Case, library: Subject) -> None:
    rule(library, case)


def _collect(name: str, check: Check, library: Subject) -> list[Trial]:
    session = _Collector(library)
    session.random.seed(name)
    with suppress(Skipped):
        check(session)
    return session.trials


def _run_whole(name: str, check: Check, library: Subject) -> None:
    for trial in _collect(name, check, library):  # it may have some on another build
        trial(library)


class Steps:
    """Lists the steps of one program as generated, and keeps their records in `saved`.

    A step that has run on another program, such as another build or yesterday's code, borrows that
    record until a mutant needs it. So a build with few mutants runs few steps.
    """

    def __init__(
        self, checks: Mapping[str, Check], library: Subject, saved: MutableMapping[str, Record]
    ) -> None:
        self._library, self._saved = library, saved
        self._build = " ".join(library.target.objects.toolchain.all_flags)
        self._names = cache(lambda target: names_in(target.image))
        self._program = hashlib.sha256(library.target.image.flash).digest()[:8]
        self.all = [step for name, check in checks.items() for step in self._of(name, check)]

    def is_borrowed(self, step: Step) -> bool:
        return step.record.program != self._program

    def confirm(self, step: Step) -> None:
        """Runs a step on the program as generated, unless it has."""
        if self.is_borrowed(step):
            with self._watched() as records:
                step.trial(self._fresh())
            seconds = (
                records[0].seconds or step.record.seconds
            )  # one without calls was timed by the clock
            step.record = records[0]._replace(
                seconds=seconds, is_whole_check=step.record.is_whole_check
            )
            self._save(step.key, step.record)

    def _of(self, name: str, check: Check) -> Iterator[Step]:
        trials: list[Trial] = []
        if not (record := self._known(name)) or not record.is_whole_check:
            began = time.process_time()
            with self._watched() as records:
                trials = _collect(name, check, self._fresh())
            seconds = (
                time.process_time() - began if trials or not records[0].ways else records[0].seconds
            )
            record = records[0]._replace(seconds=seconds, is_whole_check=not trials)
            self._save(name, record)
        rest = _run_whole if record.is_whole_check else _collect
        yield Step(name, partial(rest, name, check), name, record)
        for trial in trials:
            key = hashlib.sha256(pickle.dumps(trial)).hexdigest()[:16]
            step = Step(name, trial, key, (known := self._known(key)) or Record(b"", 0, 0, {}))
            if not known:
                self.confirm(step)
            yield step

    def _fresh(self) -> Subject:
        """A library remembers the header's constants, and would not ask for them again."""
        return Subject(self._library.target, model=self._library.model)

    def _known(self, key: str) -> Record | None:
        return self._saved.get(self._build + key) or self._saved.get(key)

    def _save(self, key: str, record: Record) -> None:
        self._saved[self._build + key] = record
        self._saved.setdefault(key, record)

    @contextmanager
    def _watched(self) -> Iterator[list[Record]]:
        """Watches the target's calls, and then leaves their record in the list."""
        target, cycles, records = self._library.target, list[int](), list[Record]()
        call, addresses = type(target).call, defaultdict[Target, set[int]](set)

        def profiled(other: Any, *arguments: Any, conditions: Conditions = PLAIN) -> Run:
            run = call(other, *arguments, conditions=replace(conditions, profile=True))
            cycles.append(run.cycles)
            addresses[other].update(run.cycles_at)
            return run

        try:
            with patch.object(type(target), "call", profiled), suppress(DoesNotFitError):
                yield records
        except (BuildError, SimulationError) as error:  # which would count as a mutant's refusal
            raise RuntimeError(f"the folder fails as it is generated: {error}") from error
        ran = defaultdict[str, set[int]](set)
        for linked, places in addresses.items():
            names = self._names(linked)
            for address in places:
                function = linked.image.function_at(address)
                ran[names.get(function, "")].add(address - function.address)
        seconds = sum(cycles) / _CYCLES_A_SECOND + len(cycles) * _SECONDS_A_CALL
        ways = {name: hash(frozenset(places)) for name, places in ran.items()}
        records.append(Record(self._program, seconds, max(cycles, default=0), ways))
