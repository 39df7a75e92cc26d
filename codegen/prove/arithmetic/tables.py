"""A table says what a byte holds for every value of one variable.

An instruction whose operands share their variable is computed for all its values at once, so
products by constants and reductions need no rules of their own. The result is remembered by the
operands' columns, so a loop whose values keep their ranges pays for its body once.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from codegen.prove.arithmetic.variables import Column, Entries, Variable, column_of
from codegen.prove.symbolic.semantics import Op, Output, computed


@dataclass(unsafe_hash=True, slots=True)  # nothing changes one, but a frozen one is slow to make
class Table:
    variable: Variable
    column: Column
    made_at: int | None = field(default=None, compare=False)


@dataclass(eq=False, slots=True)
class Mixed:
    """It is the XOR of tables over several variables, as in a byte of packed coefficients."""

    columns: dict[Variable, Column]
    constant: int


def table_of(variable: Variable, entries: Entries, made_at: int | None = None) -> Table | int:
    return entries if isinstance(entries, int) else Table(variable, entries, made_at)


def entries_of(value: Table | int) -> Entries:
    return value if isinstance(value, int) else value.column


@lru_cache(maxsize=1024)
def tabled(op: Op, output: Output, a: Entries, b: Entries, c: Entries) -> Entries:
    kind = _narrowest_type(op, output)
    operands = [
        np.array([x], kind) if isinstance(x, int) else x.entries.astype(kind, copy=False)
        for x in (a, b, c)
    ]
    return column_of(computed(op, output, *operands))


def _narrowest_type(op: Op, output: Output) -> type[np.unsignedinteger]:
    """The formulas may wrap round above the highest bit that the output reads."""
    if output in ("result", "n"):
        return np.uint8
    return np.uint32 if op in (Op.FMUL, Op.FMULS, Op.FMULSU) else np.uint16


@lru_cache(maxsize=256)
def selected(condition: Column, if_set: Entries, if_clear: Entries) -> Entries:
    ones, zeros = (np.uint8(x) if isinstance(x, int) else x.entries for x in (if_set, if_clear))
    return column_of((condition.entries != 0) * (ones ^ zeros) ^ zeros)  # np.where is far slower


Bits = Mixed | Table | int


def support(value: Bits) -> int:
    columns, constant = _terms(value)
    for column in columns.values():
        constant |= column.support
    return constant


def bitwise(op: Op, output: Output, a: Bits, b: Bits, c: Bits, at: int) -> Bits | None:
    """Computes on operands over several variables. Gives None unless that is linear over XOR."""
    if op in (Op.AND, Op.OR, Op.MUL) and isinstance(a, int):
        a, b = b, a
    if op is Op.OR and isinstance(b, int):
        cleared = bitwise(Op.AND, "result", a, b ^ 0xFF, 0, at)
        return None if cleared is None else bitwise(Op.EOR, output, cleared, b, 0, at)
    if op in (Op.OR, Op.ADD) and c == 0 and not support(a) & support(b):
        if output == "c":
            return 0
        op = Op.EOR
    if output not in ("result", "high", "c", "n") or not _is_linear(op, b):
        return None
    operands = [_terms(value) for value in (a, b, c)]
    held = 0 if op is Op.EOR else operands[1][1]  # a mask, a factor or the number of a bit
    constant = computed(op, output, *(constant for _, constant in operands))
    columns = {}
    for variable in dict.fromkeys(v for terms, _ in operands for v in terms):
        x, y, z = (terms.get(variable, 0) for terms, _ in operands)
        entries = tabled(op, output, x, y or held, z)
        if isinstance(entries, int):
            constant ^= entries
        else:
            columns[variable] = entries
    if len(columns) != 1:
        return Mixed(columns, constant) if columns else int(constant)
    ((variable, column),) = columns.items()
    return table_of(
        variable, tabled(Op.EOR, "result", column, constant, 0) if constant else column, at
    )


def _is_linear(op: Op, b: Bits) -> bool:
    if op is Op.MUL:
        return isinstance(b, int) and b.bit_count() <= 1
    if op is Op.AND:
        return isinstance(b, int)
    return op in (Op.EOR, Op.ROL, Op.ROR, Op.ASR, Op.SWAP, Op.BIT, Op.PUT_BIT)


def _terms(value: Bits) -> tuple[dict[Variable, Column], int]:
    if isinstance(value, Mixed):
        return value.columns, value.constant
    return ({}, value) if isinstance(value, int) else ({value.variable: value.column}, 0)
