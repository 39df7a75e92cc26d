"""`sign` and `check`, with the keys and signatures of another library and of the model."""

import base64
import tracemalloc
from pathlib import Path

import pytest
from Crypto.IO import PKCS8
from Crypto.Util.asn1 import DerOctetString, DerSequence
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import mldsa as theirs

from rlwe_ref import mldsa
from rlwe_ref.pem import to_pem
from tests.command_line import refusal, run_cli

SEED, MESSAGE = bytes(range(200, 232)), b"valve 3 open\r\n"
PARAMS = mldsa.LEVELS["mldsa44"]
PUBLIC, EXPANDED = mldsa.keypair_derand(PARAMS, SEED)
SIGNATURE = mldsa.sign_derand(PARAMS, MESSAGE, EXPANDED, bytes(32))
SIGN = "sign mldsa44 --secret sk --in message --out -"
CHECK = "check mldsa44 --public pk --in message --signature sig"


def private_der(seed=SEED, expanded=EXPANDED, arc="3.17"):
    """With both parts, this is the form that OpenSSL writes by default."""
    if seed and expanded:
        inner = DerSequence([DerOctetString(seed), DerOctetString(expanded)])
    else:
        inner = DerOctetString(seed, implicit=0) if seed else DerOctetString(expanded)
    return PKCS8.wrap(inner.encode(), f"2.16.840.1.101.3.4.{arc}", key_params=None)


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


def run(line, stdin=b""):
    return run_cli(*line.split(), stdin=stdin)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in {"pk": PUBLIC, "sk": SEED, "message": MESSAGE, "sig": SIGNATURE}.items():
        Path(name).write_bytes(data)


@pytest.mark.parametrize("level", mldsa.LEVELS)
def test_our_keys_and_signatures_serve_another_library(level):
    assert run(f"keygen {level} --pem --public p --secret s").status == 0
    public = forms.load_pem_public_key(Path("p").read_bytes())
    ours = run(f"sign {level} --secret s --in message --context Zähler --out -").data
    public.verify(ours, MESSAGE, "Zähler".encode())
    signature = forms.load_pem_private_key(Path("s").read_bytes(), None).sign(MESSAGE)
    line = f"check {level} --public p --in message --signature -"
    assert run(line, signature) == (0, b"", "")


@pytest.mark.parametrize("encoding", [forms.Encoding.PEM, forms.Encoding.DER])
@pytest.mark.parametrize("level", mldsa.LEVELS)
def test_another_librarys_keys_and_signatures_serve_us(level, encoding):
    key = getattr(theirs, f"{level.upper()}PrivateKey").from_seed_bytes(SEED)
    public = key.public_key()
    secret = key.private_bytes(encoding, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    Path("sk").write_bytes(secret)
    Path("pk").write_bytes(public.public_bytes(encoding, forms.PublicFormat.SubjectPublicKeyInfo))
    Path("sig").write_bytes(key.sign(MESSAGE, b"c"))
    assert run(CHECK.replace("mldsa44", level) + " --context c") == (0, b"", "")
    public.verify(run(SIGN.replace("mldsa44", level)).data, MESSAGE)


BOTH = to_pem("PRIVATE KEY", private_der())
SECRET_FORMS = {
    "seed": SEED,
    "seed as hex": SEED.hex().encode(),
    "expanded": EXPANDED,
    "expanded in a log": b"boot\r\nSecret key:\r\n" + EXPANDED.hex().upper().encode() + b"\r\n",
    "expanded in DER": private_der(seed=None),
    "both in PEM": BOTH,
    "both in PEM, saved by Windows": BOTH.decode().replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", SECRET_FORMS)
def test_every_form_of_a_secret_key_signs_and_gives_one_header(form):
    header = run("header mldsa44 --secret sk --out -").data
    Path("sk").write_bytes(SECRET_FORMS[form])
    mldsa.verify(PARAMS, run(SIGN).data, MESSAGE, PUBLIC)
    assert run("header mldsa44 --secret sk --out -").data == header


def test_keygen_writes_the_seed_and_keeps_it_private():
    run("keygen mldsa44 --public p --secret s")
    assert mldsa.keypair_derand(PARAMS, Path("s").read_bytes())[0] == Path("p").read_bytes()
    assert Path("s").stat().st_mode & 0o777 == 0o600


def test_signing_is_hedged():
    assert run(SIGN).data != run(SIGN).data


@pytest.mark.parametrize("message", [b"", b"00ff\n", b"\xef\xbb\xbfa\r\n", bytes(200_001)], ids=len)
def test_a_message_is_taken_as_it_is(message):
    signature = run(SIGN.replace("message", "-") + " --hex", message).data
    mldsa.verify(PARAMS, bytes.fromhex(signature.decode()), message, PUBLIC)
    Path("sig").write_bytes(signature)
    assert run(CHECK.replace("message", "-"), message).status == 0
    assert run(CHECK.replace("message", "-"), message + b"\n").status == 1


def test_a_large_message_takes_no_memory():
    run(SIGN), run(CHECK)  # which imports all that they need
    with Path("message").open("wb") as file:
        file.truncate(24 << 20)
    tracemalloc.start()
    try:
        Path("sig").write_bytes(run(SIGN).data)
        assert run(CHECK).status == 0
        assert tracemalloc.get_traced_memory()[1] < 2 << 20
    finally:
        tracemalloc.stop()


WRONG_SIGNATURES = {
    "challenge": (flipped(SIGNATURE, 0), "not for this key"),
    "z": (flipped(SIGNATURE, 100), "not for this key"),
    "hints": (SIGNATURE[:-1] + b"\xff", "not for this key"),
    "empty": (b"", "has 0 bytes"),
    "short": (SIGNATURE[:-1], "has 2419 bytes"),
    "long": (SIGNATURE + b"\0", "has 2421 bytes"),
    "huge": (bytes(2 << 20), "has over"),
    "another level": (SIGNATURE.ljust(3309, b"\1"), "a signature of mldsa65"),
    "short hex": (SIGNATURE[:-1].hex().encode(), "2419 bytes in hex"),
    "base64": (base64.b64encode(SIGNATURE), "base64"),
}


@pytest.mark.parametrize("kind", WRONG_SIGNATURES)
def test_any_wrong_signature_has_status_1(kind):
    signature, cause = WRONG_SIGNATURES[kind]
    Path("sig").write_bytes(signature)
    result = run(CHECK)
    assert (result.status, result.data) == (1, b"")
    assert cause in result.err


def test_another_context_or_key_has_status_1():
    assert run(CHECK).status == 0
    assert run(f"{CHECK} --context x").status == 1
    Path("pk").write_bytes(flipped(PUBLIC, 0))
    assert run(CHECK).status == 1


def test_a_signature_is_picked_from_a_log():
    Path("sig").write_text(f"hello\n{SIGNATURE.hex()}\n{flipped(SIGNATURE, 0).hex()}\n")
    assert "--line" in refusal(*CHECK.split())
    assert [run(f"{CHECK} --line {line}").status for line in (1, 2, 3)] == [1, 0, 1]


WRONG_KEYS = {
    "ML-KEM in DER": ("sk", private_der(SEED * 2, None, "4.2"), "cannot use a key of ML-KEM"),
    "ML-KEM's seed": ("sk", SEED * 2, "a secret key of mlkem512"),
    "ML-KEM's raw public key": ("pk", PUBLIC[:1184], "a public key of mlkem768"),
    "another level": ("sk", private_der(SEED, None, "3.18"), "give mldsa65 as the set"),
    "another level, raw": ("pk", (PUBLIC * 2)[:1952], "a public key of mldsa65"),
    "HashML-DSA": ("sk", private_der(SEED, None, "3.32"), "another algorithm"),
    "secret for public": ("pk", BOTH, "give the public key"),
    "public for secret": ("sk", PUBLIC, "give the secret key"),
    "parts of two keys": ("sk", private_der(flipped(SEED, 0)), "not from one seed"),
    "damaged tr": ("sk", flipped(EXPANDED, 64), "damaged"),
    "damaged s1": ("sk", flipped(EXPANDED, 128), "damaged"),
    "damaged t0": ("sk", flipped(EXPANDED, 2559), "damaged"),
    "erased seed": ("sk", b"\xff" * 32, "erased"),
    "password": ("sk", b"correct horse battery staple 123", "text"),
    "t1 of zeros": ("pk", PUBLIC[:-320] + bytes(320), "anyone could sign"),
}


@pytest.mark.parametrize("kind", WRONG_KEYS)
def test_a_wrong_key_has_status_2_and_its_cause(kind):
    name, key, cause = WRONG_KEYS[kind]
    Path(name).write_bytes(key)
    assert cause in refusal(*(SIGN if name == "sk" else CHECK).split())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("open mlkem768 --secret both --in sig --out -", "cannot use a key of ML-DSA"),
        ("open mlkem768 --secret sk --in sig --out -", "a secret key of mldsa44"),
        ("decrypt cbd512 --secret both --in sig --out -", "use `sign`"),
        ("seal mldsa44 --public pk --in message --out -", "`rlwe-avr sign`"),
        (SIGN.replace("mldsa44", "mlkem768"), "not for mlkem768"),
        (f"{SIGN} --context {'é' * 128}", "256 bytes"),
        (f"{CHECK} --context {'x' * 256}", "256 bytes"),
        (f"{CHECK}.missing", "cannot read the signature"),
        ("check mldsa44 --public pk --in . --signature sk", "cannot read the message"),
        ("check mldsa44 --public pk --in - --signature -", "only one input"),
        ("sign mldsa44 --secret sk --in message --out sig", "--force"),
        ("sign mldsa44 --secret sk --in message --out sk --force", "also an input"),
        ("sign mldsa44 --secret sk --in message --out message --force", "also an input"),
        ("sign mldsa44 --secret sk --in - --out message --force", "also an input"),
    ],
    ids=lambda value: value[:40],
)
def test_misuse_is_refused_and_nothing_is_lost(line, cause):
    Path("both").write_bytes(BOTH)
    assert cause in refusal(*line.split(), stdin=MESSAGE)
    kept = [Path(name).read_bytes() for name in ("sk", "message", "sig")]
    assert kept == [SEED, MESSAGE, SIGNATURE]


def test_the_longest_context():
    signature = run(f"{SIGN} --context {'x' * 255}").data
    mldsa.verify(PARAMS, signature, MESSAGE, PUBLIC, context=b"x" * 255)
