import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from rlwe_ref import Binary, Binomial, Gaussian, ParameterError, Params, estimate, preset
from rlwe_ref.distribution import noise_distribution, rounding_distribution
from rlwe_ref.failure import bit_failures, can_fail, decryption_noise, run_trials
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.security import core_svp_bits, primal_block_size


def exact_failures(params, k=0):
    """The oracle: exact integer counts, by multiplying generating functions as big integers."""
    n, q = params.n, params.q
    if params.is_binary:
        weights, added, centre = {0: 1, 1: 1}, 2 * (k + 1), k - (n - 3) // 2
    else:
        eta, added, centre = params.noise.k, 2 * n, 0
        weights = {v: math.comb(2 * eta, eta + v) for v in range(-eta, eta + 1)}
    products = Counter()
    for a, a_weight in weights.items():
        for b, b_weight in weights.items():
            products[a * b] += a_weight * b_weight
    negated = {-value: weight for value, weight in products.items()}
    total = sum(weights.values()) ** (4 * n + 1)
    width, series, lowest = total.bit_length() // 8 + 1, 1, 0
    for terms, power in ((products, added), (negated, 2 * n - added), (weights, 1)):
        series *= sum(w << 8 * width * (v - min(terms)) for v, w in terms.items()) ** power
        lowest += min(terms) * power
    data, wrong = series.to_bytes(series.bit_length() // 8 + 1, "little"), [0, 0]
    for index, start in enumerate(range(0, len(data), width)):
        for bit in (0, 1):
            x = (lowest + index - centre + q // 2 * bit) % q
            if (4 * min(x, q - x) > q) != bit:
                wrong[bit] += int.from_bytes(data[start : start + width], "little")
    return [float(Fraction(count, total)) for count in wrong]


@pytest.mark.parametrize(
    ("n", "q", "k"),
    [
        (8, 17, 1),
        (8, 17, 4),
        (16, 97, 2),
        (32, 193, 1),
        (32, 769, 2),
        (256, 1153, 1),
    ],
)
def test_binomial_failures_are_exact(n, q, k):
    params = Params(n, q, Binomial(k))
    assert bit_failures(params)[0] == pytest.approx(exact_failures(params), rel=1e-8, abs=0)


def test_accuracy_holds_near_2_to_the_minus_400():
    params = Params(128, 769, Binomial(1))
    expected = sum(exact_failures(params)) / 2
    assert 2**-400 < expected < 2**-396
    assert estimate(params).failure_per_bit == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize(("n", "q"), [(32, 128), (64, 131), (256, 256), (256, 509)])
def test_binary_failures_are_exact_at_each_position(n, q):
    params = Params(n, q, Binary())
    failures = bit_failures(params)
    for k in (0, 1, n // 2, n - 1):
        assert failures[k] == pytest.approx(exact_failures(params, k), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("name", "per_bit", "block_size", "bits"),
    [
        ("rlwe256", -14.8, 223, 65),
        ("rlwe512", -14.3, 498, 145),
        ("binlwe1", -9.8, 219, 63),
        ("binlwe2", -33.0, 191, 55),
        ("binlwe3", -17.9, 447, 130),
        ("cbd512", -356.1, 385, 112),
        ("cbd1024", -201.2, 887, 259),
    ],
)
def test_figures_of_the_presets(name, per_bit, block_size, bits):
    figures = estimate(preset(name))
    assert round(math.log2(figures.failure_per_bit), 1) == per_bit
    assert (figures.block_size, figures.security_bits) == (block_size, bits)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("rlwe256", 0.0085, 0.009),
        ("rlwe512", 0.025, 0.026),
        ("binlwe2", 2**-24.6, 2**-24.5),
        ("cbd512", 2**-347.1, 2**-347),
        ("cbd1024", 2**-191.3, 2**-191),
    ],
)
def test_bounds_per_message(name, low, high):
    assert low < estimate(preset(name)).failure_per_message < high


def test_kyber512_calibrates_the_security_estimate():
    assert primal_block_size(512, 3329, 1.5) == 406
    assert core_svp_bits(406) == 118


def test_block_size_stays_between_the_formulas_range_and_the_lattice():
    assert primal_block_size(8, 17, 0.25) == 25
    assert primal_block_size(64, 65089, 0.5) == 50
    assert primal_block_size(64, 97, 4000) == 193


def test_the_fft_agrees_with_the_convolution():
    params = preset("rlwe256")
    noise = decryption_noise(params)
    beyond = noise.masses[4 * np.abs(noise.values) > params.q].sum()
    assert bit_failures(params)[0, 0] == pytest.approx(beyond, rel=1e-7)
    variance = noise_distribution(params.noise).variance
    assert variance == pytest.approx(11.31**2 / (2 * math.pi))
    assert noise.variance == pytest.approx(512 * variance**2 + variance)


def test_noise_that_wraps_makes_every_bit_a_guess():
    figures = estimate(Params(64, 97, Gaussian(sigma=20)))
    assert figures.failure_per_bit == pytest.approx(0.5)
    assert figures.failure_per_message == 1


@pytest.mark.parametrize(
    "params",
    [Params(8, q, Binomial(1)) for q in (61, 73)]
    + [Params(32, q, Binary()) for q in range(190, 200)],
    ids=str,
)
def test_zero_means_never(params):
    possible = any(any(exact_failures(params, k)) for k in (0, params.n - 1))
    assert can_fail(params) == possible
    assert (estimate(params).failure_per_message > 0) == possible


def test_the_possible_is_never_reported_as_zero():
    figures = estimate(Params(2048, 12289, Binomial(1)))
    assert (figures.failure_per_bit, figures.failure_per_message) == (2**-400, 2**-389)


@pytest.mark.parametrize(
    ("params", "messages"),
    [
        (Params(16, 97, Gaussian(sigma="1.5")), 600),
        (Params(16, 97, Binomial(4)), 600),
        (preset("binlwe1"), 400),
    ],
    ids=str,
)
@pytest.mark.slow
def test_monte_carlo_agrees_on_sets_that_fail_often(params, messages):
    trials, figures = run_trials(params, messages), estimate(params)
    rate = trials.wrong_bits / (messages * params.n)
    assert rate == pytest.approx(figures.failure_per_bit, rel=0.2)
    assert trials.wrong_messages / messages < figures.failure_per_message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "messages", "low", "high"),
    [
        ("rlwe256", 6000, 0.006, 0.012),
        pytest.param("rlwe512", 3000, 0.017, 0.034, marks=pytest.mark.sweep),
        ("binlwe1", 3000, 0.08, 0.13),
        pytest.param("binlwe3", 5000, 0.0002, 0.0025, marks=pytest.mark.sweep),
    ],
)
def test_monte_carlo_on_the_papers_sets(name, messages, low, high):
    trials = run_trials(preset(name), messages)
    assert low <= trials.wrong_messages / messages <= high


def test_trials_pass_over_the_blank_keys_of_a_toy_ring():
    assert run_trials(Params(8, 17, Gaussian(sigma="0.5")), 300).messages == 300


@pytest.mark.slow
def test_the_widest_convolution_keeps_its_mass_and_variance():
    params = Params(2048, 61441, Gaussian(sigma=6))
    noise = decryption_noise(params)
    assert noise.masses.sum() == pytest.approx(1, abs=1e-10)
    assert noise.variance == pytest.approx(4096 * 6**4 + 6**2, rel=1e-9)


@pytest.mark.parametrize(
    ("level", "failure", "bits"),
    [("mlkem512", -138.8, 118), ("mlkem768", -164.8, 183), ("mlkem1024", -174.8, 256)],
)
def test_ml_kem_is_near_its_published_figures(level, failure, bits):
    """The rates of FIPS 203's Table 1, and the core-SVP of round-3 Kyber's specification."""
    figures = estimate(LEVELS[level])
    assert math.log2(figures.failure_per_message) == pytest.approx(failure, abs=0.25)
    assert figures.security_bits == pytest.approx(bits, abs=1)


@pytest.mark.parametrize("bits", [1, 4, 5, 10, 11])
def test_rounding_errors_are_those_of_the_definition(bits):
    def nearest(value):
        return math.floor(value + Fraction(1, 2))

    q, step = 3329, Fraction(3329, 1 << bits)
    counts = Counter(nearest(nearest(x / step) * step) - x for x in range(q))
    found = rounding_distribution(q, bits)
    assert dict(zip(found.values, np.rint(found.masses * q), strict=True)) == counts


def test_a_module_has_the_noise_of_a_ring_of_its_dimension():
    module, ring = estimate(Params(16, 97, Binomial(1)), 4), estimate(Params(64, 97, Binomial(1)))
    assert module.failure_per_bit == pytest.approx(ring.failure_per_bit, rel=1e-6)
    assert module.failure_per_message == pytest.approx(ring.failure_per_message / 4, rel=1e-6)


def test_a_rank_that_is_no_power_of_two_is_exact():
    class Stretched:
        n, q, noise, is_binary = 24, 97, Binomial(1), False

    found = bit_failures(Params(8, 97, Binomial(1)), rank=3)[0]
    assert found == pytest.approx(exact_failures(Stretched), rel=1e-6)


def test_a_module_like_ml_kem_has_its_security():
    module = estimate(Params(256, 3329, Binomial(2)), rank=3)
    assert module.block_size == estimate(LEVELS["mlkem768"]).block_size


@pytest.mark.parametrize(
    ("params", "rank"),
    [
        *((preset("cbd512"), rank) for rank in (0, -1, 9, 2.0, True, "2", [2])),
        (preset("binlwe1"), 2),
        (LEVELS["mlkem512"], 2),
        ("cbd512", 1),
    ],
)
def test_a_bad_rank_or_set_is_refused(params, rank):
    with pytest.raises(ParameterError):
        estimate(params, rank)
