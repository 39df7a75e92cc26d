"""Asks the z3 solver whether some formulas can hold together."""

from dataclasses import dataclass
from typing import Any

import z3

from codegen.prove.findings import NotProven

Formula = Any  # z3 has no type annotations


@dataclass(frozen=True)
class Example:
    """Holds a value for each unknown. Unlike z3's own model, it is true even if there are none."""

    model: Any

    def value_of(self, number: Formula) -> int:
        return int(self.model.eval(number, model_completion=True).as_long())


class Solver:
    """Runs z3 for a fixed number of its own steps, however fast or busy the computer is.

    Each has a context of its own, so that no earlier proof changes the course of a search.
    """

    def __init__(self, logic: str, steps: int) -> None:
        self.context = z3.Context()
        self._logic, self._steps = logic, steps

    def example(self, *formulas: Formula) -> Example | None:
        """Gives values that satisfy all formulas, or None if there are none.

        Raises NotProven if the solver cannot tell.
        """
        solver = z3.SolverFor(self._logic, ctx=self.context)
        solver.set(rlimit=self._steps, ctrl_c=False)
        solver.add(*formulas)
        answer = solver.check()
        if answer == z3.unknown:
            raise NotProven(f"the solver found no answer within {self._steps:,} steps")
        return Example(solver.model()) if answer == z3.sat else None
