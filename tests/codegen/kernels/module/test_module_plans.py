from dataclasses import replace
from itertools import product

import pytest

from codegen.kernels.contract import Range
from codegen.kernels.fast.ranges import NoProofError
from codegen.kernels.module import assembly, portable
from codegen.kernels.module.assembly import module_plan
from codegen.kernels.module.compression import fraction_of
from codegen.kernels.module.contracts import contracts_of
from codegen.kernels.module.looped import looped_plan
from codegen.kernels.module.products import product_plan
from codegen.schemes import scheme_of
from codegen.schemes.mlkem.design import sizes_of
from rlwe_ref import Binomial, Params
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.mlkem.auxiliary import compress
from rlwe_ref.ntt import transform_of

SIZES = sizes_of(LEVELS["mlkem1024"])
Q = SIZES.q


@pytest.mark.parametrize("function", ["ntt", "intt", "compress1", "compress4", "compress10"])
@pytest.mark.parametrize("profile", ["fast", "portable"])
def test_a_kernel_that_refuses_what_it_is_given_stops_the_design(monkeypatch, profile, function):
    def narrowed(sizes, ranges):
        contracts = contracts_of(sizes, ranges)
        takes = replace(contracts[function].takes, values=Range(0, Q - 2))
        return contracts | {function: replace(contracts[function], takes=takes)}

    monkeypatch.setattr(assembly if profile == "fast" else portable, "contracts_of", narrowed)
    with pytest.raises(ValueError, match=f"but {function} takes"):
        scheme_of(LEVELS["mlkem768"]).design(profile)


@pytest.mark.parametrize("width", range(1, 12))
def test_a_fraction_is_the_standards_compression_at_every_width(width):
    inputs = Range(-2 * Q, 2 * Q)
    fraction = fraction_of(Q, width, inputs)
    for x in range(inputs.low, inputs.high + 1):
        source = {"lo": x % 256, "hi": x // 256 - inputs.low // 256}
        parts = (source[name] * factor * 256**at // 1 for factor, name, at in fraction.terms)
        total = (fraction.start + int(sum(parts))) % 256**fraction.length
        assert total >> 8 * fraction.length - width == compress(width, x % Q)


def test_a_width_that_four_bytes_cannot_round_is_refused():
    with pytest.raises(NoProofError):
        fraction_of(Q, 24, Range(0, Q - 1))


def test_the_products_bounds_hold_at_the_corners():
    plan = product_plan(SIZES)
    assert plan.twisted.low >= 0
    for a, b, t in product(
        (0, 4095), (0, 3327, Q - 1), (plan.twisted.high, plan.twisted.high - 256 | 255)
    ):
        (a_high, a_low), (b_high, b_low), (t_high, t_low) = (divmod(x, 256) for x in (a, b, t))
        low = a_low * (b_low + t_low)
        assert (
            low // 256 + a_low * (b_high + t_high) + a_high * (b_low + t_low) <= plan.middle_column
        )
        total = a * (b + t)
        reduced = (total - total * pow(Q, -1, 1 << 16) % (1 << 16) * Q) >> 16
        assert plan.product.low <= reduced <= plan.product.high


def test_a_sum_that_could_overflow_is_refused():
    with pytest.raises(NoProofError):
        product_plan(replace(SIZES, rank=10))


def test_the_looped_inverse_reduces_only_where_it_must():
    inputs = module_plan(SIZES, is_compact=True).inputs
    plan = looped_plan(SIZES.transform, inputs)
    assert 0 < plan.reducing.bit_count() < SIZES.transform.layers // 2 + 1
    assert (
        plan.inverse_bias
        == 0
        < module_plan(replace(SIZES, rank=5), is_compact=True).transforms.inverse_bias
    )
    with pytest.raises(NoProofError):
        looped_plan(SIZES.transform, inputs._replace(inverse=Range(-5 * Q, 5 * Q)))
    with pytest.raises(NoProofError):
        looped_plan(SIZES.transform, inputs._replace(half=Range(-5 * Q, 5 * Q)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"transform": transform_of(Params(256, 7681, Binomial(2)))}, "blocks of two"),
        ({"noise_bound": 8}, "does not fit"),
        ({"vector_width": 12}, "cannot leave"),
    ],
)
def test_sizes_that_the_templates_cannot_spell_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        replace(SIZES, **change)
