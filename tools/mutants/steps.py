"""Takes `verify` apart into steps, so that a mutant meets first those that are likely to refuse it.

A step is one case under one rule, one trial, or what a check does besides those. Together they are
exactly what `verify` runs. Each is run once on the folder as generated, to learn its time and the
instructions that it runs.
"""

import hashlib
import pickle
import time
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

from codegen.sim import DoesNotFitError, Library, Run
from codegen.sim.target import PLAIN, Conditions
from codegen.verify.cases import Case, Outcome
from codegen.verify.effort import Effort
from codegen.verify.rules import Rule
from codegen.verify.session import Check, Session, Skipped, Trial
from codegen.verify.subject import Model, Subject

_FAVOUR = 10  # times as much time


class Record(NamedTuple):
    """Holds what a step does with the folder as generated."""

    seconds: float
    longest_call: int  # in cycles
    addresses: Mapping[str, int]  # by function: a hash of those of its instructions that ran


@dataclass(frozen=True, eq=False)
class Step:
    check: str
    trial: Trial
    record: Record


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
        super().__init__(
            library, Effort.NORMAL, is_edited=library.target.objects.folder.changes.touch_assembly
        )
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


def steps_of(
    checks: Mapping[str, Check], library: Subject, saved: MutableMapping[str, Record]
) -> Iterator[Step]:
    """Yields the checks' steps. `saved` spares those that an earlier run of this code recorded."""
    code = hashlib.sha256(library.target.image.flash).digest()
    for name, check in checks.items():
        trials: list[Trial] = []
        with _recorded(library) as records:
            trials = _collect(name, check, library)
        yield Step(name, partial(_collect, name, check), records[0])
        for trial in trials:
            if (key := hashlib.sha256(code + pickle.dumps(trial)).hexdigest()) not in saved:
                with _recorded(library) as records:
                    trial(library)
                saved[key] = records[0]
            yield Step(name, trial, saved[key])


@contextmanager
def _recorded(library: Subject) -> Iterator[list[Record]]:
    """Watches the target's calls, and then leaves their record in the list."""
    target, runs, records = library.target, list[Run](), list[Record]()
    call = type(target).call

    def profiled(self: Any, *arguments: Any, conditions: Conditions = PLAIN) -> Run:
        run = call(self, *arguments, conditions=replace(conditions, profile=True))
        runs.append(run if self is target else replace(run, cycles_at={}))
        return run

    began = time.process_time()
    with patch.object(type(target), "call", profiled), suppress(DoesNotFitError):
        yield records
    ran: dict[str, set[int]] = {name: set() for run in runs for name in run.profile}
    for address in set().union(*(run.cycles_at for run in runs)):
        ran[target.image.function_at(address).name].add(address)
    addresses = {name: hash(frozenset(places)) for name, places in ran.items()}
    longest = max((run.cycles for run in runs), default=0)
    records.append(Record(time.process_time() - began, longest, addresses))


def in_order(steps: Iterable[Step], functions: set[str], favoured: Container[str]) -> list[Step]:
    """Keeps those that run one of the functions, or all without any.

    The checks share the time evenly, but for those favoured. Each tries every way through the
    functions before it repeats one, so that a rare path does not wait behind the usual one.
    """
    repeats: Counter[object] = Counter()
    turns = {}
    for step in sorted(steps, key=lambda step: step.record.seconds):
        ran = step.record.addresses
        if way := frozenset(ran[name] for name in functions or ran if name in ran):
            repeats[step.check, way] += 1
            turns[step] = repeats[step.check, way]
    spent: defaultdict[str, float] = defaultdict(float)
    ends = {}
    for step in sorted(turns, key=turns.__getitem__):
        spent[step.check] += step.record.seconds / (_FAVOUR if step.check in favoured else 1)
        ends[step] = spent[step.check]
    return sorted(ends, key=ends.__getitem__)
