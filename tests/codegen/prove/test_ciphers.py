"""The proofs of ChaCha20 and Poly1305 hold for what is generated, and can fail."""

import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from cryptography.hazmat.primitives.poly1305 import Poly1305

from codegen.checking import provable
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.ciphers import cipher_claims
from codegen.prove.ciphers.chacha20 import standard_block
from codegen.prove.ciphers.poly1305 import standard_tag
from codegen.prove.findings import NotProven, ProofPart
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from rlwe_ref.mlkem import LEVELS
from tests.engines import prove
from tests.proofs import edited, failures, line_of
from tests.simulated import MEGA, folder_of
from tools.mutants.machine_code import mutants_of, patched

PARAMS = LEVELS["mlkem512"]
CHACHA, POLY = "512_chacha20.S", "512_poly1305.S"
CHACHA_C, POLY_C = "_portable_chacha20.c", "_portable_poly1305.c"
CLAIMS = {claim.subject: claim for claim in cipher_claims(is_assembly=True)}
slow, sweep = pytest.mark.slow, pytest.mark.sweep


def refusal(folder, function):
    (finding,) = failures(folder, ProofPart.ARITHMETIC, functions=[function]).values()
    return finding


def proof_of(profile, mcu=MEGA, **options):
    (proof,) = prove(
        folder_of(PARAMS, profile), mcu, [ProofPart.ARITHMETIC], list(CLAIMS), **options
    )
    assert proof.failures == []
    return proof


def test_the_standards_that_they_compare_with_are_openssls():
    chance = random.Random(0)
    key, position, message = chance.randbytes(32), chance.randbytes(16), chance.randbytes(48)
    stream = Cipher(algorithms.ChaCha20(key, position), None).encryptor().update(bytes(64))
    assert bytes(standard_block(key + position, int.__and__)) == stream
    assert standard_tag(key, message) == Poly1305.generate_tag(key, message)


@pytest.mark.slow
def test_the_assembly_is_proven():
    assert len(proof_of("fast").findings) == len(CLAIMS)


@pytest.mark.parametrize(
    "compiler",
    [
        pytest.param(Compiler(), marks=slow),
        pytest.param(Compiler(flags=("-O0",)), marks=sweep),
        pytest.param(Compiler(flags=("-O3", "-flto")), marks=sweep),
        pytest.param(Compiler(str(unpacked_avr_gcc()), ("-O2",)), marks=sweep),
    ],
)
def test_the_c_is_proven(compiler):
    assert len(proof_of("portable", compiler=compiler).findings) == len(CLAIMS)


@slow
def test_without_a_multiplier_the_output_says_what_is_left_out():
    proof = proof_of("fast", "at90usb162")
    assert set(CLAIMS) - {finding.subject for finding in proof.findings} == {"poly1305_absorb"}
    assert "poly1305_absorb, on a core without a multiplier" in proof.not_covered


def test_a_carry_that_is_rarely_set_is_missed_at_its_line(tmp_path):
    """Random keys and messages would hardly ever show it."""
    edited(tmp_path, PARAMS, "fast", POLY, (r"adc     \\higher, r1", r"add     \\higher, r1"))
    finding = refusal(tmp_path, "poly1305_finish")
    assert "does not cancel" in finding.detail
    assert finding.place.line == line_of(tmp_path, POLY, "; 5 T") + 1


# The function, the file, the edit, and a part of the reason.
FAULTS = {
    "a wrong rotation": ("chacha20", CHACHA, r"    ror     \\x0\n", "", "the standard does not"),
    "a dropped carry": ("chacha20", CHACHA, r"adc     \\x3", r"add \\x3", "the standard does not"),
    "too few rounds": ("chacha20", CHACHA, r"count, 10", "count, 9", "the standard does not"),
    "a wrong rotation in C": (
        "chacha20", CHACHA_C, r"is_second \? 1 : 4", "is_second ? 1 : 3", "the standard does not"
    ),
    "an h that starts as anything": (
        "poly1305_start", POLY, r"count, SUM - PRODUCT\n", "count, 19\n", "what the caller left"
    ),
    "a column's carry dropped": (
        "poly1305_absorb", POLY, r"adc     sum3, carries3", "add sum3, carries3", "does not cancel"
    ),
    "a wrong clamp": ("poly1305_absorb", POLY, r"word3, 0x0f", "word3, 0x07", "(h + block) r"),
    "a length of one byte": (
        "poly1305_absorb", POLY, r"sbiw    bytes_left, 0", "tst bytes_left", "bytes do not count"
    ),
    "no last reduction": ("poly1305_finish", POLY, r"bst     word0, 2", "clt", "(h mod p) + s"),
    "a narrow sum in C": (
        "poly1305_absorb", POLY_C, r"mac->overflow = column", "mac->overflow = (uint8_t)column",
        "does not cancel",
    ),
    "a last reduction that is one off, in C": (
        "poly1305_finish", POLY_C, r"carry = 5;", "carry = 4;", "(h mod p) + s"
    ),
}  # fmt: skip


@slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_an_input_that_shows_it(tmp_path, fault):
    subject, suffix, old, new, reason = FAULTS[fault]
    edited(tmp_path, PARAMS, "portable" if suffix.endswith(".c") else "fast", suffix, (old, new))
    finding = refusal(tmp_path, subject)
    assert reason in finding.detail
    assert finding.failing_input


@pytest.mark.parametrize("count", [pytest.param(4, marks=slow), pytest.param(150, marks=sweep)])
@pytest.mark.parametrize("subjects", [["chacha20"], ["poly1305_absorb", "poly1305_finish"]])
def test_no_mutant_is_accepted_that_the_simulator_shows_to_be_wrong(subjects, count):
    library, refused = provable(folder_of(PARAMS, "fast")), 0
    for mutant in mutants_of(library, subjects, count):
        with patched(library, mutant.address, mutant.mutated) as program:
            try:
                for subject in subjects:
                    CLAIMS[subject].check(Bench(program, library))
            except NotProven:
                refused += 1
            else:
                assert not CLAIMS[subjects[0]].failing_input(library), mutant.describe(library)
    assert refused > count // 2
