import json
import shlex
import shutil

import pytest

from codegen import generate
from codegen.sim import native
from codegen.verify.cases import Case
from codegen.verify.replay import token_of
from codegen.verify.rules import matches_model
from rlwe_ref import PRESETS
from tests.command_line import refusal, run_cli
from tests.known_answers import SETS
from tests.simulated import folder_of

QUICK = ("--effort", "quick")


@pytest.fixture
def toy(tmp_path):
    return shutil.copytree(folder_of(SETS["toy"], "portable"), tmp_path / "a folder")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.slow
def test_a_preset_passes_every_check():
    result = run_cli("verify", folder_of(PRESETS["rlwe256"], "fast"))
    *lines, summary = result.out.splitlines()
    assert result.status == 0
    assert [line for line in lines if not line.startswith("ok  ")] == []
    assert summary.endswith(f"atmega1284p: {len(lines)} passed, 0 failed, 0 skipped")


def test_a_harmless_edit_is_mentioned_and_other_files_are_left_out(toy):
    with (toy / "rlwe_scheme.c").open("a") as source:
        source.write("int rlwe_extra(int unused) { return 1; }\n")
    (toy / "app.c").write_text("#error not part of the library\n")
    result = run_cli("verify", toy, *QUICK)
    assert result.status == 0
    assert "edited: rlwe_scheme.c; checked as they are on disk" in result.out
    assert "unused parameter" in result.out


def test_edited_assembly_voids_the_plans_proofs_and_crlf_does_not(tmp_path):
    folder = shutil.copytree(folder_of(SETS["toy"], "fast"), tmp_path / "toy")
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    result = run_cli("verify", folder, *QUICK)
    assert (result.status, "edited:" in result.out) == (0, False)
    edit(folder / "rlwe_ntt.S", "; Layer 0", "; The first layer")
    summary = run_cli("verify", folder, *QUICK).out.splitlines()[-1]
    assert "the plan's proofs no longer apply" in summary
    assert f"rlwe-avr prove {folder}" in summary


def test_json_has_every_finding(toy):
    edit(toy / "rlwe_kernels.c", "SET(a, i, value);", "SET(a, i, value | 1);")
    result = run_cli("verify", toy, "--json", "--cflags=-O1 -g", *QUICK)
    document = json.loads(result.out)
    failed = [check for check in document["checks"] if check["status"] == "failed"]
    assert (result.status, document["format_version"]) == (1, 1)
    assert document["compiler"]["flags"][-2:] == ["-O1", "-g"]
    assert len(failed) == document["failed"]
    assert failed[0]["name"] == "poly_set, poly_get"
    assert run_cli("verify", toy, "--replay", failed[0]["replay"]).status == 1


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["harness", "harness_of", "app"])
def test_right_code_passes_under_any_prefix_beside_the_users_files(prefix, tmp_path):
    generate(SETS["toy"], tmp_path, prefix=prefix)
    (tmp_path / f"{prefix}_main.c").write_text("int main(void) { return start(); }\n")
    (tmp_path / f"{prefix}_board.c").write_text('#include "board.h"\n')
    assert run_cli("verify", tmp_path, *QUICK).status == 0


def test_a_function_that_was_moved_to_a_file_of_its_own_is_found(toy):
    edit(toy / "rlwe_kernels.c", "word rlwe_poly_get(", "word rlwe_poly_got(")
    body = "uint16_t rlwe_poly_get(const rlwe_poly *a, uint16_t i) { return a->words[i]; }"
    (toy / "rlwe_get.c").write_text(f'#include "rlwe.h"\n{body}\n')
    result = run_cli("verify", toy, *QUICK)
    assert (result.status, "added: rlwe_get.c" in result.out) == (0, True)


def test_a_failure_shows_the_smallest_input_and_a_command_that_replays_it(toy):
    right, wrong = "return GET(a, i);", "return i == 5 && GET(a, i) > 8 ? 0 : GET(a, i);"
    edit(toy / "rlwe_kernels.c", right, wrong)
    result = run_cli("verify", toy, *QUICK)
    assert result.status == 1
    assert "rlwe_poly_set gives a[5] = 0, and the model 9" in result.out
    assert "a = zero but for [5] = 9\n" in result.out
    command = shlex.split(result.out.partition("replay: rlwe-avr ")[2].splitlines()[0])
    assert run_cli(*command).status == 1
    edit(toy / "rlwe_kernels.c", wrong, right)
    assert run_cli(*command).status == 0


def test_a_missing_file_fails_the_build(toy):
    (toy / "rlwe_scheme.c").unlink()
    result = run_cli("verify", toy)
    assert result.status == 1
    assert "missing: rlwe_scheme.c" in result.out
    assert "FAIL  build" in result.out


@pytest.mark.slow
def test_an_arduino_library_has_its_sources_in_src(tmp_path):
    arguments = ("--n", 8, "--q", 17, "--binomial", 1, "--format", "arduino", "--out", tmp_path)
    assert run_cli("generate", *arguments).status == 0
    assert json.loads((tmp_path / "manifest.json").read_text())["format"] == "arduino"
    result = run_cli("verify", tmp_path, *QUICK)
    assert (result.status, "note " in result.out) == (0, False)


@pytest.mark.slow
def test_the_eeprom_generator_is_run(tmp_path):
    generate(SETS["toy"], tmp_path, profile="portable", eeprom_random=True)
    assert "ok    EEPROM generator" in run_cli("verify", tmp_path, *QUICK).out
    zeros = "int rlwe_randombytes(uint8_t *out, size_t len) { while (len--) *out++ = 0; return 0; }"
    (tmp_path / "rlwe_randombytes.c").write_text(f'#include "rlwe.h"\n{zeros}\n')
    result = run_cli("verify", tmp_path, *QUICK)
    assert (result.status, "FAIL  EEPROM generator" in result.out) == (1, True)


def test_assembly_that_the_device_does_not_run_is_listed():
    result = run_cli("verify", folder_of(SETS["toy"], "fast"), "--mcu", "at90usb162", *QUICK)
    assert "skip  assembly              the .S files were not run" in result.out


def test_a_set_that_does_not_fit_is_refused_with_both_numbers():
    message = refusal("verify", folder_of(PRESETS["cbd512"], "me"), "--mcu", "atmega328p")
    assert "cbd512_keypair_derand needs 2," in message
    assert "bytes of RAM, and atmega328p has 2,048" in message
    message = refusal("verify", folder_of(PRESETS["rlwe256"], "fast"), "--mcu", "atmega88p")
    assert "bytes of flash, and atmega88p has 8,192" in message


@pytest.mark.slow
def test_a_function_that_does_not_fit_is_skipped_if_its_flash_variant_does():
    result = run_cli("verify", folder_of(PRESETS["rlwe256"], "fast"), "--mcu", "atmega328p", *QUICK)
    assert result.status == 0
    assert "rlwe256_encrypt_derand needs 2," in result.out


def test_bad_input_is_refused(toy, tmp_path):
    assert "use one of atmega1284p" in refusal("verify", toy, "--mcu", "z80")
    assert "has no manifest.json" in refusal("verify", tmp_path)
    assert "quick" in refusal("verify", toy, "--effort", "none")


@pytest.mark.parametrize(
    "token",
    [
        "",
        "é",
        "eJwDAAAAAAE=",
        token_of(matches_model, Case("ntt", {"a": (0,) * 9})),
        token_of(matches_model, Case("ntt", {"a": (17,) * 8})),
        token_of(matches_model, Case("ntt", {"a": (0,) * 8, "b": ()})),
        token_of(matches_model, Case("ntt_P", {"a": (0,) * 8})),
        token_of(matches_model, Case("ntt", {"a": (0,) * 8}, junk=-1)),
    ],
    ids=lambda token: token[-8:],
)
def test_a_damaged_case_is_refused(toy, token):
    assert "copy the whole command" in refusal("verify", toy, "--replay", token)


def test_a_missing_compiler_names_its_packages(toy, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt-get install gcc-avr avr-libc" in refusal("verify", toy)


def test_a_missing_simavr_names_its_packages(toy, monkeypatch, tmp_path):
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(tmp_path))
    monkeypatch.delenv("PKG_CONFIG_PATH", raising=False)
    monkeypatch.setattr(native, "_PREFIXES", ())
    # Clearing the cache would give the later tests a second copy of the shim's types.
    monkeypatch.setattr("codegen.sim.machine.load_shim", native.load_shim.__wrapped__)
    assert "libsimavr-dev" in refusal("verify", toy)
