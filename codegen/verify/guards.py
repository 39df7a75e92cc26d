"""Checks every guard that the table of functions promises, by making each mistake once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from codegen.interface import STATUS, Arg, Buffer, Callback, Counted, Function, Number, Result
from codegen.sim import Conditions, DoesNotFitError, InOut, Out, Run, SimulationError
from codegen.sim.arguments import Argument, Code, Memory, Struct, memories, written
from codegen.sim.avr_layout import LPM_REACH
from codegen.sim.binding import NULL
from codegen.verify.contract import Verification, examples_of
from codegen.verify.outcomes import invoked_with
from codegen.verify.session import CheckFailed, Session, Skipped

_INTERRUPT_ROOM = 24  # what the stack check leaves for a handler
_HARNESS_FRAME = 32  # at most, of the function that calls an inline one
_NO_STACK_CHECK = "-DRLWE_NO_STACK_CHECK"
_USUAL = Conditions(junk=1, all_ram=True)  # a call that is too large for a device still refuses

Swaps = Mapping[Argument, Argument]


class _Call:
    """A call that succeeds, and that can be made again with one thing wrong."""

    def __init__(self, part: Verification, session: Session, function: Function) -> None:
        self.function, self.library = function, session.library
        (case,) = examples_of(part, session, function, 1)
        self._bound = self.library.bind(function.name, invoked_with(session.scheme, case))
        self.passed = self._bound.named

    def run(self, swaps: Swaps, conditions: Conditions) -> Run:
        arguments = _swapped(self._bound.arguments, swaps)
        return self.library.target.call(self._bound.symbol, *arguments, conditions=conditions)

    def callback(self, verb: str) -> Code:
        callbacks = (argument for argument in self._bound.arguments if isinstance(argument, Code))
        return next(code for code in callbacks if code.symbol.endswith(verb))

    def refuses(self, mistake: str, result: Result, swaps: Swaps, how: Conditions = _USUAL) -> None:
        """Requires that result, and zeros in each output. A lack of stack changes nothing else."""
        said = f"given {mistake}, {self.library.symbol(self.function.name)}"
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


def _swapped(arguments: Iterable[Argument], swaps: Swaps) -> list[Argument]:
    def swap(argument: Argument) -> Argument:
        if isinstance(argument, Struct):
            members = (NULL if member in swaps else member for member in argument.members)
            return replace(argument, members=tuple(members))
        return swaps.get(argument, argument)

    return list(map(swap, arguments))


def _calls(part: Verification, session: Session) -> Iterator[_Call]:
    """Yields one of each function that has a result with which to refuse."""
    functions = [f for f in session.scheme.interface.functions if f.returns == STATUS]
    for done, function in enumerate(functions):
        session.advance(done, len(functions))
        yield _Call(part, session, function)


def stack_guards(part: Verification, session: Session) -> str:
    session.needs_steering()
    flags = session.library.target.objects.toolchain.user_flags
    if any(flag.startswith(_NO_STACK_CHECK) for flag in flags):
        raise Skipped("the build has no stack check")
    count = 0
    for call in _calls(part, session):
        try:
            _check_stack(call)
        except DoesNotFitError:
            continue
        count += 1
    return f"{count} functions run within their bound, and refuse one byte less than they take"


def _check_stack(call: _Call) -> None:
    function, library = call.function, call.library
    bound = library.constant(function.stack.name) + (_HARNESS_FRAME if function.draws else 0)
    taken = call.run({}, _USUAL).stack_bytes
    short = replace(_USUAL, stack_room=taken - 1)
    call.refuses(f"{taken - 1} bytes of stack", Result.ERR_STACK, {}, short)
    # A refusal costs a few cycles, so the least room that will do is found by counting up.
    results = (
        (n, call.run({}, replace(_USUAL, stack_room=n)).result) for n in range(taken, bound + 1)
    )
    least = next((room for room, result in results if result == Result.OK), None)
    if least is None:
        symbol = library.symbol(function.name)
        raise CheckFailed(f"{symbol} refuses to run with {function.stack.name} of stack")
    short = replace(_USUAL, stack_room=least + _INTERRUPT_ROOM - 1, interrupts=True)
    call.refuses("no room for a handler with interrupts on", Result.ERR_STACK, {}, short)


def argument_guards(part: Verification, session: Session) -> str:
    count = 0
    for call in _calls(part, session):
        for mistake, result, swaps in (*_shared_buffers(call), *_bad_pointers(call)):
            try:
                call.refuses(mistake, result, swaps)
            except DoesNotFitError:
                continue
            count += 1
    return f"{count} calls refuse one buffer for two arguments, NULL, or a key out of reach"


def _shared_buffers(call: _Call) -> Iterator[tuple[str, Result, Swaps]]:
    for pair in call.function.distinct_pairs:
        both = memories(call.passed[arg.name] for arg in pair)
        size = max(len(_contents(memory)) for memory in both)
        given = max(both, key=lambda memory: not isinstance(memory, Out))
        shared = InOut(_contents(given).ljust(size, b"\xa5"))
        names = " and ".join(arg.name for arg in pair)
        yield f"one buffer for {names}", Result.ERR_USAGE, dict.fromkeys(both, shared)


def _contents(memory: Memory) -> bytes:
    assert not isinstance(memory, Struct)
    return b"\xa5" * memory.size if isinstance(memory, Out) else memory.data


def _bad_pointers(call: _Call) -> Iterator[tuple[str, Result, Swaps]]:
    function, device = call.function, call.library.target.device
    for arg in function.flat_args:
        passed = call.passed.get(arg.name, NULL)
        if isinstance(arg, Callback):
            yield f"NULL for {arg.verb}", Result.ERR_USAGE, {call.callback(arg.verb): NULL}
        elif isinstance(arg, Buffer) and arg in function.keys:
            yield f"NULL for {arg.name}", Result.ERR_KEY, {passed: NULL}
            if arg.in_flash and device.runs_avr_code and device.flash_bytes > LPM_REACH:
                beyond = LPM_REACH - len(_contents(memories([passed])[0])) + 1
                yield f"a {arg.name} that ends above 64 KiB", Result.ERR_KEY, {passed: beyond}
        elif passed != NULL and _refuses_null(arg):
            yield f"NULL for {arg.name}", Result.ERR_USAGE, {passed: NULL}


def _refuses_null(arg: Arg) -> bool:
    """An example has no empty buffer, so one with a length may not be NULL."""
    if isinstance(arg, Buffer):
        return arg.refuses_null or isinstance(arg.size, Counted)
    return isinstance(arg, Number) and arg.by_reference
