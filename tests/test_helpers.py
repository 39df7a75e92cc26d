"""The helpers that many tests rest on, and whose own faults would go unseen."""

import itertools

from codegen.verify.session import Finding, Status
from tests.simulated import failures
from tests.tiers import by_pairs


def pairs_in(cases):
    return {pair for case in cases for pair in itertools.combinations(enumerate(case.values), 2)}


def test_ci_has_every_pair_that_is_allowed_and_the_sweep_has_the_rest():
    cases = by_pairs("abcde", "xyz", range(4), allowed=lambda a, b, _: a + b != "ax")
    in_ci = [case for case in cases if case.marks[0].name == "slow"]
    assert len(cases) == (5 * 3 - 1) * 4
    assert pairs_in(in_ci) == pairs_in(cases)
    assert len(in_ci) < len(cases) / 2


def test_a_check_that_was_skipped_has_not_passed():
    findings = [Finding("ntt", Status.PASSED, "equal"), Finding("wiping", Status.SKIPPED, "why")]
    assert failures(findings) == {"wiping": "why"}
    assert failures(findings, may_skip={"wiping"}) == {}
    assert failures([Finding("wiping", Status.FAILED, "why")], may_skip={"wiping"})
    assert failures([])
