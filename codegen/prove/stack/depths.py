"""What a walk finds out about a function, and why it may fail."""

from dataclasses import dataclass, field
from typing import NamedTuple

from codegen.prove.findings import NotProven
from codegen.prove.symbolic.values import Unknown, Value

# The guards of templates/common/guards.j2. The first is told in X how many bytes to look for.
ROOM_CHECK, WIPE = "find_refusal", "wipe_stack"
Known = dict[tuple[str, int], Value]  # by ("r", number), ("flag", index) and ("slot", offset)


@dataclass
class Depths:
    """Counts bytes below the stack pointer on entry, which is below the return address."""

    used: int = 0  # by anything but the wipe
    used_at: int = 0  # the instruction that gets there
    wiped: set[int] = field(default_factory=set)  # the reach of each call of the wipe
    checked: set[int] = field(default_factory=set)  # the room that each check has made sure of
    guarded_at: set[int] = field(default_factory=set)  # where it calls a guard itself
    indirect_call: int | None = None
    callback_depth: int = 0  # at the entry of the deepest callback
    returned: Known | None = None  # None if it never returns

    @property
    def deepest(self) -> int:
        return max([self.used, *self.wiped])


class Context(NamedTuple):
    entry: int
    constants: tuple[tuple[int, int], ...]  # registers and their values
    unrolls: bool = False  # whether paths stay apart for as long as their constants differ


@dataclass(frozen=True, eq=False)
class Kept(Unknown):
    """Stands for what a register held on entry."""

    number: int = 0


KEPT = [Kept("it depends on an argument", None, number) for number in range(32)]


class Imprecise(NotProven):
    """A walk that keeps more constants may get further."""


class Unbalanced(Imprecise):
    """The stack does not balance, perhaps because this is part of a caller, like a prologue."""


def common(first: Known, second: Known) -> Known:
    return {key: value for key, value in first.items() if key in second and second[key] == value}
