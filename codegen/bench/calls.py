"""A row of `bench`: a function of the scheme's table, called and checked against the model."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from codegen.interface import Function, Result
from codegen.sim import Library, Run, SimulationError
from codegen.sim.binding import Value
from codegen.sim.library import Called


class Trial(NamedTuple):
    """Holds what a call is given and what it must give back, by the table's names."""

    inputs: Mapping[str, Value]
    outputs: Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Call:
    title: str  # the function's name without the prefix, and after a comma any detail
    run: Callable[[Library, int], Run]  # on the seed with this number
    function: Function | None = None  # set if it has a place in the fit table
    most_seeds: int | None = None  # for a slow call on which more would tell nothing new
    needs_avr: bool = False  # it passes a private type, whose layout is known only there
    attempts: Callable[[int], int] | None = None  # on each seed, if it repeats its work until lucky

    @property
    def entry(self) -> str:
        """The function that it times."""
        return self.title.partition(",")[0]


def calls_of(
    functions: Iterable[Function], trials: Mapping[str, Callable[[int], Trial]]
) -> dict[str, Call]:
    """Returns a row for each function with a trial. Its twin that reads flash shares the trial."""

    def run(name: str, trial: Callable[[int], Trial], library: Library, index: int) -> Run:
        return checked(library, name, trial(index), index).run

    calls = {}
    for function in functions:
        name, label = function.name, function.label
        if trial := trials.get(name) or trials.get(name.removesuffix("_P")):
            calls[label or name] = Call(
                name, partial(run, name, trial), function if label else None
            )
    return calls


def checked(
    library: Library, name: str, trial: Trial, index: int, same: Sequence[str] = ()
) -> Called:
    """Raises SimulationError unless the result is the model's."""
    called = library.invoke(name, trial.inputs, same)
    agrees = all(list(called.outputs[key]) == list(value) for key, value in trial.outputs.items())
    if called.result != Result.OK or not agrees:
        raise SimulationError(
            f"{library.symbol(name)} differs from the model on seed {index}; "
            "`rlwe-avr verify` on the folder says more"
        )
    return called


def fixed_bytes(purpose: str, index: int, size: int) -> bytes:
    return hashlib.shake_128(f"{purpose} {index}".encode()).digest(size)
