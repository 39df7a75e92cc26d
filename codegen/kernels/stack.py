"""What each public function takes of the stack on AVR.

A plan counts what follows from the parameters: arrays, and the stack of its assembly. The frames
of compiled C cannot be counted, so `make frames` measures them and keeps them in frames.csv.
"""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from codegen.interface import STACK_BYTES, Constant, Function, Interface

FRAMES_FILE = Path(__file__).with_name("frames.csv")
GUARD = "(guard)"  # the row for a public function's own frame, which is open before its check
_ROUNDING = 3  # the wipe works in fours


class Row(NamedTuple):
    """Builds share a `code` if their C differs only in its constants."""

    code: str
    function: str


class Frames(NamedTuple):
    """Holds the bytes that compiled C may add to what a plan has counted."""

    for_size: int  # at -Os
    for_speed: int  # at any other level that optimises
    unoptimised: int


# This stands in for a missing row, so that new code builds and can be measured.
UNMEASURED = Frames(512, 512, 512)


@cache
def frames_table() -> dict[Row, Frames]:
    _, *lines = csv.reader(FRAMES_FILE.read_text(encoding="utf-8").splitlines())
    return {Row(code, function): Frames(*map(int, sizes)) for code, function, *sizes in lines}


def frames_of(code: str, function: str) -> Frames:
    return frames_table().get(Row(code, function), UNMEASURED)


class Counted(NamedTuple):
    """Holds what a plan knows of one function's stack."""

    buffers: int  # the arrays of its own C
    kernels: int  # the largest `stack_bytes` of the parts that it calls
    code: str | None = None  # names its rows, if several schemes share its C


@dataclass(frozen=True)
class StackNeed:
    """Counts the AVR stack below a public function, which it checks for and then wipes."""

    buffers: int  # arrays, which are as large on any machine
    frames: int  # return addresses, saved registers and spills, which grow with its width
    for_speed: int  # what the other levels that optimise add to those of -Os
    unoptimised: int  # and what -O0 adds

    @property
    def frame_words(self) -> int:
        """What the frames may take of another machine: a word for every two bytes of an AVR."""
        return (self.frames + self.unoptimised + 1) // 2


@dataclass(frozen=True)
class StackPlan:
    """Counts the stack of one way to compile a folder. A scheme's `Build` extends it."""

    interface: Interface
    code: str  # names its rows in frames.csv
    counted: Mapping[str, Counted]  # by function

    @property
    def type_bytes(self) -> Mapping[str, int]:
        return {}

    @cached_property
    def stack_needs(self) -> dict[str, StackNeed]:
        needs = {}
        for name, (buffers, kernels, code) in self.counted.items():
            for_size, *others = frames_of(code or self.code, name)
            added = (max(0, size - for_size) for size in others)
            needs[name] = StackNeed(buffers, kernels + for_size, *added)
        return needs

    @cached_property
    def stack_bounds(self) -> dict[str, int]:
        """The value of each macro that bounds the stack. STACKBYTES bounds every call."""
        bounds = {STACK_BYTES.name: 0}
        for function in self.functions:
            for name in (STACK_BYTES.name, function.stack.name):
                bounds[name] = max(bounds.get(name, 0), self.bound(function))
        return bounds

    @property
    def functions(self) -> list[Function]:
        """The functions, except kernels that are public as they stand, with no C around them."""
        return [f for f in self.interface.functions if f.derandomised.name in self.counted]

    def code_of(self, function: Function) -> str:
        return self.counted[function.derandomised.name].code or self.code

    def guard_bytes(self, function: Function) -> int:
        return max(frames_of(self.code_of(function), GUARD)) + _ROUNDING

    def bound(self, function: Function) -> int:
        """Bounds the whole call, however it is compiled."""
        frames = frames_of(self.code_of(function), function.name)
        counted = self.counted_bytes(function) + max(frames)
        return counted if function.draws else counted + self.guard_bytes(function)

    def counted_bytes(self, function: Function) -> int:
        """Adds up all that comes on top of the function's row. An inline one holds its seed."""
        if not function.draws:
            buffers, kernels, _ = self.counted[function.name]
            return buffers + kernels
        size = function.draws.buffer.size
        seed = size.value if isinstance(size, Constant) else None
        return self.bound(function.draws.calls) + (seed or 0)
