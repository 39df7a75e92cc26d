"""A ring's generated kernels against the model, and against the proofs."""

import shutil

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from codegen.checking import load, verify
from codegen.prove.findings import ProofPart
from codegen.schemes import scheme_of
from codegen.sim import DoesNotFitError, In, Out
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from codegen.sim.errors import HangError
from codegen.sim.target import Conditions
from codegen.verify.effort import Effort
from codegen.verify.rules import matches_model
from codegen.verify.session import Session
from rlwe_ref import RingParams, preset
from tests.engines import provable_on, prove
from tests.host_target import HostTarget
from tests.simulated import LEFT_OUT_WHEN_QUICK, MEGA, XMEGA, failures, folder_of, library_of
from tests.tiers import tiered
from tools import drawn_sets, sweep

RINGS = {
    "helper primes": RingParams(16, 251, small=1),
    "karatsuba": RingParams(32, 8192, small=4),
    "own transform": RingParams(16, 12289, small=3),
    "blocks of four": RingParams(8, 5, small=7),
    "half a byte": RingParams(4, 7, small=127),
    "two": RingParams(8, 2, small=1, shake=True),
    "whole words": RingParams(16, 65536, small=127),
    "above each prime": RingParams(16, 65535, small=1),
    "wide prime": RingParams(16, 8380417, small=2),
    "widest": RingParams(8, 1 << 23, small=127),
}
BUILDS = [(name, profile) for name in RINGS for profile in scheme_of(RINGS[name]).profiles]
QUICK = [("helper primes", "fast"), ("karatsuba", "fast"), ("half a byte", "portable")]
SLOW = [(name, "fast") for name in RINGS]
SLOW += [("own transform", "me"), ("whole words", "portable"), ("widest", "portable")]


@pytest.mark.parametrize(("name", "profile"), tiered(BUILDS, quick=QUICK, slow=SLOW))
def test_it_verifies(name, profile):
    findings = verify(folder_of(RINGS[name], profile), MEGA, Effort.QUICK)
    assert failures(findings, LEFT_OUT_WHEN_QUICK) == {}


PROVEN = [("karatsuba", "fast"), ("above each prime", "fast"), ("helper primes", "me")]


@pytest.mark.parametrize(("name", "profile"), tiered(BUILDS, slow=PROVEN))
def test_it_is_proven(name, profile):
    assert sweep.unproven(RINGS[name], profile, MEGA) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "profile", "mcu", "compiler"),
    [
        ("own transform", "me", XMEGA, Compiler(flags=("-O0",))),
        ("wide prime", "portable", "at90usb162", Compiler(str(unpacked_avr_gcc()))),
    ],
    ids=["a number in the frame", "masks with no multiplier"],
)
def test_its_c_keeps_its_secrets(name, profile, mcu, compiler):
    (proof,) = prove(folder_of(RINGS[name], profile), mcu, [ProofPart.SECRETS], compiler=compiler)
    assert proof.failures == []


@pytest.mark.slow
@settings(max_examples=settings.default.max_examples // 3, phases=[Phase.generate])
@given(drawn_sets.rings_and_profiles([4, 8, 16, 32, 64]), st.sampled_from([MEGA, XMEGA]))
def test_drawn_rings_verify(drawn, mcu):
    assert sweep.problems_of(*drawn, mcu) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["karatsuba", "two", "widest"])
def test_the_c_matches_the_model_under_the_sanitisers(name):
    with HostTarget(folder_of(RINGS[name], "portable")) as target:
        library = provable_on(target)
        session = Session(library, Effort.QUICK)
        for function in library.interface.functions:
            for case in library.model.examples(session, function.name, 4):
                matches_model(library, case)
        assert target.objects.warnings == ""


def test_ring_lwe_has_the_kernels_of_its_ring():
    params = preset("rlwe256")
    theirs, ours = (scheme_of(each).interface.functions for each in (params, params.ring))
    assert {(f.name, f.args) for f in ours} <= {(f.name, f.args) for f in theirs}


def test_a_product_without_room_stops_before_it_writes():
    library = library_of(RINGS["karatsuba"], "fast", MEGA)
    size = library.size_of("poly")
    cramped = library.under(Conditions(stack_room=100, max_cycles=10_000))
    with pytest.raises(HangError, match="stop_program"):
        cramped.call("poly_mul", Out(size), In(bytes(size)), In(bytes(size)))


@pytest.mark.slow
def test_a_product_that_is_too_large_for_the_device_is_reported_as_that():
    library = load(folder_of(RingParams(512, 2), "me"), "atmega328p")
    with pytest.raises(DoesNotFitError, match="RAM"):
        library.invoke("poly_mul", {"a": [1] * 512, "b": [1] * 512})


FAULTS = {
    "no last correction": (
        "helper primes",
        "_remainders.S",
        "and     constant, byte",
        "clr constant",
        "reduce",
    ),
    "no sign flip": ("helper primes", "_remainders.S", "subi    byte, 0x80", "nop", "recombine"),
    "a lost sign": (
        "helper primes",
        "_mod769_ntt.S",
        "sbc     acc + 3, zero",
        "nop",
        "mod769_pointwise",
    ),
    "no wrap": (
        "karatsuba",
        "_halves.S",
        "on_pairs sub, sbc, odd, even",
        "movw odd, even",
        "join_halves",
    ),
    "a lost carry": (
        "karatsuba",
        "_halves.S",
        "term    add, adc",
        "term    add, add",
        "base_product",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "suffix", "right", "wrong", "kernel"), FAULTS.values(), ids=FAULTS
)
def test_the_proof_finds(tmp_path, name, suffix, right, wrong, kernel):
    folder = shutil.copytree(folder_of(RINGS[name], "fast"), tmp_path / "edited")
    source = folder / f"ring{suffix}"
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    (proof,) = prove(folder, MEGA, [ProofPart.ARITHMETIC], [kernel])
    assert [finding.subject for finding in proof.failures] == [kernel]
