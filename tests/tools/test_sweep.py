import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from codegen.profiles import PROFILES
from rlwe_ref.params import supported_primes
from tests.simulated import MEGA, XMEGA
from tools import drawn_sets, sweep


@pytest.mark.slow
@settings(max_examples=settings.default.max_examples // 3, phases=[Phase.generate])
@given(drawn_sets.sets_and_profiles(sweep.SMALL), st.sampled_from([MEGA, XMEGA]))
def test_a_handful_of_drawn_sets_verify(drawn, mcu):
    assert sweep.problems_of(*drawn, mcu) == {}


@pytest.mark.slow
def test_the_sweep_has_every_prime_in_every_profile():
    covered = {(params.n, params.q, profile) for params, profile, *_ in sweep.jobs(sample=1)}
    assert covered >= {
        (n, q, profile)
        for n in (256, 512, 1024, 2048)
        for q in supported_primes(n)
        for profile in PROFILES
    }


@pytest.mark.slow
@settings(max_examples=4, phases=[Phase.generate])
@given(drawn_sets.sets_and_profiles([8, 16]), st.sampled_from([MEGA, XMEGA]))
def test_a_few_drawn_sets_are_proven(drawn, mcu):
    assert sweep.unproven(*drawn, mcu) == {}
