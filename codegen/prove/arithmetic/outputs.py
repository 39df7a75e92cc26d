"""Compares what a kernel has left in a buffer with the model's outputs, one value at a time."""

from functools import cache, lru_cache

import numpy as np

from codegen.prove.arithmetic.domain import Modular
from codegen.prove.arithmetic.lifting import (
    Affine,
    Integers,
    Wrong,
    affine,
    has_meaning,
    meaning_of,
    type_for,
)
from codegen.prove.arithmetic.polynomials import ZERO, Polynomial, are_equal, relation
from codegen.prove.arithmetic.specification import Result
from codegen.prove.arithmetic.storage import Moves, Piece
from codegen.prove.arithmetic.tables import Table, entries_of
from codegen.prove.arithmetic.variables import Entries, Values, Variable, interval
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.machine import Machine
from codegen.prove.symbolic.semantics import Op
from codegen.prove.symbolic.values import Unknown, Value
from rlwe_ref.ntt import Vector

_NO_VARIABLE = Variable(interval(0, 1), ZERO)  # stands in under a constant
_Bits = tuple[tuple[Moves, Entries], ...]  # what each byte of an output holds of it


class Outputs:
    def __init__(self, result: Result, machine: Machine, domain: Modular) -> None:
        self._result, self._machine, self._domain, self._q = result, machine, domain, domain.q
        # Most outputs of a loop have the same columns, and differ only in their variable.
        self._lifted = lru_cache(self._lift)
        self._wrongly_encoded = lru_cache(self._misencoded)

    def compare(self, index: int, wanted: Polynomial) -> None:
        """Raises NotProven."""
        variable, bits, made_at = self._held(index)
        if self._result.encoded:
            is_right = self._is_encoding(index, variable, bits, made_at, wanted)
        else:
            is_right = self._is_congruent(index, variable, bits, made_at, wanted)
        if not is_right:
            raise NotProven(f"output {index} is not the model's", made_at)

    def _held(self, index: int) -> tuple[Variable, _Bits, int | None]:
        """Gives an output as tables over one variable, and the last instruction that made it."""
        pieces = self._result.storage.pieces[index]
        held = [self._masked(piece) for piece in pieces]
        for value in held:
            if type(value) is Unknown:
                raise NotProven(value.reason, value.address)
        tables = [value for value in held if type(value) is Table]
        made_at = max([table.made_at or 0 for table in tables], default=0) or None
        variable = tables[0].variable if tables else _NO_VARIABLE
        for value in held:
            if not isinstance(value, int) and getattr(value, "variable", None) is not variable:
                raise NotProven(f"the bits of output {index} come from different values", made_at)
        bits = [(p.moves, entries_of(value)) for p, value in zip(pieces, held, strict=True)]
        return variable, tuple(bits), made_at

    def _masked(self, piece: Piece) -> Value:
        machine, result = self._machine, self._result
        whole = self._domain.tabled(machine.buffers[result.buffer][result.offset + piece.byte])
        machine.pc = getattr(whole, "made_at", None) or machine.pc
        return whole if piece.mask == 0xFF else machine.result(Op.AND, whole, piece.mask)

    def _is_congruent(
        self, index: int, variable: Variable, bits: _Bits, made_at: int | None, wanted: Polynomial
    ) -> bool:
        allowed, found = self._result.values, self._lifted(variable.values, bits)
        assert allowed
        if found is None or not has_meaning(variable, found):
            entries = self._entries(variable.values, bits)
            raise Wrong(variable, [entries], self._q, made_at).explained()
        if not are_equal(meaning_of(variable, found, self._q), wanted, self._q):
            return False
        if found.low < allowed.low or found.high > allowed.high:
            raise NotProven(
                f"overflow: output {index} may be anywhere in [{found.low}, {found.high}], and "
                f"must stay in {list(allowed)}",
                made_at,
            )
        return True

    def _is_encoding(
        self, index: int, variable: Variable, bits: _Bits, made_at: int | None, wanted: Polynomial
    ) -> bool:
        if (found := relation(variable.meaning or ZERO, wanted, self._q)) is None:
            return False
        if not len(wrong := self._wrongly_encoded(variable.values, bits, *found)):
            return True
        values = variable.values.integers
        if len(wrong) < len(values) // 2 and np.ptp(values) > 0xFFFF:
            raise NotProven(
                f"overflow: this sum may be anywhere in [{values.min()}, {values.max()}], and "
                f"output {index} is wrong for {len(wrong):,} of those values",
                variable.made_at,
            )
        raise NotProven(
            f"output {index} is wrong for {len(wrong):,} of the values in [{values.min()}, "
            f"{values.max()}] that it is made from, the first {wrong[0]}",
            made_at,
        )

    def _lift(self, values: Values, bits: _Bits) -> Affine | None:
        return affine(values, self._entries(values, bits), self._q)

    def _misencoded(self, values: Values, bits: _Bits, slope: int, offset: int) -> Vector:
        """Lists the values at which the bits are not the encoding of slope * value + offset."""
        assert self._result.encoded
        integers = values.integers
        modelled = slope * integers + offset
        modelled -= modelled // self._q * self._q
        wrong: Vector = integers[self._result.encoded(modelled) != self._entries(values, bits)]
        return wrong

    def _entries(self, values: Values, bits: _Bits) -> Integers:
        """Puts the bits together, for each value of their variable."""
        total: Integers = np.zeros(values.count, type_for(1 << self._result.storage.bits))
        for moves, entries in bits:
            byte = entries if isinstance(entries, int) else entries.entries.astype(total.dtype)
            for mask, distance in _shifts(moves).items():
                total += (byte & mask) << distance if distance >= 0 else (byte & mask) >> -distance
        return self._result.signed(total)


@cache
def _shifts(moves: Moves) -> dict[int, int]:
    """Gives a mask for each group of bits that move together, and how far up they move."""
    masks: dict[int, int] = {}
    for bit, position in moves:
        masks[bit - position] = masks.get(bit - position, 0) | 1 << position
    return {mask: distance for distance, mask in masks.items()}
