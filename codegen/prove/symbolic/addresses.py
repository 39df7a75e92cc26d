"""Addresses as a distance from a base that stays unknown, so a proof holds wherever data lies.

The two bytes of a pointer travel apart. They, and the carry between them, are values of their own.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from codegen.prove.symbolic.semantics import Op, Output, computed
from codegen.prove.symbolic.values import Step, Unknown, Value

STACK = "the stack"  # the base that the stack pointer has on entry


class Address(NamedTuple):
    base: str
    offset: int

    @property
    def pair(self) -> tuple["Low", "High"]:
        return _pair(self.base, self.offset)

    def plus(self, distance: int) -> "Address":
        return Address(self.base, self.offset + distance)


@dataclass(frozen=True, slots=True)
class Low:
    base: str
    offset: int  # modulo 256


@dataclass(frozen=True, slots=True)
class High:
    base: str
    offset: int


@dataclass(frozen=True, slots=True)
class Carry:
    """Stands for the carry of `low` plus or minus `other`, a constant or another low byte."""

    op: Op
    low: Low
    other: "int | Low"


@dataclass(frozen=True, slots=True)
class ReturnByte:
    """Stands for one byte of the address that a call has pushed."""

    target: int
    index: int


PARTS = (Low, High, Carry, ReturnByte)


@lru_cache(maxsize=1 << 14)
def _pair(base: str, offset: int) -> tuple[Low, High]:
    return Low(base, offset % 256), High(base, offset)


def return_bytes(target: int, count: int) -> list[ReturnByte]:
    """Returns the bytes of a return address, in the order in which they are pushed."""
    return [ReturnByte(target, index) for index in range(count)]


def return_target(pushed: list[Value]) -> int | None:
    first = pushed[0]
    is_whole = type(first) is ReturnByte and pushed == return_bytes(first.target, len(pushed))
    return first.target if is_whole else None


def address_in(low: Value, high: Value) -> Address | None:
    if type(high) is not High or type(low) is not Low:
        return None
    is_pair = low.base == high.base and low.offset == high.offset % 256
    return Address(high.base, high.offset) if is_pair else None


def output(step: Step, wanted: Output) -> Value:
    """Returns an output of a step that has part of an address among its operands."""
    op, a, b, c = step.op, step.a, step.b, step.c
    if op is Op.ADD and type(a) is int:
        a, b = b, a
    found = None
    if op in (Op.ADD, Op.SUB) and type(a) is Low and c == 0:
        found = _of_low(op, wanted, a, b)
    elif op in (Op.ADD, Op.SUB) and type(a) is High:
        found = _of_high(op, wanted, a, b, c)
    return Unknown("it depends on where a buffer lies", step.address) if found is None else found


def _of_low(op: Op, wanted: Output, a: Low, b: Value) -> Value:
    is_difference = op is Op.SUB and type(b) is Low and b.base == a.base
    if wanted == "c" and (is_difference or type(b) is int):
        return 0 if b in (0, a) else Carry(op, a, b)
    if is_difference and wanted in ("result", "z", "n"):
        return computed(op, wanted, a.offset, b.offset, 0)
    if wanted == "result" and type(b) is int:
        return Low(a.base, computed(op, wanted, a.offset, b, 0))
    return None


def _of_high(op: Op, wanted: Output, a: High, b: Value, c: Value) -> Value:
    low = Address(a.base, a.offset).pair[0]
    if c == 0:  # as if the low byte had been left alone, or compared with its equal
        c = Carry(op, low, 0 if type(b) is int else low)
    if type(c) is not Carry or c.op is not op or c.low != low:
        return None
    if type(b) is int and type(c.other) is int and wanted == "result":
        distance = c.other + 256 * b
        return High(a.base, _wrapped(a.offset + (distance if op is Op.ADD else -distance)))
    if op is Op.SUB and (other := address_in(c.other, b)) and other.base == a.base:
        byte = (a.offset - other.offset) >> 8 & 0xFF
        known = {"result": byte, "z": int(byte == 0), "n": byte >> 7}
        return {**known, "c": int(a.offset < other.offset)}.get(wanted)  # no buffer wraps round
    return None


def _wrapped(offset: int) -> int:
    return (offset + 0x8000) % 0x10000 - 0x8000
