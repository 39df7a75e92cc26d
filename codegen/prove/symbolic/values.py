"""What a register, a flag or a byte of memory holds, and who gives that a meaning."""

from dataclasses import dataclass
from typing import Any, Protocol

from codegen.prove.symbolic.semantics import Op, Output

# An int where it is known (0 or 1 for a flag), an `Unknown`, part of an address (addresses.py),
# or whatever a domain makes.
Value = Any


@dataclass(frozen=True, eq=False)
class Unknown:
    """Stands for a value that was not followed, which matters only once something depends on it.

    As with any value, one object in two places means that the two are equal.
    """

    reason: str
    address: int | None = None

    def another(self) -> "Unknown":
        return Unknown(self.reason, self.address)


@dataclass(slots=True, eq=False)
class Step:
    """Holds one operation, whose outputs are asked for one at a time and only when needed."""

    op: Op
    a: Value
    b: Value
    c: Value
    address: int
    note: Any = None  # the domain's own, to keep what the outputs share


class Domain(Protocol):
    """Computes with data. It never meets an `Unknown`, an address, or ints alone."""

    def junk(self, bits: int) -> Value:
        """Returns what the caller left in a register, a flag or a byte of memory."""

    def output(self, step: Step, output: Output) -> Value: ...

    def chosen(self, condition: Value, if_set: Value, if_clear: Value, address: int) -> Value:
        """Returns what a register or flag holds after a skip on data."""


class Opaque:
    """This domain knows nothing of data."""

    def junk(self, bits: int) -> Value:
        return Unknown("it depends on what the caller left")

    def output(self, step: Step, output: Output) -> Value:
        return Unknown("it depends on data")

    def chosen(self, condition: Value, if_set: Value, if_clear: Value, address: int) -> Value:
        return Unknown("it depends on data")
