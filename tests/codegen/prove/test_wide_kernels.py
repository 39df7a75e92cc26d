"""The proof of wide kernels accepts what is generated, and refuses what changes a result."""

import pytest

from codegen.checking import provable
from codegen.prove.findings import ProofPart
from rlwe_ref import Binomial, Gaussian, Params
from tests.proofs import edited, failures
from tests.simulated import folder_of
from tools.mutants.machine_code import kernels_of, verdicts

slow, sweep = pytest.mark.slow, pytest.mark.sweep
COMPLETE = Params(16, 8380417, Binomial(2))
PAIRS = Params(16, 8388593, Gaussian(sigma=2))  # the largest prime, which is not 1 modulo 256
FOURS = Params(16, 65657, Binomial(2))


def test_the_transform_and_the_product_are_proven():
    folder = folder_of(COMPLETE, "fast")
    assert failures(folder, ProofPart.ARITHMETIC, functions=["ntt", "pointwise"]) == {}


@pytest.mark.parametrize(
    ("params", "profile"),
    [
        pytest.param(COMPLETE, "fast", marks=slow),
        pytest.param(PAIRS, "me", marks=slow),
        pytest.param(FOURS, "fast", marks=sweep),
        pytest.param(PAIRS, "portable", marks=sweep),
        pytest.param(Params(256, 8380417, Binomial(2)), "fast", marks=sweep),
    ],
    ids=str,
)
def test_every_part_is_proven(params, profile):
    parts = [ProofPart.SECRETS, ProofPart.STACK, *[ProofPart.ARITHMETIC] * (profile != "portable")]
    assert failures(folder_of(params, profile), *parts) == {}


MISTAKES = {
    "a lift that skips its top byte": ("_ntt.S", r"    adc     \\value\\\(\)_top, q2\n", "", "ntt"),
    "a lift that trusts a carry": ("_ntt.S", r"lift    term\n", "lift term, borrowed=1\n", "ntt"),
    "a lift that changes more": ("_ntt.S", r"\nlifted\.", "\n    clr q1\nlifted.", "ntt"),
    "no lift of a product": ("_ntt.S", r"    lift    term\n", "", "ntt"),
    "a dropped carry": ("_products.S", r"    adc     acc \+ 3, zero\n", "", "pointwise"),
    "a dropped borrow": ("_ntt.S", r"(ifnb   \\rest\n)    borrow  \\rest\n", r"\1", "intt"),
    "a product's lost top": ("_products.S", r"    carry   \\high \+ 1\n", "", "pointwise"),
    "a wrong twiddle": ("_ntt.S", r"0x\w\w( ; node 9\n)", r"0x01\1", "ntt"),
    "a wrong threshold": ("_steps.S", r"Q / 4 \+ 1", "Q / 4", "decode"),
    "a lost bit": ("_sums.S", r"\(1 << \(BITS - 16\)\) - 1", "0x3f", "read_poly"),
}


@slow
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_refused(tmp_path, mistake):
    suffix, pattern, replacement, function = MISTAKES[mistake]
    folder = edited(tmp_path, COMPLETE, "fast", suffix, (pattern, replacement))
    assert function in failures(folder, ProofPart.ARITHMETIC, functions=[function])


@sweep
@pytest.mark.parametrize(("params", "profile"), [(COMPLETE, "fast"), (PAIRS, "me")], ids=str)
def test_no_mutant_that_the_simulator_shows_wrong_is_accepted(params, profile):
    library = provable(folder_of(params, profile))
    chosen = ("ntt", "intt", "pointwise", "poly_pack", "read_poly", "poly_add")
    found = verdicts(library, [k for k in kernels_of(library) if k.function in chosen], 25)
    assert set(found) <= {"refused", "accepted"}
    assert found["refused"] > 2 * found["accepted"]
