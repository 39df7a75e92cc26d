"""Knuth-Yao in fixed time: its budget, its tables, and the code that takes them."""

import math
import random
from fractions import Fraction
from itertools import islice

import pytest
from hypothesis import given, settings

from codegen.kernels.walk_budget import blocks_for, chance_of_running_out, least_bytes
from codegen.kernels.walk_tables import levels_of, pages_of
from codegen.prove.findings import ProofPart
from codegen.schemes import scheme_of
from codegen.sim import Conditions
from rlwe_ref import PRESETS, Binomial, Gaussian, Params
from rlwe_ref.knuth_yao import probability_matrix
from rlwe_ref.sampling import draws, sample
from tests.command_line import run_cli
from tests.engines import prove
from tests.noise_rig import MEGA, XMEGA, drawn, rig
from tests.proofs import edited, failures
from tests.simulated import folder_of
from tools.drawn_sets import gaussians

RLWE256 = PRESETS["rlwe256"]
NARROW = Params(16, 257, Gaussian(sigma="2"))
WIDE = Params(32, 17, Gaussian(sigma="20"))


def test_the_chance_of_running_out_is_that_of_an_exact_count():
    tree, n = probability_matrix(RLWE256.noise).tree, 8
    one = [Fraction(0)] * 14
    for column, level in enumerate(tree):
        one[column // 8] += Fraction(len(level.leaves), 2 << column)
    one[-1] += 1 - sum(one)
    total = [Fraction(1)]
    for _ in range(n):
        sums = [Fraction(0)] * (len(total) + len(one))
        for i, a in enumerate(total):
            for j, b in enumerate(one):
                sums[i + j] += a * b
        total = sums
    for blocks in (1, 2, 3):
        exact = sum(total[16 * blocks - least_bytes(n) + 1 :])
        assert chance_of_running_out(RLWE256.noise, n, blocks) / exact == pytest.approx(1)


@pytest.mark.parametrize(("name", "blocks"), [("rlwe256", 22), ("rlwe512", 41)])
def test_the_presets_take_the_fewest_blocks_and_have_pages(name, blocks):
    noise, n = PRESETS[name].noise, PRESETS[name].n
    assert blocks_for(noise, n) == blocks
    enough, too_few = (math.log2(chance_of_running_out(noise, n, b)) for b in (blocks, blocks - 1))
    assert enough <= -90 < too_few
    assert pages_of(noise)


def test_the_most_blocks_fit_their_counter():
    assert blocks_for(Gaussian(sigma="20"), 2048) < 256


@settings(max_examples=12)
@given(gaussians)
def test_the_tables_give_exactly_the_matrix(noise):
    wanted = {size: p for size, p in enumerate(probability_matrix(noise).magnitudes) if p}
    assert levels_of(noise).distribution() == wanted
    narrow = Gaussian(sigma=max(noise.sigma / 5, noise.sigma.from_float(0.5)))
    wanted = {size: p for size, p in enumerate(probability_matrix(narrow).magnitudes) if p}
    assert pages_of(narrow).distribution() == wanted


@pytest.mark.parametrize(
    ("params", "profile", "mcu"),
    [
        (RLWE256, "fast", MEGA),
        (RLWE256, "fast", XMEGA),
        (WIDE, "fast", MEGA),
        (WIDE, "portable", MEGA),
        pytest.param(RLWE256, "fast", "atmega4809", marks=pytest.mark.slow),
        pytest.param(PRESETS["rlwe512"], "fast", MEGA, marks=pytest.mark.slow),
        pytest.param(RLWE256, "portable", MEGA, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_one_cycle_count_for_all_seeds_and_streams(params, profile, mcu):
    library, chance = rig(params, profile, mcu), random.Random(0)
    seeds = [chance.randbytes(params.seed_bytes) for _ in range(8)]
    assert drawn(library, seeds[0], 1)[0] == list(sample(params, seeds[0], 1))
    # The more bytes are all ones, the deeper the walks go.
    streams = [
        bytes(0xFF if chance.random() < share else chance.getrandbits(8) for _ in range(1024))
        for share in (0.1, 0.5, 0.9, 1)
    ]
    for as_noise in (False, True):
        runs = [drawn(library, seed, 1, as_noise)[1] for seed in seeds]
        for stream in streams:
            forced = library.under(Conditions(streams={1: stream}))
            runs.append(drawn(forced, seeds[0], 1, as_noise)[1])
        assert len({(run.cycles, run.path) for run in runs}) == 1


@pytest.mark.parametrize(
    ("params", "profile"), [(RLWE256, "fast"), (WIDE, "fast"), (WIDE, "portable")], ids=str
)
def test_groups_that_the_blocks_do_not_finish_are_zero(params, profile):
    """A walk of 0xff, 0xff and 0 takes three bytes, so a group takes 25."""
    stream = (b"\x0f" + b"\xff\xff\x00" * 8) * (params.n // 8)
    finished = 8 * (16 * blocks_for(params.noise, params.n) // 25)
    wanted = [value % params.q for value in islice(draws(params.noise, iter(stream)), finished)]
    assert all(wanted) and 0 < finished < params.n
    library = rig(params, profile, MEGA).under(Conditions(streams={1: stream}, junk=1))
    assert drawn(library, bytes(16), 1)[0] == wanted + [0] * (params.n - finished)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "profile", "discloses"),
    [(WIDE, "fast", False), (WIDE, "portable", False), (NARROW, "hs", True)],
    ids=str,
)
def test_prove_declassifies_walks_only_in_the_papers_sampler(params, profile, discloses):
    (proof,) = prove(folder_of(params, profile), parts=[ProofPart.SECRETS])
    assert not proof.failures
    assert ("walk" in {item.name for item in proof.declassified}) == discloses


@pytest.mark.slow
def test_fast_may_not_declassify_a_walk(tmp_path):
    edit = (r"    lpm     node, Z\n", r"\g<0>    declassify walk, node\n")
    edited(tmp_path, NARROW, "fast", "_noise_sampler.S", edit)
    assert "walk is declassified" in failures(tmp_path, ProofPart.SECRETS)["sample"].detail


@pytest.mark.parametrize("profile", ["fast", "hs", "me", "portable"])
def test_generate_says_which_profiles_leak(profile, tmp_path):
    options = ("--n", 16, "--q", 257, "--sigma", 2, "--profile", profile, "--out", tmp_path)
    result = run_cli("generate", *options)
    assert result.status == 0
    assert ("time leaks" in " ".join(result.err.split())) == (profile in ("hs", "me"))
    assert not scheme_of(Params(16, 257, Binomial(2))).design(profile).warnings
