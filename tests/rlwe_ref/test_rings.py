"""A ring by itself: its limits, and its polynomials against the definition."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlwe_ref import ParameterError, Poly, Ring, RingParams, RlweError, preset
from rlwe_ref.scheme import decode


@given(
    st.sampled_from([4, 8, 32]),
    st.integers(2, 1 << 23) | st.sampled_from([2, 5, 13, 17, 97, 8380417, 1 << 23]),
    st.randoms(use_true_random=True),
)
def test_the_product_is_that_of_the_definition(n, q, random):
    a, b = ([random.choice((q - 1, random.randrange(q))) for _ in range(n)] for _ in "ab")
    wanted = [sum(a[i] * b[k - i] * (1 if i <= k else -1) for i in range(n)) % q for k in range(n)]
    assert list(Poly(Ring(n, q), a) * Poly(Ring(n, q), b)) == wanted


@pytest.mark.parametrize(
    ("n", "q", "has_one"),
    [
        (4, 17, True),
        (4, 5, True),
        (4, 7, False),
        (256, 3329, True),
        (1024, 3329, False),
        (256, 8192, False),
        (8, 25, False),
        (256, 8380417, True),
        (4, 2, False),
    ],
)
def test_which_rings_have_a_transform(n, q, has_one):
    assert Ring(n, q).has_transform is has_one


def test_packing_that_ends_inside_a_byte_is_filled_with_zeros():
    poly = Poly(Ring(4, 7), [6, 6, 6, 6])
    assert poly.pack() == bytes([0b10110110, 0b00001101])
    assert Poly.unpack(Ring(4, 7), poly.pack()) == poly


def test_a_polynomial_names_its_ring_whatever_the_noise():
    params = preset("cbd512")
    assert Poly(params, [0] * 512).ring == params.ring == preset("rlwe512").ring == Ring(512, 12289)


def test_the_steps_of_a_scheme_refuse_a_polynomial_without_noise():
    with pytest.raises(RlweError, match="parameter set"):
        decode(Poly(Ring(8, 17), [0] * 8))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"n": 2, "q": 17}, "from 4 to 2048"),
        ({"n": 4096, "q": 17}, "use 2048"),
        ({"n": 8, "q": 1}, "use 2 to 2"),
        ({"n": 8, "q": (1 << 23) + 1}, "8388608"),
        ({"n": 8, "q": 17.0}, "integer"),
        ({"n": 8, "q": 17, "small": 0}, "1 to 127"),
        ({"n": 8, "q": 17, "small": 128}, "1 to 127"),
        ({"n": 8, "q": 17, "small": True}, "1 to 127"),
        ({"n": 8, "q": 17, "shake": 1}, "True or False"),
    ],
)
def test_a_ring_out_of_reach_is_told_the_limit(arguments, said):
    with pytest.raises(ParameterError, match=said):
        RingParams(**arguments)
