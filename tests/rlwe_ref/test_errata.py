"""Where the papers are wrong. docs/errata.md names these tests."""

import numpy as np
import pytest
import sympy

from rlwe_ref import Binary, Binomial, ParameterError, Params, estimate, preset
from rlwe_ref.failure import decryption_noise
from rlwe_ref.knuth_yao import COLUMNS, probability_matrix
from rlwe_ref.modular import sams2, sams2_remainder
from rlwe_ref.noise import Gaussian
from rlwe_ref.ntt import transform_of
from rlwe_ref.sampling import draws
from rlwe_ref.textbook import algorithm_1, schoolbook_product

MATRICES = {name: probability_matrix(preset(name).noise) for name in ("rlwe256", "rlwe512")}


@pytest.mark.parametrize(("factor", "largest"), [(7680, 29_734), (8191, 30_451)])
def test_sams2_needs_three_subtractions(factor, largest):
    # Within each run of 2^13 inputs the quotient stands still, so the last one is the worst.
    inputs, shifts = [*range(8191, factor**2, 8192), factor**2], (13, 17, 21)
    worst = max(inputs, key=lambda z: sams2_remainder(z, 7681, shifts))
    assert sams2_remainder(worst, 7681, shifts) == largest
    assert sams2(worst, 7681, shifts) == (worst % 7681, 3)


def test_the_distance_outgrows_three_bits():
    inner = {name: [m.tree[c - 1].inner_nodes for c in (8, 13)] for name, m in MATRICES.items()}
    assert inner == {"rlwe256": [7, 10], "rlwe512": [9, 13]}


def test_a_byte_of_the_scan_includes_its_top_row():
    matrix = MATRICES["rlwe256"]
    tops = range(len(matrix.rows) - 1, -1, -8)
    missed = sum(matrix.bit(row, column) for row in tops for column in range(8, COLUMNS))
    assert missed > 200


def test_the_matrix_has_6104_bits():
    matrix = MATRICES["rlwe256"]
    assert (len(matrix.rows), COLUMNS) == (55, 109)
    assert sum(8 * len(column) for column in matrix.column_bytes) == 6104


def test_negative_zero_is_zero():
    zero = MATRICES["rlwe256"].first_table.index((True, 0))
    assert next(draws(preset("rlwe256").noise, iter([0xFF, zero]))) == 0


def test_algorithm_1_as_printed_is_cyclic():
    q, omega = 17, transform_of(Params(8, 17, Binomial(1))).psi ** 2
    x, x7, one = ([int(i == degree) for i in range(8)] for degree in (1, 7, 0))
    pairs = zip(algorithm_1(x, omega, q), algorithm_1(x7, omega, q), strict=True)
    assert [a * b % q for a, b in pairs] == algorithm_1(one, omega, q)
    assert schoolbook_product(x, x7, q) == [q - 1, *[0] * 7]


def test_12889_is_a_misprint():
    assert sympy.isprime(12889)
    with pytest.raises(ParameterError, match="no transform"):
        Params(512, 12889, preset("rlwe512").noise)


def test_row_0_tells_11_31_from_11_32():
    for s, expected in (("11.31", 0.088417), ("11.32", 0.088339)):
        assert round(probability_matrix(Gaussian(s=s)).rows[0] / 2**COLUMNS, 6) == expected


def misprinted_failure_rate(params):
    q, total = params.q, 0
    for k in range(params.n):
        noise = decryption_noise(params, k).shifted(-2 * ((params.n - 3) // 2))
        for bit in (0, 1):
            x = (noise.values + q // 2 * bit) % q
            total += noise.masses[(4 * np.minimum(x, q - x) > q) != bit].sum()
    return total / (2 * params.n)


def test_equation_2_has_the_wrong_sign():
    set_2 = preset("binlwe2")
    assert 3.5 < misprinted_failure_rate(set_2) / estimate(set_2).failure_per_bit < 4.5
    other = Params(256, 509, Binary())
    assert estimate(other).failure_per_bit < 2**-100
    assert misprinted_failure_rate(other) > 0.99
