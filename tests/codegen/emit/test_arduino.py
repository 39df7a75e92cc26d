"""The files of an Arduino library."""

import json
import re
import shlex

import pytest

from codegen import generate
from codegen.emit.manifest import read_manifest
from codegen.schemes import preset_named
from rlwe_ref import preset
from tests.command_line import refusal, run_cli

SKETCHES = ("Provision", "GenerateKeys", "Encrypt", "Decrypt")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    generate(preset("binlwe2"), folder, profile="me", prefix="Sensor", format="arduino")
    return folder


def test_the_layout_is_that_of_the_library_specification(library):
    manifest = read_manifest(library)
    assert manifest.format == "arduino"
    assert {name for name in manifest.files if not name.startswith("src/Sensor")} == {
        "library.properties",
        "library.json",
        "keywords.txt",
        *(f"examples/{name}/{name}.ino" for name in SKETCHES),
    }
    lines = (library / "library.properties").read_text().splitlines()
    properties = dict(line.split("=", 1) for line in lines)
    required = "name version author maintainer sentence paragraph category url architectures"
    assert all(properties[key] for key in required.split())
    assert re.fullmatch(r"\d+\.\d+\.\d+", properties["version"])
    platformio = json.loads((library / "library.json").read_text())
    assert (platformio["name"], platformio["version"]) == ("Sensor", properties["version"])
    assert (library / "src" / properties["includes"]).is_file()
    assert properties["architectures"].split(",") == ["avr", "megaavr"]
    assert platformio["platforms"] == ["atmelavr", "atmelmegaavr"]


def test_no_prefix_hides_a_header_of_a_sketch(tmp_path):
    options = ("--format", "arduino", "--prefix", "slip", "--out", tmp_path / "out")
    assert "choose another prefix" in refusal("generate", "mlkem768", *options)


@pytest.mark.parametrize("name", ["binlwe2", "rlwe256", "mlkem768"])
def test_the_keywords_are_the_public_names(tmp_path, name):
    generate(preset_named(name), tmp_path, profile="portable", format="arduino")
    headers = [tmp_path / "src" / f"{name}{suffix}.h" for suffix in ("", "_randombytes")]
    code = re.sub(r"/\*.*?\*/|#include.*?\n", "", "".join(map(_text, headers)), flags=re.DOTALL)
    declared = set(re.findall(rf"\b(?:{name}|rlwe)_\w+", code, re.IGNORECASE))
    public = {
        word for word in declared if not word.endswith(("_", "INCLUDED", "ASSEMBLY", "CHECK"))
    }
    rows = [line.split("\t") for line in _text(tmp_path / "keywords.txt").splitlines()[1:]]
    assert {word for word, _ in rows} == public
    assert {kind for _, kind in rows} <= {"KEYWORD1", "KEYWORD2", "LITERAL1"}


def _text(path):
    return path.read_text(encoding="utf-8")


def test_the_command_that_a_sketch_names_makes_its_key_and_generate_keeps_it(tmp_path, monkeypatch):
    chosen = ("binlwe2", "--label", "plant 7", "--prefix", "Sensor", "--out", tmp_path)
    assert run_cli("generate", *chosen, "--profile", "me", "--format", "arduino").status == 0
    sketch = tmp_path / "examples" / "Encrypt"
    monkeypatch.chdir(sketch)
    command = re.search(r'#error ".*rlwe-avr (.*)"', _text(sketch / "Encrypt.ino"))[1]
    assert run_cli(*shlex.split(command)).status == 0
    key = _text(sketch / "public_key.h")
    assert "Sensor_public_key[" in key
    assert "plant 7" in key
    for format in ("arduino", "plain"):
        assert run_cli("generate", *chosen, "--profile", "portable", "--format", format).status == 0
        assert _text(sketch / "public_key.h") == key
    assert not (tmp_path / "src").exists()


@pytest.mark.slow
def test_verify_takes_a_library(library):
    assert run_cli("verify", library, "--effort", "quick").status == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "ino"], "use plain or arduino"),
        (["--format", "arduino", "--prefix", "_x"], "must start with a letter"),
        (["--format", "arduino", "--prefix", 64 * "x"], "at most 63"),
    ],
)
def test_bad_input(tmp_path, options, cause):
    assert cause in refusal("generate", "binlwe2", "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
