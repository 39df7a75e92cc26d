"""What every later release must still open. Never regenerate version_1/."""

import shutil
from pathlib import Path

import pytest

import codegen
import rlwe_ref
from codegen.api import read_folder
from rlwe_ref import Gaussian, Params, preset
from tests import known_answers as known
from tests.command_line import run_cli

STORED = Path(__file__).parent / "version_1"
SETS = {
    "gaussian": (preset("rlwe256"), "hs", ["rlwe256"]),
    "binary": (preset("binlwe2"), "me", ["binlwe2"]),
    "binomial": (
        preset("cbd512", aes_bits=128, label="Zähler 7"),
        "fast",
        ["cbd512", "--aes", "128", "--label", "Zähler 7"],
    ),
    "sigma": (
        Params(64, 7681, Gaussian(sigma="3.2")),
        "portable",
        ["--n", "64", "--q", "7681", "--sigma", "3.2"],
    ),
}


@pytest.mark.parametrize("name", SETS)
def test_stored_manifests_open_and_can_be_generated_over(name, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / name)
    stored = read_folder(folder)
    assert (stored.scheme.params, stored.manifest.profile) == SETS[name][:2]
    codegen.generate(SETS["sigma"][0], folder, profile="portable")
    assert not list(folder.glob("*_earlier.c"))
    assert (folder / "secret.hex").exists()


@pytest.mark.parametrize("name", SETS)
def test_stored_keys_and_ciphertexts_still_work(name):
    (params, _, chosen), folder = SETS[name], STORED / name
    message, streams = known.message(params), ("--in", "-", "--out", "-")
    fresh = run_cli("encrypt", *chosen, "--public", folder / "public.hex", *streams, stdin=message)
    assert len(fresh.data) == params.ciphertext_bytes

    stored = (folder / "ciphertext.hex").read_bytes()
    result = run_cli("decrypt", *chosen, "--secret", folder / "secret.hex", *streams, stdin=stored)
    assert result == (0, message, "")

    public_key = bytes.fromhex((folder / "public.hex").read_text())
    assert rlwe_ref.keypair_derand(params, known.key_seed(params))[0] == public_key
    again = rlwe_ref.encrypt_derand(params, message, public_key, known.encryption_seed(params))
    assert again == bytes.fromhex(stored.decode())
