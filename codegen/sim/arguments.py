"""How an argument is passed to a simulated function."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass


# Buffers compare by identity: one that is passed twice has one address.
@dataclass(frozen=True, eq=False)
class In:
    """Represents a buffer in RAM that the call may only read."""

    data: bytes


@dataclass(frozen=True, eq=False)
class InOut:
    """Represents a buffer in RAM that the call may read and write."""

    data: bytes


class Outside(InOut):
    """Represents a buffer in the world beyond the chip, which takes none of the device's RAM."""


@dataclass(frozen=True, eq=False)
class Out:
    """Represents a buffer in RAM that starts out as junk."""

    size: int


@dataclass(frozen=True, eq=False)
class Flash:
    """Represents a buffer in program memory."""

    data: bytes


class FarFlash(Flash):
    """It is passed as an address of 32 bits, so it may lie above 64 KiB."""


@dataclass(frozen=True, eq=False)
class Struct:
    """Represents a read-only struct in RAM, each member of which is a pointer or a `size_t`."""

    members: tuple["In | InOut | Code | int", ...]

    def image(self, value_of: Callable[["Argument"], bytes]) -> bytes:
        return b"".join(map(value_of, self.members))


@dataclass(frozen=True)
class Byte:
    """Represents an 8-bit argument. On AVR the other half of its register pair is junk."""

    value: int


@dataclass(frozen=True)
class Long:
    """Represents a 32-bit argument."""

    value: int


@dataclass(frozen=True)
class Code:
    """Represents a pointer to the function with this symbol."""

    symbol: str


Memory = In | InOut | Out | Flash | Struct
Argument = Memory | Byte | Long | Code | int  # an int is as wide as a pointer, and 0 is NULL


def memories(arguments: Iterable[Argument]) -> list[Memory]:
    """Lists each buffer once, and a struct after those that it points to."""
    return list(dict.fromkeys(_memories(arguments)))


def _memories(arguments: Iterable[Argument]) -> Iterator[Memory]:
    for argument in arguments:
        if isinstance(argument, Struct):
            yield from _memories(argument.members)
        if isinstance(argument, Memory):
            yield argument


def written(arguments: Iterable[Argument]) -> list[InOut | Out]:
    """Lists the buffers that come back as `Run.outputs`."""
    return [memory for memory in memories(arguments) if isinstance(memory, InOut | Out)]


def size_of(memory: Memory, word_bytes: int) -> int:
    if isinstance(memory, Struct):
        return word_bytes * len(memory.members)
    return memory.size if isinstance(memory, Out) else len(memory.data)
