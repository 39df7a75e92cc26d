"""Inputs that would give a wrong result with no error: they are read rightly, or refused."""

import base64
import hashlib
import subprocess
import textwrap
from pathlib import Path

import pytest

from codegen.host import logs
from rlwe_ref import mlkem
from rlwe_ref.mlkem import pke
from rlwe_ref.mlkem.auxiliary import encode_vector, h
from tests.command_line import refusal, run_cli

PARAMS, SEED = mlkem.LEVELS["mlkem512"], bytes(range(100, 164))
PK, _ = mlkem.keypair_derand(PARAMS, SEED)
(CT, SS), (NEWER, _) = (mlkem.encaps_derand(PARAMS, PK, bytes([m]) * 32) for m in (1, 2))
PSK = hashlib.sha256(b"a device").digest()
WITH_PSK = ("--psk", "psk", "--psk-id", "7")
SEAL = ("seal", "mlkem512", "--public", "pk", "--in", "msg", "--out", "-")
OPEN = ("open", "mlkem512", "--secret", "sk", "--in", "-", "--out", "-")
DECAPS = ("decaps", "mlkem512", "--secret", "sk", "--in", "ct", "--shared", "-")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in {"pk": PK, "sk": SEED, "ct": CT, "msg": b"hello", "psk": PSK}.items():
        Path(name).write_bytes(data)


C_BYTES = ", ".join(f"0x{byte:02x}" for byte in PSK)
PSK_FORMS = {
    "Notepad": (PSK.hex() + "\r\n").encode("utf-16"),
    "declaration": f"static const uint8_t psk[32] = {{{C_BYTES}}};\n".encode(),
    "rows": f"uint8_t psk[32] = {{\n{textwrap.fill(C_BYTES, 48)}\n}};\n".encode(),
    "setting": f"# node 7\nPSK={PSK.hex()}\n".encode(),
}


@pytest.mark.parametrize("form", PSK_FORMS)
def test_a_psk_is_read_as_a_key_is(form):
    Path("psk").write_bytes(PSK_FORMS[form])
    sealed = run_cli(*SEAL, *WITH_PSK).data
    Path("psk").write_bytes(PSK)
    assert run_cli(*OPEN, *WITH_PSK, stdin=sealed) == (0, b"hello", "")


@pytest.mark.parametrize("size", [32, 48])
def test_a_raw_psk_may_end_as_a_line_does(size):
    Path("psk").write_bytes(psk := (PSK * 2)[: size - 1] + b"\n")
    sealed = run_cli(*SEAL, *WITH_PSK).data
    Path("psk").write_text(psk.hex())
    assert run_cli(*OPEN, *WITH_PSK, stdin=sealed).data == b"hello"


NO_PSKS = {
    "line break": (PSK + b"\n", "line break"),
    "Windows line break": (PSK + b"\r\n", "line break"),
    "byte-order mark": (b"\xef\xbb\xbf" + PSK, "byte-order mark"),
    "base64": (base64.encodebytes(PSK), "base64"),
    "lost digit": (PSK.hex()[1:].encode(), "spells no PSK"),
    "lost digit in a row": (f"{PSK.hex()[1:]}\n{SS.hex()}\n".encode(), "damaged one on line 1"),
    "garbled": (f"{PSK.hex()}{SS.hex()[:20]}?{SS.hex()[21:]}".encode(), "spells no PSK"),
    "password": (b"correct horse battery staple, twice over\n", "spells no PSK"),
    "Greek password": ("ένα πολύ μακρύ συνθηματικό".encode(), "spells no PSK"),
    "public key": (PK, "key of the pair"),
    "public key as hex": (PK.hex().encode(), "key of the pair"),
}


@pytest.mark.parametrize("case", NO_PSKS)
def test_what_spells_no_psk_is_refused(case):
    sealed = run_cli(*SEAL, *WITH_PSK).data
    data, phrase = NO_PSKS[case]
    Path("psk").write_bytes(data)
    assert phrase in refusal(*SEAL, *WITH_PSK)
    assert phrase in refusal(*OPEN, *WITH_PSK, stdin=sealed)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [(f"pk: {PK.hex()}", "key of the pair"), (f"{PSK.hex()}?{SS.hex()[1:]}", "holds more hex")],
    ids=["public key", "half of one"],
)
def test_nor_is_every_value_in_a_text_a_psk(text, phrase):
    Path("psk").write_text(text)
    result = run_cli(*SEAL, *WITH_PSK)
    assert (result.status, result.data, phrase in result.err) == (2, b"", True)


LATER = NEWER.hex()
DAMAGED = {
    "lost digit": f"ct: {LATER[1:]}\n",
    "lost byte": f"ct: {LATER[2:]}\n",
    "extra digit": f"ct: 0{LATER}\n",
    "garbled": f"ct: {LATER[:700]}?{LATER[701:]}\n",
    "cut by a reset": f"ct: {LATER[:40]}\nready\n",
    "cut by the log's end": f"ct: {LATER[:6]}",
    "another label": f"again {LATER[1:]}\n",
    "spaced": f"ct: {NEWER.hex(' ')[1:]}\n",
}


@pytest.mark.parametrize("case", DAMAGED)
def test_a_damaged_value_does_not_let_an_older_one_pass(case):
    Path("ct").write_text(f"ready\nct: {CT.hex()}\nready\n{DAMAGED[case]}")
    assert "on line 2, and what may be a damaged one on line 4" in refusal(*DECAPS)
    assert run_cli(*DECAPS, "--line", 2).data == SS


def test_nor_does_a_damaged_sealed_message_or_a_wrapped_value():
    line = run_cli(*SEAL, "--hex").out
    assert "damaged one on line 2" in refusal(*OPEN, stdin=(line + line[1:]).encode())
    Path("ct").write_text("ct:\n".join(textwrap.fill(x, 64) + "\n" for x in (CT.hex(), LATER[64:])))
    assert "on line 1-24, and what may be a damaged one on line 26" in refusal(*DECAPS)


@pytest.mark.parametrize(("label", "width"), [("ct: ", 64), ("", 2)])
def test_nor_does_a_value_whose_lines_are_each_too_short_to_notice(label, width):
    values = (label + textwrap.fill(digits, width) for digits in (CT.hex(), LATER[:900]))
    Path("ct").write_text("\nready\n".join(values) + "\n")
    assert "what may be a damaged one" in refusal(*DECAPS)


def test_other_values_and_the_tail_of_an_earlier_one_are_passed_over():
    lines = [
        LATER[900:],
        CT.hex(),
        "done",
        SS.hex(),
        "key",
        PK.hex(),
        "build 0123456789abcdef01",
        "21",
    ]
    Path("ct").write_text("\n".join(lines) + "\n")
    assert run_cli(*DECAPS).data == SS


@pytest.mark.parametrize("options", ["-x", "-An -x", "-An -tx4", "-tx8", "-An -w2 -x"])
def test_a_dump_in_swapped_words_is_refused(options):
    dump = subprocess.run(["od", "-v", *options.split(), "ct"], capture_output=True, check=True)
    Path("ct").write_bytes(dump.stdout)
    assert "`od -x` swaps" in refusal(*DECAPS)


@pytest.mark.parametrize("options", ["-tx1", "-An -tx1"])
def test_a_dump_in_bytes_is_read(options):
    dump = subprocess.run(["od", "-v", *options.split(), "ct"], capture_output=True, check=True)
    Path("ct").write_bytes(dump.stdout)
    assert run_cli(*DECAPS).data == SS


def test_a_table_of_readings_is_no_key_and_is_not_searched(monkeypatch):
    Path("sk").write_text("count\n" + "".join(f"{10_000_000 + 7 * i}\n" for i in range(16)))
    assert "has 64 or 1632" in refusal(*DECAPS)

    searched, search = [], logs._stretches
    monkeypatch.setattr(logs, "_stretches", lambda *line: searched.append(line) or search(*line))
    table = "".join(f"{i},{i % 97},{i % 4001}\n" for i in range(60_000))
    Path("sk").write_text(table)
    assert "cut it down" in refusal(*DECAPS)
    Path("sk").write_text(f"{table}seed {SEED.hex()}\n")
    assert run_cli(*DECAPS).data == SS
    assert len(searched) < 10


def test_a_key_whose_secret_vector_is_zero_is_refused_for_that():
    noise = encode_vector(pke.noise(PARAMS.eta1, SEED[:32], i).ntt() for i in range(PARAMS.k))
    Path("pk").write_bytes(public_key := noise + PK[-32:])
    Path("sk").write_bytes(bytes(len(noise)) + public_key + h(public_key) + SEED[32:])
    for command in (SEAL, DECAPS, ("header", "mlkem512", "--public", "pk", "--out", "-")):
        assert "its secret vector is zero" in refusal(*command)


LABELLED = ("cbd512", "--label", "site 7 -----BEGIN é-----")
ENCRYPT = ("--public", "p", "--in", "-", "--out", "-")


def test_a_labelled_key_names_its_set_and_label():
    run_cli("keygen", *LABELLED, "--public", "p", "--secret", "s")
    assert Path("p").read_text().startswith("Set: n = 512, q = 12289, noise binomial, k = 8\nLabel")
    Path("p").write_text(Path("p").read_text(), encoding="utf-16", newline="\r\n")
    sent = run_cli("encrypt", *LABELLED, *ENCRYPT, stdin=SEED).data
    assert run_cli("decrypt", *LABELLED, "--secret", "s", *ENCRYPT[2:], stdin=sent).data == SEED
    for chosen, phrase in (
        (("cbd512",), "give --label \"$(printf 'site 7"),
        (("cbd512", "--label", "site 8"), "another label"),
        (("rlwe512", *LABELLED[1:]), "give that set"),
    ):
        assert phrase in refusal("encrypt", *chosen, *ENCRYPT, stdin=SEED)
        assert phrase in refusal("header", *chosen, "--secret", "s", "--out", "-")
    assert "give the public key" in refusal("header", *LABELLED, "--public", "s", "--out", "-")
    assert "RING-LWE PUBLIC KEY" in refusal(*SEAL[:2], *ENCRYPT)


def test_a_labelled_key_is_raw_or_hex_on_request_and_any_key_is_pem():
    def public_key(*options):
        return run_cli("keygen", *options, "--public", "-", "--secret", "/dev/null").data

    assert len(public_key(*LABELLED, "--raw")) == len(public_key("cbd512")) == 896
    assert len(bytes.fromhex(public_key(*LABELLED, "--hex").decode())) == 896
    Path("p").write_bytes(public_key("cbd512", "--pem"))
    assert "give --label 'rlwe-avr'" in refusal("encrypt", *LABELLED, *ENCRYPT, stdin=SEED)
