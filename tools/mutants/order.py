"""Decides in which order a mutant meets the steps, so that one of the first refuses it."""

import heapq
import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Generic, Protocol, TypeVar

from tools.mutants.mutant import Mutant
from tools.mutants.steps import Step

_MEMORY = 8  # refusals, for each thing that mutants have in common
_FAVOUR = 6  # shares of the time that a check gains with each of those, at first
EACH_WAY = "each way"  # a queue with the quickest step of any check for each way


class _Timed(Protocol):
    @property
    def check(self) -> str: ...

    @property
    def seconds(self) -> float: ...


_Attempt = TypeVar("_Attempt", bound=_Timed)


def queues(steps: Iterable[tuple[Step, Collection[str]]]) -> dict[str, list[Step]]:
    """Keeps the steps that run one of their functions, or any if none is named, by check.

    Each check tries every way through the functions before it repeats one, the quickest first. So
    a rare path does not wait behind the usual one.
    """
    repeats: Counter[object] = Counter()
    turns, ways_of = {}, {}
    for step, functions in sorted(steps, key=lambda pair: pair[0].seconds):
        ways = step.record.ways
        way = frozenset(ways[name] for name in functions or ways if name in ways)
        if way or (step.record.is_whole_check and not ways):  # which reads the program itself
            repeats[step.check, way] += 1
            turns[step], ways_of[step] = repeats[step.check, way], way
    found = defaultdict(list)
    for step in sorted(turns, key=turns.__getitem__):
        found[step.check].append(step)
    quickest = {ways_of[step]: step for step in reversed(turns)}
    return {**found, EACH_WAY: sorted(quickest.values(), key=lambda step: step.seconds)}


class Order(Generic[_Attempt]):
    """Shares the time among the checks, in favour of those that have refused similar mutants."""

    def __init__(self) -> None:
        self._refusers = defaultdict[object, deque[_Attempt]](lambda: deque(maxlen=_MEMORY))

    def note(self, mutant: Mutant, refuser: _Attempt) -> None:
        for trait in _traits(mutant):
            self._refusers[trait].appendleft(refuser)

    def arranged(
        self, mutant: Mutant, by_check: Mapping[str, Sequence[_Attempt]]
    ) -> Iterator[_Attempt]:
        recent = [each for trait in _traits(mutant) for each in self._refusers[trait]]
        favour = Counter(each.check for each in recent) + Counter({EACH_WAY: 2})

        def timed(check: str) -> Iterator[tuple[float, _Attempt]]:
            queue, spent = by_check[check], 0.0
            first = (each for each in recent if each.check == check and each in queue)
            for turn, each in enumerate(dict.fromkeys(chain(first, queue)), 1):
                spent += each.seconds / (1 + _FAVOUR * favour[check] / turn)
                yield spent, each

        met = set[_Attempt]()
        for _, each in heapq.merge(*map(timed, by_check), key=lambda due: due[0]):
            if each not in met:
                met.add(each)
                yield each


def _traits(mutant: Mutant) -> tuple[object, ...]:
    """Returns its function, its file, and the first word of its line."""
    first_word = re.findall(r"\w+", mutant.name.partition(": ")[2])[:1]
    return (mutant.path, mutant.edit.scope), mutant.path, *first_word
