"""The checks that hold for any scheme. Each returns what it covered."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from codegen.interface import Buffer, Counted
from codegen.sim.binding import STATUS
from codegen.verify.cases import Case
from codegen.verify.contract import Verification, examples_of
from codegen.verify.effort import Effort
from codegen.verify.guards import argument_guards
from codegen.verify.rules import keeps_time, leaves_no_secret
from codegen.verify.session import Check, CheckFailed, Session, Skipped
from codegen.verify.stack_guards import stack_guards

_ALIGNMENTS = 256  # so many junk seeds put the stack and each buffer at every place in a page
_ONE_BYTE = 255
_FAILURES = (0xFFFF, 1, 0x100)  # of rlwe_randombytes: negative, positive, and in the high byte only


def checks_of(part: Verification, effort: Effort) -> dict[str, Check]:
    """Returns the checks by name, in the order in which they run."""
    return {
        "header": _header,
        **part.checks(effort),
        "drawn seeds": partial(_randomised, part),
        "argument guards": partial(argument_guards, part),
        "stack guards": partial(stack_guards, part),
        "junk": partial(_junk, part),
        "interrupts": partial(_interrupts, part),
        "constant time": partial(_constant_time, part),
        "wiping": partial(_wiping, part),
        "every call": _every_call,
    }


def _header(session: Session) -> str:
    for constant in session.scheme.interface.constants:
        found = session.library.constant(constant.name)
        if constant.value not in (None, found):
            raise CheckFailed(f"the header's {constant.name} is {found}, not {constant.value}")
    return "its sizes are the model's"


def _failed_randomness(part: Verification, session: Session) -> Iterator[Case]:
    for function in session.scheme.interface.inline:
        for status in _FAILURES[: session.effort.count(1, len(_FAILURES))]:
            yield from (
                case.having({STATUS: status}) for case in examples_of(part, session, function, 1)
            )


def _randomised(part: Verification, session: Session) -> str:
    inline = session.scheme.interface.inline
    working = (case for function in inline for case in examples_of(part, session, function, 1))
    count = session.against_model(working, _failed_randomness(part, session))
    return f"{count} calls of the inline functions, with rlwe_randombytes working and failing"


def _calls_of_each(part: Verification, session: Session, count: int = 1) -> Iterator[Case]:
    """Yields calls of each function. A quick run skips inline ones, and prefers keys in flash."""
    functions = session.scheme.interface.functions
    names = {function.name for function in functions if function.variant_of}
    for function in functions:
        is_repeat = function.draws or f"{function.name}_P" in names
        if session.effort is not Effort.QUICK or not is_repeat:
            yield from examples_of(part, session, function, count)


def _junk(part: Verification, session: Session) -> str:
    count = _ALIGNMENTS if session.effort is Effort.EXHAUSTIVE else session.effort.count(1, 3)
    cases = [replace(c, junk=junk) for c in _calls_of_each(part, session) for junk in range(count)]
    return f"{session.against_model(cases)} calls that differ in RAM, registers and addresses only"


def _interrupts(part: Verification, session: Session) -> str:
    session.needs_steering()
    cases = [*_calls_of_each(part, session), *part.rare_paths(session), *part.refused(session)]
    count = session.against_model(replace(case, interrupts=True) for case in cases)
    return f"{count} calls, interrupted between every two instructions"


def _comparable(session: Session, cases: list[Case]) -> tuple[list[Case], str]:
    """Returns the cases whose twins the target can run, and a word on the others."""
    twin, is_steerable = session.library.model.twin, session.library.target.is_steerable
    kept = [case for case in cases if is_steerable or not twin(case, session.library).streams]
    left_out = sorted({case.operation for case in cases} - {case.operation for case in kept})
    return kept, f"; not run on this target: {', '.join(left_out)}" if left_out else ""


def _constant_time(part: Verification, session: Session) -> str:
    rare = part.rare_paths(session)
    cases = [*_calls_of_each(part, session, session.effort.count(1, 4)), *rare]
    interface = session.scheme.interface
    varying = {case.operation for case in cases if not interface[case.function].has_fixed_path}
    cases, gap = _comparable(session, [case for case in cases if case.operation not in varying])
    gap += f"; other secrets disclose other things in {', '.join(sorted(varying))}" * bool(varying)
    count = session.require(keeps_time, cases)
    return f"{count} calls keep their path with other secrets; `prove` covers every secret{gap}"


def _wiping(part: Verification, session: Session) -> str:
    cases = [*_calls_of_each(part, session, session.effort.count(1, 2)), *part.rare_paths(session)]
    cases += [*_failed_randomness(part, session), *part.refused(session)]
    # Without optimisation, C keeps an accessor's value in its frame.
    accessors = {name for a in session.scheme.interface.arrays for name in (a.setter, a.getter)}
    cases, gap = _comparable(session, [case for case in cases if case.function not in accessors])
    count = session.require(leaves_no_secret, cases)
    return f"{count} calls leave no trace of a secret in dead stack, registers or AES engine{gap}"


def _every_call(session: Session) -> str:
    """Sums up and looks for gaps, since the simulator enforces its rules as it goes."""
    if session.failed:
        raise Skipped("some calls failed above")
    reached = session.compared | session.too_large.keys()
    if missed := [f.name for f in session.scheme.interface.functions if f.name not in reached]:
        raise Skipped(f"not compared with the model: {', '.join(missed)}")
    if short := [f"{name} of {function}" for function, name in _short_lengths(session)]:
        raise Skipped(f"never tried above {_ONE_BYTE}: {', '.join(short)}")
    stack = f"the deepest stack is {session.deepest_stack:,} bytes"
    if session.library.target.has_stack_bounds:
        stack += f" of STACKBYTES = {session.library.constant('STACKBYTES'):,}"
    return f"{session.calls:,} cases kept the ABI and wrote only where they may; {stack}"


def _short_lengths(session: Session) -> Iterator[tuple[str, str]]:
    """Yields each buffer with a length of which no call has shown that its high byte counts."""
    for function in session.scheme.interface.external:
        for arg in function.flat_args:
            is_counted = isinstance(arg, Buffer) and isinstance(arg.size, Counted)
            longest = session.longest[function.name, arg.name]
            is_whole = isinstance(arg, Buffer) and longest == arg.longest
            is_short = longest <= _ONE_BYTE and not is_whole
            if is_counted and is_short and function.name not in session.too_large:
                yield function.name, arg.name
