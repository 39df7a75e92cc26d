"""The portable kernels of ML-KEM and ML-DSA, built for each width of words."""

import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.checking import load
from codegen.kernels.keccak.portable import Round
from codegen.kernels.keccak.standard import DESTINATIONS, LANES, ROTATIONS
from codegen.kernels.signature import SignaturePlan
from rlwe_ref import Binary, Binomial, Gaussian, Params, RingParams, mldsa, mlkem
from tests.codegen.schemes.mlkem.checks import assert_passes
from tests.firmware_builds import run
from tests.simulated import folder_of
from tests.tiers import tiered

# Between them, these have every eta, and fields that end at every place in a byte.
KEMS = {
    "mlkem512": mlkem.LEVELS["mlkem512"],
    "odd": mlkem.KemParams(k=1, eta1=4, eta2=1, du=11, dv=3),
}
SETS = KEMS | mldsa.LEVELS
KEM_CHECKS = ("Keccak sponge", "SampleNTT", "noise", "compression", "worst ranges")
DSA_CHECKS = ("transforms", "runs", "fields", "samplers", "rounding", "challenge products")
WIDTHS = [(name, bits) for name in (*KEMS, "mldsa44", "mldsa65") for bits in (8, 32, 64)]


@pytest.mark.parametrize(
    ("name", "bits"),
    tiered(
        WIDTHS, slow=[("mlkem512", 32), ("odd", 32), ("odd", 64), ("mldsa44", 32), ("mldsa65", 32)]
    ),
)
def test_each_kernel_equals_the_model(name, bits):
    flags = [f"-DRLWE_WORD_BITS={bits}"]
    library = load(folder_of(SETS[name], "portable"), "cortex-m0", flags=flags)
    assert_passes(library, *(KEM_CHECKS if name in KEMS else DSA_CHECKS))


@pytest.mark.parametrize("bits", [32, 64])
@given(lanes=st.lists(st.integers(0, 2**64 - 1), min_size=LANES, max_size=LANES))
def test_a_round_turns_and_moves_words_as_rho_and_pi_do_lanes(bits, lanes):
    plan, moved = Round(bits), [0] * LANES

    def turned(value, distance, width):
        return (value << distance | value >> width - distance) % 2**width

    def words(state):
        parts = [f"{lane:064b}"[::-1][i :: plan.parts] for lane in state for i in range(plan.parts)]
        return [int(part[::-1], 2) for part in parts]

    for lane, destination, distance in zip(lanes, DESTINATIONS, ROTATIONS, strict=True):
        moved[destination] = turned(lane, distance, 64)
    before = words(lanes)
    found = {
        destination: turned(before[source.word], source.rotation, bits)
        for row in plan.rows
        for source, destination in zip(*row, strict=True)
    }
    assert found == dict(enumerate(words(moved)))


@pytest.mark.parametrize("params", [SETS["mldsa44"], SETS["mldsa65"]], ids=str)
def test_the_division_for_decompose_is_exact_in_32_bits(params):
    plan = SignaturePlan(params.q, params.gamma1, params.gamma2, params.tau, largest_small=1)
    dropped_bits, factor, shift = plan.exact_division
    x = np.arange(params.q + params.gamma2, dtype=np.uint32)
    assert np.array_equal((x >> dropped_bits) * factor >> shift, x // (2 * params.gamma2))


COMPILERS = {
    "gcc-m0": ("arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb"),
    "gcc-m4": ("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb"),
    "gcc-neon": ("arm-none-eabi-gcc", "-mcpu=cortex-a7", "-mfpu=neon", "-mfloat-abi=hard"),
    "clang-m0": ("clang", "--target=thumbv6m-none-eabi", "-isystem", "/usr/include/newlib"),
}
LIBRARY_FRAME = 20  # newlib's memcpy and memset push at most five registers
WIPING = {
    **{name: SETS[name] for name in ("mlkem512", "mldsa44")},
    "gaussian": Params(64, 7681, Gaussian(sigma=4), aes_bits=256),
    "wide": Params(64, 1048609, Binomial(5)),
    "binary": Params(16, 256, Binary(), aes_bits=256),
    "blocks": RingParams(16, 8388593, small=2),
    "primes": RingParams(32, 8388607, small=3),
}
BUILDS = [
    (name, compiler, level)
    for name in WIPING
    for compiler in COMPILERS
    for level in ("-O0", "-O1", "-O2", "-O3", "-Os")
]
LEVELS_IN_CI = {"gcc-m0": ("-O0", "-Os"), "clang-m0": ("-O0", "-Os"), "gcc-neon": ("-O3",)}


def functions_of(source, command, home):
    """Returns each function's frame, as the compiler reports it, and the names that it calls."""
    run(*command, "-S", "-fstack-usage", source, "-o", home / "unit.s")
    frames = dict(re.findall(r":([\w.]+)\t(\d+)\t", (home / "unit.su").read_text()))
    bodies = re.findall(r"^([\w.]+):(.*?)\.size\s", (home / "unit.s").read_text(), re.S | re.M)
    return {
        name: (int(frame), set(re.findall(r"\sbl?\s+([a-z_][\w.]*)", body)))
        for name, body in bodies
        if (frame := frames.get(name) or frames.get(name.rpartition(".")[0]))
    }


@pytest.mark.parametrize(
    ("name", "compiler", "level"),
    tiered(BUILDS, slow=[b for b in BUILDS if b[2] in LEVELS_IN_CI.get(b[1], ())]),
)
def test_the_wipe_reaches_below_the_deepest_call(tmp_path, name, compiler, level):
    """The frames on AVR say nothing of Keccak's second state, AES's round keys or inlined steps."""
    sources = sorted(folder_of(WIPING[name], "portable").glob("*.c"))
    units = [functions_of(source, (*COMPILERS[compiler], level), tmp_path) for source in sources]

    @cache
    def depth(function, caller):
        """A static function of the caller's own file comes first."""
        for unit in (caller, *range(len(units))):
            if function in units[unit]:
                frame, called = units[unit][function]
                return frame + max((depth(other, unit) for other in called), default=0)
        return LIBRARY_FRAME

    wipers = [unit for unit, functions in enumerate(units) if "wipe_stack" in functions]
    assert len(wipers) >= (1 if name == "binary" else 2)
    for unit in wipers:
        deepest = max(depth(function, unit) for function in units[unit] if "_body" in function)
        assert 0 < deepest <= depth("wipe_stack", unit)
        assert name not in SETS or depth(f"{name}_keccak_permute", unit) < deepest
