"""The registers, flags and stack pointer, and the instructions that touch nothing else."""

from functools import partial
from typing import cast

from codegen.chips.decoder import Decoded
from codegen.chips.instructions import FLAGS
from codegen.prove.findings import NotProven
from codegen.prove.symbolic import addresses
from codegen.prove.symbolic.addresses import STACK, Address, address_in
from codegen.prove.symbolic.semantics import Op, Output, computed
from codegen.prove.symbolic.values import Domain, Step, Unknown, Value

C, Z, T = (FLAGS.index(letter) for letter in "czt")
_LETTERS = cast(tuple[Output, ...], tuple(FLAGS))
SPL, SPH, _SREG = 0x3D, 0x3E, 0x3F  # ports
# The flags that an instruction sets lie side by side in SREG: "znvs", "cznvs", "cznvsh" or "cz".
_LOGIC, _SHIFT, _SUM, _PRODUCT, _NONE = slice(1, 5), slice(5), slice(6), slice(2), slice(0)

# The operation and the flags that it sets.
_SPELLING = {
    **dict.fromkeys(("add", "adc"), (Op.ADD, _SUM)),
    **dict.fromkeys(("sub", "subi", "sbc", "sbci", "cp", "cpi", "cpc", "neg"), (Op.SUB, _SUM)),
    **dict.fromkeys(("and", "andi"), (Op.AND, _LOGIC)),
    **dict.fromkeys(("or", "ori"), (Op.OR, _LOGIC)),
    **dict.fromkeys(("eor", "com"), (Op.EOR, _LOGIC)),
    **dict.fromkeys(("lsr", "ror"), (Op.ROR, _SHIFT)),
    **{"inc": (Op.ADD, _LOGIC), "dec": (Op.SUB, _LOGIC), "asr": (Op.ASR, _SHIFT)},
    **{"swap": (Op.SWAP, _NONE), "bld": (Op.PUT_BIT, _NONE)},
    **{m: (Op[m.upper()], _PRODUCT) for m in ("mul", "muls", "mulsu", "fmul", "fmuls", "fmulsu")},
}
_IMPLIED = {"inc": 1, "dec": 1, "com": 0xFF}
_TAKE_CARRY = {"adc", "sbc", "sbci", "cpc", "ror"}
_COMPARE = {"cp", "cpi", "cpc"}


class SavedFlags(tuple[Value, ...]):
    """Stands for SREG in a register."""


_NOT_DATA = frozenset((Unknown, SavedFlags, *addresses.PARTS))


class Core:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.registers: list[Value] = [domain.junk(8) for _ in range(32)]
        # Few flags are ever read, so one may also be the step or the function that gives it.
        self.flags: list[Value] = [domain.junk(1) for _ in FLAGS]
        self.stack_pointer: list[Value] = list(Address(STACK, 0).pair)
        self.pc = 0

    def flag(self, index: int) -> Value:
        value = self.flags[index] = self.forced(self.flags[index], index)
        return value

    def forced(self, flag: Value, index: int) -> Value:
        """Works out what is, or once was, at that index of `flags`."""
        if type(flag) is Step:
            return self.output(flag, _LETTERS[index])
        return flag() if type(flag) is partial else flag

    def output(self, step: Step, wanted: Output) -> Value:
        a, b, c = type(step.a), type(step.b), type(step.c)
        if a is int and b is int and c is int:
            return computed(step.op, wanted, step.a, step.b, step.c)
        if a not in _NOT_DATA and b not in _NOT_DATA and c not in _NOT_DATA:
            return self.domain.output(step, wanted)
        for operand in (step.a, step.b, step.c):
            if type(operand) is Unknown:
                return operand.another()
            if type(operand) is SavedFlags:
                return Unknown("it is computed from SREG", step.address)
        return addresses.output(step, wanted)

    def result(self, op: Op, a: Value, b: Value, wanted: Output = "result") -> Value:
        return self.output(Step(op, a, b, 0, self.pc), wanted)

    def compute(self, found: Decoded) -> None:
        """Runs an instruction of the kind PLAIN or SLOW."""
        registers, d, name = self.registers, found.d, found.instruction.mnemonic
        if name in _SPELLING:
            self._operate(name, found)
            return
        match name:
            case "nop":
                pass
            case "mov":
                registers[d] = registers[found.r]
            case "movw":
                registers[d : d + 2] = registers[found.r : found.r + 2]
            case "ldi":
                registers[d] = found.K
            case "bset" | "bclr":
                self.flags[found.s] = int(found.mnemonic == "bset")
            case "bst":
                self.flags[T] = self.result(Op.BIT, registers[d], found.b)
            case "adiw" | "sbiw":
                self._add_to_pair(Op.ADD if found.mnemonic == "adiw" else Op.SUB, d, found.K)
            case _:
                raise NotProven(f"`{found}` cannot be followed", self.pc)

    def _operate(self, name: str, found: Decoded) -> None:
        registers, has_register = self.registers, "Rr" in found.instruction.operands
        op, flags = _SPELLING[name]
        takes_carry, a = name in _TAKE_CARRY, registers[found.d]
        b = registers[found.r] if has_register else _IMPLIED.get(name, found.K | found.b)
        c = self.flag(C) if takes_carry else self.flag(T) if name == "bld" else 0
        if name == "neg":
            a, b = 0, a
        elif a is b and has_register and type(a) is not int:
            if op is Op.ADD:
                op, b = Op.ROL, 0
            elif op in (Op.SUB, Op.EOR):
                a = b = 0
        step, old_zero = Step(op, a, b, c, self.pc), self.flags[Z]
        self.flags[flags] = [step] * len(FLAGS[flags])
        if name == "com":
            self.flags[C] = 1
        elif takes_carry and op is Op.SUB:
            self.flags[Z] = partial(self._both_zero, old_zero, step)
        if flags is _PRODUCT:
            registers[0:2] = self.output(step, "result"), self.output(step, "high")
        elif name not in _COMPARE:
            registers[found.d] = self.output(step, "result")

    def _add_to_pair(self, op: Op, low: int, amount: int) -> None:
        first = Step(op, self.registers[low], amount, 0, self.pc)
        second = Step(op, self.registers[low + 1], 0, self.output(first, "c"), self.pc)
        self.registers[low : low + 2] = self.output(first, "result"), self.output(second, "result")
        self.flags[_SHIFT] = [second] * len(FLAGS[_SHIFT])
        self.flags[Z] = partial(self._both_zero, first, second)

    def _both_zero(self, first: Value, second: Value) -> Value:
        a, b = self.forced(first, Z), self.forced(second, Z)
        return 0 if 0 in (a, b) else self.result(Op.AND, a, b)

    def condition(self, found: Decoded) -> tuple[Value, int]:
        """Returns what a branch or a skip tests, and the value at which it is taken."""
        match found.mnemonic:
            case "brbs" | "brbc":
                return self.flag(found.s), found.mnemonic == "brbs"
            case "cpse":
                a, b = self.registers[found.d], self.registers[found.r]
                return 1 if a is b else self.result(Op.SUB, a, b, "z"), 1
            case "sbrs" | "sbrc":
                bit = self.result(Op.BIT, self.registers[found.r], found.b)
                return bit, found.mnemonic == "sbrs"
        return Unknown("it depends on a port", self.pc), 1

    def read_port(self, port: int) -> Value:
        if port in (SPL, SPH):
            return self.stack_pointer[port - SPL]
        return SavedFlags(self.flags) if port == _SREG else Unknown("it reads a port", self.pc)

    def write_port(self, port: int, value: Value) -> bool:
        """Writes the port if it is one of the core's own, and returns whether it is."""
        if port in (SPL, SPH):
            self.stack_pointer[port - SPL] = value
        elif port == _SREG and type(value) is SavedFlags:
            self.flags = list(value)
        elif port == _SREG:
            self.flags = [self.result(Op.BIT, value, index) for index in range(len(FLAGS))]
        return port in (SPL, SPH, _SREG)

    def pointer(self, low: int) -> Address | int | None:
        """Returns what a pair of registers points at, if that is known."""
        a, b = self.registers[low : low + 2]
        return a + 256 * b if type(a) is int and type(b) is int else address_in(a, b)

    def advance(self, low: int, distance: int) -> None:
        """Adds to a pointer as a load or a store does, without touching the flags."""
        if isinstance(address := self.pointer(low), Address):
            self.registers[low : low + 2] = address.plus(distance).pair
        else:
            flags = list(self.flags)
            self._add_to_pair(Op.ADD if distance > 0 else Op.SUB, low, abs(distance))
            self.flags = flags

    @property
    def top(self) -> Address:
        """Where the next push goes."""
        address = address_in(*self.stack_pointer)
        if address is None or address.base != STACK:
            raise NotProven("the stack pointer cannot be followed", self.pc)
        return address

    def move_top(self, distance: int) -> None:
        self.stack_pointer = list(self.top.plus(distance).pair)
