"""Keys, headers and sealed files open for good. Never regenerate the samples beside this."""

import subprocess
from pathlib import Path

import pytest

from codegen import generate
from rlwe_ref import mldsa, mlkem, preset
from tests.command_line import run_cli

STORED, HEADERS = (Path(__file__).with_name(name) for name in ("mlkem_1", "key_headers"))
MESSAGE = b"A message sealed for good.\n"
PAIRS = {
    **{level: (level, "public.pem", "secret.pem") for level in mlkem.LEVELS},
    **dict.fromkeys(("raw", "hex"), ("mlkem768", "public.key", "secret.key")),
}


@pytest.mark.parametrize("name", PAIRS)
def test_stored_pairs_open_what_was_sealed_then_and_what_is_sealed_today(name):
    (level, public, secret), folder = PAIRS[name], STORED / name
    streams = ("--in", "-", "--out", "-")
    fresh = run_cli("seal", level, "--public", folder / public, *streams, stdin=MESSAGE).data
    for sealed in ((folder / "base.sealed").read_bytes(), fresh):
        opened = run_cli("open", level, "--secret", folder / secret, *streams, stdin=sealed)
        assert opened.data == MESSAGE


def test_a_message_sealed_with_a_psk(monkeypatch):
    monkeypatch.chdir(STORED / "mlkem768")
    options = ("--info", "Zähler", "--psk", "psk.bin", "--psk-id", "node 7")
    files = ("--secret", "secret.pem", "--in", "psk.sealed", "--out", "-")
    assert run_cli("open", "mlkem768", *files, *options) == (0, MESSAGE, "")


@pytest.mark.parametrize("name", ["password", "line_break", "setting"])
def test_a_message_sealed_with_every_byte_of_a_psks_file(name, monkeypatch):
    monkeypatch.chdir(STORED.with_name("psk_files"))
    files = ("--secret", STORED / "mlkem512" / "secret.pem", "--in", f"{name}.sealed", "--out", "-")
    result = run_cli("open", "mlkem512", *files, "--psk", f"{name}.psk", "--psk-id", "7")
    assert (result.status, result.data, "every byte of" in result.err) == (0, MESSAGE, True)


def test_a_labelled_ring_lwe_pair(monkeypatch):
    monkeypatch.chdir(STORED.with_name("labelled_keys"))
    chosen, streams = ("cbd512", "--label", "Zähler 7"), ("--in", "-", "--out", "-")
    message = MESSAGE.ljust(64)
    fresh = run_cli("encrypt", *chosen, "--public", "public.pem", *streams, stdin=message).data
    for sent in (Path("ciphertext.hex").read_bytes(), fresh):
        received = run_cli("decrypt", *chosen, "--secret", "secret.pem", *streams, stdin=sent)
        assert received.data == message


def test_a_pair_with_a_wide_modulus(monkeypatch):
    monkeypatch.chdir(STORED.with_name("wide_keys"))
    chosen, streams = ("--n", 64, "--q", 1048609, "--binomial", 4), ("--in", "-", "--out", "-")
    message = MESSAGE[:8]
    fresh = run_cli("encrypt", *chosen, "--public", "public.key", *streams, stdin=message).data
    for sent in (Path("ciphertext.hex").read_bytes(), fresh):
        received = run_cli("decrypt", *chosen, "--secret", "secret.key", *streams, stdin=sent)
        assert received.data == message


@pytest.mark.parametrize("level", mlkem.LEVELS)
def test_stored_ciphertexts(level, monkeypatch):
    monkeypatch.chdir(STORED / level)
    files = ("--secret", "secret.pem", "--in", "ciphertext.hex", "--shared", "-")
    assert run_cli("decaps", level, *files, "--hex").out == Path("shared.hex").read_text()


SIGNING = STORED.with_name("mldsa_1")
SIGNING_PAIRS = {
    **{level: (level, "public.pem", "secret.pem") for level in mldsa.LEVELS},
    **dict.fromkeys(("raw", "hex"), ("mldsa44", "public.key", "secret.key")),
}


@pytest.mark.parametrize("name", SIGNING_PAIRS)
def test_stored_pairs_check_what_was_signed_then_and_what_is_signed_today(name, monkeypatch):
    level, public, secret = SIGNING_PAIRS[name]
    monkeypatch.chdir(SIGNING / name)
    signed = (level, "--in", SIGNING / "message.bin", "--context", "Zähler")
    fresh = run_cli("sign", *signed, "--secret", secret, "--out", "-").data
    for signature in (Path("message.sig").read_bytes(), fresh):
        checked = run_cli("check", *signed, "--public", public, "--signature", "-", stdin=signature)
        assert checked == (0, b"", "")


def build(folder, headers, source):
    """For this computer, where a key in flash is an ordinary array."""
    includes = "".join(f'#include "{header}"\n' for header in headers)
    (folder / "app.c").write_text(f"#include <string.h>\n{includes}{source}")
    command = ["gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-o", folder / "app"]
    return subprocess.run([*command, *folder.glob("*.c")], capture_output=True, text=True)


KEM_PROGRAM = """
static uint8_t ct[MLKEM512_CIPHERTEXTBYTES], seed[32] = {1}, sent[32], got[32], streamed[32];
static size_t written, taken;
static int put(void *io, const uint8_t *from, size_t n)
{ (void)io; memcpy(ct + written, from, n); written += n; return 0; }
static int take(void *io, uint8_t *to, size_t n)
{ (void)io; memcpy(to, ct + taken, n); taken += n; return 0; }
int main(void)
{
    return mlkem512_encaps_stream_derand_P(put, 0, sent, &mlkem512_prepared_public_key, seed)
        || mlkem512_decaps_P(got, ct, mlkem512_secret_key) || memcmp(sent, got, 32)
        || mlkem512_encaps_derand_P(ct, sent, mlkem512_public_key, seed)
        || mlkem512_decaps_stream_P(streamed, take, 0, &mlkem512_prepared_secret_key)
        || memcmp(sent, streamed, 32);
}
"""
SIGNING_PROGRAM = """
static uint8_t sig[MLDSA44_SIGNATUREBYTES], seed[32] = {1}, msg[5] = {1};
int main(void)
{
    return mldsa44_sign_derand_P(sig, msg, 5, 0, 0, mldsa44_secret_key, seed)
        || mldsa44_verify_P(sig, msg, 5, 0, 0, mldsa44_public_key);
}
"""
RING_PROGRAM = """
static uint8_t ct[RLWE_CIPHERTEXTBYTES], seed[16] = {1}, sent[32] = "hello", got[32];
int main(void)
{
    return rlwe_encrypt_derand_P(ct, sent, rlwe_public_key, seed)
        || rlwe_decrypt_P(got, ct, rlwe_secret_key) || memcmp(sent, got, 32);
}
"""


def test_stored_ml_kem_headers_work_with_todays_sources(tmp_path):
    generate(mlkem.LEVELS["mlkem512"], tmp_path, profile="portable")
    headers = [STORED / "mlkem512" / f"{kind}_key.h" for kind in ("public", "secret")]
    assert build(tmp_path, ["mlkem512.h", *headers], KEM_PROGRAM).stderr == ""
    assert subprocess.run(tmp_path / "app").returncode == 0


def test_stored_ml_dsa_headers_work_with_todays_sources(tmp_path):
    generate(mldsa.LEVELS["mldsa44"], tmp_path, profile="portable")
    headers = [SIGNING / "mldsa44" / f"{kind}_key.h" for kind in ("public", "secret")]
    assert build(tmp_path, ["mldsa44.h", *headers], SIGNING_PROGRAM).stderr == ""
    assert subprocess.run(tmp_path / "app").returncode == 0


@pytest.mark.parametrize("public", ["first_public.h", "labelled_public.h"])
def test_stored_ring_lwe_headers_work_with_todays_sources(public, tmp_path):
    generate(preset("rlwe256", label="acme"), tmp_path, profile="portable")
    headers = ["rlwe.h", HEADERS / public, HEADERS / "first_secret.h"]
    assert build(tmp_path, headers, RING_PROGRAM).stderr == ""
    assert subprocess.run(tmp_path / "app").returncode == 0


def test_a_stored_header_still_tells_another_label(tmp_path):
    generate(preset("rlwe256", label="Acme"), tmp_path, profile="portable")
    result = build(tmp_path, ["rlwe.h", HEADERS / "labelled_public.h"], "int main(void) {}")
    assert "the label 'acme'" in result.stderr
