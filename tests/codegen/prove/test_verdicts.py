"""The proofs of the verdicts hold for what is generated, and refuse each edit that breaks one."""

import json

import pytest

from codegen.prove.findings import ProofPart
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from rlwe_ref.mlkem import LEVELS
from tests.command_line import run_cli
from tests.engines import prove
from tests.proofs import edited, failures, line_of
from tests.simulated import MEGA, XMEGA, folder_of
from tests.tiers import tiered

PARAMS = LEVELS["mlkem512"]
SCHEME, HPKE, BYTES, PORTABLE = "_scheme.c", "_hpke.c", "_bytes.S", "_portable.c"
slow = pytest.mark.slow


def refusal(folder, function, **options):
    (finding,) = failures(folder, ProofPart.VERDICTS, functions=[function], **options).values()
    return finding


def test_xor_in_the_tags_comparison_gives_status_1_and_a_forgery(tmp_path):
    edited(tmp_path, PARAMS, "fast", HPKE, (r"differences \|= \*ours", "differences ^= *ours"))
    result = run_cli("prove", tmp_path, "--only", "verdicts", "--function", "open", "--json")
    (finding,) = json.loads(result.out)["parts"]["verdicts"]["findings"]
    assert (result.status, finding["proven"]) == (1, False)
    assert finding["place"]["line"] == line_of(tmp_path, HPKE, "differences ^= *ours")
    cancelling = 0
    for difference in finding["failing_input"]["their XOR"]:
        assert difference
        cancelling ^= difference
    assert cancelling == 0


@pytest.mark.slow
def test_xor_in_the_ciphertexts_comparison_is_refused_at_its_line(tmp_path):
    edited(tmp_path, PARAMS, "fast", BYTES, (r"or      difference", "eor difference"))
    finding = refusal(tmp_path, "decaps")
    assert finding.detail.startswith("ss is not J(z || c) although c' and c differ, in bytes")
    assert finding.place.function == "mlkem512_compare"
    assert len(finding.failing_input["bytes that differ"]) > 1


# The function, the file, the edit, and a part of the reason.
FAULTS = {
    "a short loop over the tag": (
        "open", HPKE, r"(i = MLKEM512_TAGBYTES; i !=) 0", r"\1 1", "in byte 15"
    ),
    "a verdict that ignores a bit": (
        "open", HPKE, r"(\*theirs\+\+;\s+uint8_t verdict = \(uint8_t\)\(\()differences",
        r"\1(differences & 0x7f)", "it accepts although",
    ),
    "a short length of the aad": (
        "open", HPKE, r"c->aad, c->aad_len\);\s+uint8_t", "c->aad, (uint8_t)c->aad_len); uint8_t",
        "without having computed the standard's tag",
    ),
    "a replay": ("open", HPKE, r"number >= next", "number + 1 >= next", "the receiver is past"),
    "a forgery's text left behind": (
        "open", HPKE, r"clear\(c.out, c.len\);", ";", "leaves the output unzeroed"
    ),
    "a number that is used twice": (
        "seal", HPKE, r"next = c->number \+ 1", "next = c->number | 1", "does not move on"
    ),
    "a nonce without the number's top": (
        "seal", HPKE, r"uint32_t number = c->number", "uint32_t number = c->number & 0xffffff",
        "is not the standard's",
    ),
    "a short loop over the hash": (
        "check_secret_key_P", SCHEME, r"i < SEED_BYTES(; i\+\+\)\s+bad)", r"i < 31\1", "in byte 31"
    ),
    "a sum of the hashes' differences": (
        "check_secret_key", SCHEME, r"bad \|= hash", "bad += hash", "it accepts the key"
    ),
    "a row that is compared in part": (
        "decaps_P", SCHEME, r"ct \+ i \* U_BYTES, ROW_BYTES\(i\)", "ct + i * U_BYTES, V_BYTES",
        "c' and c differ",
    ),
    "a row's verdict that replaces the earlier ones": (
        "decaps", BYTES, r"    or      r0, difference", "    mov r0, difference", "c' and c differ"
    ),
    "a difference that starts as anything": (
        "decaps", SCHEME, r"work->difference = 0;", "", "ss is not K'"
    ),
    "a mask of the lowest bit": (
        "decaps_stream_P", BYTES, r"neg     mask", "lsr mask", "ss is not J(z || c)"
    ),
    "a short choice": (
        "decaps_stream_P", SCHEME, r"ss, rejection, SEED_BYTES", "ss, rejection, 31",
        "ss is not J(z || c)",
    ),
    "a row left out of the second hash": (
        "decaps_stream_P", SCHEME, r"bytes, ROW_BYTES\(row\)\);", "bytes, row < K ? U_BYTES : 0);",
        "without having computed J(z || c')",
    ),
    "a short comparison with the summary's hash": (
        "encaps_stream_derand", SCHEME, r"summary->hash, SEED_BYTES\);", "summary->hash, 28);",
        "v leaves although H(pk) and the summary's hash differ",
    ),
    "a run whose range is forgotten": (
        "encaps_stream_derand", SCHEME, r">bad \|= mlkem512_decode", ">bad = mlkem512_decode",
        "v leaves under a malformed key",
    ),
    "a public key that is hashed without rho": (
        "decaps_stream", SCHEME, r"mlkem512_keccak_absorb\(sponge, work->rho, SEED_BYTES\);", "",
        "ss is not K'",
    ),
    "a re-encryption that is hashed without v": (
        "decaps_stream", SCHEME, r"mlkem512_keccak_absorb\(sponge, v, V_BYTES\);", "",
        "without having computed J(z || c')",
    ),
    "a comparison that stops early, in C": (
        "decaps", PORTABLE, r"while \(length--\) \{\s+so_far", "while (--length) { so_far",
        "c' and c differ",
    ),
}  # fmt: skip
NAMES = [(name,) for name in FAULTS]


@pytest.mark.parametrize(("fault",), tiered(NAMES, slow=NAMES[::2]))
def test_a_fault_is_refused(tmp_path, fault):
    function, suffix, old, new, reason = FAULTS[fault]
    edited(tmp_path, PARAMS, "portable" if suffix == PORTABLE else "fast", suffix, (old, new))
    assert reason in refusal(tmp_path, function).detail


@slow
def test_another_right_comparison_is_accepted(tmp_path):
    subtracting = r"differences \|= \*ours\+\+ \^", "differences |= *ours++ -"
    edited(tmp_path, PARAMS, "fast", HPKE, subtracting)
    assert failures(tmp_path, ProofPart.VERDICTS, functions=["open"]) == {}


COMPILERS = {
    "Os": Compiler(),
    "O0": Compiler(flags=("-O0",)),
    "lto": Compiler(flags=("-flto", "-mrelax", "-mcall-prologues")),
    "gcc14": Compiler(str(unpacked_avr_gcc()), ("-O3", "-flto")),
}
IN_CI = [("mlkem768", "fast", MEGA, "Os"), ("mlkem512", "portable", "atmega2560", "gcc14")]
OTHER_BUILDS = [
    *((level, profile, MEGA, "Os") for level in LEVELS for profile in ("fast", "me", "portable")),
    ("mlkem512", "me", XMEGA, "O0"),
    ("mlkem512", "fast", "at90usb162", "Os"),
    ("mlkem512", "fast", "atmega4809", "lto"),
]
BUILDS = tiered(list(dict.fromkeys(IN_CI + OTHER_BUILDS)), slow=IN_CI)


@pytest.mark.parametrize(("level", "profile", "mcu", "compiler"), BUILDS)
def test_what_is_generated_is_proven(level, profile, mcu, compiler):
    folder = folder_of(LEVELS[level], profile)
    (proof,) = prove(folder, mcu, [ProofPart.VERDICTS], compiler=COMPILERS[compiler])
    assert proof.failures == []
    assert {finding.subject for finding in proof.findings} == {
        *("decaps", "decaps_P", "decaps_stream_P", "check_secret_key", "check_secret_key_P"),
        *("encaps_stream_derand", "decaps_stream", "seal", "open"),
    }
