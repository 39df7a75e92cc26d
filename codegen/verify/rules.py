"""What must hold of a case. Each rule runs it, and raises `Violation` if it does not."""

from collections.abc import Callable

from codegen.chips.abi import SCRATCH
from codegen.interface import STATUS, Callback
from codegen.sim import Run, SimulationError
from codegen.sim.binding import FAIL_AT
from codegen.verify.cases import Case, Values
from codegen.verify.outcomes import modelled, simulated
from codegen.verify.subject import Subject

Rule = Callable[[Subject, Case], Run]


class Violation(SimulationError):
    """The call ran to its end, but wrongly."""


def matches_model(library: Subject, case: Case) -> Run:
    function, symbol = library.interface[case.function], library.symbol(case.function)
    (result, outputs), run = simulated(library, case)
    wanted = modelled(library, case)
    if result != wanted.result:
        raise Violation(f"{symbol} returns {result}, and the model {wanted.result}")
    for name, values in outputs.items():
        expected = wanted.outputs.get(name, ())
        if isinstance(function.arg(name), Callback) and case.number(FAIL_AT):
            expected = expected[: len(values)]  # the pieces before the one that failed
        if values != expected:
            raise Violation(f"{symbol} gives {_difference(name, values, expected)}")
    macro = function.stack.name
    if library.target.has_stack_bounds and run.stack_bytes > (bound := library.constant(macro)):
        raise Violation(f"{symbol} takes {run.stack_bytes} bytes of stack; {macro} is {bound}")
    return run


def _difference(name: str, ours: Values, theirs: Values) -> str:
    if len(ours) != len(theirs):
        return f"{len(ours)} values of {name}, and the model {len(theirs)}"
    wrong = [i for i, value in enumerate(ours) if value != theirs[i]]
    return (
        f"{name}[{wrong[0]}] = {ours[wrong[0]]}, and the model {theirs[wrong[0]]}; "
        f"{len(wrong)} of {len(ours)} differ"
    )


def _with_twin(library: Subject, case: Case) -> tuple[Case, Case]:
    return case, library.model.twin(case, library)


def keeps_time(library: Subject, case: Case) -> Run:
    """Requires the call to take the same path, at the same times, as with other secrets."""
    pair = _with_twin(library, case)
    run, blank = (simulated(library, one)[1] for one in pair)
    if (run.path, run.cycles) != (blank.path, blank.cycles):
        ours, theirs = (simulated(library, one, trace=True)[1].jumps for one in pair)
        fork = next((a for a, b in zip(ours, theirs, strict=False) if a != b), None)
        where = f"; the paths part at {library.target.locate(fork[0])}" if fork else ""
        raise Violation(
            f"{library.symbol(case.function)} takes {run.cycles:,} cycles, "
            f"and {blank.cycles:,} with other secrets{where}"
        )
    return run


def leaves_no_secret(library: Subject, case: Case) -> Run:
    """Requires the call to leave the same stack, registers and AES engine as with other secrets."""
    pair = _with_twin(library, case)
    run, blank = (simulated(library, one)[1] for one in pair)
    symbol = library.symbol(case.function)
    left = zip(reversed(run.dead_stack), reversed(blank.dead_stack), strict=False)
    if depths := [depth for depth, (ours, theirs) in enumerate(left, 1) if ours != theirs]:
        raise Violation(
            f"{symbol} leaves {len(depths)} secret-dependent bytes in dead stack, "
            f"from {depths[0]} to {depths[-1]} bytes deep"
        )
    function = library.interface[case.function]
    if function.returns == STATUS and not function.draws:  # or the harness's draw leaves its own
        for n in SCRATCH if library.target.device.runs_avr_code else ():
            if run.registers[n] != blank.registers[n]:
                raise Violation(f"{symbol} leaves a secret-dependent byte in r{n}")
    if run.engine != blank.engine:
        raise Violation(f"{symbol} leaves secret-dependent bytes in the AES engine")
    return run


RULES: dict[str, Rule] = {
    rule.__name__: rule for rule in (matches_model, keeps_time, leaves_no_secret)
}
