"""The plans of remainders and of helper primes, worked through in Python's own integers."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.kernels.contract import Range, Ring
from codegen.kernels.remainders import UNIT, Remainder, Wraps, of_number
from codegen.kernels.ring.crt import Cover, CrtPlan
from codegen.profiles import Profile
from rlwe_ref.rings import RING_DEGREES

moduli = st.integers(1, 23).flatmap(lambda bits: st.integers(max(2, 1 << bits - 1), 1 << bits))


def worked_out(plan, words):
    def digits(total):
        held = [(words[d.word] >> 8 * d.byte & 0xFF) ^ d.flip for d in total.digits]
        assert all(value <= digit.most for value, digit in zip(held, total.digits, strict=True))
        return list(zip(held, total.weights, strict=True))

    def estimate(total):
        return total.share(total.start) + sum(v * total.share(w) for v, w in digits(total))

    if plan.lifted:
        words = [*words, (estimate(plan.lifted) + UNIT // 2) // UNIT]
    total = plan.total.start + sum(value * weight for value, weight in digits(plan.total))
    rest = total - estimate(plan.total) // UNIT * plan.modulus
    assert plan.is_masked or 0 <= rest <= plan.most_rest
    return rest % plan.modulus


@given(moduli, st.integers(-(1 << 31), (1 << 31) - 1))
def test_the_remainder_of_a_signed_number(q, value):
    plan = of_number("reduce", "", q, Range(-(1 << 31), (1 << 31) - 1))
    assert worked_out(plan, [value & 0xFFFF, value >> 16]) == value % q


@given(st.sampled_from(RING_DEGREES[1:]), moduli, st.sampled_from([-1, -0.999, -0.3, 0, 0.7, 1]))
def test_every_ring_has_primes_that_give_its_largest_results_back(n, q, share):
    cover = Cover.of(Ring(n, q), q - 1)
    value = int(share * cover.bound // 1) if abs(share) < 1 else share * cover.bound
    plan = CrtPlan("recombine", cover, Profile.PORTABLE).recombine
    assert worked_out(plan, [value % prime for prime in cover.primes]) == value % q


@pytest.mark.parametrize("n", RING_DEGREES[1:])
def test_the_largest_modulus_is_in_reach(n):
    cover = Cover.of(Ring(n, 1 << 23), (1 << 23) - 1)
    assert math.prod(cover.primes) > 2 * n * ((1 << 23) - 1) ** 2


def test_a_plan_refuses_primes_that_barely_cover_its_results():
    cover = Cover(Ring(8, 251), 250, (769, 3329))
    words = tuple(Range(0, prime - 1) for prime in cover.primes)
    with pytest.raises(ValueError, match="miscount"):
        Remainder("r", "", 251, words, cover.units, wraps=Wraps(cover.whole, cover.whole // 2))
