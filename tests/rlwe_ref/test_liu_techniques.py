"""Sections 3.3 to 3.6 of Liu et al., in the model."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlwe_ref import Binomial, Params, Poly, preset
from rlwe_ref.incomplete import counted_ntt
from rlwe_ref.modular import move_and_add, reciprocal_bits, sams2
from rlwe_ref.storage import PackedStorage

WORDS = st.integers(0, 0xFFFF)


@given(WORDS, WORDS)
def test_move_and_add_moves_twice_and_adds_twice(a, b):
    steps = move_and_add(a, b)
    assert steps[-1].total == a * b
    assert [step.moved for step in steps] == [True, True, False, False]


def test_the_papers_shifts_are_the_expansion_of_the_reciprocal():
    assert reciprocal_bits(7681, 26) == (13, 17, 21)
    assert reciprocal_bits(3, 8) == (2, 4, 6, 8)
    assert reciprocal_bits(256, 20) == (8,)


@given(st.integers(3, 65535), WORDS, WORDS)
def test_sams2_reduces(q, a, b):
    z = (a % q) * (b % q)
    assert sams2(z, q, reciprocal_bits(q, 32))[0] == z % q


def test_a_product_of_two_coefficients_can_need_three_subtractions():
    """The paper says at most two."""
    assert max(sams2(7680 * b, 7681, (13, 17, 21))[1] for b in range(7681)) == 3


@pytest.mark.parametrize("incomplete", [False, True])
@pytest.mark.parametrize(("n", "q"), [(8, 17), (8, 29), (256, 3329), (256, 7681), (64, 40961)])
def test_both_kinds_of_reduction_give_the_transform(n, q, incomplete):
    a = Poly(Params(n, q, Binomial(1)), random.Random(q).choices(range(q), k=n))
    result, count = counted_ntt(a, reciprocal_bits(q, 32), incomplete=incomplete)
    assert result == a.ntt()
    assert count.total > 0
    assert incomplete or count.final == 0


def test_counts_of_a_transform_small_enough_to_follow():
    """Modulo 29 there is one layer, with twiddle 12: (28, 1) becomes (40, 16), (20, 1) (32, 8)."""
    a = Poly(Params(8, 29, Binomial(1)), [28, 20, 19, 0, 1, 1, 1, 1])
    complete, incomplete = (counted_ntt(a, (5,), incomplete=flag)[1] for flag in (False, True))
    assert (complete.sums, complete.differences, complete.final) == (3, 1, 0)
    assert (incomplete.sums, incomplete.differences, incomplete.final) == (2, 1, 1)


def test_incomplete_reduction_saves_on_products_and_pays_on_sums():
    params, rng = preset("rlwe256"), random.Random(0)
    polys = [Poly(params, rng.choices(range(params.q), k=params.n)) for _ in range(10)]
    complete, incomplete = (
        [counted_ntt(a, (13, 17, 21), incomplete=flag)[1] for a in polys] for flag in (False, True)
    )
    assert sum(c.products for c in incomplete) < sum(c.products for c in complete)
    assert sum(c.sums for c in incomplete) > sum(c.sums for c in complete)


def test_thirteen_bits_lie_as_in_figure_3():
    storage = PackedStorage(13)
    assert 2 * storage.rows(16) == 26
    assert storage.store([0] * 12 + [0x1FFF, 0, 0, 0]) == [0] * 12 + [0x1FFF]
    assert storage.store([0] * 13 + [0x0FFF, 0, 0]) == [0xE000] * 4 + [0] * 9
    assert storage.store([0] * 13 + [0x1000, 0, 0]) == [0] * 12 + [1 << 13]


@pytest.mark.parametrize("bits", range(1, 17))
def test_every_width_fills_its_rows_exactly(bits):
    storage = PackedStorage(bits)
    places = sorted(storage.place(index, bit) for index in range(32) for bit in range(bits))
    assert places == [(row, column) for row in range(storage.rows(32)) for column in range(16)]


@given(st.integers(1, 16), st.sampled_from([8, 16, 64]), st.randoms(use_true_random=True))
def test_what_is_stored_is_loaded(bits, n, rng):
    storage, values = PackedStorage(bits), [rng.getrandbits(bits) for _ in range(n)]
    rows = storage.store(values)
    assert [storage.load(rows, i) for i in range(n)] == values
