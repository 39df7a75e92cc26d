"""Treats bits as sums over GF(2), for code that multiplies only what a standard multiplies.

A *form* is a sum of variables, held as the set bits of an integer. Bit 0 stands for the constant
one, so the forms 0 and 1 are those constants, and adding is XOR. A product of two forms has degree
two. It gets a variable of its own, which keeps every bit a form. Equal forms are equal functions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from codegen.prove.symbolic.semantics import Op, Output
from codegen.prove.symbolic.values import Step, Unknown, Value

Form = int
Factors = tuple[Form, Form]  # in order, and without the constant
Forms = Sequence[Form]  # of a number, from its lowest bit

_PARTS = {"result": slice(8), "n": slice(7, 8), "high": slice(8, 16)}


class UnknownProductError(Exception):
    """The two forms have no variable for their product."""


@dataclass(frozen=True, eq=False)
class Bits:
    """It is a byte or a flag that depends on data."""

    forms: Forms


def factors_of(f: Form, g: Form) -> Factors:
    f, g = f & ~1, g & ~1
    return min(f, g), max(f, g)


def product(f: Form, g: Form, variable_of: Callable[[Factors], Form]) -> Form:
    """Multiplies as (f' + a)(g' + b) = f'g' + ag' + bf' + ab, so complements need no variable."""
    a, b = f & 1, g & 1
    f, g = f ^ a, g ^ b
    main = 0 if not (f and g) else f if f == g else variable_of(factors_of(f, g))
    return main ^ (g if a else 0) ^ (f if b else 0) ^ a & b


def value_of(forms: Forms) -> Value:
    return Bits(forms) if max(forms) > 1 else sum(form << i for i, form in enumerate(forms))


def forms_of(value: Value) -> Forms:
    return value.forms if type(value) is Bits else [value >> i & 1 for i in range(8)]


class BitDomain:
    """Computes on bits. If `variable_of` raises UnknownProductError, its text is the reason."""

    def __init__(self, variable_of: Callable[[Factors], Form]) -> None:
        self._variable_of = variable_of
        self.first_refused: Unknown | None = None  # of the products: the nearest to a mistake

    def junk(self, bits: int) -> Value:
        return Unknown("it depends on what the caller left")

    def output(self, step: Step, output: Output) -> Value:
        try:
            return self._output(step, output)
        except UnknownProductError as error:
            return self._refused(error, step.address)

    def chosen(self, condition: Value, if_set: Value, if_clear: Value, address: int) -> Value:
        bit, pairs = forms_of(condition)[0], zip(forms_of(if_set), forms_of(if_clear), strict=True)
        try:
            return value_of([clear ^ self._times(bit, set_ ^ clear) for set_, clear in pairs])
        except UnknownProductError as error:
            return self._refused(error, address)

    def _refused(self, error: UnknownProductError, address: int) -> Unknown:
        refused = Unknown(str(error), address)
        self.first_refused = self.first_refused or refused
        return refused

    def _output(self, step: Step, output: Output) -> Value:
        forms = None
        if output in ("result", "n") or (output, step.op) == ("high", Op.MUL):
            step.note = step.note or self._result(step)
            forms = step.note and step.note[_PARTS[output]]
        elif output == "c":
            forms = self._carry(step)
        if forms is None:
            return Unknown(f"the {output} of `{step.op.value}` is no sum of bits", step.address)
        return value_of([*forms, *[0] * (8 - len(forms))])

    def _result(self, step: Step) -> Forms | None:
        a, b, c = forms_of(step.a), forms_of(step.b), forms_of(step.c)[0]
        match step.op:
            case Op.EOR:
                return [f ^ g for f, g in zip(a, b, strict=True)]
            case Op.AND:
                return list(map(self._times, a, b))
            case Op.OR:
                return [f ^ g ^ self._times(f, g) for f, g in zip(a, b, strict=True)]
            case Op.ROL:
                return [c, *a[:7]]
            case Op.ROR | Op.ASR:
                return [*a[1:], c if step.op is Op.ROR else a[7]]
            case Op.SWAP:
                return [*a[4:], *a[:4]]
            case Op.BIT:
                return [a[step.b], *[0] * 7]
            case Op.PUT_BIT:
                return [*a[: step.b], c, *a[step.b + 1 :]]
            case Op.ADD | Op.SUB:
                return self._sum(a, b, c, step.op)
            case Op.MUL:
                total: Forms = [0] * 16
                for shift, bit in enumerate(b):
                    if bit:
                        row = [*[0] * shift, *(self._times(f, bit) for f in a), *[0] * (8 - shift)]
                        total = self._sum(total, row, 0, Op.ADD)
                return total
        return None

    def _carry(self, step: Step) -> Forms | None:
        a, b, c = forms_of(step.a), forms_of(step.b), forms_of(step.c)[0]
        match step.op:
            case Op.ROL:
                return a[7:]
            case Op.ROR | Op.ASR:
                return a[:1]
            case Op.ADD | Op.SUB:
                return self._sum([*a, 0], [*b, 0], c, step.op)[8:]
        return None

    def _sum(self, a: Forms, b: Forms, carry: Form, op: Op) -> Forms:
        """Adds by carries that are majorities of three bits. A borrow complements the first."""
        total = [a[0] ^ b[0] ^ carry]
        for i in range(1, len(a)):
            carry ^= self._times(a[i - 1] ^ (op is Op.SUB) ^ carry, b[i - 1] ^ carry)
            total.append(a[i] ^ b[i] ^ carry)
        return total

    def _times(self, f: Form, g: Form) -> Form:
        return product(f, g, self._variable_of)
