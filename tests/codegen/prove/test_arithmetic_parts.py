"""The short cuts that make the arithmetic proof fast give what the plain definitions do."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.prove.arithmetic import sums
from codegen.prove.arithmetic.domain import Modular
from codegen.prove.arithmetic.lifting import affine
from codegen.prove.arithmetic.polynomials import Polynomial, are_equal, combined, relation, symbol
from codegen.prove.arithmetic.tables import tabled
from codegen.prove.arithmetic.variables import MOST_VALUES, Column, Listed, column_of, interval
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.semantics import Op, computed

Q = 7681
MONOMIALS = st.sampled_from([(), (-1,), (0, 1), *((number,) for number in range(40))])
TERMS = st.dictionaries(MONOMIALS, st.integers(1, Q - 1), max_size=30)


def spread(entries, count):
    return np.full(count, entries) if isinstance(entries, int) else entries.entries


@pytest.mark.parametrize("op", Op)
def test_narrow_tables_equal_the_wide_formulas_for_all_operands(op):
    b_count = 8 if op in (Op.BIT, Op.PUT_BIT) else 256
    wide = [grid.ravel() for grid in np.indices((256, b_count, 2), np.int32)]
    columns = [Column(operand.astype(np.uint8)) for operand in wide]
    for output in ("result", "high", "c", "z", "n", "v", "s", "h"):
        found = spread(tabled(op, output, *columns), len(wide[0]))
        assert np.array_equal(found, computed(op, output, *wide)), output
        found = spread(tabled(op, output, 255, b_count - 1, columns[2]), len(wide[0]))
        assert (found == computed(op, output, 255, b_count - 1, wide[2])).all(), output


@given(st.integers(-(1 << 24), 1 << 24), st.sampled_from([0, 1, 255, 300, MOST_VALUES - 1]))
def test_an_interval_gives_the_bytes_of_its_values(low, span):
    values = interval(low, low + span)
    for index in range(4):
        wanted = np.arange(low, low + span + 1) >> 8 * index & 0xFF
        assert np.array_equal(spread(values.byte(index), span + 1), wanted)


def test_a_column_is_constant_only_if_every_entry_is_the_same():
    assert column_of(np.full(9, 7)) == 7
    assert all(isinstance(column_of(row), Column) for row in np.eye(9, dtype=int))


@pytest.mark.parametrize("values", [interval(-4, 4), Listed(np.array([5, 5 + Q, 0, 9, -3, 70]))])
def test_one_wrong_entry_makes_a_table_no_affine_function(values):
    entries = (1234 * values.integers + 99) % Q - Q * (values.integers % 2)
    assert affine(values, entries, Q) == (entries.min(), entries.max(), 1234, 99)
    for fault in np.eye(len(entries), dtype=int):
        assert affine(values, entries + fault, Q) is None


@given(TERMS, TERMS, st.integers(-2 * Q, 2 * Q))
def test_polynomials_add_up_alike_as_dictionaries_and_as_vectors(first, second, factor):
    wanted = Counter(first)
    wanted.update({monomial: factor * c for monomial, c in second.items()})
    wanted = {monomial: c % Q for monomial, c in wanted.items() if c % Q}
    left, right = (combined([(1, Polynomial(terms))], Q) for terms in (first, second))
    total = combined([(1, left), (factor, right)], Q)
    assert dict(total.items()) == wanted
    assert are_equal(total, Polynomial(wanted), Q)
    for monomial in ((), (-1,), (0,), (0, 1), (39,), (99,)):
        assert total.coefficient(monomial) == wanted.get(monomial, 0)
        assert not are_equal(total, combined([(1, total), (1, Polynomial({monomial: 1}))], Q), Q)


def test_a_relation_must_hold_for_every_input():
    given = combined([(number + 1, symbol(number)) for number in range(40)], Q)
    wanted = combined([(5, given), (3, Polynomial({(): 1}))], Q)
    assert relation(given, wanted, Q) == (5, 3)
    assert relation(given, combined([(1, wanted), (1, symbol(39))], Q), Q) is None


def test_a_row_of_carries_too_long_for_exact_weights_is_refused():
    domain, carry = Modular(Q), 0
    with pytest.raises(NotProven, match="more bytes"):
        for _ in range(17):
            _, carry = sums.added(Op.ADD, domain.junk(8), domain.junk(8), carry, 0)
