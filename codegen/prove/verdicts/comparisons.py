"""Proves that what a function does follows from whether two strings are equal."""

from collections.abc import Sequence
from dataclasses import dataclass

import z3

from codegen.prove.findings import NotProven
from codegen.prove.solver import Example, Formula
from codegen.prove.symbolic.terms import Operation
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.paths import Path

_MOST_NAMED = 8  # bytes in a message


@dataclass(frozen=True)
class Comparison:
    path: Path
    our_name: str
    their_name: str
    ours: Sequence[Value]
    theirs: Sequence[Value]

    @property
    def _both(self) -> str:
        return f"{self.our_name} and {self.their_name}"

    def refute_if_equal(self, mistake: str, *formulas: Formula) -> None:
        """Raises NotProven if the formulas, which describe a mistake, can hold of equal strings."""
        if self.path.example(*formulas, z3.Not(self.path.differ(self.ours, self.theirs))):
            self._require_computed()
            raise NotProven(f"{mistake} although {self._both} are equal", self._place([0]))

    def refute_if_different(self, mistake: str, *formulas: Formula) -> None:
        """Does the same for strings that differ, and names a few bytes that show the mistake."""
        formulas = (*formulas, self.path.differ(self.ours, self.theirs))
        if (example := self.path.example(*formulas)) is None:
            return
        self._require_computed()
        flipped = self._fewest_differences(example, formulas)
        named = ", ".join(map(str, list(flipped)[:_MOST_NAMED]))
        where = f"byte {named}" if len(flipped) == 1 else f"bytes {named}"
        where += " and more" * (len(flipped) > _MOST_NAMED)
        failing = {"bytes that differ": list(flipped), "their XOR": list(flipped.values())}
        reason = f"{mistake} although {self._both} differ, in {where}"
        raise NotProven(reason, self._place(list(flipped)), failing)

    def _require_computed(self) -> None:
        """Blames a hash of other bytes than the standard's, rather than the comparison after it."""
        for name, string in ((self.our_name, self.ours), (self.their_name, self.theirs)):
            if not self.path.has_met(string):
                raise NotProven(f"it decides without having computed {name}")

    def _fewest_differences(self, example: Example, formulas: Sequence[Formula]) -> dict[int, int]:
        """Halves the set of bytes that may differ for as long as the mistake remains."""
        flipped = self._differences(example)
        while len(flipped) > 1:
            places, half = list(flipped), len(flipped) // 2
            for kept in (places[:half], places[half:]):
                rest = sorted(set(range(len(self.ours))) - set(kept))
                ours, theirs = ([string[i] for i in rest] for string in (self.ours, self.theirs))
                if fewer := self.path.example(*formulas, z3.Not(self.path.differ(ours, theirs))):
                    flipped = self._differences(fewer)
                    break
            else:
                break
        return flipped

    def _differences(self, example: Example) -> dict[int, int]:
        vector, pairs = self.path.vector, zip(self.ours, self.theirs, strict=True)
        xors = (example.value_of(vector(a) ^ vector(b)) for a, b in pairs)
        return {index: xor for index, xor in enumerate(xors) if xor}

    def _place(self, indices: Sequence[int]) -> int | None:
        """Finds the instruction at which the two strings' bytes at one of these places meet."""
        pairs = [{self.ours[i], self.theirs[i]} for i in indices]
        for term in self.path.terms.made:
            if isinstance(term, Operation) and set(term.operands[:2]) in pairs:
                return term.address
        return None
