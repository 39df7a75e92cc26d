"""The model's time depends on what it computes with, so it is never shown a secret."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from Crypto.IO import PKCS8
from Crypto.Util.asn1 import DerOctetString, DerSequence

import rlwe_ref
from rlwe_ref import hpke, mldsa, mlkem
from rlwe_ref.mlkem import pke
from rlwe_ref.pem import to_pem
from tests.command_line import run_cli

SEED = bytes(range(100, 164))
MODEL = Path(rlwe_ref.__file__).parent
ARITHMETIC = {
    str(MODEL / f"{name}.py")
    for name in ("mlkem/kem", "mlkem/pke", "mlkem/auxiliary", "ring", "ntt", "packing")
} | {str(path) for path in MODEL.glob("mldsa/*.py") if path.stem != "stored"}


@contextmanager
def model_that_refuses(monkeypatch, *secrets):
    """Its secret paths raise, and so does any of its arithmetic that is handed a secret."""

    def refuse(*_):
        pytest.fail("the model was asked to compute with a secret")

    def watch(frame, *_):
        if frame.f_code.co_filename in ARITHMETIC:
            for value in frame.f_locals.values():
                if isinstance(value, bytes) and any(secret in value for secret in secrets):
                    refuse()

    for name in ("keygen", "encrypt", "encrypt_with", "decrypt", "noisy_message", "noise"):
        monkeypatch.setattr(pke, name, refuse)
    previous = sys.gettrace()
    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(previous)


def forms(arc, seed, expanded):
    identifier = f"2.16.840.1.101.3.4.{arc}"
    both = DerSequence([DerOctetString(seed), DerOctetString(expanded)])
    choices = (DerOctetString(seed, implicit=0), DerOctetString(expanded), both)
    ders = [PKCS8.wrap(choice.encode(), identifier, key_params=None) for choice in choices]
    return [seed, expanded, ders[1], *(to_pem("PRIVATE KEY", der) for der in ders)]


@pytest.mark.parametrize("level", mlkem.LEVELS)
def test_no_command_and_no_gateway_shows_it_one(level, tmp_path, monkeypatch):
    params = mlkem.LEVELS[level]
    public_key, expanded = mlkem.keypair_derand(params, SEED)
    ciphertext, shared_secret = mlkem.encaps_derand(params, public_key, SEED[:32])
    monkeypatch.chdir(tmp_path)
    Path("pk").write_bytes(public_key)

    def output(line, stdin=b""):
        command, *options = line.split()
        result = run_cli(command, level, *options, stdin=stdin)
        assert (result.status, result.err) == (0, "")
        return result.data

    with model_that_refuses(monkeypatch, SEED[:16], SEED[-16:], expanded[:16], shared_secret):
        output("keygen --pem --public p --secret s --secret-header s.h")
        output("encaps --public pk --out c --shared -")
        sealed = output("seal --public pk --in - --out -", b"hello")
        for form in (stored := forms(f"4.{params.k - 1}", SEED, expanded)):
            assert hpke.SecretKey(params, form).decaps(ciphertext) == shared_secret
        for form in (expanded.hex().encode(), stored[-1]):
            Path("sk").write_bytes(form)
            assert output("decaps --secret sk --in - --shared -", ciphertext) == shared_secret
        assert output("open --secret sk --in - --out -", sealed) == b"hello"
        assert b"prepared_secret_key" in output("header --secret sk --out -")


def test_signing_shows_it_none(tmp_path, monkeypatch):
    seed = SEED[:32]
    expanded = mldsa.keypair_derand(mldsa.LEVELS["mldsa44"], seed)[1]
    secrets = seed, expanded[32:64], expanded[128:160]  # K, and the start of s1
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("secrets.token_bytes", lambda _: seed)
    lines = ["keygen --pem --public p --secret s --secret-header s.h", "header --secret s --out -"]
    for index, form in enumerate(forms("3.17", seed, expanded)):
        Path(f"{index}.sk").write_bytes(form)
        lines.append(f"sign --secret {index}.sk --in p --out -")
    with model_that_refuses(monkeypatch, *secrets):
        for command, *options in map(str.split, lines):
            assert run_cli(command, "mldsa44", *options).status == 0
    with pytest.raises(pytest.fail.Exception), model_that_refuses(monkeypatch, *secrets):
        mldsa.sign(mldsa.LEVELS["mldsa44"], b"", expanded)


def test_the_watch_sees_a_secret_that_is_only_decoded(monkeypatch):
    with pytest.raises(pytest.fail.Exception), model_that_refuses(monkeypatch, SEED):
        pke.decode_vector(SEED * 6)
