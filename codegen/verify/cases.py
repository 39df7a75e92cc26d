"""A case is one call of one public function, in a form that can be shrunk, shown and replayed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from codegen.emit.scheme import Scheme
from codegen.interface import (
    Access,
    Arg,
    Buffer,
    Callback,
    Constant,
    Counted,
    Function,
    Number,
    Record,
    Result,
)
from codegen.sim.binding import FAIL_AT, FLIP_AT, FLIP_FROM, STATUS
from rlwe_ref.packing import pack

Values = tuple[int, ...]

INTO = "into"  # the input that picks one of `overlaps`
NULL = "null_"  # with an output's name, the input that makes it NULL by being there
FORCED_STREAMS = {f"stream{number}": number for number in range(8)}
_LIMITS = {"uint8_t": 1 << 8, "uint32_t": 1 << 32}


class Shape(NamedTuple):
    """An input is `length` integers below `limit`. With None it is any number of them."""

    length: int | None
    limit: int = 256
    is_optional: bool = False


class Outcome(NamedTuple):
    result: int
    outputs: dict[str, Values]

    @classmethod
    def of(cls, result: int = Result.OK, /, **outputs: Iterable[int]) -> "Outcome":
        """Outputs are bytes, a number's lowest first, or the values of an `Array`."""
        return cls(int(result), {name: tuple(values) for name, values in outputs.items()})


@dataclass(frozen=True)
class Case:
    """Describes a call by the inputs of `Library.invoke`, and INTO, NULL and FORCED_STREAMS.

    Those last take the place of the seed's key streams, and end in zeros.
    """

    function: str
    inputs: Mapping[str, Values]
    junk: int = 0
    interrupts: bool = False
    all_ram: bool = False  # for buffers that are larger than the device's RAM

    @property
    def operation(self) -> str:
        """What the function computes, wherever its key and its seed come from."""
        return self.function.removesuffix("_P").removesuffix("_derand")

    @property
    def streams(self) -> dict[int, bytes] | None:
        given = FORCED_STREAMS.keys() & self.inputs.keys()
        return {FORCED_STREAMS[name]: bytes(self.inputs[name]) for name in given} or None

    def having(self, inputs: Mapping[str, Iterable[int] | int]) -> "Case":
        more = {name: (v,) if isinstance(v, int) else tuple(v) for name, v in inputs.items()}
        return replace(self, inputs={**self.inputs, **more})

    def data(self, name: str) -> bytes:
        """Returns an input's bytes. One that is NULL has none."""
        return bytes(self.inputs.get(name, ()))

    def number(self, name: str) -> int:
        return self.inputs.get(name, (0,))[0]

    def length_of(self, scheme: Scheme, name: str) -> int:
        """Returns a length argument, which follows from the input that it counts if left out."""
        args = scheme.interface[self.function].flat_args
        counted = (a.name for a in args if isinstance(a, Buffer) and a.size == Counted(name))
        return self.number(name) or max((len(self.data(each)) for each in counted), default=0)

    def packed(self, scheme: Scheme, name: str) -> bytes:
        limit = shapes(scheme, self.function)[name].limit
        return pack(self.inputs[name], (limit - 1).bit_length())

    def same(self, scheme: Scheme) -> tuple[str, ...]:
        """Returns the arguments that start at one address."""
        return overlaps(scheme.interface[self.function])[self.number(INTO)]


def overlaps(function: Function) -> list[tuple[str, ...]]:
    """Lists each way to share an address: none, and then an output with some of its inputs."""
    return [()] + [
        (output.name, *inputs)
        for output in function.outputs
        for count in range(1, len(output.may_be) + 1)
        for inputs in combinations(output.may_be, count)
    ]


def shapes(scheme: Scheme, name: str) -> dict[str, Shape]:
    """Returns the inputs of a function's cases, forced streams aside."""
    function = scheme.interface[name]
    if function.draws:
        return {**shapes(scheme, function.draws.calls.name), STATUS: Shape(1, 1 << 16)}
    found = dict(pair for arg in function.args for pair in _shapes(scheme, arg))
    for arg in function.args:  # the length of what is far in flash is no size_t, but follows too
        if isinstance(arg, Buffer) and arg.is_far and isinstance(arg.size, Counted):
            found[arg.size.by] = found[arg.size.by]._replace(is_optional=True)
    if len(overlaps(function)) > 1:
        found[INTO] = Shape(1, len(overlaps(function)), is_optional=True)
    return found


def _shapes(scheme: Scheme, arg: Arg) -> Iterator[tuple[str, Shape]]:
    if isinstance(arg, Record):
        for member in arg.members:
            yield from _shapes(scheme, member)
    elif isinstance(arg, Number):
        if not arg.by_reference:
            is_length = arg.c_type == "size_t"  # it may follow from its buffer
            yield arg.name, Shape(1, arg.limit or _LIMITS.get(arg.c_type, 1 << 16), is_length)
    elif arg.access is not Access.WRITE:
        length = arg.size.value if isinstance(arg.size, Constant) else None
        if array := scheme.interface.array_of(arg):
            yield arg.name, Shape(array.length, array.limit)
        elif isinstance(arg, Buffer) and arg.packs:
            yield arg.name, Shape(arg.packs.length, 1 << arg.packs.bits)
        else:
            yield arg.name, Shape(length, 256, isinstance(arg, Buffer) and arg.may_be_null)
    elif isinstance(arg, Buffer) and arg.may_be_null:
        yield NULL + arg.name, Shape(1, 2, is_optional=True)
    if isinstance(arg, Callback):
        for name in (FAIL_AT, FLIP_AT, FLIP_FROM) if arg.seeks else (FAIL_AT,):
            yield name, Shape(1, 1 << 16, is_optional=True)


def without_secrets(scheme: Scheme, case: Case) -> Case:
    """Returns the same call with zeros in the table's secret bytes, and in forced streams."""
    function = scheme.interface[case.function]
    blank = {name: [0] * len(case.inputs[name]) for name in FORCED_STREAMS.keys() & case.inputs}
    for arg in function.derandomised.flat_args:
        if arg.name in case.inputs and not isinstance(arg, Record):
            values = blank[arg.name] = list(case.inputs[arg.name])
            width = (shapes(scheme, case.function)[arg.name].limit - 1).bit_length()
            for start, stop in arg.secret:
                span = slice(8 * start // width, stop and -(-8 * stop // width))
                values[span] = [0] * len(values[span])
    return case.having(blank)
