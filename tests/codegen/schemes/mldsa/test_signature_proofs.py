"""`prove` accepts ML-DSA's verdicts and its product with the challenge, and refuses wrong ones."""

import pytest

from codegen.prove.findings import ProofPart
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from rlwe_ref.mldsa import LEVELS
from tests.engines import prove
from tests.proofs import edited, failures
from tests.simulated import MEGA, XMEGA, folder_of
from tests.tiers import tiered

SMALLEST = LEVELS["mldsa44"]
VERDICTS, ARITHMETIC = ProofPart.VERDICTS, ProofPart.ARITHMETIC
C, STREAM = "_scheme.c", "verify_stream_derand_P"
COMPILERS = {
    "Os": Compiler(),
    "O0": Compiler(flags=("-O0",)),
    "gcc14": Compiler(str(unpacked_avr_gcc()), ("-O2",)),
}
BUILDS = [
    *((level, profile, MEGA, "Os") for level in LEVELS for profile in ("fast", "me", "portable")),
    ("mldsa44", "me", "atmega328p", "gcc14"),
    ("mldsa44", "fast", XMEGA, "O0"),
]


@pytest.mark.parametrize(("level", "profile", "mcu", "compiler"), tiered(BUILDS, slow=BUILDS[:1]))
def test_every_verdict_is_proven(level, profile, mcu, compiler):
    folder = folder_of(LEVELS[level], profile)
    (proof,) = prove(folder, mcu, [VERDICTS], compiler=COMPILERS[compiler])
    assert proof.failures == []
    assert {finding.subject for finding in proof.findings} == {
        *("verify", "verify_P", "verify_digest", "verify_digest_P", "verify_PF", STREAM),
        *("use_hints_stored", "use_hints_streamed", "padding_of_stored", "padding_of_streamed"),
        *("use_hint", "absorb_w1"),
    }


# The function, the file, the edit, and a part of the reason.
# fmt: off
FAULTS = {
    "differences that cancel": (
        "verify", C, r"faults \|= v->work", "faults ^= v->work", "it accepts"
    ),
    "a short hash": (
        "verify_digest", C, r"i < C_TILDE_BYTES; i\+\+", "i < 31; i++", "in byte 31"
    ),
    "a forgotten norm": (
        "verify_P", C, r"v->faults \|= (mldsa44_exceeds\(z, GAMMA1 - BETA, N)", r"v->faults = \1",
        "a check has found wrong",
    ),
    "a norm of half of z": (
        "verify_PF", C, r"if \(\(i \| which\) == 0\)", "if ((i | which | j / 2) == 0)", "all of z"
    ),
    "a wide bound": (
        "verify", C, r"\(z, GAMMA1 - BETA, N", "(z, GAMMA1, N", "a norm other than"
    ),
    "hints that count for nothing": (
        "verify", C, r"v->faults \|= malformed;", "(void)malformed;", "a check has found wrong"
    ),
    "a context without its length": (
        "verify", C, r"spare\[1\] = \(uint8_t\)context_len", "spare[1] = 0", "without having"
    ),
    "a short tag": (
        STREAM, C, r"i < TAG_BYTES; i\+\+", "i < TAG_BYTES - 1; i++", "a check has found wrong"
    ),
    "a repeated hint": (
        "use_hints_stored", C, r"least = at \+ 1u", "least = at", "accepts malformed"
    ),
    "a count that falls": (
        "use_hints_stored", C, r"return next - end;", "return 0;", "accepts malformed"
    ),
    "padding that cancels": (
        "padding_of_stored", C, r"found \|= byte_of", "found ^= byte_of", "misjudges"
    ),
    "a hint at gamma2": ("use_hint", C, r"- 1\) < GAMMA2", "- 1) < GAMMA2 - 1", "not UseHint"),
    "a shifted field": ("absorb_w1", C, r"third \* 16u", "third * 8u", "packs"),
    "a term that wraps unnoticed": (
        "add_terms", "_challenge.S", r"brcs    2b", "brmi 2b", "does not add its term"
    ),
    "a lost term": ("add_terms", "_challenge.S", r"brcc    1b", "brne 1b", "too many terms"),
    "a negation that is one short": (
        "challenge_product", "_challenge.S", r"    sec\n", "    clc\n", "output 0 is wrong"
    ),
    "a block that is taken twice": (
        "challenge_product", "_challenge.S", r"first, -4", "first, -8", "each term once"
    ),
}
# fmt: on
IN_CI = [("a short hash",), ("a forgotten norm",), ("a term that wraps unnoticed",)]


@pytest.mark.parametrize(("name",), tiered([(name,) for name in FAULTS], slow=IN_CI))
def test_a_fault_is_refused(name, tmp_path):
    function, suffix, *edit, reason = FAULTS[name]
    folder = edited(tmp_path, SMALLEST, "fast", suffix, edit)
    part = VERDICTS if suffix == C else ARITHMETIC
    assert reason in failures(folder, part, functions=[function])[function].detail
