import random

import numpy as np
import pytest
import sympy
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given
from hypothesis import strategies as st
from kyber_py.polynomials.polynomials import PolynomialRing

from rlwe_ref import Binary, Binomial, NttPoly, Params, Poly, RlweError, preset, sample_uniform
from rlwe_ref.ntt import bit_reverse, transform_of
from rlwe_ref.packing import pack, unpack
from rlwe_ref.params import supported_primes
from rlwe_ref.textbook import algorithm_1, schoolbook_product

KYBER = Params(256, 3329, Binomial(2))


@st.composite
def small_sets(draw):
    n = draw(st.sampled_from([8, 16, 32, 64]))
    return Params(n, draw(st.sampled_from(supported_primes(n))), Binomial(1))


def random_values(params, seed):
    generator = random.Random(seed)
    return [
        generator.choice([params.q - 1, generator.randrange(params.q)]) for _ in range(params.n)
    ]


@pytest.mark.parametrize("name", ["rlwe256", "rlwe512", "cbd1024"])
def test_transform_is_algorithm_1_of_the_twisted_input(name):
    params = preset(name)
    q, transform, a = params.q, transform_of(params), random_values(params, 1)
    twisted = [value * pow(transform.psi, i, q) for i, value in enumerate(a)]
    cyclic = algorithm_1(twisted, transform.psi**2, q)
    expected = [cyclic[bit_reverse(i, transform.layers)] for i in range(params.n)]
    assert list(Poly(params, a).ntt()) == expected


def test_algorithm_1_is_sympys_transform():
    q, a = 7681, random_values(preset("rlwe256"), 2)
    omega = pow(sympy.primitive_root(q), (q - 1) // 256, q)
    assert algorithm_1(a, omega, q) == sympy.ntt(a, q)


@pytest.mark.parametrize(("n", "q", "d"), [(16, 97, 1), (16, 17, 2), (16, 41, 4), (8, 65437, 4)])
def test_each_block_is_a_remainder(n, q, d):
    params = Params(n, q, Binomial(1))
    transform, a, x = transform_of(params), random_values(params, 3), sympy.Symbol("x")
    assert transform.block_size == d
    assert transform.psi == min(sympy.nthroot_mod(q - 1, n // d, q, all_roots=True))
    polynomial, expected = sympy.Poly(a[::-1], x, modulus=q), []
    for i in range(n // d):
        root = pow(transform.psi, 2 * bit_reverse(i, transform.layers) + 1, q)
        remainder = polynomial.rem(sympy.Poly(x**d - root, x, modulus=q))
        expected += [remainder.nth(degree) % q for degree in range(d)]
    assert list(Poly(params, a).ntt()) == expected


@given(small_sets(), st.integers())
def test_product_is_the_schoolbook_product(params, seed):
    a, b = random_values(params, seed), random_values(params, seed + 1)
    assert list(Poly(params, a) * Poly(params, b)) == schoolbook_product(a, b, params.q)
    assert Poly(params, a).ntt().intt() == Poly(params, a)


@pytest.mark.parametrize(
    "params",
    [
        preset("rlwe256"),
        preset("binlwe1"),
        Params(512, 3329, Binomial(3)),
        Params(8, 509, Binary()),
    ],
    ids=str,
)
def test_product_at_full_size(params):
    a, b = random_values(params, 4), random_values(params, 5)
    assert list(Poly(params, a) * Poly(params, b)) == schoolbook_product(a, b, params.q)


@given(st.integers())
def test_kernels_are_those_of_fips_203(seed):
    ring, a, b = PolynomialRing(), random_values(KYBER, seed), random_values(KYBER, seed + 1)
    their_a, their_b = (ring(list(values), is_ntt=True) for values in (a, b))
    assert list(Poly(KYBER, a).ntt()) == ring(list(a)).to_ntt().coeffs
    assert list(NttPoly(KYBER, a) * NttPoly(KYBER, b)) == (their_a * their_b).coeffs
    assert pack(a, 12) == their_a.encode(12)
    assert list(NttPoly(KYBER, a).intt()) == their_a.from_ntt().coeffs


@given(st.integers(1, 16), st.data())
def test_unpack_undoes_pack(bits, data):
    values = data.draw(st.lists(st.integers(0, (1 << bits) - 1), min_size=8, max_size=8))
    assert len(pack(values, bits)) == bits
    assert unpack(pack(values, bits), bits) == values


def test_elements_of_different_kinds_do_not_mix():
    zero = Poly(KYBER, [0] * 256)
    assert zero != zero.ntt()
    with pytest.raises(TypeError, match="Poly with NttPoly"):
        zero + zero.ntt()
    with pytest.raises(RlweError, match=r"elements of Z_3329\[x\].* and Z_7681"):
        zero * Poly(preset("rlwe256"), [0] * 256)
    with pytest.raises(RlweError, match="256 coefficients, not 3"):
        Poly(KYBER, [1, 2, 3])


@given(small_sets(), st.integers(), st.integers(), st.sampled_from([Poly, NttPoly]))
def test_negation_multiples_and_packing(params, seed, factor, kind):
    values = random_values(params, seed)
    a = kind(params, values)
    assert list(-a) == [-value % params.q for value in values]
    assert list(a * factor) == list(factor * a) == [factor * value % params.q for value in values]
    assert np.int64(3) * a == a + a + a
    assert kind.unpack(params, a.pack()) == a
    assert a.pack() == pack(values, params.bits)


def test_unpack_refuses_a_value_of_q():
    with pytest.raises(RlweError, match="index 255"):
        Poly.unpack(KYBER, pack([3328] * 255 + [3329], 12))


def test_sample_uniform_rejects_from_the_key_stream():
    seed, counter = bytes(range(16)), b"\7".ljust(16, b"\0")
    stream = Cipher(algorithms.AES(seed), modes.CTR(counter)).encryptor().update(bytes(1024))
    expected = [word % 4096 for word in unpack(stream, 16) if word % 4096 < 3329][:256]
    assert sample_uniform(KYBER, seed, 7) == NttPoly(KYBER, expected)
