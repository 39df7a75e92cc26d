"""`Poly` does what somebody at a prompt expects of a ring element."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from rlwe_ref import (
    Binary,
    Binomial,
    Gaussian,
    NttPoly,
    Params,
    Poly,
    Ring,
    RingParams,
    RlweError,
    mldsa,
    mlkem,
    sample,
)
from rlwe_ref.textbook import schoolbook_product

RING = Ring(4, 17)
A, X = Poly(RING, [1, 2, 3, 16]), Poly(RING, [0, 1, 0, 0])
RINGS = [RING, Ring(8, 29), Ring(4, 2), Ring(8, 256), Ring(8, 105), Ring(4, 1 << 23)]


@st.composite
def pairs(draw):
    ring = draw(st.sampled_from(RINGS))
    values = st.lists(st.integers(0, ring.q - 1), min_size=ring.n, max_size=ring.n)
    return Poly(ring, draw(values)), Poly(ring, draw(values))


@pytest.mark.parametrize(
    "values",
    [
        [2.9999999, -0.7, 0, 0],
        [2.0, 0, 0, 0],
        np.zeros(4),
        ["1", "2", "3", "4"],
        "1234",
        [Fraction(1, 2)] * 4,
        [1j] * 4,
        np.ones((4, 1), int),
        np.ones((2, 2), int),
        np.array(4),
        {0: 5, 1: 6, 2: 7, 3: 8},
        {1, 2, 3, 4},
        itertools.count(),
    ],
    ids=lambda values: type(values).__name__,
)
def test_what_is_not_four_integers_is_refused(values):
    with pytest.raises(RlweError, match="coefficients"):
        Poly(RING, values)


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int32, np.uint64, bool, object])
def test_every_kind_of_numpy_integer_is_taken(kind):
    values = np.array([127, 0, 1, 100], kind)
    assert list(Poly(Ring(4, 3329), values)) == [int(value) for value in values]


def test_integers_of_any_size_and_library():
    values = [np.uint64(2**64 - 1), -(10**30), sympy.Integer(20), np.True_]
    assert list(Poly(RING, values)) == [(2**64 - 1) % 17, -(10**30) % 17, 3, 1]
    assert np.array(A).tolist() == [1, 2, 3, 16]


def test_slices_and_indices():
    assert (A[:2], A[::-1], A[np.int64(2) :], A[-1]) == ([1, 2], [16, 3, 2, 1], [3, 16], 16)
    assert {type(value) for value in (*A[:], A[0])} == {int}
    with pytest.raises(IndexError, match="4 coefficients"):
        A[4]
    with pytest.raises(RlweError, match="index must be an integer"):
        A[1.0]


@given(pairs(), st.integers())
def test_sums_and_constants(pair, number):
    for a, b in (pair, [each.ntt() for each in pair]):
        assert sum([a, b, a]) == a + b + a
        assert (a + number) * b == (number + a) * b == a * b + number * b
        assert np.int64(3) - a == -(a - 3)
    assert list(pair[0] + 1)[1:] == pair[0][1:]


@given(pairs())
def test_division_undoes_a_product_exactly_where_the_resultant_is_a_unit(pair):
    (a, b), x = pair, sympy.Symbol("x")
    resultant = sympy.Poly(x ** len(b) + 1, x).resultant(sympy.Poly(b[::-1], x))
    if sympy.gcd(resultant, b.ring.q) == 1:
        assert a * b / b == a == a * b**-3 * b**3
        assert (a.ntt() / b.ntt()).intt() == a * (1 / b)
    else:
        with pytest.raises(RlweError, match="has no inverse in Z_"):
            a / b


def test_powers_and_division_by_a_number():
    assert (X**4 == -1, X**8 == 1, X**-1 == -(X**3), A**0 == 1, A == 1) == (True,) * 4 + (False,)
    assert A**5 == A * A * A * A * A == (A.ntt() ** 5).intt()
    assert A / 2 == A * 9
    for wrong in (lambda: A / 17, lambda: A / 2.0, lambda: A**0.5, lambda: A + 0.5):
        with pytest.raises(RlweError):
            wrong()


def test_noise_of_any_width_is_in_one_ring():
    sets = [Params(8, 257, noise) for noise in (Binomial(1), Gaussian(sigma=3), Binary())]
    s, e, bits = (sample(params, bytes(16), 1) for params in sets)
    assert list(s + e) == [(a + b) % 257 for a, b in zip(s, e, strict=True)]
    assert s == Poly(s.ring, s) and s.ntt() * e.ntt() == (s * e).ntt()
    assert list(e * bits) == list(bits * e) == schoolbook_product(list(e), list(bits), 257)
    with pytest.raises(RlweError, match="binary noise has no transform"):
        e.ntt() + bits.ntt()


@pytest.mark.parametrize(
    ("params", "root"),
    [(mlkem.LEVELS["mlkem768"], 17), (mldsa.LEVELS["mldsa44"], 1753), (RingParams(256, 3329), 17)],
    ids=str,
)
def test_any_parameter_set_names_its_ring(params, root):
    """The first factor is x^2 - 17 in FIPS 203, and x - 1753 in FIPS 204."""
    x = Poly(params, np.arange(256) == 1)
    assert (x ** (2 if root == 17 else 1)).ntt()[0] == root
    assert NttPoly.unpack(params, x.ntt().pack()).intt() == x == Poly(params.ring, x)


def test_it_displays_as_a_polynomial():
    assert [str(each) for each in (A, -A, X, X * 0, X**4)] == [
        *("1 + 2x + 3x^2 - x^3", "-1 - 2x - 3x^2 + x^3", "x", "0", "-1")
    ]
    assert repr(A) == "Poly([1, 2, 3, 16])"
    assert A._repr_latex_() == r"$1 + 2x + 3x^{2} - x^{3} \pmod{17,\ x^{4} + 1}$"
    assert str(Poly(Ring(256, 3329), range(256))).endswith(" + 8x^8 + ... + 255x^255")
