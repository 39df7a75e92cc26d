"""A *term* is the record of the operations that made a value from the inputs.

The same operation on the same operands gives the same object. So two runs that end with the same
terms compute the same function, and a solver can be asked about any two that differ.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import count

from codegen.prove.symbolic.semantics import Op, Output
from codegen.prove.symbolic.values import Step, Value

_SYMMETRIC = (Op.ADD, Op.AND, Op.OR, Op.EOR, Op.MUL)


@dataclass(eq=False, slots=True)
class Term:
    number: int  # above those of its operands
    operands: tuple["Term | int", ...] = field(repr=False)


@dataclass(eq=False, slots=True)
class Input(Term):
    bits: int


@dataclass(eq=False, slots=True)
class Operation(Term):
    op: Op
    output: Output
    address: int  # of the first instruction that computed it


class Choice(Term):
    """Its operands are a condition, the value if that is 1, and the value if it is 0."""


class Terms:
    """This domain makes a term of every value."""

    def __init__(self) -> None:
        self._numbers = count()
        self._made: dict[tuple[object, ...], Term] = {}

    @property
    def made(self) -> Iterable[Term]:
        """Gives all that has been computed so far, in that order."""
        return self._made.values()

    def inputs(self, length: int) -> list[Value]:
        """Gives that many bytes, each of which may hold anything."""
        return [self.junk(8) for _ in range(length)]

    def junk(self, bits: int) -> Value:
        return Input(next(self._numbers), (), bits)

    def output(self, step: Step, output: Output) -> Value:
        a, b = step.a, step.b
        if step.op in _SYMMETRIC and type(b) is not int and (type(a) is int or a.number > b.number):
            a, b = b, a
        if step.op in (Op.OR, Op.EOR) and b == 0 and output == "result":
            return a
        key = (step.op, output, a, b, step.c)
        if (term := self._made.get(key)) is None:
            operands = (a, b, step.c)
            term = Operation(next(self._numbers), operands, step.op, output, step.address)
            self._made[key] = term
        return term

    def chosen(self, condition: Value, if_set: Value, if_clear: Value, address: int) -> Value:
        if if_set == if_clear:
            return if_set
        operands = (condition, if_set, if_clear)
        return self._made.setdefault(operands, Choice(next(self._numbers), operands))


def history(values: Iterable[Value], known: Container[Term] = ()) -> list[Term]:
    """Lists the terms that these values are made from, operands first, but for the known ones."""
    found: set[Term] = set()
    waiting = list(values)
    while waiting:
        term = waiting.pop()
        if isinstance(term, Term) and term not in found and term not in known:
            found.add(term)
            waiting += term.operands
    return sorted(found, key=lambda term: term.number)
