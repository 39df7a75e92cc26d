import base64
import os
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hpke as their_hpke
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.asymmetric import mlkem as theirs

from codegen import generate
from codegen.host.sealing import MAX_MESSAGE_BYTES
from rlwe_ref import mlkem, preset
from tests.command_line import refusal, run_cli

PARAMS, SEED = mlkem.LEVELS["mlkem768"], bytes(range(64))
PK, SK = mlkem.keypair_derand(PARAMS, SEED)
CT, SS = mlkem.encaps_derand(PARAMS, PK, bytes(range(32)))
FILES = {"pk": PK, "sk": SEED, "ct": CT, "msg": b"0011\n", "psk": bytes(range(200, 232))}
ENCAPS = ("encaps", "mlkem768", "--public", "pk", "--out", "c", "--shared", "s")
DECAPS = ("decaps", "mlkem768", "--secret", "sk", "--in", "ct", "--shared", "-")
SEAL = ("seal", "mlkem768", "--public", "pk", "--in", "msg", "--out", "sealed")
OPEN = ("open", "mlkem768", "--secret", "sk", "--in", "sealed", "--out")
OPTIONS = ("--info", "café", "--psk", "psk", "--psk-id", "node 7")
PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER
THEIR_KEY = theirs.MLKEM768PrivateKey.from_seed_bytes(SEED)


def secret_file(key, encoding, encryption=None):
    encryption = encryption or serialization.NoEncryption()
    return key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, encryption)


def public_file(key, encoding):
    return key.public_key().public_bytes(encoding, serialization.PublicFormat.SubjectPublicKeyInfo)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        Path(name).write_bytes(data)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("level", mlkem.LEVELS)
@pytest.mark.parametrize("form", [[], ["--hex"], ["--pem"]], ids=["raw", "hex", "pem"])
def test_round_trip(level, form):
    results = [
        run_cli("keygen", level, "--public", "p", "--secret", "k", *form),
        run_cli("encaps", level, "--public", "p", "--out", "c", "--shared", "s"),
        run_cli("decaps", level, "--secret", "k", "--in", "c", "--shared", "t"),
    ]
    assert len(Path("s").read_bytes()) == 32
    assert Path("s").read_bytes() == Path("t").read_bytes()
    assert {Path(name).stat().st_mode & 0o777 for name in "kst"} == {0o600}
    assert results == [(0, b"", "")] * 3


@pytest.mark.parametrize("bits", [768, 1024])
def test_keys_ciphertexts_and_messages_pass_both_ways_with_cryptography(bits):
    level, kem = f"mlkem{bits}", getattr(their_hpke.KEM, f"MLKEM{bits}")
    suite = their_hpke.Suite(kem, their_hpke.KDF.SHAKE256, their_hpke.AEAD.CHACHA20_POLY1305)
    run_cli("keygen", level, "--public", "p", "--secret", "k", "--pem")
    key = serialization.load_pem_private_key(Path("k").read_bytes(), None)
    assert Path("k").read_bytes() == secret_file(key, PEM)
    assert Path("p").read_bytes() == public_file(key, PEM)

    key = getattr(theirs, f"MLKEM{bits}PrivateKey").generate()
    Path("k").write_bytes(secret_file(key, DER))
    Path("p").write_bytes(public_file(key, DER))
    run_cli("encaps", level, "--public", "p", "--out", "c", "--shared", "s")
    assert key.decapsulate(Path("c").read_bytes()) == Path("s").read_bytes()
    shared, ciphertext = key.public_key().encapsulate()
    piped = ("--secret", "k", "--in", "-")
    assert run_cli("decaps", level, *piped, "--shared", "-", stdin=ciphertext) == (0, shared, "")

    sealed = run_cli("seal", level, "--public", "p", "--in", "msg", "--out", "-", "--info", "i")
    assert suite.decrypt(sealed.data, key, info=b"i") == FILES["msg"]
    sealed = suite.encrypt(b"back", key.public_key(), info=b"i")
    assert run_cli("open", level, *piped, "--out", "-", "--info", "i", stdin=sealed).data == b"back"


SECRET_PEM = secret_file(THEIR_KEY, PEM).decode()
SECRET_FORMS = {
    "expanded": SK,
    "hex": SEED.hex(" ").encode(),
    "expanded hex": SK.hex().encode("utf-16"),
    "hex of DER": secret_file(THEIR_KEY, DER).hex().encode(),
    "Notepad": SECRET_PEM.replace("\n", "\r\n").encode("utf-16"),
    "marked": SECRET_PEM.rstrip().encode("utf-8-sig"),
    "indented": ("key: |\n" + SECRET_PEM).replace("\n", "\n    ").encode(),
    "JSON": ('{"key": "' + SECRET_PEM.replace("\n", "\\n") + '"}').encode(),
    "one line": SECRET_PEM.replace("\n", " ").encode(),
    "both keys": public_file(THEIR_KEY, PEM) + SECRET_PEM.encode(),
    "log": f"ready\npk {PK.hex()}\nsk {SK.hex()}\n".encode(),
}


@pytest.mark.parametrize("form", SECRET_FORMS)
def test_secret_keys_as_people_save_them(form):
    Path("sk").write_bytes(SECRET_FORMS[form])
    assert run_cli(*DECAPS).data == SS


OTHER_LEVEL = theirs.MLKEM1024PrivateKey.from_seed_bytes(SEED)
LOCKED = serialization.BestAvailableEncryption(b"password")
BAD_KEYS = {
    "level": ("pk", OTHER_LEVEL.public_key().public_bytes_raw(), "public key of mlkem1024"),
    "level in PEM": ("sk", secret_file(OTHER_LEVEL, PEM), "give mlkem1024 as the set"),
    "Ring-LWE": ("pk", PK[: preset("rlwe256").public_key_bytes], "public key of rlwe256"),
    "seed for public": ("pk", SEED, "give the public key"),
    "secret for public": ("pk", SECRET_PEM.encode(), "a secret key of mlkem768; give the public"),
    "start of a secret": ("pk", SK[: len(PK)], "start of a secret key"),
    "public for secret": ("sk", PK, "give the secret key"),
    "public in DER": ("sk", public_file(THEIR_KEY, DER), "a public key of mlkem768"),
    "modulus": ("pk", b"\x01\xdd" + PK[2:], "coefficient >= q"),
    "damaged s": ("sk", bytes([SK[0] ^ 1]) + SK[1:], "does not match its own public key"),
    "a shared secret's hex": ("sk", SS.hex().encode(), "is text"),
    "erased": ("sk", b"\xff" * 64, "every byte"),
    "cut PEM": ("sk", SECRET_PEM[:100].encode(), "no END line"),
    "cut DER": ("pk", public_file(THEIR_KEY, DER)[:-1], "starts as DER"),
    "two keys": ("sk", 2 * SECRET_PEM.encode(), "lines 1, 5"),
    "encrypted": ("sk", secret_file(THEIR_KEY, PEM, LOCKED), "openssl pkey"),
    "algorithm": ("sk", secret_file(ed25519.Ed25519PrivateKey.generate(), PEM), "1.3.101.112"),
}


@pytest.mark.parametrize("case", BAD_KEYS)
def test_bad_keys_are_named(case):
    name, data, phrase = BAD_KEYS[case]
    Path(name).write_bytes(data)
    assert phrase in refusal(*(ENCAPS if name == "pk" else DECAPS))
    assert contents().keys() == FILES.keys()


def test_the_wrong_command_names_the_right_one():
    assert "`rlwe-avr seal`" in refusal("encrypt", *SEAL[1:])
    assert "`rlwe-avr decaps`" in refusal("decrypt", *OPEN[1:], "-")
    assert "`rlwe-avr encrypt`" in refusal("seal", "cbd512", *SEAL[2:])
    Path("pk").write_bytes(public_file(THEIR_KEY, PEM))
    assert "public key of mlkem768; use `encaps`" in refusal("encrypt", "cbd512", *SEAL[2:])


@pytest.mark.parametrize(
    ("out", "shared"), [("ct", "s"), ("c", "sk"), ("c", "./c"), ("no/c", "s"), ("/dev/full", "s")]
)
def test_encaps_writes_both_files_or_neither(out, shared):
    refusal(*ENCAPS[:4], "--out", out, "--shared", shared)
    assert contents() == FILES


@pytest.mark.parametrize("message", [b"", b"0011\n", bytes(range(256)) * 5000], ids=len)
def test_seal_takes_any_bytes_as_they_are(message):
    Path("msg").write_bytes(message)
    assert run_cli(*SEAL, *OPTIONS) == (0, b"", "")
    assert run_cli(*OPEN, "-", *OPTIONS) == (0, message, "")


def test_a_sealed_message_opens_from_hex_and_from_a_log():
    line = run_cli(*SEAL[:-1], "-", "--hex").out
    for text, option in ((line, ()), (f"12:34:56 {line}", ()), (line * 2, ("--line", 2))):
        Path("sealed").write_text(text, encoding="utf-16")
        assert run_cli(*OPEN, "-", *option).data == FILES["msg"]
    assert "lines 1, 2" in refusal(*OPEN, "-")


def test_whatever_differs_fails_with_status_1_and_writes_nothing():
    run_cli(*SEAL, *OPTIONS)
    sealed = Path("sealed").read_bytes()
    flipped = [sealed[:i] + bytes([sealed[i] ^ 1]) + sealed[i + 1 :] for i in (0, len(CT), -2)]
    cases = [(data, OPTIONS) for data in (*flipped, sealed[:-1], sealed[:9], sealed + b"\n")]
    cases += [(sealed, other) for other in (OPTIONS[:2], OPTIONS[2:], (*OPTIONS[:-1], "node 8"))]
    for data, options in cases:
        Path("sealed").write_bytes(data)
        result = run_cli(*OPEN, "out", *options)
        assert (result.status, result.err.count("\n"), Path("out").exists()) == (1, 1, False)


def test_text_of_a_ciphertexts_size_is_not_decapsulated():
    Path("ct").write_text(CT.hex()[: len(CT)])
    assert "is text" in refusal(*DECAPS)


def test_a_psk_is_raw_or_hex():
    run_cli(*SEAL, *OPTIONS)
    assert "also an input" in refusal(*OPEN, "psk", "--force", *OPTIONS)
    Path("psk").write_text(FILES["psk"].hex() + "\r\n")
    assert "32 bytes of hex" in run_cli(*OPEN, "-", *OPTIONS).err
    assert "give both" in refusal(*OPEN, "-", *OPTIONS[:4])
    for data, phrase in (
        (b"", "is empty"),
        (FILES["psk"][:31], "at least 32"),
        (bytes(32), "every byte"),
    ):
        Path("psk").write_bytes(data)
        assert phrase in refusal(*OPEN, "-", *OPTIONS)


def test_a_file_beyond_the_limit_is_refused_by_its_size():
    for name, command in (("msg", SEAL), ("sealed", (*OPEN, "-"))):
        Path(name).touch()
        os.truncate(name, 2 * MAX_MESSAGE_BYTES)
        assert "64 MiB" in refusal(*command)


def compiled(source, *flags):
    Path("app.c").write_text(source)
    build = ["avr-gcc", "-mmcu=atmega328p", "-Os", "-Wall", "-Wextra", "-Werror", "app.c"]
    return subprocess.run([*build, *flags], capture_output=True, text=True)


def test_a_header_holds_both_forms_and_only_the_used_one_takes_flash():
    generate(PARAMS, "lib", profile="portable")
    assert run_cli("header", "mlkem768", "--public", "pk", "--out", "p.h") == (0, b"", "")
    assert run_cli("header", "mlkem768", "--secret", "sk", "--out", "s.h") == (0, b"", "")
    assert Path("s.h").stat().st_mode & 0o777 == 0o600
    for name, key in {
        "public_key": PK,
        "secret_key": SK,
        "prepared_public_key": mlkem.prepare_public_key(PARAMS, PK),
        "prepared_secret_key": mlkem.prepare_secret_key(PARAMS, SK),
    }.items():
        main = f"const void *volatile key; int main(void) {{ key = &mlkem768_{name}; }}"
        assert compiled(f'#include "p.h"\n#include "s.h"\n{main}\n', "-Ilib").stderr == ""
        subprocess.run(["avr-objcopy", "-j.text", "-Obinary", "a.out", "flash"], check=True)
        assert key in Path("flash").read_bytes()
        assert Path("flash").stat().st_size < len(key) + 200
    assert "either" in refusal("header", "mlkem768", "--out", "h")


@pytest.mark.parametrize(
    ("folder", "key", "phrase"),
    [
        ("cbd512 --label acme", "cbd512 --label Acme", "the label '"),
        ("cbd512", 'cbd512 --label "??/*é', "another label"),
        ("cbd512", "rlwe512", "another parameter set"),
        ("mlkem768", "mlkem1024", "another parameter set"),
        ("cbd512 --aes 128", "cbd512", None),
    ],
)
def test_a_header_for_another_set_or_label_stops_the_build_in_either_order(folder, key, phrase):
    run_cli("generate", *folder.split(), "--prefix", "p", "--profile", "portable", "--out", "lib")
    run_cli("keygen", *key.split(), "--public", "p", "--secret", "k")
    run_cli("header", *key.split(), "--public", "p", "--prefix", "p", "--out", "key.h")
    for first, second in (("p.h", "key.h"), ("key.h", "p.h")):
        result = compiled(f'#include "{first}"\n#include "{second}"\n', "-Ilib", "-fsyntax-only")
        assert phrase in result.stderr if phrase else result.stderr == ""


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
@pytest.mark.parametrize(("name", "command"), [("pk", ENCAPS), ("sk", DECAPS), ("ct", DECAPS)])
def test_base64_is_not_called_bad_hex(name, command, encode):
    Path(name).write_bytes(encode(FILES[name]))
    assert "it looks like base64" in refusal(*command)
