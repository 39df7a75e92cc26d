"""The range proofs of `fast`, against brute force and against a run of the planned steps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.kernels.fast import ExactPlan, LazyPlan, lazy, network
from codegen.kernels.fast.decoder import decoder_of
from codegen.kernels.fast.finish import Output, to_canonical
from codegen.kernels.fast.listing import list_pass
from codegen.kernels.fast.products import unmasked_range
from codegen.kernels.fast.ranges import (
    WORD,
    Factors,
    NoProofError,
    Range,
    Twiddle,
    barrett_of,
    fold_of,
    unsigned_barretts,
)
from codegen.schemes.ringlwe.design import fast_plan
from rlwe_ref import PRESETS, Binomial, Gaussian, Params
from rlwe_ref.ntt import transform_of
from rlwe_ref.params import DEGREES, supported_primes

lazy_primes = st.sampled_from([q for q in supported_primes(8) if q < 18000])
words = st.integers(WORD.low, WORD.high)
ranges = st.tuples(words, words).map(lambda ends: Range(*sorted(ends)))


def every(span):
    return np.arange(span.low, span.high + 1)


def assert_within(values, span):
    assert span.low <= values.min()
    assert values.max() <= span.high


def times_twiddle(x, twiddle, q):
    total = (x & 255) * twiddle.w0 + (x >> 8) * twiddle.w1
    return (total - total * pow(q, -1, 256) % 256 * q) >> 8


@given(lazy_primes, st.integers(1, 65535), ranges)
def test_a_product_is_right_and_within_its_bound(q, w, span):
    twiddle, x = Twiddle.of(w, q), every(span)
    product = times_twiddle(x, twiddle, q)
    assert not ((product - x * w) % q).any()
    assert_within(product, Factors(q, (twiddle,)).product(span))


@given(lazy_primes, st.integers(1, 65535))
def test_the_table_holds_w1_as_two_signed_bytes(q, w):
    twiddle = Twiddle.of(w, q)
    low, high = np.array([twiddle.words[1]], dtype="<u2").view(np.int8).tolist()
    assert low + 256 * high == twiddle.w1


@given(lazy_primes, ranges)
def test_signed_reductions_stay_within_their_bounds(q, span):
    x, barrett, fold = every(span), barrett_of(q), fold_of(span, q)
    assert barrett.reciprocal < 128
    assert barrett.modulus % q == fold.amount % q == 0
    quotient = (((x >> 8) * barrett.reciprocal >> 8) + 1) >> 1
    assert_within(x - quotient * barrett.modulus, barrett.apply(span))
    assert_within(np.where(x < 0, x + fold.amount, x - fold.amount), fold.apply(span))


@given(lazy_primes, ranges)
def test_every_range_has_a_way_to_canonical(q, span):
    for reduction in to_canonical(span, q):
        span = reduction.apply(span)
    assert 0 <= span.low <= span.high < q


@pytest.mark.parametrize("q", [769, 3329, 7681, 12289, 15361, 16001])
def test_unsigned_barrett_is_exact_on_its_domain_and_refuses_more(q):
    assert unsigned_barretts(q)
    for reduction in unsigned_barretts(q):
        x = every(reduction.domain)
        rest = x - ((x >> 8) * reduction.reciprocal >> 8) * q
        assert (np.where(rest < 0, rest + q, rest) == x % q).all()
        with pytest.raises(NoProofError):
            reduction.apply(reduction.domain.raised(-1))


@pytest.mark.parametrize("q", [257, 7681, 12289, 15361])
def test_unmasked_range_holds_the_extreme_products(q):
    top = (q - 1) * q
    z = np.concatenate([np.arange(1 << 16), np.arange(top - (1 << 16), top + 1)])
    m = (z * pow(q, -1, 1 << 16) + (1 << 15)) % (1 << 16) - (1 << 15)
    assert_within((m * q - z) >> 16, unmasked_range(q))


@given(st.sampled_from(supported_primes(8)), st.integers(1, 65535), st.booleans())
def test_the_decoder_gives_the_right_bit_for_every_input(q, w, signed):
    span = WORD if signed else Range(0, q - 1)
    decoder, x = decoder_of(q, span, [w % q or 1]), every(span)
    size, (constants,) = decoder.precision, decoder.parts
    a, b, offset = (int.from_bytes(constants[i * size :][:size], "little") for i in range(3))
    held = x + signed * (1 << 15)
    fraction = ((held & 255) * a >> 8) + ((held >> 8) * b >> 8) + offset
    true = x * (w % q or 1) % q
    assert ((fraction >> (8 * size - 9) & 1) == (4 * np.minimum(true, q - true) > q)).all()


@pytest.mark.parametrize("n", DEGREES)
def test_passes_cover_every_layer_once_and_fit_their_counter(n):
    by_layers = {}
    for q in supported_primes(n)[:40]:
        transform = transform_of(Params(n, q, Binomial(1)))
        by_layers[transform.layers] = transform
    for layers, transform in by_layers.items():
        shapes = network.shapes_of(transform)
        covered = [shape.first_layer + i for shape in shapes for i in range(shape.depth)]
        assert covered == list(range(layers))
        assert max(shape.columns for shape in shapes) <= network.MAX_COLUMNS


def test_a_pass_without_its_reductions_is_refused():
    transform = transform_of(PRESETS["rlwe512"])
    first = network.first_forward_pass(transform, network.shapes_of(transform)[0], 1)
    with pytest.raises(NoProofError):
        list_pass(first, Range(0, transform.q - 1), {}, Output.SIGNED, transform.q)


def test_the_proof_does_not_trust_the_search(monkeypatch):
    place = lazy.place_reductions
    monkeypatch.setattr(lazy, "place_reductions", lambda *given: dict([*place(*given).items()][1:]))
    transform, canonical = transform_of(PRESETS["rlwe256"]), Range(0, 7680)
    with pytest.raises(NoProofError):
        lazy.lazy_plan(transform, lazy.NoiseForm(None, 1, Output.CANONICAL), canonical)


@pytest.mark.parametrize(
    ("params", "kind", "fused", "byte_noise", "word_factor"),
    [
        (PRESETS["rlwe256"], LazyPlan, True, True, True),
        (PRESETS["cbd1024"], LazyPlan, True, True, True),
        (Params(128, 7681, Binomial(2)), LazyPlan, True, True, False),
        (Params(256, 7681, Gaussian(sigma=6)), LazyPlan, True, False, False),
        (Params(256, 3329, Binomial(2)), LazyPlan, True, True, False),
        (Params(512, 3329, Binomial(2)), LazyPlan, False, True, False),
        (Params(256, 16001, Binomial(2)), LazyPlan, False, False, False),
        (Params(256, 40961, Binomial(2)), ExactPlan, False, False, False),
    ],
)
def test_each_set_gets_the_fastest_form_that_is_proven(
    params, kind, fused, byte_noise, word_factor
):
    plan = fast_plan(params)
    assert isinstance(plan.transforms, kind)
    assert (plan.products.is_fused, plan.byte_noise) == (fused, byte_noise)
    assert plan.products.word_factor == word_factor
