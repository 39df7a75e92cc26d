"""Makes a failing case smaller, for as long as it goes on failing."""

from collections.abc import Callable
from dataclasses import replace

from codegen.verify.cases import FORCED_STREAMS, Case, Values

# Forced streams are filed under the first, the second sizes buffers, and a script has offsets.
_FIXED = ("stream", "len", "io")
_FEW = 8  # once so few values are left, each is made as small as it can be


class _Shrinker:
    def __init__(self, case: Case, fails: Callable[[Case], bool], attempts: int) -> None:
        self.case, self._fails, self._attempts = case, fails, attempts

    def attempt(self, candidate: Case) -> bool:
        if candidate == self.case or self._attempts <= 0:
            return False
        self._attempts -= 1
        if self._fails(candidate):
            self.case = candidate
        return self.case is candidate

    def put(self, name: str, start: int, values: Values) -> bool:
        old = self.case.inputs[name]
        new = old[:start] + values + old[start + len(values) :]
        return self.attempt(self.case.having({name: new}))

    def zero(self, name: str, width: int) -> None:
        length = len(self.case.inputs[name])
        for start in reversed(range(0, length, width)):
            self.put(name, start, (0,) * min(width, length - start))

    def lower(self, name: str, index: int) -> None:
        passes = 0
        while (gap := self.case.inputs[name][index] - passes) > 1:
            middle = 1 if passes == 0 else passes + gap // 2
            if not self.put(name, index, (middle,)):
                passes = middle


def shrunk(case: Case, fails: Callable[[Case], bool], attempts: int) -> Case:
    """Drops the conditions, zeroes ever shorter runs of each input, and lowers what is left."""
    work = _Shrinker(case, fails, attempts)
    work.attempt(replace(work.case, interrupts=False))
    work.attempt(replace(work.case, junk=0))
    names = [name for name in case.inputs if not name.endswith(_FIXED)]
    width = 1 << max(len(values) for values in case.inputs.values()).bit_length()
    while width := width // 2:
        for name in names:
            if width < 2 * len(case.inputs[name]):
                work.zero(name, width)
    for name in names:
        left = [index for index, value in enumerate(work.case.inputs[name]) if value]
        for index in left if len(left) <= _FEW else ():
            work.lower(name, index)
    streams = FORCED_STREAMS.keys() & work.case.inputs.keys()
    return work.case.having({s: tuple(bytes(work.case.inputs[s]).rstrip(b"\0")) for s in streams})
