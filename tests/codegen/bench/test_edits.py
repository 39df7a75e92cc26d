"""`rlwe-avr bench DIR`"""

import json
import re

import pytest

from codegen import generate
from rlwe_ref import Binomial, Params
from tests.command_line import refusal, run_cli

TOY = Params(16, 97, Binomial(2))


@pytest.fixture
def folder(tmp_path):
    generate(TOY, tmp_path / "toy", profile="hs", prefix="own")
    return tmp_path / "toy"


def start_ntt_with(folder, code):
    path = folder / "own_arithmetic.S"
    path.write_text(path.read_text().replace("\nown_ntt:\n", f"\nown_ntt:\n{code}\n"))


def results_of(folder):
    return json.loads(run_cli("bench", folder, "--seeds", 1, "--json").out)["results"]


def test_an_unedited_folder_stands_alone(folder):
    (only,) = results_of(folder)
    assert (only["folder"], only["profile"], only["n"]) == (str(folder), "hs", 16)


def test_an_edit_is_shown_beside_the_original(folder):
    start_ntt_with(folder, "nop\nnop\nnop")
    edited, original = results_of(folder)
    assert (edited["folder"], original["folder"]) == (str(folder), None)
    ntt, intt = (
        edited["calls"][name]["cycles"]["mean"] - original["calls"][name]["cycles"]["mean"]
        for name in ("ntt", "intt")
    )
    assert (ntt, intt, edited["flash_bytes"] - original["flash_bytes"]) == (3, 0, 6)
    text = run_cli("bench", folder, "--seeds", 1, "--functions").out
    flash = dict(re.findall(r"(?mi)^flash of (\w+) +[\d,]+ +[\d,]+ +(\S+)", text))
    assert (flash["ntt"], "intt" in flash) == ("+6", False)
    assert all(call["flash_bytes"] for call in edited["calls"].values())
    assert text.startswith("Edited: own_arithmetic.S\n")
    assert re.search(r"(?m)^ntt +[\d,]+ +[\d,]+ +\+3 +\+0\.\d\d%$", text)
    inside = dict(re.findall(r"(?m)^Inside (\w+)\n((?:.+\n)+)", text))
    assert ("%" in inside["ntt"], "%" in inside["intt"]) == (True, False)
    assert re.search(r"(?m)^intt +([\d,]+) +\1$", text)


def test_an_edit_that_is_faster_and_wrong_is_not_timed(folder):
    start_ntt_with(folder, "ret")
    result = run_cli("bench", folder, "--seeds", 1)
    assert (result.status, result.out) == (1, "")
    assert "own_ntt differs from the model" in result.err


def test_an_edit_that_does_not_assemble_is_named(folder):
    start_ntt_with(folder, "frobnicate")
    result = run_cli("bench", folder, "--seeds", 1)
    assert (result.status, "frobnicate" in result.err) == (2, True)


def test_bad_input(folder, tmp_path):
    assert "no manifest.json" in refusal("bench", tmp_path)
    assert "no manifest.json" in refusal("bench", tmp_path / "missing")
    assert "its own set" in refusal("bench", folder, "--aes", 256)
    assert "has the profile hs" in refusal("bench", folder, "--profile", "me")


def test_a_folder_with_a_presets_name_is_pointed_out(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    folder.rename("binlwe1")
    result = run_cli("bench", "binlwe1", "--seeds", 1)
    assert result.out.startswith("binlwe1, fast")
    assert "write ./binlwe1" in result.err
    assert results_of("./binlwe1")[0]["n"] == 16
