"""The sponge and the samplers in the simulator, against hashlib and the model."""

import hashlib
from functools import cache
from itertools import count, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.checking import load
from codegen.kernels import keccak
from codegen.profiles import Profile
from codegen.schemes.mlkem.verification.hashing import (
    SUFFIXES,
    DeviceSponge,
    Hashing,
    digest_of,
    rate_of,
)
from codegen.sim import Conditions, InOut
from codegen.verify.effort import Effort
from codegen.verify.session import Session, Status
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.mlkem.auxiliary import sample_ntt, xof_blocks
from tests.simulated import MEGA, XMEGA, folder_of, library_of

PARAMS = LEVELS["mlkem512"]  # the level with both kinds of noise
ASSEMBLY = [Profile.FAST, Profile.ME]
PROFILES = [*ASSEMBLY, Profile.PORTABLE]


def library(profile, mcu=MEGA):
    return library_of(PARAMS, profile, mcu)


def pieces(length, cuts):
    return pairwise([0, *sorted(cut % (length + 1) for cut in cuts), length])


def every_function(library, secret):
    """The runs of all that may see a secret. Each crosses the end of a block."""
    hashing = DeviceSponge(library, "shake_256").absorb(secret[:3]).absorb(secret[3:150])
    hashing.absorb(secret[150:], in_flash=True).finish().squeeze(141)
    hashing.call("keccak_permute")
    runs = hashing.runs
    for function in ("sample_noise3", "add_noise2"):
        prf = DeviceSponge(library, "shake_256").absorb(secret[:136]).finish()
        prf.noise(function, [*secret[:256]])
        runs += prf.runs
    return runs


@cache
def seed_of_four_blocks():
    seeds = (number.to_bytes(34, "little") for number in count())
    return next(seed for seed in seeds if xof_blocks(seed) > 3)


@pytest.mark.parametrize("profile", PROFILES)
@given(
    name=st.sampled_from(sorted(SUFFIXES)),
    message=st.integers(0, 400).flatmap(lambda size: st.binary(min_size=size, max_size=size)),
    length=st.integers(0, 400),
    cuts=st.lists(st.integers(0, 400), max_size=4),
    flash=st.integers(0, 31),
)
def test_any_split_of_any_message_hashes_as_hashlib_does(
    profile, name, message, length, cuts, flash
):
    sponge, wanted = DeviceSponge(library(profile), name), digest_of(name, message, length)
    for number, (start, end) in enumerate(pieces(len(message), cuts)):
        sponge.absorb(message[start:end], in_flash=bool(flash >> number & 1))
    sponge.finish()
    assert b"".join(sponge.squeeze(b - a) for a, b in pieces(len(wanted), cuts)) == wanted


@pytest.mark.parametrize("profile", ASSEMBLY)
@pytest.mark.parametrize("name", SUFFIXES)
def test_the_padding_is_right_all_round_the_end_of_a_block(profile, name):
    for length in range(rate_of(name) - 10, rate_of(name) + 10):
        message = bytes(range(length))
        sponge = DeviceSponge(library(profile), name).absorb(message).finish()
        assert sponge.squeeze(32) == digest_of(name, message, 32), length


@pytest.mark.parametrize("profile", PROFILES)
@settings(max_examples=10)
@given(
    seed=st.binary(min_size=34, max_size=34) | st.builds(seed_of_four_blocks),
    chunks=st.lists(st.integers(1, 12) | st.integers(1, 255), min_size=1, max_size=3),
)
def test_sample_ntt_goes_on_where_it_stopped(profile, seed, chunks):
    sponge, found = DeviceSponge(library(profile), "shake_128").absorb(seed).finish(), []
    while left := 256 - len(found):
        found += sponge.sample_ntt(min(left, chunks[len(found) % len(chunks)]))
    assert found == list(sample_ntt(seed))


@pytest.mark.parametrize("profile", ASSEMBLY)
def test_sample_ntt_permutes_only_for_the_blocks_that_it_needs(profile):
    permutation = library(profile).call("keccak_permute", InOut(bytes(keccak.state_bytes(profile))))
    for seed in (bytes(34), seed_of_four_blocks()):
        sponge = DeviceSponge(library(profile), "shake_128").absorb(seed).finish()
        sponge.sample_ntt(128), sponge.sample_ntt(128)
        assert sum(run.cycles for run in sponge.runs) // permutation.cycles == xof_blocks(seed)


@pytest.mark.parametrize(
    ("profile", "mcu"),
    [
        ("fast", MEGA),
        ("me", MEGA),
        pytest.param("portable", MEGA, marks=pytest.mark.slow),
        pytest.param("fast", XMEGA, marks=pytest.mark.slow),
        pytest.param("me", "atmega2560", marks=pytest.mark.slow),
        pytest.param("fast", "atmega4809", marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("check", [Hashing.sponge, Hashing.uniform, Hashing.noise])
def test_the_checks_of_verify_pass(profile, mcu, check):
    session = Session(library(profile, mcu), Effort.QUICK)
    finding = session.run(check.__name__, lambda session: check(Hashing(session, PARAMS)))
    assert finding.status is Status.PASSED, finding.detail


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "file", "old", "new"),
    [
        (Hashing.sponge, "sponge", "eor     w0, w1", "or      w0, w1"),
        (Hashing.uniform, "samplers", r"cpi     \low, lo8(3329)", r"cpi     \low, lo8(3330)"),
        (Hashing.noise, "samplers", "adc     w1, w2", "add     w1, w2"),
    ],
)
def test_the_checks_of_verify_fail_on_an_edit(tmp_path, check, file, old, new):
    for path in folder_of(PARAMS, "fast").iterdir():
        text = path.read_text()
        edited = text.replace(old, new) if path.name == f"mlkem512_{file}.S" else text
        (tmp_path / path.name).write_text(edited)
    session = Session(load(tmp_path), Effort.QUICK)
    finding = session.run(check.__name__, lambda session: check(Hashing(session, PARAMS)))
    assert finding.status is Status.FAILED
    assert "differs from" in finding.detail


@pytest.mark.parametrize("profile", PROFILES)
def test_no_secret_steers_a_call_or_stays_behind_the_assembly(profile):
    secrets = (bytes(300), b"\xff" * 300, hashlib.shake_128(b"").digest(300))
    for first, *others in zip(*(every_function(library(profile), s) for s in secrets), strict=True):
        for run in others:
            assert (run.cycles, run.path) == (first.cycles, first.path)
            if profile in ASSEMBLY:
                assert (run.dead_stack, run.registers) == (first.dead_stack, first.registers)


@pytest.mark.parametrize("profile", ASSEMBLY)
def test_interrupts_and_the_place_in_memory_change_nothing(profile):
    secret = hashlib.shake_128(b"").digest(300)
    wanted = [run.outputs for run in every_function(library(profile), secret)]
    for conditions in (Conditions(interrupts=True), *map(Conditions, range(1, 256, 23))):
        runs = every_function(library(profile).under(conditions), secret)
        assert [run.outputs for run in runs] == wanted


@pytest.mark.parametrize("profile", PROFILES)
def test_wiping_zeroes_the_whole_sponge_and_no_more(profile):
    size = keccak.state_bytes(profile)
    run = library(profile).call("keccak_wipe", InOut(b"\xff" * (size + 1)))
    assert run.outputs[0] == bytes(size) + b"\xff"


@pytest.mark.parametrize(("profile", "most"), [(Profile.FAST, 62_000), (Profile.ME, 85_000)])
def test_the_permutation_keeps_its_speed(profile, most):
    sponge = InOut(bytes(keccak.state_bytes(profile)))
    assert library(profile).call("keccak_permute", sponge).cycles <= most


@pytest.mark.slow
@pytest.mark.parametrize("profile", ASSEMBLY)
def test_the_stack_is_what_the_parts_say(profile):
    """On the device with the longest return address."""
    built = load(folder_of(PARAMS, profile), "atmega2560")
    xof = DeviceSponge(built, "shake_128").absorb(bytes(34)).finish()
    xof.sample_ntt(1)
    runs = every_function(built, bytes(300))
    hashing = max(run.stack_bytes for run in runs[:7])
    sampling = max(run.stack_bytes for run in runs + xof.runs)
    assert keccak.part(profile).stack_bytes == hashing
    assert keccak.sampler_part(profile, PARAMS.q, 3, 2, 3).stack_bytes == sampling
