"""Follows the instructions that add q to a negative value, one sign at a time.

Labels mark each such *lift* (templates/kernels/wide/sum_macros.S.j2). They are only hints: the
instructions between them are proven as they were linked, once for all values from -q up to q.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from codegen.kernels.contract import Range
from codegen.kernels.wide import RADIX, REGISTERS
from codegen.prove.arithmetic.polynomials import ONE, are_equal, combined, symbol
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.symbolic.core import C, T
from codegen.prove.symbolic.machine import INTERRUPTS, Machine
from codegen.prove.symbolic.values import Unknown
from codegen.prove.wide.domain import Exact, form_of, number, value_of
from codegen.prove.wide.triples import Triples
from codegen.prove.wide.words import new_word, settled

_Constants = tuple[tuple[int, int], ...]  # registers, and what they hold
_KEPT_FLAGS = (T, INTERRUPTS)


@dataclass(frozen=True)
class Lift:
    start: int
    stop: int
    registers: tuple[int, ...]  # of the value, lowest first
    operands: tuple[int, ...]  # the other registers that its instructions name


def follow_lifts(machine: Machine, domain: Triples, q: int) -> None:
    """Makes the machine settle the value at each lift, and go on with a new word in [0, q)."""
    proven: set[tuple[Lift, bool, _Constants]] = set()

    def follow(lift: Lift) -> None:
        held = [machine.registers[register] for register in lift.registers]
        if all(type(byte) is int for byte in held):
            return
        try:
            value = settled(number(held), Range(-q, q - 1), q)
            # The bytes have wrapped round exactly if the value is negative.
            carry = machine.flag(C)
            rest = form_of(carry) - value.wraps if isinstance(carry, int | Exact) else None
            has_sign = rest is not None and not rest.weights and not rest.constant
            operands = ((register, machine.registers[register]) for register in lift.operands)
            case = lift, has_sign, tuple(pair for pair in operands if type(pair[1]) is int)
            if case not in proven:
                _prove(machine.program, q, *case)
                proven.add(case)
        except NotProven as reason:
            raise NotProven(str(reason), reason.address or lift.start) from None
        word = new_word(Range(0, q - 1), value.meaning)
        for register, byte in zip(lift.registers, word, strict=True):
            machine.registers[register] = value_of(byte)
        lost = Unknown("it depends on the flags after a lift", lift.stop)
        machine.flags = [f if i in _KEPT_FLAGS else lost for i, f in enumerate(machine.flags)]
        machine.pc = lift.stop
        domain.forget()

    machine.before |= {lift.start: partial(follow, lift) for lift in _lifts_of(machine.program)}


def _lifts_of(program: Program) -> Iterator[Lift]:
    labels = program.image.every_symbol
    stops = [label.address for label in labels if label.name.startswith("lifted.")]
    for label in labels:
        found = re.fullmatch(r"signed\.(\w+)\.\d+", label.name)
        stop = min((at for at in stops if at > label.address), default=0) if found else 0
        if found and stop and (registers := REGISTERS.get(found[1])):
            named = {program.at(address).r for address in range(label.address, stop, 2)}
            yield Lift(label.address, stop, registers, tuple(sorted(named - {*registers})))


def _prove(program: Program, q: int, lift: Lift, has_sign: bool, constants: _Constants) -> None:
    """Runs the lift alone, with junk in all else, on any negative value and on any other."""
    for sign, values in enumerate((Range(0, q - 1), Range(RADIX - q, RADIX - 1))):
        machine = Machine(program, Triples(), {})
        meaning = combined([(1, symbol(0)), (sign * RADIX, ONE)], q)
        word = map(value_of, new_word(values, meaning))
        for register, value in (*constants, *zip(lift.registers, word, strict=True)):
            machine.registers[register] = value
        if has_sign:
            machine.flags[C] = sign
        before = _all_else(machine, lift)
        machine.pc = lift.start
        while machine.pc != lift.stop:
            following = machine.execute(program.at(machine.pc))
            if not machine.pc < following <= lift.stop:
                raise NotProven("it jumps out of a lift, or back", machine.pc)
            machine.pc = following
        if any(now is not old for now, old in zip(_all_else(machine, lift), before, strict=True)):
            raise NotProven("this lift changes more than its value")
        result = number([machine.registers[register] for register in lift.registers])
        if not are_equal(settled(result, Range(0, q - 1), q).meaning, symbol(0), q):
            raise NotProven("this lift changes its value modulo q")


def _all_else(machine: Machine, lift: Lift) -> list[object]:
    others = (value for at, value in enumerate(machine.registers) if at not in lift.registers)
    return [*others, *(machine.flags[i] for i in _KEPT_FLAGS), machine.stack_pointer]
