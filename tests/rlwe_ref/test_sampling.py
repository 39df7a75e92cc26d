import math
import random
from collections import Counter
from fractions import Fraction
from itertools import islice

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from kyber_py.polynomials.polynomials import PolynomialRing

from rlwe_ref import Binary, Binomial, Gaussian
from rlwe_ref.distribution import noise_distribution
from rlwe_ref.knuth_yao import (
    COLUMNS,
    algorithm_2,
    algorithm_3,
    bytes_reaching,
    probability_matrix,
    statistical_distance,
)
from rlwe_ref.sampling import draws
from rlwe_ref.streams import key_stream

WIDTHS = [Gaussian(sigma="0.5"), Gaussian(s="11.31"), Gaussian(s="12.18"), Gaussian(sigma=20)]
each_width = pytest.mark.parametrize("noise", WIDTHS, ids=str)


def take(source, count):
    return bytes(islice(source, count))


@pytest.mark.parametrize(
    ("key_bytes", "stream", "expected"),
    [
        # H, E(K, Y0) and C of test cases 2 and 14 in McGrew and Viega's specification of GCM
        (
            16,
            0,
            "66e94bd4ef8a2c3b884cfa59ca342b2e 58e2fccefa7e3061367f1d57a4e7455a"
            "0388dace60b6a392f328c2b971b2fe78",
        ),
        (
            32,
            0,
            "dc95c078a2408989ad48a21492842087 530f8afbc74536b9a963b4f1c4cb738b"
            "cea7403d4d606b6e074ec5d3baf39d18",
        ),
        # The first VarTxt vectors of NIST's AES validation suite
        (16, 0x80, "3ad78e726c1ec02b7ebfe92b23d9ec34"),
        (32, 0x80, "ddc6bf790c15760d8d9aeb6f9a75fd4e"),
    ],
)
def test_streams_match_published_vectors(key_bytes, stream, expected):
    expected = bytes.fromhex(expected)
    assert take(key_stream(bytes(key_bytes), stream), len(expected)) == expected


def test_counter_carries_as_a_big_endian_integer():
    key = bytes(range(16))
    counters = b"".join(((5 << 120) + i).to_bytes(16, "big") for i in range(300))
    expected = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(counters)
    assert take(key_stream(key, 5), len(expected)) == expected


def both_walks(matrix, data):
    """The magnitude and the bytes used, on which Algorithms 2 and 3 must agree."""
    outcomes = set()
    for algorithm in (algorithm_2, algorithm_3):
        source = iter(data)
        outcomes.add((algorithm(matrix, source), len(data) - len(list(source))))
    (outcome,) = outcomes
    return outcome


@each_width
def test_walks_agree_on_every_first_byte(noise):
    matrix, generator = probability_matrix(noise), random.Random(1)
    lengths = {both_walks(matrix, bytes([b]) + generator.randbytes(14))[1] for b in range(256)}
    assert min(lengths) == 1 < max(lengths)


@each_width
def test_walks_agree_in_every_column(noise):
    matrix, generator = probability_matrix(noise), random.Random(2)
    for column, level in enumerate(matrix.tree):
        if level.leaves:
            for distance in {0, generator.randrange(len(level.leaves)), len(level.leaves) - 1}:
                data = bytes_reaching(matrix, column, distance) + b"\xff"
                assert both_walks(matrix, data) == (level.leaves[distance], column // 8 + 1)


@each_width
def test_a_walk_that_ends_in_no_row_gives_zero(noise):
    assert both_walks(probability_matrix(noise), b"\xff" * 20) == (0, 14)


@each_width
def test_the_tree_holds_exactly_the_matrix(noise):
    matrix, reached = probability_matrix(noise), Counter()
    for column, level in enumerate(matrix.tree):
        for row in level.leaves:
            reached[row] += Fraction(1, 2 << column)
    reached[0] += Fraction(matrix.tree[-1].inner_nodes, 1 << COLUMNS)
    assert tuple(reached[row] for row in range(len(matrix.rows))) == matrix.magnitudes


@each_width
def test_matrix_is_the_gaussian(noise):
    matrix, sigma = probability_matrix(noise), float(noise.deviation)
    total = sum(math.exp(-(k**2) / (2 * sigma**2)) for k in range(-400, 401))
    assert len(matrix.rows) == math.floor(12 * sigma) + 1
    for k, row in enumerate(matrix.rows):
        ideal = (2 if k else 1) * math.exp(-(k**2) / (2 * sigma**2)) / total
        assert row == pytest.approx(ideal * 2**COLUMNS, rel=1e-12, abs=1)


@each_width
def test_statistical_distance_is_the_mass_that_falls_to_zero(noise):
    """Every other row is cut downwards, so the distance is what row 0 gains."""
    lost = probability_matrix(noise).tree[-1].inner_nodes
    assert lost - 1 < statistical_distance(noise) * 2**COLUMNS < lost
    assert statistical_distance(noise) < 2**-100


def test_a_sign_byte_precedes_eight_magnitudes():
    noise = WIDTHS[1]
    three = probability_matrix(noise).first_table.index((True, 3))
    source = iter([0b1000_0010, *[three] * 8, 0b1, three])
    assert list(islice(draws(noise, source), 9)) == [3, -3, 3, 3, 3, 3, 3, -3, -3]


@pytest.mark.parametrize("k", [2, 3])
def test_binomial_noise_is_that_of_fips_203(k):
    data = random.Random(k).randbytes(64 * k)
    ours = [value % 3329 for value in islice(draws(Binomial(k), iter(data)), 256)]
    assert ours == PolynomialRing().cbd(data, k).coeffs


@pytest.mark.parametrize("noise", [*WIDTHS, Binomial(1), Binomial(16), Binary()], ids=str)
def test_samples_follow_the_distribution_that_the_estimates_use(noise):
    count, expected = 20_000, noise_distribution(noise)
    seen = Counter(islice(draws(noise, key_stream(bytes(16), 1)), count))
    assert set(seen) <= set(expected.values.tolist())
    for value, mass in zip(expected.values.tolist(), expected.masses, strict=True):
        assert abs(seen[value] - count * mass) < 4 * math.sqrt(count * mass) + 2
