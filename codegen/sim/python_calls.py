"""Checks the Python values that a user passes to a simulated function, and converts its outputs.

`Library` trusts its callers, who also make wrong calls on purpose.
"""

import keyword
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from codegen.errors import GeneratorError
from codegen.interface import (
    STATUS,
    Access,
    Buffer,
    Callback,
    Constant,
    Counted,
    Function,
    Interface,
    Number,
    Record,
    Result,
    SizeOf,
)
from codegen.sim.arguments import Argument, Byte, In, InOut, Long
from codegen.sim.binding import Value
from codegen.sim.library import Library
from codegen.sim.target import Run
from rlwe_ref import NttPoly, Poly
from rlwe_ref.errors import WrongTypeError, as_integer, as_integers, quoted

_SIGNED: dict[str, np.dtype[np.signedinteger[Any]]] = {
    f"int{8 * size}_t": np.dtype(f"<i{size}") for size in (1, 2, 4)
}
_NUMBER_BITS = {"uint8_t": 8, "uint16_t": 16, "size_t": 16, "int": 15, "uint32_t": 32}

_Input = Buffer | Number | Callback


class Returned(NamedTuple):
    result: int
    outputs: dict[str | int, Any]
    run: Run


class Caller(Library):
    """Makes calls with bytes, integers and polynomials, and refuses any that does not fit."""

    @cached_property
    def interface(self) -> Interface:
        """A hash's state passes from call to call as its bytes, where `verify` describes it."""
        table = self.scheme.interface
        return replace(table, arrays=tuple(a for a in table.arrays if not a.template))

    @cached_property
    def signatures(self) -> dict[str, tuple[str, ...]]:
        return {function.name: tuple(_inputs_of(function)) for function in self.interface.functions}

    @cached_property
    def symbols(self) -> set[str]:
        return {name for name, symbol in self.target.image.symbols.items() if symbol.is_function}

    def usage(self, name: str) -> str:
        return ", ".join(self.signatures[name]) or "none"

    def by_name(self, name: str, given: Mapping[str, object]) -> Returned:
        """Calls a function of the table."""
        function = self.interface[name]
        if function.hooks:
            raise GeneratorError(f"{name} needs callbacks in C; try it in a program, with `run`")
        wanted, inputs = _inputs_of(function), dict[str, Value]()
        if unknown := sorted(given.keys() - wanted.keys()):
            raise WrongTypeError(f"{name} has no input {unknown[0]}; it takes {self.usage(name)}")
        for key, arg in wanted.items():
            if (value := given.get(key)) is not None:
                inputs[arg.name] = self._converted(function, arg, value, f"{key} of {name}")
            elif function.draws and arg is function.draws.buffer:
                inputs[arg.name] = secrets.token_bytes(self._fixed_size(function.draws.buffer))
            elif not (isinstance(arg, Buffer) and arg.may_be_null):
                raise WrongTypeError(f"{name} needs {key}; it takes {self.usage(name)}")
        called = self.invoke(name, inputs)
        outputs = {key: _output(function, key, data) for key, data in called.outputs.items()}
        is_status = function.returns == STATUS and called.result in list(Result)
        result = Result(called.result) if is_status else called.result
        return Returned(result, dict(outputs.items()), called.run)

    def in_order(self, symbol: str, given: Sequence[object]) -> Returned:
        """Calls any other function. Its outputs are the buffers that can change, by position."""
        # One object that is given twice has one address.
        passed = {id(v): _argument(v, f"argument {i} of {symbol}") for i, v in enumerate(given)}
        arguments = [passed[id(value)] for value in given]
        run = self.target.call(symbol, *arguments)
        writable = (argument for argument in passed.values() if isinstance(argument, InOut))
        after: dict[Argument, bytes] = dict(zip(writable, run.outputs, strict=True))
        outputs: dict[str | int, Any] = {
            index: _like(value, after[argument])
            for index, (value, argument) in enumerate(zip(given, arguments, strict=True))
            if argument in after
        }
        return Returned(run.result, outputs, run)

    def _converted(self, function: Function, arg: _Input, value: object, what: str) -> Value:
        if isinstance(arg, Number):
            return _within(what, as_integer(what, value), range(_limit(arg)))
        if array := self.interface.array_of(arg):
            if isinstance(value, Poly | NttPoly) and value.ring.q != array.limit:
                raise GeneratorError(f"{what} is modulo {value.ring.q}, and not {array.limit}")
            return [each % array.limit for each in _counted(what, value, array.length)]
        if isinstance(arg, Buffer) and arg.c_type in _SIGNED:
            kind = _SIGNED[arg.c_type]
            value = value.centred() if isinstance(value, Poly | NttPoly) else value
            values = _counted(what, value, self._fixed_size(arg) // kind.itemsize)
            allowed = range(np.iinfo(kind).min, np.iinfo(kind).max + 1)
            return np.array([_within(what, each, allowed) for each in values], kind).tobytes()
        if not isinstance(value, bytes | bytearray):
            raise WrongTypeError(f"{what} must be bytes, not {type(value).__name__}")
        if isinstance(arg.size, Counted):
            length = function.arg(arg.size.by)
            assert isinstance(length, Number)
            _within(f"the length of {what}", len(value), range(_limit(length)))
        elif len(value) != (size := self._fixed_size(arg)):
            raise GeneratorError(f"{what} has {len(value):,} bytes, and must have {size:,}")
        return value

    def _fixed_size(self, arg: Buffer | Callback) -> int:
        if isinstance(arg.size, SizeOf):
            return self.size_of(arg.size.c_type)
        assert isinstance(arg.size, Constant)
        return arg.size.value or self.constant(arg.size.name)


def _inputs_of(function: Function) -> dict[str, _Input]:
    """Returns what a call reads, by names that Python allows. A buffer implies its length."""
    args = [arg for arg in function.flat_args if not isinstance(arg, Record)]
    read = [a for a in args if not isinstance(a, Number) and a.access is not Access.WRITE]
    implied = {arg.size.by for arg in read if isinstance(arg.size, Counted)}
    numbers = [a for a in args if isinstance(a, Number) and not a.by_reference]
    taken = [a for a in args if a in read or (a in numbers and a.name not in implied)]
    taken += [function.draws.buffer] if function.draws else []
    return {arg.name + "_" * keyword.iskeyword(arg.name): arg for arg in taken}


def _limit(number: Number) -> int:
    return number.limit or 1 << _NUMBER_BITS[number.c_type]


def _within(what: str, value: int, allowed: range) -> int:
    if value not in allowed:
        raise GeneratorError(
            f"{what} must be from {allowed.start:,} to {allowed.stop - 1:,}, not {quoted(value)}"
        )
    return value


def _counted(what: str, value: object, length: int) -> list[int]:
    if isinstance(value, bytes | bytearray):
        raise WrongTypeError(f"{what} must be {length} integers, not bytes")
    values = as_integers(what, value, most=length)
    if len(values) != length:
        found = len(values) if len(values) < length else "more"
        raise GeneratorError(f"{what} must have {length} values, and has {found}")
    return values


def _output(function: Function, name: str, data: Sequence[int]) -> object:
    arg = function.arg(name)
    if isinstance(arg, Number):
        return int.from_bytes(data, "little")
    if isinstance(arg, Buffer) and arg.c_type in _SIGNED:
        return np.frombuffer(bytes(data), _SIGNED[arg.c_type]).tolist()
    return data if isinstance(data, bytes) else list(data)


def _argument(value: object, what: str) -> Argument:
    if isinstance(value, bytes):
        return In(value)
    if isinstance(value, bytearray):
        return InOut(bytes(value))
    if isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu":
        size, data = value.dtype.itemsize, value.astype(value.dtype.newbyteorder("<")).tobytes()
        if isinstance(value, np.ndarray):
            if size > 4:  # numpy's default, which no function here takes
                raise WrongTypeError(f"{what} is of {value.dtype}; give it the C type's dtype")
            return InOut(data)
        if size in (1, 4):
            return (Byte if size == 1 else Long)(int.from_bytes(data, "little"))
    if isinstance(value, int | np.integer):
        return _within(what, int(value), range(-0x8000, 0x10000))
    raise WrongTypeError(
        f"{what} must be bytes, a bytearray, an integer or a numpy array of integers, "
        f"not {type(value).__name__}"
    )


def _like(given: object, data: bytes) -> object:
    if isinstance(given, np.ndarray):
        return np.frombuffer(data, given.dtype.newbyteorder("<")).reshape(given.shape).copy()
    return data
