"""A call that succeeds, made again with one thing wrong, which its guards must refuse."""

import random
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace

from codegen.interface import STATUS, Access, Buffer, Counted, Function, Result
from codegen.sim import Conditions, InOut, Library, Out, Run, SimulationError
from codegen.sim.arguments import Argument, Code, Struct, written
from codegen.sim.avr import AvrTarget
from codegen.sim.binding import NULL
from codegen.sim.machine import DATA_SPACE
from codegen.verify.cases import Case
from codegen.verify.contract import Verification, examples_of
from codegen.verify.outcomes import invoked_with
from codegen.verify.session import CheckFailed, Session

USUAL = Conditions(junk=1, all_ram=True)  # a call that is too large for a device still refuses

Swaps = Mapping[Argument, Argument]


def guarded(part: Verification, session: Session) -> Iterator[Case]:
    """Yields a call of each function that has a result with which to refuse."""
    for function in session.scheme.interface.functions:
        if function.returns == STATUS:
            yield from examples_of(part, session, function, 1)


def resized(function: Function, case: Case, size: Counted, wanted: int) -> Case:
    """Changes a length, and the inputs that it counts, to give a buffer as near `wanted` bytes."""
    length = max(0, wanted - size.plus)
    buffers = (arg for arg in function.flat_args if isinstance(arg, Buffer))
    read = (a.name for a in buffers if a.size == Counted(size.by) and a.access is Access.READ)
    return case.having({size.by: length, **dict.fromkeys(read, random.Random(0).randbytes(length))})


class Call:
    def __init__(self, library: Library, case: Case) -> None:
        self.function, self.library = library.interface[case.function], library
        self._bound = library.bind(case.function, invoked_with(library.scheme, case))
        self.passed, self.symbol = self._bound.named, library.symbol(case.function)

    def linked_with(self, text: str) -> "Call":
        """Returns the same call in a program that also has this C."""
        other = copy(self)
        other.library = self.library.linked_with(text)
        return other

    def run(self, swaps: Swaps, conditions: Conditions) -> Run:
        arguments = _swapped(self._bound.arguments, swaps)
        return self.library.target.call(self._bound.symbol, *arguments, conditions=conditions)

    def address_of(self, buffer: Argument, swaps: Swaps) -> int:
        """Says where a usual run with these swaps puts it, on an AVR."""
        target, arguments = self.library.target, _swapped(self._bound.arguments, swaps)
        assert isinstance(target, AvrTarget)
        laid_out = target.prepare(
            self._bound.symbol, *arguments, conditions=USUAL, ram_end=DATA_SPACE
        )
        return laid_out.addresses[buffer]

    def callback(self, verb: str) -> Code:
        passed = (a.members if isinstance(a, Struct) else [a] for a in self._bound.arguments)
        callbacks = (each for group in passed for each in group if isinstance(each, Code))
        return next(code for code in callbacks if code.symbol.endswith(verb))

    def refuses(self, mistake: str, result: Result, swaps: Swaps, how: Conditions = USUAL) -> Run:
        """Requires that result, and zeros in each output. A lack of stack changes nothing else."""
        said = f"given {mistake}, {self.symbol}"
        try:
            run = self.run(swaps, how)
        except SimulationError as error:
            raise CheckFailed(f"{said} does not return RLWE_{result.name}: {error}") from None
        if run.result != result:
            raise CheckFailed(f"{said} returns {run.result}, not RLWE_{result.name}")
        outputs = written(_swapped(self._bound.arguments, swaps))
        left: dict[Argument, bytes] = dict(zip(outputs, run.outputs, strict=True))
        for name, before in self.passed.items():
            after = left.get(swaps.get(before, before), b"")
            if isinstance(before, Out) and any(after[: before.size]):
                raise CheckFailed(f"{said} does not zero {name}")
            if isinstance(before, InOut) and result is Result.ERR_STACK and after != before.data:
                raise CheckFailed(f"{said} changes {name}")
        return run


def _swapped(arguments: Iterable[Argument], swaps: Swaps) -> list[Argument]:
    def swap(argument: Argument) -> Argument:
        if isinstance(argument, Struct) and argument not in swaps:
            members = (NULL if member in swaps else member for member in argument.members)
            return replace(argument, members=tuple(members))
        return swaps.get(argument, argument)

    return list(map(swap, arguments))
