"""Adds to the domain of exact forms what packing and Montgomery steps need."""

from collections.abc import Sequence
from dataclasses import dataclass

from codegen.prove.symbolic.semantics import Op, Output
from codegen.prove.symbolic.values import Step, Unknown, Value
from codegen.prove.wide.domain import Exact, Wide, form_of, value_of
from codegen.prove.wide.forms import Atom, Form
from codegen.prove.wide.words import Byte, range_of

_ZERO = Form.of(0)
_LONGEST = 100  # atoms in a form. A product has about 40, so this is a sum that is never settled
_Residues = tuple[frozenset[tuple[Atom, int]], int]


@dataclass(eq=False, slots=True)
class Spelt(Exact):
    """Stands for a byte whose bits are known as forms, so that moving them makes no new atom."""

    digits: Sequence[Form] = ()


def spelt(digits: Sequence[Form]) -> Value:
    total = sum((digit << place for place, digit in enumerate(digits) if digit is not _ZERO), _ZERO)
    return Spelt(total.tightened(), digits=digits) if total.weights else total.constant


def digits_of(byte: Value, address: int | None = None) -> Sequence[Form]:
    if type(byte) is Spelt:
        return byte.digits
    rest, digits = form_of(byte), []
    for _ in range(8):
        rest, digit = rest.divided(2, address)
        digits.append(digit if digit.weights or digit.constant else _ZERO)
    return digits


class Triples(Wide):
    def __init__(self) -> None:
        super().__init__()
        self._factors: dict[_Residues, Form] = {}  # bytes that were multiplied, modulo 256

    def junk(self, bits: int) -> Value:
        """Returns any byte or flag, since a rotation may shift out what the caller left."""
        return Exact(Form.of(Atom(0, (1 << bits) - 1)))

    def forget(self) -> None:
        """Frees what only the product that has just been settled could use."""
        self._factors.clear()

    def output(self, step: Step, output: Output) -> Value:
        if step.note is None:
            if any(len(form_of(value).weights) > _LONGEST for value in (step.a, step.b)):
                return Unknown("this sum is too long to follow", step.address)
            step.note = self._moved(step)
        return super().output(step, output)

    def _moved(self, step: Step) -> dict[Output, Value] | None:
        """Computes a step that only moves bits, and returns None for any other."""
        a, b, at = step.a, step.b, step.address
        if step.op is Op.MUL and type(a) is Spelt and type(b) is int and b.bit_count() == 1:
            shift = b.bit_length() - 1
            digits = [*[_ZERO] * shift, *a.digits, *[_ZERO] * (8 - shift)]
            return {"result": spelt(digits[:8]), "high": spelt(digits[8:]), "c": 0}
        if step.op is Op.ROR:
            lowest, *others = digits_of(a, at)
            return {"result": spelt([*others, form_of(step.c)]), "c": value_of(lowest)}
        if step.op is Op.AND and type(b) is int:
            kept = [digit if b >> i & 1 else _ZERO for i, digit in enumerate(digits_of(a, at))]
            return {"result": spelt(kept)}
        if step.op is Op.OR:
            pairs = list(zip(digits_of(a, at), digits_of(b, at), strict=True))
            if all(_ZERO in pair for pair in pairs):
                return {
                    "result": spelt([right if left is _ZERO else left for left, right in pairs])
                }
        return None

    def _sum(self, step: Step) -> dict[Output, Value]:
        """Adds or subtracts. The range of a word may decide how it compares with a constant."""
        outputs = super()._sum(step)
        chain = outputs["c"].chain if type(outputs["c"]) is Exact else None
        if chain and chain.bits == 24 and len(chain.total.weights) == 3:
            is_word = all(type(atom) is Byte for atom in chain.total.weights)
            ends = {end >> 24 for end in range_of(chain.total)} if is_word else set()
            if len(ends) == 1:
                outputs["c"] = abs(ends.pop())
        return outputs

    def _product(self, step: Step) -> dict[Output, Value]:
        """Multiplies. In a Montgomery step, the low byte of x (1/q) q is x itself."""
        if step.op is Op.MUL and type(step.a) is not int and type(step.b) is int:
            factor, whole = step.a.form, step.a.form * step.b
            if (low := self._factors.get(_residues(whole))) is not None:
                high = (whole - low).divided(256)[0].within(0, whole.high >> 8)
                carry = Unknown("the carry of a product has no form", step.address)
                return {"result": value_of(low), "high": value_of(high), "c": carry}
            self._factors[_residues(factor)] = factor
        return super()._product(step)


def _residues(form: Form) -> _Residues:
    weights = ((atom, weight % 256) for atom, weight in form.weights.items())
    return frozenset(pair for pair in weights if pair[1]), form.constant % 256
