import math
import random
from fractions import Fraction
from itertools import chain, islice, product, repeat

import pytest

from codegen.kernels.contract import Layout
from codegen.kernels.knuth_yao import distribution, tables_of
from codegen.kernels.parts import Techniques
from codegen.kernels.sampler import PAPER_PROFILES
from codegen.kernels.walk_budget import spare_bytes
from codegen.schemes.lpr.verification.walks import batches as batches_of
from codegen.schemes.lpr.verification.walks import with_signs
from codegen.sim import Conditions
from rlwe_ref import PRESETS, Binomial, Gaussian, Params
from rlwe_ref.knuth_yao import COLUMNS, bytes_reaching, probability_matrix
from rlwe_ref.sampling import draws, sample
from tests.noise_rig import MEGA, XMEGA, build_of, drawn, layout_of, rig

PROFILES = ("fast", "me", "portable")  # hs has the walk of me
RLWE256 = PRESETS["rlwe256"]
GAUSSIANS = {
    "rlwe256": RLWE256,
    "narrowest": Params(8, 17, Gaussian(sigma="0.5")),
    "widest": Params(256, 64513, Gaussian(sigma="19.96")),  # some levels have over 256 nodes
    "wider_than_q": Params(32, 17, Gaussian(sigma="20")),
}
TECHNIQUES = [
    Techniques(byte_scanning=scanning, zero_skipping=skipping, lookup_tables=tables)
    for scanning, skipping, tables in product((False, True), (False, True), range(3))
]


def slow_unless(quick, *values):
    return pytest.param(*values, marks=() if quick else pytest.mark.slow)


def check(library, seed, wanted, stream=1):
    """Compares `draw`, and `noise` where that differs, with signed or reduced samples."""
    manifest = library.target.manifest
    q = library.scheme.params.q
    wanted = [value % q for value in wanted]
    assert drawn(library, seed, stream)[0] == wanted
    if layout_of(library.scheme.params, manifest.profile) is Layout.PAIRED_BYTES:
        words = drawn(library, seed, stream, as_noise=True)[0]
        held = [word >> shift & 0xFF for shift in (0, 8) for word in words[: len(words) // 2]]
        signed = [int.from_bytes([byte], "little", signed=True) for byte in held]
        assert [Fraction(byte, 2) % q for byte in signed] == wanted
    assert library.target.objects.warnings == ""


def check_seed(library, number=0):
    params = library.scheme.params
    seed = random.Random(number).randbytes(params.seed_bytes)
    check(library.under(Conditions(junk=number + 1)), seed, sample(params, seed, 1))


def check_stream(library, data):
    params = library.scheme.params
    wanted = islice(draws(params.noise, chain(data, repeat(0))), params.n)
    padded = data + bytes(4 * params.n)
    forced = library.under(Conditions(streams={1: padded}, max_cycles=100_000_000))
    check(forced, bytes(params.seed_bytes), wanted)


def rare_streams(params, profile, every):
    """Walks to each column's first and last leaf, to every `every`th, and off the matrix."""
    matrix, chance = probability_matrix(params.noise), random.Random(0)
    walks = [
        bytes_reaching(matrix, column, distance)
        for column, level in enumerate(matrix.tree)
        for distance in range(len(level.leaves))
        if distance % every == 0 or distance == len(level.leaves) - 1
    ]
    last = matrix.tree[-1]
    for inner in (0, last.inner_nodes - 1):
        walks.append(bytes_reaching(matrix, COLUMNS - 1, len(last.leaves) + inner))
    chance.shuffle(walks)
    further = spare_bytes(params.noise, params.n)
    batches = batches_of(walks, params.n, math.inf if profile in PAPER_PROFILES else further)
    return [with_signs(batch, chance.randbytes(params.n)) for batch in batches]


@pytest.mark.parametrize("sigma", ["0.5", "4.5", "20"])
@pytest.mark.parametrize("lookup_tables", range(3))
def test_the_tables_give_exactly_the_matrix(sigma, lookup_tables):
    noise = Gaussian(sigma=sigma)
    tables = tables_of(noise, Techniques(lookup_tables=lookup_tables))
    rows = {k: Fraction(row, 2**COLUMNS) for k, row in enumerate(probability_matrix(noise).rows)}
    rows[0] += 1 - sum(rows.values())
    found = distribution(tables.first, tables.second, tables.matrix)
    assert found == {k: chance for k, chance in rows.items() if chance}


def test_one_wrong_bit_in_any_table_changes_the_distribution():
    tables = tables_of(RLWE256.noise, Techniques())
    intact = [tables.first, tables.second, tables.matrix]
    for i, table in enumerate(intact):
        broken = [*intact[:i], table[:2] + bytes([table[2] ^ 1]) + table[3:], *intact[i + 1 :]]
        assert distribution(*broken) != distribution(*intact)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("name", GAUSSIANS)
def test_gaussian_samples_and_rare_walks(name, profile):
    library = rig(GAUSSIANS[name], profile, MEGA)
    for number in range(4):
        check_seed(library, number)
    streams = rare_streams(GAUSSIANS[name], profile, every=256)
    for data in streams[:: 4 if profile == "portable" else 1]:
        check_stream(library, data)


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize(
    ("params", "every"), [(RLWE256, 1), (PRESETS["rlwe512"], 1), (GAUSSIANS["widest"], 13)], ids=str
)
def test_leaves_of_the_whole_tree(params, every, profile):
    for data in rare_streams(params, profile, every)[:: 8 if profile == "portable" else 1]:
        check_stream(rig(params, profile, MEGA), data)


@pytest.mark.parametrize(
    ("name", "profile", "techniques"),
    [
        slow_unless(name == "rlwe256" and profile == "hs" and i % 5 == 0, name, profile, techniques)
        for name, profile in product(("rlwe256", "widest"), ("hs", "me"))
        for i, techniques in enumerate(TECHNIQUES)
    ],
)
def test_techniques_change_only_the_cost(name, profile, techniques):
    library = rig(GAUSSIANS[name], profile, MEGA, techniques)
    check_seed(library)
    for data in rare_streams(GAUSSIANS[name], profile, every=256):
        check_stream(library, data)


@pytest.mark.parametrize(
    ("k", "profile"),
    [slow_unless(k in (1, 8, 13), k, profile) for k, profile in product(range(1, 17), PROFILES)],
)
def test_binomial_samples_in_constant_time(k, profile):
    params = Params(128, 65089 if k % 2 else 193, Binomial(k))
    library = rig(params, profile, MEGA)
    check_seed(library)
    for extreme in ((1 << k) - 1, (1 << k) - 1 << k):
        bits = sum(extreme << 2 * k * i for i in range(params.n))
        check_stream(library, bits.to_bytes(params.n * k // 4, "little"))
    for as_noise in (False, True):
        runs = [drawn(library, bytes([fill]) * 16, 1, as_noise)[1] for fill in range(3)]
        assert len({(run.cycles, run.path) for run in runs}) == 1


@pytest.mark.parametrize("profile", ["fast", "me"])
@pytest.mark.parametrize("noise", [RLWE256.noise, Gaussian(sigma="20"), Binomial(16)], ids=str)
def test_the_largest_degree(noise, profile):
    check_seed(rig(Params(2048, 12289, noise), profile, MEGA))


@pytest.mark.parametrize("mcu", [MEGA, XMEGA])
@pytest.mark.parametrize("profile", ["fast", "me"])
def test_interrupts_change_nothing_and_the_stack_tells_nothing(profile, mcu):
    library, seeds = rig(RLWE256, profile, mcu), [bytes([fill]) * 16 for fill in range(8)]
    check(library.under(Conditions(interrupts=True)), seeds[0], sample(RLWE256, seeds[0], 1))
    assert len({drawn(library, seed, 1, as_noise=True)[1].dead_stack for seed in seeds}) == 1


def test_signs_do_not_change_the_time_of_the_papers_sampler():
    library = rig(RLWE256, "me", MEGA)
    streams = [{1: bytes([signs, *range(8)]) * 64} for signs in (0x00, 0x5A, 0xFF)]
    forced = [library.under(Conditions(streams=stream)) for stream in streams]
    assert len({drawn(each, bytes(16), 1)[1].cycles for each in forced}) == 1


def test_paired_bytes_leave_the_upper_half_alone():
    library = rig(RLWE256, "fast", MEGA).under(Conditions(junk=1))
    first, second = (drawn(library, bytes([fill]) * 16, 1, as_noise=True)[0] for fill in (0, 1))
    assert first != second
    assert first[RLWE256.n // 2 :] == second[RLWE256.n // 2 :]


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("params", [RLWE256, Params(16, 17, Binomial(5), aes_bits=256)], ids=str)
def test_the_stack_stays_within_the_plan(params, profile):
    library = rig(params, profile, "atmega2560", flags=("-O0",) * (profile == "portable"))
    plan, rig_frame = build_of(params, profile), 16
    need = plan.stack_needs["sample"]
    # Assembly is counted to the byte, and C has its row of frames on top.
    of_c = need.buffers + need.frames
    planned = of_c if profile == "portable" else plan.counted_bytes(plan.interface["sample"])
    depths = [drawn(library, bytes([i]) * 32, 1, True)[1].stack_bytes for i in range(24)]
    assert max(depths) <= planned + rig_frame
