"""Checks that each function refuses a stack that is too short, and runs on one that is not."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from functools import partial

from codegen.emit.render import render
from codegen.interface import Access, Arg, Buffer, Counted, Number, Result
from codegen.sim import Conditions, Library
from codegen.sim.binding import NULL, STATUS
from codegen.sim.errors import HangError
from codegen.verify.cases import Case
from codegen.verify.contract import Verification
from codegen.verify.effort import Effort
from codegen.verify.refusals import USUAL, Call, guarded, resized
from codegen.verify.session import CheckFailed, Session, Skipped

_INTERRUPT_ROOM = 24  # what the stack check leaves for a handler
_HARNESS_FRAME = 32  # at most, of the function that calls an inline one
_NO_STACK_CHECK = "-DRLWE_NO_STACK_CHECK"
_STRIDE = 61  # of the rooms that are tried, so that only some make the comparison borrow
_PAGE = 256
_HEAP_BYTES, _HEAP_WITH_TASKS = 380, 0x7000


def stack_guards(part: Verification, session: Session) -> str:
    session.needs_steering()
    flags = session.library.target.objects.toolchain.user_flags
    if any(flag.startswith(_NO_STACK_CHECK) for flag in flags):
        raise Skipped("the build has no stack check")
    with_heap = session.effort is not Effort.QUICK
    count = session.attempt(partial(_check, case, with_heap) for case in guarded(part, session))
    stopping = (f for f in session.scheme.interface.functions if f.stops_without_stack)
    cases = (case for function in stopping for case in part.examples(session, function.name, 1))
    count += session.attempt(partial(_check_stop, case) for case in cases)
    said = f"{count} functions run within their bound, and refuse one byte less than they take"
    return f"{said}, also above a heap" if with_heap else said


def _room(size: int) -> Conditions:
    return replace(USUAL, stack_room=size)


def _check(case: Case, with_heap: bool, library: Library) -> None:
    call = Call(library, case)
    function, taken = call.function, call.run({}, USUAL).stack_bytes
    own = _refuses(call, taken - 1, f"{taken - 1} bytes of stack")
    for room in range(own, taken, _STRIDE):
        _refuses(call, room, f"{room} bytes of stack")
    _check_outputs(library, case, taken - 1)

    # A refusal costs a few cycles, so the least room that will do is found by counting up.
    bound = library.constant(function.stack.name) + (_HARNESS_FRAME if function.draws else 0)
    least = next((room for room in range(taken, bound + 1) if _runs(call, room)), None)
    if least is None:
        raise CheckFailed(f"{call.symbol} refuses to run with {function.stack.name} of stack")
    short = replace(_room(least + _INTERRUPT_ROOM - 1), interrupts=True)
    call.refuses("no room for a handler with interrupts on", Result.ERR_STACK, {}, short)
    if function.draws:  # it has a guard of its own before the draw, which a failed draw isolates
        case = case.having({STATUS: 1})
        call = Call(library, case)
        _refuses(call, taken // 2, "no stack to draw with")
        least = bisect_left(range(least), True, lo=taken // 2, key=partial(_runs, call))
    if with_heap:
        _check_heaps(call, range(own, least))


def _check_stop(case: Case, library: Library) -> None:
    """`abort` never returns. A function that goes on overflows its stack, which raises."""
    call = Call(library, case)
    run = call.run({}, USUAL)
    with suppress(HangError):
        call.run({}, replace(_room(run.stack_bytes - 1), max_cycles=2 * run.cycles))


def _runs(call: Call, room: int) -> bool:
    return call.run({}, _room(room)).result != Result.ERR_STACK


def _refuses(call: Call, room: int, mistake: str) -> int:
    """Returns the stack that the refusal takes."""
    return call.refuses(mistake, Result.ERR_STACK, {}, _room(room)).stack_bytes


def _check_outputs(library: Library, case: Case, room: int) -> None:
    """A refusal zeroes outputs of any length, and passes over those that are NULL."""
    call = Call(library, case)
    for arg in filter(_may_be_left_out, call.function.args):
        mistake = f"too little stack and NULL for {arg.name}"
        call.refuses(mistake, Result.ERR_STACK, {call.passed[arg.name]: NULL}, _room(room))
    for size in (arg.size for arg in call.function.outputs if isinstance(arg.size, Counted)):
        for wanted in (size.plus, 0, 1, 256, 256 + size.plus):
            other = Call(library, resized(call.function, case, size, wanted))
            _refuses(other, room, f"too little stack and another {size.by}")


def _may_be_left_out(arg: Arg) -> bool:
    if isinstance(arg, Buffer):
        return arg.access is Access.WRITE and arg.may_be_null and not isinstance(arg.size, Counted)
    return isinstance(arg, Number) and arg.by_reference


def _check_heaps(plain: Call, too_short: range) -> None:
    """The room ends at the heap's end. A stack inside the heap is a task's, and has no such end."""
    for what, heap, floor in (
        ("a heap that is unused", 0, 0),
        (f"a heap of {_HEAP_BYTES} bytes", _HEAP_BYTES, _HEAP_BYTES),
        ("a task's stack in the heap", _HEAP_WITH_TASKS, 0),
    ):
        call = plain.linked_with(render("sim/heap.c.j2", heap_bytes=heap))
        near_the_end = (floor + room for room in too_short[:_PAGE:_STRIDE])
        just_inside = (room for room in range(heap, heap - _PAGE, -_STRIDE) if room in too_short)
        for room in (floor + too_short.stop - 1, *near_the_end, *just_inside):
            _refuses(call, room, f"{what} and too little stack")
        if not _runs(call, floor + too_short.stop):
            raise CheckFailed(f"given {what}, {call.symbol} refuses a stack that is large enough")
