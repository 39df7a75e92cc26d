import os
import subprocess
from pathlib import Path

import pytest

from codegen import GeneratorError, generate
from codegen.emit.manifest import Manifest, read_manifest
from codegen.emit.naming import checked_prefix
from codegen.schemes import scheme_of
from rlwe_ref import Binomial, Gaussian, Params, preset
from tests.command_line import run_cli, run_python

HEADERS = ["stdint", "String", "setjmp", "EEPROM", "Wire"]
HOSTILE_LABELS = [
    "",
    "*/ #error injected /*",
    "line\n#error injected\\",
    "??/\r{{ 1 / 0 }}{% raw %}",
    "'; echo $(id) `id` \"!",
    "--force é\u202e🔑",
    "café 100% \\n1\n\n",
]


def assert_compiles(folder):
    command = ["gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    subprocess.run([*command, *folder.glob("*.c")], check=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("label", HOSTILE_LABELS, ids=ascii)
def test_a_label_stays_text_and_the_banners_command_repeats_the_folder(label, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    generate(Params(8, 17, Binomial(1), aes_bits=256, label=label), first, profile="portable")
    assert_compiles(first)
    header = (first / "rlwe.h").read_bytes().decode("ascii")
    (command,) = (line.split("rlwe-avr ")[1] for line in header.splitlines() if "by: " in line)
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {command}"]).decode()
    assert run_cli(*words.split("\0")[:-2], second).status == 0
    assert contents(second) == contents(first)


@pytest.mark.parametrize(
    "prefix",
    ["", "1st", "a-b", "a b", "../p", "p\n", "é", "p;", "int", "p" * 65, *HEADERS],
)
def test_bad_prefixes(prefix):
    with pytest.raises(GeneratorError, match=r"^the prefix [^\n]*; [^\n]*$"):
        checked_prefix(prefix)


@pytest.mark.parametrize("prefix", ["_", "Z", "r1", "RLWE", "manifest", "p" * 64])
def test_odd_prefixes_work(prefix, tmp_path):
    written = generate(Params(8, 17, Binomial(1)), tmp_path, profile="portable", prefix=prefix)
    assert all(path.name.startswith(prefix) for path in written[:-1])
    assert_compiles(tmp_path)


def test_no_header_of_avr_libc_can_be_hidden():
    listing = subprocess.check_output(
        ["avr-gcc", "-M", "-x", "c", "-"], input=b"#include <setjmp.h>", stderr=subprocess.DEVNULL
    )
    (setjmp,) = (word for word in listing.decode().split() if word.endswith("/setjmp.h"))
    for header in Path(setjmp).parent.glob("*.h"):
        with pytest.raises(GeneratorError):
            checked_prefix(header.stem)


@pytest.mark.parametrize(("prefix", "phrase"), [("NODE", "as 'node'"), ("wire", "Wire.h on")])
def test_generate_says_what_a_prefix_cannot_stand_beside(prefix, phrase, tmp_path):
    chosen = ["--n", 8, "--q", 17, "--binomial", 1, "--profile", "portable"]
    result = run_cli("generate", *chosen, "--prefix", prefix, "--out", tmp_path)
    assert (result.status, phrase in result.err) == (0, True)


def test_a_folder_whose_prefix_hides_a_header_still_opens(tmp_path):
    params = Params(8, 17, Binomial(1))
    (tmp_path / "manifest.json").write_bytes(
        Manifest(scheme_of(params).to_json(), "fast", "EEPROM", {}).to_bytes()
    )
    assert read_manifest(tmp_path).prefix == "EEPROM"


def test_default_prefixes():
    assert scheme_of(preset("cbd512", aes_bits=128)).default_prefix == "cbd512"
    assert scheme_of(preset("cbd512", label="other")).default_prefix == "rlwe"
    assert scheme_of(Params(8, 17, Binomial(1))).default_prefix == "rlwe"


def test_set_arguments_keep_the_width_as_given():
    assert scheme_of(Params(8, 17, Gaussian(s="2.50"))).arguments == "--n 8 --q 17 --s 2.5"
    assert scheme_of(Params(8, 17, Gaussian(sigma="1e1"))).arguments == "--n 8 --q 17 --sigma 10"


@pytest.mark.slow
def test_output_does_not_depend_on_the_process(tmp_path):
    generate(preset("rlwe256"), tmp_path / "here")
    environment = {**os.environ, "PYTHONHASHSEED": "7", "LC_ALL": "C", "PYTHONUTF8": "0"}
    there = tmp_path / "there"
    run_python("-m", "codegen", "generate", "rlwe256", "--out", there, env=environment, check=True)
    assert contents(there) == contents(tmp_path / "here")
