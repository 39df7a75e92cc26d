"""What a case gives: by the model, and on the target."""

from dataclasses import replace

from codegen.emit.scheme import Scheme
from codegen.interface import Access, Buffer, Constant, Result, SizeOf
from codegen.sim import Conditions, Library, Run
from codegen.sim.binding import STATUS, Value
from codegen.verify.cases import FORCED_STREAMS, INTO, NULL, Case, Outcome
from codegen.verify.subject import Subject

_CYCLES_A_FORCED_BIT = 30_000  # each may take a scan of a whole column of the widest matrix


def zeroed(scheme: Scheme, case: Case, result: Result) -> Outcome:
    """Returns an error that zeroes every output, for a function whose outputs have fixed sizes."""
    sizes = {arg.name: arg.size for arg in scheme.interface[case.function].outputs}
    fixed = {name: size.value or 0 for name, size in sizes.items() if isinstance(size, Constant)}
    return Outcome.of(result, **{name: bytes(size) for name, size in fixed.items()})


def modelled(library: Subject, case: Case) -> Outcome:
    function = library.interface[case.function]
    if not function.draws:
        return library.model.expected(case)
    written = [arg for arg in function.outputs if arg.access is Access.WRITE]
    if case.number(STATUS):
        return Outcome.of(Result.ERR_RANDOM, **{a.name: bytes(_size(library, a)) for a in written})
    inputs = {name: values for name, values in case.inputs.items() if name != STATUS}
    outcome = modelled(library, replace(case, function=function.draws.calls.name, inputs=inputs))
    if (drawn := function.draws.buffer.name) in (arg.name for arg in written):
        outcome.outputs[drawn] = (0,) * len(inputs[drawn]) if outcome.result else inputs[drawn]
    return outcome


def _size(library: Library, buffer: Buffer) -> int:
    if isinstance(buffer.size, SizeOf):
        return library.size_of(buffer.size.c_type)
    return buffer.size.value or 0 if isinstance(buffer.size, Constant) else 0


def invoked_with(scheme: Scheme, case: Case) -> dict[str, Value]:
    """Returns the case's inputs as `Library.invoke` takes them."""
    args = scheme.interface[case.function].args
    packed = {arg.name for arg in args if isinstance(arg, Buffer) and arg.packs}
    inputs: dict[str, Value] = {}
    for name, values in case.inputs.items():
        if name.startswith(NULL):
            inputs[name.removeprefix(NULL)] = None
        elif name != INTO and name not in FORCED_STREAMS:
            inputs[name] = case.packed(scheme, name) if name in packed else values
    return inputs


def conditions_of(scheme: Scheme, case: Case, *, trace: bool = False) -> Conditions:
    conditions = Conditions(
        case.junk, case.interrupts, case.streams, trace=trace, all_ram=case.all_ram
    )
    if not case.streams:
        return conditions
    forced = 8 * sum(map(len, case.streams.values())) * _CYCLES_A_FORCED_BIT
    return replace(conditions, max_cycles=10 * scheme.most_cycles + forced)


def simulated(library: Library, case: Case, *, trace: bool = False) -> tuple[Outcome, Run]:
    scheme = library.scheme
    library = library.under(conditions_of(scheme, case, trace=trace))
    called = library.invoke(case.function, invoked_with(scheme, case), case.same(scheme))
    return Outcome.of(called.result, **called.outputs), called.run
