"""The one description of a scheme's C interface.

The header's prototypes, the simulator's harness, the calls that `verify`, `prove` and `bench` make,
the fit table and Arduino's keywords all derive from an `Interface`. Names lack the prefix.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from itertools import combinations
from typing import Literal, NamedTuple


class Result(IntEnum):
    """A call returns one of these. In C they are RLWE_OK and RLWE_ERR_*, whatever the prefix."""

    OK = 0
    ERR_RANDOM = -1
    ERR_KEY = -2
    ERR_CIPHERTEXT = -3
    ERR_IO = -4
    ERR_AUTH = -5
    ERR_USAGE = -6
    ERR_STACK = -7


class Span(NamedTuple):
    """Selects the bytes from `start` up to `stop`, or to the end."""

    start: int
    stop: int | None = None


Secrecy = tuple[Span, ...]  # the secret bytes of an argument, which has to state them
PUBLIC: Secrecy = ()
SECRET: Secrecy = (Span(0),)


@dataclass(frozen=True)
class Constant:
    """Names a macro of the header. One without a value depends on the build, which is asked."""

    name: str
    value: int | None = None

    @property
    def is_long(self) -> bool:
        """Whether it is too large for the `unsigned` of an AVR."""
        return (self.value or 0) >= 1 << 16


@dataclass(frozen=True)
class SizeOf:
    """Stands for the size of one of the header's types, which depends on the build."""

    c_type: str


@dataclass(frozen=True)
class Counted:
    """Stands for the value of another argument plus some bytes, or nothing if that is negative."""

    by: str
    plus: int = 0


Size = Constant | SizeOf | Counted


class Packed(NamedTuple):
    """A buffer holds `length` values of `bits` bits each, as one little-endian bit string."""

    length: int
    bits: int


class Access(Enum):
    READ = auto()
    WRITE = auto()
    UPDATE = auto()  # both, as with state that lasts across calls


@dataclass(frozen=True)
class Buffer:
    """Describes a pointer to memory."""

    name: str
    access: Access
    size: Size
    secret: Secrecy
    c_type: str | None = None  # one of the header's own types, in place of uint8_t
    in_flash: bool = False
    may_be_null: bool = False
    may_be: tuple[str, ...] = ()  # the arguments that may start at the same address
    packs: Packed | None = None
    about: str = ""  # what it holds, as a noun for the header: "the public key"
    is_key: bool = False  # if it is read, the guards check its size and its memory
    refuses_null: bool = False  # keys, and buffers with a length, do so in any case
    is_far: bool = False  # it is anywhere in flash, and passed as an address of 32 bits
    longest: int | None = None  # if it has a length, and a greater one is refused
    is_script: bool = False  # it is the `io` of a record's hooks: any bytes, beyond the chip

    @property
    def is_array(self) -> bool:
        """Whether it is plain bytes of a fixed size."""
        return isinstance(self.size, Constant) and not self.c_type

    @property
    def written(self) -> "Buffer":
        return replace(self, access=Access.WRITE)

    @property
    def updated(self) -> "Buffer":
        return replace(self, access=Access.UPDATE)


@dataclass(frozen=True)
class Number:
    """Describes an integer, passed by value or, with `by_reference`, written through a pointer."""

    name: str
    c_type: Literal["uint8_t", "uint16_t", "uint32_t", "size_t", "int"]
    secret: Secrecy
    by_reference: bool = False
    limit: int | None = None  # it is below this, if the type alone does not say
    about: str = ""


@dataclass(frozen=True)
class Callback:
    """Describes an `rlwe_read` or `rlwe_write` and its `void *io`, which pass a value in pieces."""

    name: str  # of the value
    access: Literal[Access.READ, Access.WRITE]
    size: Constant
    secret: Secrecy
    longest_piece: int
    about: str = ""
    shares_io: bool = False  # it has no `io` of its own, and is given that of the next argument
    seeks: bool = False  # it is an `rlwe_read_at`, which is told an offset and may be asked again

    @property
    def verb(self) -> str:
        return self.access.name.lower()

    @property
    def kind(self) -> str:
        """Its type, without `rlwe_`."""
        return self.verb + "_at" * self.seeks


@dataclass(frozen=True)
class Hook:
    """Describes a callback in a record. Its first parameter is the record's `io`."""

    name: str
    returns: str
    parameters: str
    about: str
    access: Access | None = None  # set if its next two are public bytes and their count


@dataclass(frozen=True)
class Script:
    """Names the harness's other end of a record's hooks, whose template is given this."""

    template: str


@dataclass(frozen=True)
class Record:
    """Describes a pointer to a constant struct of hooks, and then of pointers and lengths.

    Without hooks it may be NULL. With them, each `about` of its members is a sentence.
    """

    name: str
    c_type: str  # common to all prefixes
    members: tuple[Buffer | Number, ...]
    about: str = ""
    hooks: tuple[Hook, ...] = ()
    script: Script | None = None


Arg = Buffer | Number | Callback | Record
STATUS = Number("result", "int", PUBLIC)  # a result that the caller must check
STACK_BYTES = Constant("STACKBYTES")


@dataclass(frozen=True)
class Function:
    name: str
    args: tuple[Arg, ...]
    returns: Number | None = STATUS
    label: str | None = None  # its name in the fit table, if it has a place there
    stack: Constant = STACK_BYTES  # the macro that bounds its stack
    comment: str = ""  # sentences for the header, which say what it does
    errors: tuple[tuple[Result, str], ...] = ()  # each of its own, with a clause that says when
    variant_of: str | None = None  # the function whose description serves this one too
    draws: "Draw | None" = None  # set for a static inline function
    own_callbacks: tuple[str, ...] = ()  # static functions that it hands to one that takes some
    has_fixed_path: bool = True  # or any other secret takes another, through what it discloses
    stops_without_stack: bool = False  # by `abort`, since it has large arrays and no result

    def __post_init__(self) -> None:
        names = [arg.name for arg in self.flat_args]
        buffers = [arg for arg in self.flat_args if isinstance(arg, Buffer)]
        referred = [arg.size.by for arg in buffers if isinstance(arg.size, Counted)]
        referred += [name for arg in buffers for name in arg.may_be]
        if len(set(names)) < len(names) or not set(referred) <= set(names):
            raise ValueError(f"{self.name} repeats an argument, or refers to one that it lacks")

    @property
    def flat_args(self) -> Iterator[Arg]:
        """The arguments, each record followed by its members."""
        for arg in self.args:
            yield arg
            yield from arg.members if isinstance(arg, Record) else ()

    @property
    def outputs(self) -> tuple[Buffer, ...]:
        return tuple(a for a in self.args if isinstance(a, Buffer) and a.access is not Access.READ)

    @property
    def callbacks(self) -> tuple[Callback, ...]:
        return tuple(arg for arg in self.args if isinstance(arg, Callback))

    @property
    def hooks(self) -> tuple[Hook, ...]:
        return tuple(hook for arg in self.args if isinstance(arg, Record) for hook in arg.hooks)

    @property
    def keys(self) -> tuple[Buffer, ...]:
        """The keys that it reads."""
        buffers = (arg for arg in self.args if isinstance(arg, Buffer))
        return tuple(arg for arg in buffers if arg.is_key and arg.access is Access.READ)

    @property
    def distinct_pairs(self) -> tuple[tuple[Buffer, Buffer], ...]:
        """The buffers that a guard refuses to take at one address, since one of them is written.

        That one is an array of bytes with a fixed size. The compiler tells other types apart.
        """
        plain = [a for a in self.args if isinstance(a, Buffer) and not (a.c_type or a.in_flash)]
        return tuple(
            (a, b)
            for a, b in combinations(plain, 2)
            if any(one.is_array and one.access is not Access.READ for one in (a, b))
            and b.name not in a.may_be
            and a.name not in b.may_be
        )

    @property
    def derandomised(self) -> "Function":
        """The function that an inline one calls. Any other is its own."""
        return self.draws.calls if self.draws else self

    def arg(self, name: str) -> Arg:
        return {arg.name: arg for arg in self.flat_args}[name]

    def with_key_in_flash(self) -> "Function":
        """Returns its variant whose name ends in _P."""
        (key,) = self.keys
        args = tuple(replace(key, in_flash=True) if arg is key else arg for arg in self.args)
        label = self.label and f"{self.label}_P"
        return replace(self.variant(f"{self.name}_P", f"{key.name} is in flash", args), label=label)

    def randomised(self, drawn: str = "seed", *, args: tuple[Arg, ...] | None = None) -> "Function":
        """Returns the inline function that draws one argument, and then calls this one.

        Give `args` if the caller is to get what was drawn, as an output of the same name.
        """
        buffer = self.arg(drawn)
        assert isinstance(buffer, Buffer)
        args = args or tuple(arg for arg in self.args if arg is not buffer)
        clauses = [self.comment] if self.variant_of else []
        how = " and ".join([*clauses, f"{drawn} is drawn from rlwe_randombytes"])
        variant = self.variant(self.name.replace("_derand", ""), how, args)
        return replace(variant, draws=Draw(self, buffer))

    def variant(self, name: str, how: str, args: tuple[Arg, ...]) -> "Function":
        """Returns a function that does the same. `how` is a clause that says what differs."""
        base = self.variant_of or self.name
        return replace(self, name=name, args=args, label=None, comment=how, variant_of=base)


@dataclass(frozen=True)
class Draw:
    calls: Function
    buffer: Buffer


@dataclass(frozen=True)
class Array:
    """Describes a type with a private layout, whose values two functions of the table reach."""

    c_type: str
    length: int
    limit: int  # values are below it
    setter: str
    getter: str
    template: str | None = None  # or the harness reaches them by the C in this one

    @property
    def value_bits(self) -> int:
        """The width in which values pass to and from the harness."""
        return 16 if self.limit <= 1 << 16 else 32


@dataclass(frozen=True)
class KeyStreams:
    """Names the internal routines whose output the simulator may replace, to force chosen noise."""

    start: str  # (state, number of the stream)
    blocks: tuple[str, str, str]  # (state), which begins with the 16 bytes that they give


@dataclass(frozen=True)
class Interface:
    constants: tuple[Constant, ...]
    types: tuple[str, ...]
    functions: tuple[Function, ...]
    arrays: tuple[Array, ...] = ()
    key_streams: KeyStreams | None = None

    def __add__(self, other: "Interface") -> "Interface":
        return Interface(
            self.constants + other.constants,
            self.types + other.types,
            self.functions + other.functions,
            self.arrays + other.arrays,
            self.key_streams or other.key_streams,
        )

    def __getitem__(self, name: str) -> Function:
        return {function.name: function for function in self.functions}[name]

    @property
    def external(self) -> tuple[Function, ...]:
        """The functions that have a symbol."""
        return tuple(function for function in self.functions if not function.draws)

    @property
    def inline(self) -> tuple[Function, ...]:
        return tuple(function for function in self.functions if function.draws)

    @property
    def has_callbacks(self) -> bool:
        return any(function.callbacks for function in self.functions)

    @property
    def scripts(self) -> tuple[Script, ...]:
        records = (arg for f in self.functions for arg in f.args if isinstance(arg, Record))
        return tuple(dict.fromkeys(record.script for record in records if record.script))

    def array_of(self, arg: Arg) -> Array | None:
        c_type = arg.c_type if isinstance(arg, Buffer) else None
        return next((array for array in self.arrays if array.c_type == c_type), None)

    @property
    def labelled(self) -> dict[str, Function]:
        return {function.label: function for function in self.functions if function.label}


def buffer_bytes(
    function: Function, *, in_flash: bool = False, types: Mapping[str, int] | None = None
) -> int:
    """Returns what the call's buffers of a fixed size take of RAM, or of flash.

    A buffer of one of the header's types counts if `types` has its size.
    """
    buffers = (a for a in function.args if isinstance(a, Buffer) and a.in_flash == in_flash)
    return sum(
        arg.size.value or 0
        if isinstance(arg.size, Constant)
        else (types or {}).get(arg.c_type or "", 0)
        for arg in buffers
    )
