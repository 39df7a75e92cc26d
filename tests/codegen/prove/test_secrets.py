"""Each rule about secrets fires on a few lines that break it, and lets their sound twins pass."""

from functools import cache

import pytest

from codegen.prove.findings import Proof, ProofPart
from codegen.prove.folder import program_of
from codegen.prove.secrets import prove_secrets
from rlwe_ref import Binomial, Params
from rlwe_ref.mlkem import LEVELS
from tests.engines import provable_on
from tests.probes import target_with
from tests.proofs import edited, failures, line_of
from tests.simulated import MEGA, XMEGA

# Each probe stands in for `ntt`, and starts with one secret byte in r18 and its address in X.
START = "movw r26, r24 $ ld r18, X"
CLEAN = "ldi r18, 0 $ ldi r19, 0 $ ldi r30, 0 $ ldi r31, 0 $ sub r1, r1 $ mov r0, r1"
INDEX = "ldi r30, lo8(sbox) $ ldi r31, hi8(sbox) $ add r30, r18 $ adc r31, r1 $ lpm r18, Z"
# The index is always 0, which the marks cannot tell.
UNBOUNDED = f"mov r19, r18 $ sub r18, r19 $ {INDEX.replace('sbox', 'ky_leaves')}"
PREAMBLE = """
#include "rlwe_internal.h"
.section .progmem.probes, "a"
.byte 0
.type sbox, @object
sbox: .fill 100
.size sbox, 100
.type ky_leaves, @object
ky_leaves: .fill 100
.size ky_leaves, 100
.lcomm variable, 1
.text
"""
BREACHES = {
    "branch": ("cpi r18, 77 $ breq 1f $ nop $ nop $ 1:", "decides a branch"),
    "branch_on_a_copy_of_sreg": (
        "lsr r18 $ in r0, 0x3f $ clc $ out 0x3f, r0 $ brcc 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "branch_by_way_of_the_stack": (
        "push r18 $ pop r19 $ tst r19 $ brmi 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "branch_by_way_of_a_frame": (
        "push r18 $ in r30, 0x3d $ in r31, 0x3e $ ldd r19, Z + 1 $ std Z + 1, r1 $ pop r0 $ "
        "tst r19 $ brmi 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "branch_on_what_a_skip_wrote": (
        "ldi r19, 0 $ sbrc r18, 0 $ ldi r19, 0 $ tst r19 $ brne 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "branch_behind_a_public_mask": (
        "and r18, r1 $ brne 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "branch_on_a_carry_that_public_data_stops": (
        "andi r18, 1 $ add r18, r1 $ brcs 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "skip_of_a_jump": ("sbrc r18, 0 $ rjmp 1f $ 1:", "decides a skip"),
    "skip_of_a_store": ("cpse r18, r1 $ st X, r1", "decides a skip"),
    "skip_of_two_cycles": ("sbrs r18, 0 $ adiw r26, 1", "decides a skip"),
    "jump": (
        "andi r18, 1 $ ldi r30, pm_lo8(1f) $ ldi r31, pm_hi8(1f) $ add r30, r18 $ adc r31, r1 $ "
        "ijmp $ 1: nop $ nop",
        "where a jump",
    ),
    "return_address": (
        "andi r18, 1 $ rcall 1f $ nop $ rjmp 2f $ 1: pop r31 $ pop r30 $ add r30, r18 $ push r30 $ "
        "push r31 $ ret $ 2:",
        "where a jump",
    ),
    "stack_pointer": ("andi r18, 1 $ in r19, 0x3d $ sub r19, r18 $ out 0x3d, r19", "stack pointer"),
    "interrupt_flag": ("out 0x3f, r18", "interrupt flag"),
    "load": ("andi r18, 1 $ add r26, r18 $ adc r27, r1 $ ld r18, X", "address of a load"),
    "store": ("andi r18, 1 $ add r26, r18 $ adc r27, r1 $ st X, r1", "address of a store"),
    "table_overrun": (f"andi r18, 127 $ {INDEX}", "not confined to a declared table"),
    "undeclared_table": (
        "andi r18, 1 $ mov r30, r18 $ ldi r31, 0 $ lpm r18, Z",
        "not confined to a declared table",
    ),
    "table_in_ram_of_another_name": (
        "declare_table mine, X, 2 $ andi r18, 1 $ add r26, r18 $ adc r27, r1 $ ld r18, X",
        "address of a load",
    ),
    "table_in_ram_overrun": (
        "declare_table ones, X, 2 $ andi r18, 1 $ add r26, r18 $ adc r27, r1 $ "
        "ld r18, X+ $ ld r18, X",
        "address of a load",
    ),
    "store_past_a_table": (
        "declare_table noise, X, 3 $ andi r18, 3 $ add r26, r18 $ adc r27, r1 $ st X, r1",
        "address of a store",
    ),
    "branch_on_what_a_store_may_have_changed": (
        "st X+, r1 $ st X, r1 $ movw r26, r24 $ declare_table noise, X, 2 $ andi r18, 1 $ "
        "add r26, r18 $ adc r27, r1 $ st X, r1 $ movw r26, r24 $ ld r18, X+ $ ld r19, X $ "
        "ldi r18, 0 $ tst r19 $ breq 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "branch_on_a_linked_table": (
        f"{UNBOUNDED} $ tst r18 $ breq 1f $ nop $ nop $ 1:",
        "decides a branch",
    ),
    "read_past_a_linked_table": (
        f"ori r18, 128 $ {INDEX.replace('sbox', 'ky_leaves')}",
        "not confined to a declared table",
    ),
    "dead_stack": ("push r18 $ pop r18", "1 bytes of dead stack"),
    "static": ("sts variable, r18", "static RAM"),
    "register": ("mov r21, r18", "left in r21"),
    "flag": ("bst r18, 0", "left in the flags T"),
    "unknown_name": ("declassify my_key, r18 $ nop", "my_key is declassified, which the scheme"),
    "name_of_an_output": ("declassify ct, r18 $ nop", "ct is declassified, which the scheme"),
    "too_much": (
        "declassify_bytes key_validity, X, 3 $ nop",
        "24 bits are declassified as key_validity",
    ),
    "only_one_bit_declassified": (
        "declassify_bit key_validity, r18, 0 $ sbrc r18, 1 $ rjmp 1f $ 1:",
        "decides a skip",
    ),
    "behind_a_public_branch": (
        "cpi r27, 0 $ brne 1f $ cpi r26, 0x42 $ brne 1f $ sbrc r18, 0 $ rjmp 1f $ 1:",
        "for some other public input, a secret decides a skip",
    ),
    "crash": ("ldi r27, 0 $ st X, r1", "could not be followed"),
}
UNATTRIBUTED = ("unknown_name", "name_of_an_output", "too_much", "crash")
SOUND = {
    "balanced_skip": "sbrc r18, 0 $ inc r19",
    "balanced_branch": "lsr r18 $ brcc 1f $ inc r19 $ 1:",
    "table": f"andi r18, 63 $ {INDEX}",
    "table_in_ram": "declare_table ones, X, 3 $ andi r18, 1 $ add r26, r18 $ adc r27, r1 $ "
    "ld r18, X+ $ ld r18, X $ movw r26, r24",
    "table_stored_in": "declare_table noise, X, 2 $ andi r18, 1 $ add r26, r18 $ adc r27, r1 $ "
    "st X, r1 $ movw r26, r24",
    "table_that_is_linked": UNBOUNDED,
    "masked_away": "andi r18, 0xf0 $ sbrc r18, 0 $ rjmp 1f $ 1:",
    "wiped": "push r18 $ pop r18 $ push r1 $ pop r0",
    "declassified": "declassify key_validity, r18 $ sbrc r18, 0 $ rjmp 1f $ 1:",
}
ENGINE = "lds r19, PR_PRGEN $ cbr r19, PR_AES_bm $ sts PR_PRGEN, r19 $ sts AES_KEY, r18"
ON_XMEGA = {
    "engine_kept": ENGINE,
    "engine_reset": f"{ENGINE} $ ldi r19, AES_RESET_bm $ sts AES_CTRL, r19",
}


@cache
def probes(mcu):
    bodies = ON_XMEGA if mcu == XMEGA else {**{n: b for n, (b, _) in BREACHES.items()}, **SOUND}
    texts = {
        name: f"{START} $ {body} $ {CLEAN}".replace("$", "\n") for name, body in bodies.items()
    }
    return provable_on(target_with(texts, mcu, PREAMBLE, flags=["-gdwarf-2"], unlimited_ram=True))


def proof_with(library, function, probe, monkeypatch):
    symbols = library.target.image.symbols
    monkeypatch.setitem(symbols, library.symbol(function), symbols[probe])
    proof = Proof(ProofPart.SECRETS)
    prove_secrets(library, program_of(library), proof, only=[function])
    return proof


@pytest.mark.parametrize("probe", BREACHES)
@pytest.mark.slow
def test_a_breach_is_named_with_its_place_and_its_secret(probe, monkeypatch):
    (failure,) = proof_with(probes(MEGA), "ntt", probe, monkeypatch).failures
    assert BREACHES[probe][1] in failure.detail
    assert (failure.subject, failure.place.function, failure.place.file) == (
        "ntt",
        probe,
        "probes.S",
    )
    assert failure.secrets == (() if probe in UNATTRIBUTED else ("a",))


@pytest.mark.parametrize("probe", SOUND)
def test_sound_code_is_proven(probe, monkeypatch):
    proof = proof_with(probes(MEGA), "ntt", probe, monkeypatch)
    assert [finding.is_proven for finding in proof.findings] == [True]
    names = [item.name for item in proof.declassified]
    assert names == ["key_validity"] * (probe == "declassified")
    assert any("may index" in text for text in proof.assumptions) == probe.startswith("table")


@pytest.mark.slow
@pytest.mark.parametrize("mcu", ["attiny3226", "atmega4809", "avr128da48"])
def test_a_secret_keeps_its_mark_on_a_stack_that_lies_over_mapped_flash(mcu, monkeypatch):
    """The proofs give a chip more RAM than it has, at addresses where it would show its flash."""
    (failure,) = proof_with(probes(mcu), "ntt", "branch_by_way_of_a_frame", monkeypatch).failures
    assert "decides a branch" in failure.detail
    assert not proof_with(probes(mcu), "ntt", "wiped", monkeypatch).failures


def test_the_aes_engine_must_be_reset(monkeypatch):
    (failure,) = proof_with(probes(XMEGA), "ntt", "engine_kept", monkeypatch).failures
    assert "left in the AES engine" in failure.detail
    assert not proof_with(probes(XMEGA), "ntt", "engine_reset", monkeypatch).failures


SMALL = Params(32, 7681, Binomial(2))
DECRYPT = r"(static int decrypt_body\(.*?\{\n)"


def test_a_branch_that_one_key_in_16_million_takes_is_found(tmp_path):
    rare = "    if (sk[0] == 1 && sk[1] == 2 && sk[2] == 3) return 5;\n"
    edited(tmp_path, SMALL, "fast", "_scheme.c", (DECRYPT, rf"\1{rare}"))
    (failure,) = failures(tmp_path, ProofPart.SECRETS).values()
    assert (failure.subject, failure.secrets) == ("decrypt", ("sk",))
    line = line_of(tmp_path, "_scheme.c", rare.strip())
    assert (failure.place.file, failure.place.line) == ("rlwe_scheme.c", line)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "suffix", "edit", "function", "reason"),
    [
        (
            SMALL,
            "_scheme.c",
            (DECRYPT, r"\1    return sk[0] & 1;\n"),
            "decrypt",
            "the result depends",
        ),
        (
            SMALL,
            "_scheme.c",
            (r"(static int encrypt_derand_body\(.*?\{\n)", r"\1    ct[0] = *msg; return -2;\n"),
            "encrypt_derand",
            "the public ct holds a secret after an error",
        ),
        (
            LEVELS["mlkem512"],
            "_scheme.c",
            (r"DECLASSIFY_BYTES\(rho[^\n]*", ""),
            "keypair_derand",
            "a secret decides",
        ),
        (
            LEVELS["mlkem512"],
            "_scheme.c",
            (r"io(, bytes, length\)\))", r"(uint8_t *)io + (flash_byte(key) & 1)\1"),
            "decaps_stream_P",
            "a callback starts with a secret",
        ),
    ],
)
def test_what_a_call_hands_out_is_checked(tmp_path, params, suffix, edit, function, reason):
    edited(tmp_path, params, "fast", suffix, edit)
    assert reason in failures(tmp_path, ProofPart.SECRETS, functions=[function])[function].detail
