"""Says what each instruction makes of bytes that are exact forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from codegen.prove.arithmetic.keccak_bits import BitDomain, Bits, Factors
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.semantics import PRODUCTS, Op, Output
from codegen.prove.symbolic.values import Step, Unknown, Value
from codegen.prove.wide.forms import Atom, Form

_SIGNS = {Op.ADD: 1, Op.SUB: -1}
_SIGNED_FIRST = (Op.MULS, Op.MULSU, Op.FMULS, Op.FMULSU)
_SIGNED_SECOND = (Op.MULS, Op.FMULS)
_DOUBLED = (Op.FMUL, Op.FMULS, Op.FMULSU)


class _Chain(NamedTuple):
    """Holds the whole sum or difference of the lower bytes, out of which a carry has come."""

    op: Op
    total: Form
    bits: int


@dataclass(eq=False, slots=True)
class Exact:
    """Stands for a byte or a flag that depends on data."""

    form: Form
    bits: Bits | None = None  # once they have been needed
    chain: _Chain | None = None


def number(values: Sequence[Value]) -> Form:
    """Gives the integer that these bytes spell, lowest first. Raises NotProven if one is lost."""
    total = Form.of(0)
    for index, value in enumerate(values):
        if type(value) is Unknown:
            raise NotProven(value.reason, value.address)
        if not isinstance(value, int | Exact):
            raise NotProven("a result holds an address")
        total += form_of(value) << 8 * index
    return total.tightened()


class Wide:
    """This domain makes exact forms. Its bitwise work is done on sums over GF(2)."""

    def __init__(self) -> None:
        self._bitwise = BitDomain(self._both)
        self._meanings = [Form.of(1)]  # of each variable as an integer; the first is the constant
        self._products: dict[Factors, int] = {}

    def inputs(self, length: int, top: int = 0xFF) -> list[Value]:
        """Gives the bytes of any number, lowest first, whose last byte is at most `top`."""
        return [value_of(Form.of(Atom(0, most))) for most in (*[0xFF] * (length - 1), top)]

    def junk(self, bits: int) -> Value:
        """A rotation may take in a carry and overwrite it later, so a flag is any bit."""
        return (
            Exact(Form.of(Atom(0, 1)))
            if bits == 1
            else Unknown("it depends on what the caller left")
        )

    def output(self, step: Step, output: Output) -> Value:
        if output not in ("result", "high", "c", "n"):
            return Unknown(f"the flag {output} of `{step.op.value}` has no form", step.address)
        if step.note is None:
            is_arithmetic = step.op in PRODUCTS or (step.op in _SIGNS and not self._is_mask(step))
            step.note = self._arithmetic(step) if is_arithmetic else self._on_bits(step)
        if isinstance(step.note, Step):
            return self._from_bits(self._bitwise.output(step.note, output))
        if output == "n":
            return self._bit(step.note["result"], 7, step.address)
        return step.note[output]

    def chosen(self, condition: Value, if_set: Value, if_clear: Value, address: int) -> Value:
        a, b = form_of(if_set), form_of(if_clear)
        either = b + form_of(condition) * (a - b).tightened()
        return value_of(either.within(min(a.low, b.low), max(a.high, b.high)))

    def _arithmetic(self, step: Step) -> dict[Output, Value]:
        return self._product(step) if step.op in PRODUCTS else self._sum(step)

    def _sum(self, step: Step) -> dict[Output, Value]:
        """Adds or subtracts. The word's interval often shows that no carry leaves its top byte."""
        sign = _SIGNS[step.op]
        own = form_of(step.a) + form_of(step.b) * sign
        word = total = (own + form_of(step.c) * sign).tightened()
        below = step.c.chain if isinstance(step.c, Exact) else None
        bits = 0
        if below and below.op is step.op:
            word, bits = (below.total + (own << below.bits)).tightened(), below.bits
            total = total.within(word.low >> bits, word.high >> bits)
        quotient, byte = total.divided(256, step.address)
        carry = value_of(quotient * sign)
        if isinstance(carry, Exact):
            carry.chain = _Chain(step.op, word, bits + 8)
        return {"result": value_of(byte), "c": carry}

    def _product(self, step: Step) -> dict[Output, Value]:
        a = self._factor(step.a, step.op in _SIGNED_FIRST, step.address)
        b = self._factor(step.b, step.op in _SIGNED_SECOND, step.address)
        upper, low = (a * b << (step.op in _DOUBLED)).divided(256, step.address)
        high = upper.divided(256, step.address)[1]
        carry = Unknown("the carry of a product has no form", step.address)
        return {"result": value_of(low), "high": value_of(high), "c": carry}

    def _factor(self, byte: Value, is_signed: bool, address: int) -> Form:
        if not is_signed:
            return form_of(byte)
        return (form_of(byte) - (form_of(self._bit(byte, 7, address)) << 8)).within(-128, 127)

    def _is_mask(self, step: Step) -> bool:
        """Tells whether one bit decides all the operands, as when `sbc` spreads a carry."""
        operands = [value for value in (step.a, step.b, step.c) if isinstance(value, Exact)]
        if any(value.bits is None and value.form.high > 1 for value in operands):
            return False
        sums = (form for value in operands for form in self._to_bits(value, step.address).forms)
        variables: int = reduce(or_, sums) >> 1
        return variables.bit_count() == 1

    def _on_bits(self, step: Step) -> Step:
        a, b, c = (self._to_bits(value, step.address) for value in (step.a, step.b, step.c))
        return Step(step.op, a, b, c, step.address)

    def _bit(self, byte: Value, index: int, address: int) -> Value:
        if type(byte) is int:
            return byte >> index & 1
        return self.output(Step(Op.BIT, byte, index, 0, address), "result")

    def _to_bits(self, value: Value, address: int) -> Value:
        if type(value) is int:
            return value
        if value.bits is None:
            rest, sums = value.form, []
            for _ in range(8):
                rest, bit = rest.divided(2, address)
                sums.append(bit.low if bit.low == bit.high else self._variable(bit))
            value.bits = Bits(sums)
        return value.bits

    def _from_bits(self, value: Value) -> Value:
        if type(value) is not Bits:
            return value
        total = Form.of(0)
        for index, bit in enumerate(value.forms):
            total += self._meaning(bit) << index
        return Exact(total.tightened(), value)

    def _variable(self, meaning: Form) -> int:
        self._meanings.append(meaning)
        return 1 << len(self._meanings) - 1

    def _both(self, factors: Factors) -> int:
        if factors not in self._products:
            left, right = map(self._meaning, factors)
            self._products[factors] = self._variable(left * right)
        return self._products[factors]

    def _meaning(self, bit: int) -> Form:
        """Turns a sum over GF(2) into an integer: a XOR b is a + b - 2 a b."""
        total = Form.of(0)
        while bit:
            index = bit.bit_length() - 1
            bit ^= 1 << index
            term = self._meanings[index]
            total = (total + term - total * term * 2).within(0, 1)
        return total


def form_of(value: Value) -> Form:
    return value.form if isinstance(value, Exact) else Form.of(value)


def value_of(form: Form) -> Value:
    return Exact(form) if form.weights else form.constant
