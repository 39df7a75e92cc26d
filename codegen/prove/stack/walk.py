"""Walks every path of a function, and of all that it calls, keeping count of the stack.

Data is unknown, so both sides of a branch are taken. Constants and copies of the stack pointer
are followed, since frames are made with them.
"""

from collections.abc import Iterator
from typing import Protocol

from codegen.chips.abi import CALL_SAVED
from codegen.chips.decoder import Decoded
from codegen.chips.instructions import FLAGS, Kind, X, Z
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.stack.bits import data
from codegen.prove.stack.depths import (
    KEPT,
    ROOM_CHECK,
    WIPE,
    Context,
    Depths,
    Imprecise,
    Kept,
    Known,
    Unbalanced,
    common,
)
from codegen.prove.stack.frame import Frame
from codegen.prove.symbolic.addresses import (
    return_bytes,
    return_target,
)

_MOST_UNROLLED = 5000  # states
_COUNTING = ("dec", "lsr")  # these set Z if they leave zero in their register
_MOST_DEPTHS = 4  # of one branch on data, which shared code may reach with several


class Callees(Protocol):
    """Answers what a walk asks about the functions that it calls."""

    program: Program
    guards: dict[int, str]  # by address

    def depths(self, entry: int, constants: dict[int, int]) -> Depths: ...


class Walk(Frame):
    def __init__(self, walker: Callees) -> None:
        super().__init__(walker.program)
        self._walker, self._unrolls = walker, False
        self._undecided_at: dict[int, set[int]] = {}  # the depths at each branch on data

    def run(self, context: Context) -> Depths:
        self._unrolls = context.unrolls
        self.registers = [dict(context.constants).get(kept.number, kept) for kept in KEPT]
        # A loop that pushes comes round at a new depth each time, and so keeps its counter.
        start: tuple[int, int, object] = (context.entry, 0, None)
        states, pending = {start: self.known()}, {start: None}
        while pending:
            key, _ = pending.popitem()
            self.pc = key[0]
            self.restore(states[key], key[1])
            for target in self._to_next_jump():
                known = self.known()
                key = target, self.top.offset, context.unrolls and frozenset(known.items())
                agreed = common(states[key], known) if key in states else known
                if key not in states or len(agreed) < len(states[key]):
                    states[key], pending[key] = agreed, None
            if context.unrolls and len(states) > _MOST_UNROLLED:
                raise NotProven("the stack pointer depends on more than can be followed", self.pc)
        return self.depths

    def _to_next_jump(self) -> Iterator[int]:
        """Runs up to a jump, and gives each address where it may lead."""
        previous = None
        while True:
            found = self.program.at(self.pc)
            following, kind = self.pc + found.size, found.instruction.kind
            if kind in (Kind.SKIP, Kind.PORT_SKIP):
                yield from self._either(found, following + self.program.at(following).size)
            elif found.mnemonic in ("brbs", "brbc"):
                yield from self._branch(found, previous)
            elif kind is Kind.BRANCH:
                if (target := self._target(found)) is None:
                    raise NotProven(f"the target of `{found}` cannot be followed", self.pc)
                yield target
            elif kind is Kind.RETURN:
                yield from self._return()
            elif kind is Kind.CALL:
                yield from self._call(found)
            else:
                self.execute(found)
                self.pc, previous = following, found
                continue
            return

    def _branch(self, found: Decoded, previous: Decoded | None) -> Iterator[int]:
        ways = self._either(found, found.target(self.pc))
        if len(ways) == 2 and previous and previous.mnemonic in _COUNTING and FLAGS[found.s] == "z":
            # libgcc and long shifts count in r1, which is zero again when the loop ends.
            if_zero, otherwise = ways if found.mnemonic == "brbs" else ways[::-1]
            yield otherwise
            self.registers[previous.d] = 0
            yield if_zero
        else:
            yield from ways

    def _either(self, found: Decoded, target: int) -> tuple[int, ...]:
        condition, when = self.condition(found)
        following = self.pc + found.size
        if isinstance(condition, int):
            return (target if condition == when else following,)
        seen = self._undecided_at.setdefault(self.pc, set())
        seen.add(self.top.offset)
        if len(seen) > _MOST_DEPTHS and not self._unrolls:
            raise Imprecise("the stack grows in a loop that data decides", self.pc)
        return target, following

    def _target(self, found: Decoded) -> int | None:
        if found.instruction.operands:
            return found.target(self.pc)
        return 2 * word if isinstance(word := self.pointer(Z), int) else None

    def _call(self, found: Decoded) -> Iterator[int]:
        target, following = self._target(found), self.pc + found.size
        pushed = return_bytes(following, self.program.device.return_address_bytes)
        self.reach(len(pushed) - self.top.offset, self.pc)
        if target == following:  # how a compiler makes a small frame
            self.move_top(-len(pushed))
            yield following
            return
        try:
            returned = (
                self._callback(len(pushed)) if target is None else self._callee(target, len(pushed))
            )
        except Unbalanced:
            for byte in pushed:
                self.push(byte)
            yield target or 0
            return
        if returned is not None:
            values = (returned.get(("r", number), data()) for number in range(32))
            self.registers = [self.registers[v.number] if type(v) is Kept else v for v in values]
            self.flags = [data() for _ in self.flags]
            yield following

    def _callback(self, return_address_bytes: int) -> Known:
        below = return_address_bytes - self.top.offset
        self.depths.callback_depth = max(self.depths.callback_depth, below)
        self.depths.indirect_call = self.pc
        return {("r", 1): 0, **{("r", number): KEPT[number] for number in CALL_SAVED}}

    def _callee(self, entry: int, return_address_bytes: int) -> Known | None:
        own, above = self.depths, -self.top.offset
        below = above + return_address_bytes
        constants = {n: value for n, value in enumerate(self.registers) if isinstance(value, int)}
        callee, guard = self._walker.depths(entry, constants), self._walker.guards.get(entry)
        if guard:
            own.guarded_at.add(above)
        if guard == WIPE:
            own.wiped.add(below + callee.used)
        else:
            self.reach(below + callee.used, callee.used_at or self.pc)
        if guard == ROOM_CHECK and isinstance(room := self.pointer(X), int) and room:
            own.checked.add(above + room)
        own.wiped |= {below + depth for depth in callee.wiped}
        own.checked |= {below + depth for depth in callee.checked}
        if callee.indirect_call:
            own.callback_depth = max(own.callback_depth, below + callee.callback_depth)
        own.indirect_call = own.indirect_call or callee.indirect_call
        return callee.returned

    def _return(self) -> Iterator[int]:
        if offset := self.top.offset:
            count = self.program.device.return_address_bytes
            pushed = [self.slots.get(offset + count - index) for index in range(count)]
            if (target := return_target(pushed)) is None:
                raise Unbalanced(f"it returns with the stack pointer off by {offset}", self.pc)
            for _ in pushed:
                self.pop()
            yield target
            return
        known = {key: value for key, value in self.known().items() if isinstance(value, int | Kept)}
        before = self.depths.returned
        self.depths.returned = known if before is None else common(before, known)
