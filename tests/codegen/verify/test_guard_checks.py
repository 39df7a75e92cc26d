"""A guard that is missing fails `verify`, and a failure is blamed on the check that explains it."""

import pytest

from codegen.checking import verify
from codegen.verify.effort import Effort
from rlwe_ref import Binary, Binomial, Params
from rlwe_ref.mlkem import LEVELS
from tests.proofs import edited
from tests.simulated import MEGA, failures, folder_of

KEM, TOY = (LEVELS["mlkem512"], "me"), (Params(16, 97, Binomial(1)), "fast")
STACK, ARGUMENTS = "stack guards", "argument guards"
slow = pytest.mark.slow


def fault(name, build, suffix, pattern, replacement, check, said, marks=()):
    return pytest.param(build, suffix, (pattern, replacement), check, said, id=name, marks=marks)


# fmt: off
FAULTS = [
    fault("no stack check", TOY, "_scheme.c", r"REFUSAL\(NEED_decrypt\)", "0",
          STACK, "rlwe_decrypt does not return RLWE_ERR_STACK"),
    fault("a short stack check", TOY, "_scheme.c", r"REFUSAL\(NEED_decrypt\)",
          "REFUSAL(4)", STACK, "rlwe_decrypt"),
    fault("no room for a handler", TOY, "_guards.h", r"adiw r26, 24", "adiw r26, 23",
          STACK, "with interrupts on"),
    fault("the heap is overlooked", TOY, "_guards.h", r'"brsh 2f', '"nop',
          STACK, "a heap of 380 bytes"),
    fault("far tables are overlooked", TOY, "_scheme.c", r"cpse r30, r1", "cpse r1, r1",
          "far tables", "tables above 64 KiB"),
    fault("no check of overlap", TOY, "_scheme.c", r"ct == msg \|\| ", "",
          ARGUMENTS, "one buffer for ct and msg"),
    fault("no check for NULL", TOY, "_scheme.c", r"if \(!sk\)", "if (0)",
          ARGUMENTS, "NULL for sk"),
    fault("seal has no stack check", KEM, "_hpke.c", r"REFUSAL\(NEED_seal\)", "0",
          STACK, "mlkem512_seal", slow),
    fault("encaps has no check of overlap", KEM, "_scheme.c", r"if \(ct == ss[^)]*\)", "if (0)",
          ARGUMENTS, "mlkem512_encaps_derand returns 0", slow),
    fault("the aad's length is one byte", KEM, "_hpke.c", r"c->aad, c->aad_len\);",
          "c->aad, (uint8_t)c->aad_len);", "long inputs", "mlkem512_seal", slow),
    fault("a tag's differences cancel", KEM, "_hpke.c", r"differences \|= \*ours",
          "differences ^= *ours", "forged messages", "mlkem512_open returns 0", slow),
    fault("a ciphertext's differences cancel", KEM, "_bytes.S", r"or      difference, r0",
          "eor difference, r0", "comparison", "a difference in bytes 0 and 1", slow),
    fault("the block counter has one byte", KEM, "_hpke.c", r"i < COUNTER_BYTES &&",
          "i < (c->position[3] ? COUNTER_BYTES : 1) &&", "long inputs", "mlkem512_seal", slow),
]
# fmt: on


def test_the_generated_guards_pass():
    assert not failures(verify(folder_of(*TOY), MEGA, only=[STACK, ARGUMENTS, "far tables"]))


@pytest.mark.parametrize(("build", "suffix", "edit", "check", "said"), FAULTS)
def test_it_fails(tmp_path, build, suffix, edit, check, said):
    folder = edited(tmp_path, *build, suffix, edit)
    assert said in failures(verify(folder, MEGA, only=[check]))[check]


def test_a_result_that_is_always_wrong_is_not_blamed_on_junk_or_interrupts(tmp_path):
    folder = edited(tmp_path, *TOY, "_scheme.c", (r"(global_a\[[^{;]*\{\s*)0x\w\w", r"\g<1>0x01"))
    found = failures(verify(folder, MEGA, Effort.QUICK, only=["junk", "interrupts"]))
    assert found and not found.keys() & {"junk", "interrupts"}


def test_a_key_of_one_byte_is_never_out_of_reach():
    folder = folder_of(Params(8, 128, Binary()), "fast")
    findings = list(verify(folder, MEGA, Effort.QUICK, only=[ARGUMENTS]))
    assert ARGUMENTS in {finding.check for finding in findings}
    assert failures(findings) == {}
