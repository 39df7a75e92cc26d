"""Calls the functions of a generated folder by their scheme's table."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from codegen.emit.scheme import Scheme
from codegen.interface import (
    STATUS,
    Access,
    Array,
    Buffer,
    Callback,
    Function,
    Interface,
    Result,
    buffer_bytes,
)
from codegen.sim.arguments import Argument, In, Out, written
from codegen.sim.binding import Binder, Bound, Value
from codegen.sim.errors import BuildError, DoesNotFitError, HangError, SimulationError
from codegen.sim.harness import CHANNEL, Channel, harness_symbol
from codegen.sim.target import PLAIN, Conditions, Run, Target

_Library = TypeVar("_Library", bound="Library")


@dataclass(frozen=True)
class Called:
    result: int  # 0 if the function returns nothing
    outputs: dict[str, Sequence[int]]  # by name: bytes, or a tuple of an `Array`'s values
    run: Run


@dataclass(frozen=True)
class Library:
    target: Target
    conditions: Conditions = PLAIN
    _constants: dict[str, int] = field(default_factory=dict, repr=False, compare=False)

    @property
    def scheme(self) -> Scheme:
        return self.target.scheme

    @property
    def interface(self) -> Interface:
        return self.scheme.interface

    def check_whole(self) -> None:
        """Raises BuildError if a function of the table is missing."""
        linked = self.target.image.symbols
        if absent := [s for s in self.target.objects.folder.public_symbols if s not in linked]:
            raise BuildError(f"the folder does not define {', '.join(absent)}; generate it again")

    def under(self: _Library, conditions: Conditions) -> _Library:
        """Returns the same code, with every call made under other conditions."""
        return replace(self, conditions=conditions)

    def linked_with(self: _Library, text: str) -> _Library:
        """Returns the same code, in a program that also has this C."""
        return replace(self, target=self.target.linked_with(text))

    def symbol(self, name: str) -> str:
        return f"{self.target.manifest.prefix}_{name}"

    def call(self, name: str, *arguments: Argument) -> Run:
        """Calls any global function, public or internal, named without the prefix."""
        return self.target.call(self.symbol(name), *arguments, conditions=self.conditions)

    def flash_bytes(self, *names: str) -> int:
        """Returns what a call of each of the named functions adds to an empty program."""
        return self.target.flash_bytes(names)

    def constant(self, name: str) -> int:
        """Returns one of the header's macros, named without the prefix, as it was compiled."""
        if name not in self._constants:
            run = self.target.call(self._harness(name))
            is_long = any(c.name == name and c.is_long for c in self.interface.constants)
            self._constants[name] = run.uint32 if is_long else run.result & 0xFFFF
        return self._constants[name]

    def size_of(self, c_type: str) -> int:
        return self.constant(f"sizeof_{c_type}")

    @property
    def array_bytes(self) -> dict[str, int]:
        return {array.c_type: self.size_of(array.c_type) for array in self.interface.arrays}

    def invoke(self, name: str, inputs: Mapping[str, Value], same: Sequence[str] = ()) -> Called:
        """Calls a function of the table. `inputs` holds what it reads, by the table's names:

        - bytes for a buffer and for what a callback gives, and values for an `Array`;
        - nothing for an input that is NULL, and None for such an output;
        - a record's members by their own names, or none of them for NULL;
        - an int for a number, though a length follows from its buffer if it is left out;
        - for an inline function what rlwe_randombytes gives, and as `status` what it returns;
        - as `fail_at` the piece at which a callback fails, counted from 1 over all callbacks.

        `same` names an output and then the inputs that start at its address.
        """
        function, bound = self.interface[name], self.bind(name, inputs, same)
        try:
            run = self.target.call(bound.symbol, *bound.arguments, conditions=self.conditions)
        except HangError:
            if not function.returns:  # it has no result to refuse with, so it may have stopped
                self._check_room(function)
            raise
        if function.returns == STATUS and run.result == Result.ERR_STACK:
            self._check_room(function)
        result = run.result if function.returns else 0
        if function.returns and function.returns.c_type == "uint32_t":
            result = run.uint32
        elif function.returns and function.returns.c_type != "int":
            result &= 0xFF if function.returns.c_type == "uint8_t" else 0xFFFF
        return Called(result, self._outputs(function, bound, run), run)

    def bind(self, name: str, inputs: Mapping[str, Value], same: Sequence[str] = ()) -> Bound:
        """Returns the call that `invoke` would make."""
        function, laid_out = self.interface[name], dict(inputs)
        for arg in function.args:
            array, values = self.interface.array_of(arg), inputs.get(arg.name)
            if array and isinstance(values, Iterable):
                laid_out[arg.name] = self.fill(array, values)
        binder = Binder(function, laid_out, same, self.size_of, self._harness)
        return binder.bound(self.symbol(name))

    def fill(self, array: Array, values: Iterable[int]) -> bytes:
        """Returns the values in the type's own layout."""
        words = In(struct.pack(_format_of(array), *values))
        return self._aside(f"fill_{array.c_type}", Out(self.size_of(array.c_type)), words)

    def dump(self, array: Array, data: bytes) -> tuple[int, ...]:
        words = Out(struct.calcsize(_format_of(array)))
        return struct.unpack(
            _format_of(array), self._aside(f"dump_{array.c_type}", words, In(data))
        )

    def _check_room(self, function: Function) -> None:
        """Raises DoesNotFitError if a call was right to refuse, since its bound does not fit."""
        device = self.target.device
        needed = buffer_bytes(function, types=self.array_bytes) + self.constant(function.stack.name)
        if needed > device.ram_bytes - len(self.target.image.statics):
            symbol = self.symbol(function.name)
            raise DoesNotFitError(symbol, "RAM", needed, device.name, device.ram_bytes)

    def _outputs(self, function: Function, bound: Bound, run: Run) -> dict[str, Sequence[int]]:
        after: dict[Argument, bytes] = dict(zip(written(bound.arguments), run.outputs, strict=True))
        outputs: dict[str, Sequence[int]] = {}
        scripts = (arg for arg in function.flat_args if isinstance(arg, Buffer) and arg.is_script)
        for arg in (*function.args, *scripts):
            if (data := after.get(bound.named[arg.name])) is None:
                continue
            if isinstance(arg, Callback):
                data = _passed(self.symbol(function.name), arg, data, run.result)
            if isinstance(arg, Buffer | Callback) and arg.access is Access.READ:
                continue
            array = self.interface.array_of(arg)
            data = data[: bound.sizes.get(arg.name)]
            outputs[arg.name] = self.dump(array, data) if array else data
        return outputs

    def _harness(self, name: str) -> str:
        return harness_symbol(self.target.manifest, name)

    def _aside(self, name: str, *arguments: Argument) -> bytes:
        conditions = Conditions(self.conditions.junk, self.conditions.interrupts)
        return self.target.call(self._harness(name), *arguments, conditions=conditions).outputs[0]


def _format_of(array: Array) -> str:
    return f"<{array.length}{'H' if array.value_bits == 16 else 'I'}"


def _passed(symbol: str, callback: Callback, io: bytes, result: int) -> bytes:
    """Returns what went through a callback. Raises SimulationError if it was misused."""
    if callback.shares_io:  # its channel follows that of the other callback
        io = io[CHANNEL.size + Channel(*CHANNEL.unpack_from(io)).size :]
    end = Channel(*CHANNEL.unpack_from(io))
    if end.longest > callback.longest_piece:
        raise SimulationError(f"{symbol} hands its callback {end.longest} bytes at once")
    if 0 < end.fail_at < end.pieces:
        raise SimulationError(f"{symbol} calls its callback again after that has failed")
    if result == Result.OK and (end.passed != end.size or 0 < end.fail_at <= end.pieces):
        raise SimulationError(f"{symbol} succeeds with {end.passed} of {end.size} bytes passed")
    return io[CHANNEL.size :][: end.passed]
