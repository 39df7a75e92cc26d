"""Checks the guards that the table of functions promises of arguments, by making each mistake."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from codegen.emit.render import render
from codegen.interface import STATUS, Arg, Buffer, Callback, Counted, Number, Record, Result
from codegen.sim import InOut, Library, Out
from codegen.sim.arguments import Flash, Long, Memory, Struct, memories
from codegen.sim.avr_layout import LPM_REACH
from codegen.sim.binding import NULL
from codegen.sim.errors import HangError
from codegen.sim.harness import other_end
from codegen.verify.cases import Case
from codegen.verify.contract import Verification
from codegen.verify.refusals import USUAL, Call, Swaps, guarded, resized
from codegen.verify.session import CheckFailed, Session

_LOW_IN_FLASH = 0x200
_FAR_REACH = 0x800000  # where the linker's addresses of RAM begin


def argument_guards(part: Verification, session: Session) -> str:
    count = session.attempt(partial(_check_arguments, case) for case in guarded(part, session))
    return f"{count} functions refuse one buffer for two arguments, NULL, or a key out of reach"


def _check_arguments(case: Case, library: Library) -> None:
    call = Call(library, case)
    taken = cache(lambda: call.run({}, USUAL).stack_bytes)
    for mistake, result, swaps in (*_shared_buffers(call), *_bad_pointers(call)):
        run = call.refuses(mistake, result, swaps)
        # What lies at such an address is seldom a key, so the result alone would prove nothing.
        if result is Result.ERR_KEY and not call.function.draws and 2 * run.stack_bytes > taken():
            raise CheckFailed(f"given {mistake}, {call.symbol} goes on to read it")
        # One byte lower, a key that was out of reach ends at 64 KiB exactly, and must be read.
        lower: Swaps = {key: at - 1 for key, at in swaps.items() if isinstance(at, int) and at}
        if lower and call.run(lower, USUAL).cycles == run.cycles:
            raise CheckFailed(f"{call.symbol} refuses a key that ends at 64 KiB")
    for arg in call.function.flat_args:
        # A far address has no NULL, since a firmware image begins at 0.
        if isinstance(arg, Buffer) and isinstance(arg.size, Counted) and not arg.is_far:
            for size in (1, 256):
                other = Call(library, resized(call.function, case, arg.size, size))
                mistake = f"NULL for {size} bytes of {arg.name}"
                other.refuses(mistake, Result.ERR_USAGE, {other.passed[arg.name]: NULL})


def far_tables(part: Verification, session: Session) -> str:
    count = session.attempt(partial(_check_far_tables, case) for case in guarded(part, session))
    kernels = (f for f in session.scheme.interface.external if f.returns != STATUS)
    cases = (case for function in kernels for case in part.examples(session, function.name, 1))
    count += session.attempt(partial(_check_far_kernel, case) for case in cases)
    return f"{count} functions refuse, stop or need no table when those are linked above 64 KiB"


def _far(call: Call) -> Call:
    return call.linked_with(render("sim/far_tables.c.j2", reach=LPM_REACH))


def _check_far_kernel(case: Case, library: Library) -> None:
    """Without a result to refuse with, it must call `abort`, which never returns, or be right."""
    call = Call(library, case)
    near = call.run({}, USUAL)
    brief = replace(USUAL, max_cycles=2 * near.cycles)
    for data in (each for each in call.passed.values() if type(each) is Flash):
        last = LPM_REACH - len(data.data)
        call.run({data: last}, brief)
        with suppress(HangError):
            call.run({data: last + 1}, brief)
            raise CheckFailed(f"{call.symbol} reads an argument that ends above 64 KiB")
    with suppress(HangError):
        if _far(call).run(_flash_moved_low(call), brief).outputs != near.outputs:
            raise CheckFailed(f"given tables above 64 KiB, {call.symbol} returns a wrong result")


def _check_far_tables(case: Case, library: Library) -> None:
    call = _far(Call(library, case))
    call.refuses("tables above 64 KiB", Result.ERR_USAGE, _flash_moved_low(call))


def _flash_moved_low(call: Call) -> Swaps:
    """Such a program leaves no room for an argument in flash, so any address stands in."""
    return {each: _LOW_IN_FLASH for each in call.passed.values() if type(each) is Flash}


def _shared_buffers(call: Call) -> Iterator[tuple[str, Result, Swaps]]:
    for pair in call.function.distinct_pairs:
        both = memories(call.passed[arg.name] for arg in pair)
        sizes = [len(_contents(memory)) for memory in both]
        if len(both) < len(pair) or not all(sizes):  # an empty buffer overlaps nothing
            continue
        given = max(both, key=lambda memory: not isinstance(memory, Out))
        shared = InOut(_contents(given).ljust(max(sizes), b"\xa5"))
        names = " and ".join(arg.name for arg in pair)
        yield f"one buffer for {names}", Result.ERR_USAGE, dict.fromkeys(both, shared)


def _contents(memory: Memory) -> bytes:
    assert not isinstance(memory, Struct)
    return b"\xa5" * memory.size if isinstance(memory, Out) else memory.data


def _bad_pointers(call: Call) -> Iterator[tuple[str, Result, Swaps]]:
    function, device = call.function, call.library.target.device
    for arg in function.flat_args:
        passed = call.passed.get(arg.name, NULL)
        if isinstance(arg, Record) and arg.hooks:
            yield f"NULL for {arg.name}", Result.ERR_USAGE, {passed: NULL}
            for hook in arg.hooks:
                yield (
                    f"NULL for {hook.name}",
                    Result.ERR_USAGE,
                    {call.callback(other_end(hook)): NULL},
                )
        elif isinstance(arg, Callback):
            yield f"NULL for {arg.verb}", Result.ERR_USAGE, {call.callback(arg.kind): NULL}
        elif isinstance(arg, Buffer) and arg.is_far:
            size = len(_contents(memories([passed])[0]))
            reach = _FAR_REACH if device.flash_bytes > LPM_REACH else LPM_REACH
            for end in (1 << 32, reach) if device.runs_avr_code else (1 << 32,):
                wrapping = Long(end - size + 1)
                yield f"a {arg.name} that passes {end:#x}", Result.ERR_USAGE, {passed: wrapping}
        elif isinstance(arg, Buffer) and arg in function.keys:
            yield f"NULL for {arg.name}", Result.ERR_KEY, {passed: NULL}
            if arg.in_flash and device.runs_avr_code and device.flash_bytes > LPM_REACH:
                beyond = LPM_REACH - len(_contents(memories([passed])[0])) + 1
                if beyond < LPM_REACH:  # no pointer leads a key of one byte there
                    yield f"a {arg.name} that ends above 64 KiB", Result.ERR_KEY, {passed: beyond}
        elif passed != NULL and _refuses_null(arg):
            yield f"NULL for {arg.name}", Result.ERR_USAGE, {passed: NULL}


def _refuses_null(arg: Arg) -> bool:
    if isinstance(arg, Buffer):
        return arg.refuses_null
    return isinstance(arg, Number) and arg.by_reference
