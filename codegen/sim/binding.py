"""From a function of the table and its inputs by name, to the arguments of a simulated call."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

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
    SizeOf,
)
from codegen.sim.arguments import (
    Argument,
    Byte,
    Code,
    FarFlash,
    Flash,
    In,
    InOut,
    Long,
    Memory,
    Out,
    Outside,
    Struct,
)
from codegen.sim.harness import CHANNEL, Channel, other_end

Value = Sequence[int] | int | None
STATUS, FAIL_AT = "status", "fail_at"  # inputs that steer rlwe_randombytes and a callback
FLIP_AT, FLIP_FROM = "flip_at", "flip_from"  # these make one that seeks lie; see `Channel`
NULL = 0
_WIDTHS = {"uint8_t": 1, "uint16_t": 2, "uint32_t": 4}


@dataclass(frozen=True)
class Bound:
    """Holds a call that is ready to be made."""

    symbol: str
    arguments: tuple[Argument, ...]
    named: Mapping[str, Argument]  # by the table's names, with a record's members and what is drawn
    sizes: Mapping[str, int]  # of the buffers, which may be less than the memory that they share


@dataclass
class Binder:
    """Turns named inputs into a call. `Library.invoke` says what `inputs` and `same` hold."""

    function: Function
    inputs: Mapping[str, Value]
    same: Sequence[str]
    size_of_type: Callable[[str], int]
    harness_symbol: Callable[[str], str]
    _named: dict[str, Argument] = field(default_factory=dict)
    _sizes: dict[str, int] = field(default_factory=dict)

    def bound(self, symbol: str) -> Bound:
        function = self.function
        self._check_names()
        if self.same:
            self._share()
        arguments = [argument for arg in function.args for argument in self._passed(arg)]
        if function.draws:
            drawn = In(self._bytes(function.draws.buffer.name))
            self._named.setdefault(function.draws.buffer.name, drawn)
            arguments += [drawn, self._steering(STATUS)]
            symbol = self.harness_symbol(function.name)
        return Bound(symbol, tuple(arguments), self._named, self._sizes)

    def _check_names(self) -> None:
        function = self.function
        known = {arg.name for arg in function.flat_args} | {STATUS, FAIL_AT, FLIP_AT, FLIP_FROM}
        known |= {function.draws.buffer.name} if function.draws else set()
        if unknown := self.inputs.keys() - known:
            raise ValueError(f"{function.name} has no argument {', '.join(sorted(unknown))}")

    def _share(self) -> None:
        buffers = [arg for arg in map(self.function.arg, self.same) if isinstance(arg, Buffer)]
        output, *inputs = buffers
        if not {arg.name for arg in inputs} <= set(output.may_be):
            raise ValueError(f"{self.function.name} does not let {self.same} overlap")
        self._sizes |= {arg.name: self._size(arg) for arg in buffers}
        memory = InOut(self._bytes(inputs[0].name).ljust(self._sizes[output.name], b"\xa5"))
        self._named |= dict.fromkeys(self.same, memory)

    def _passed(self, arg: Arg) -> Iterator[Argument]:
        if isinstance(arg, Callback):
            yield Code(self.harness_symbol(other_end(arg)))
        if not (isinstance(arg, Callback) and arg.shares_io):
            yield self._argument(arg)

    def _argument(self, arg: Arg) -> Argument:
        if arg.name not in self._named:
            self._named[arg.name] = self._made(arg)
        return self._named[arg.name]

    def _made(self, arg: Arg) -> Argument:
        match arg:
            case Buffer():
                return self._buffer(arg)
            case Callback():
                guests = [other for other in self.function.callbacks if other.shares_io]
                io = Outside(b"".join(map(self._channel, (arg, *guests))))
                self._named |= {guest.name: io for guest in guests}
                return io
            case Record():
                if not any(member.name in self.inputs for member in arg.members):
                    return NULL
                hooks = (Code(self.harness_symbol(other_end(hook))) for hook in arg.hooks)
                members = map(self._argument, arg.members)
                return Struct((*hooks, *(m for m in members if isinstance(m, In | InOut | int))))
            case Number(by_reference=True):
                return Out(_WIDTHS[arg.c_type])
        number = self._number(arg.name)
        if arg.c_type == "uint8_t":
            return Byte(number)
        return Long(number) if arg.c_type == "uint32_t" else number

    def _channel(self, arg: Callback) -> bytes:
        size = self._size(arg)
        data = self._bytes(arg.name) if arg.access is Access.READ else bytes(size)
        steering = map(self._steering, (FAIL_AT, FLIP_AT, FLIP_FROM))
        return CHANNEL.pack(*Channel(size, *steering)) + data

    def _buffer(self, arg: Buffer) -> Memory | int:
        if arg.is_script:
            return Outside(self._bytes(arg.name))
        is_output = arg.access is Access.WRITE
        if self.inputs.get(arg.name, () if is_output else None) is None and arg.may_be_null:
            return NULL
        self._sizes[arg.name] = self._size(arg)
        if is_output:
            return Out(self._sizes[arg.name])
        if arg.is_far:
            return FarFlash(self._bytes(arg.name))
        kind = InOut if arg.access is Access.UPDATE else Flash if arg.in_flash else In
        return kind(self._bytes(arg.name))

    def _size(self, arg: Buffer | Callback) -> int:
        match arg.size:
            case Constant(value=int(value)):
                return value
            case SizeOf(c_type):
                return self.size_of_type(c_type)
            case Counted(by, plus):
                # A length that lies, to see it refused, must not size the buffers.
                counted = self._counted_input(by)
                return max(0, (self._number(by) if counted is None else counted) + plus)
        raise ValueError(f"{arg.name} has no size")

    def _number(self, name: str) -> int:
        given = self.inputs.get(name)
        if given is None:
            return self._counted_input(name) or 0
        return given if isinstance(given, int) else given[0]

    def _counted_input(self, length: str) -> int | None:
        for arg in (arg for arg in self.function.flat_args if isinstance(arg, Buffer)):
            if arg.access is Access.READ and arg.size == Counted(length):
                return len(self._bytes(arg.name)) if self.inputs.get(arg.name) is not None else 0
        return None

    def _steering(self, name: str) -> int:
        return self._number(name) if name in self.inputs else 0

    def _bytes(self, name: str) -> bytes:
        given = self.inputs.get(name)
        if given is None or isinstance(given, int):
            raise ValueError(f"{self.function.name} needs bytes for {name}")
        return bytes(given)
