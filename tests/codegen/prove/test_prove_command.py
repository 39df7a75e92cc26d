"""`rlwe-avr prove`, and the presets that it must hold for."""

import json

import pytest

from codegen.prove.findings import Part
from codegen.schemes import ALL_PRESETS, scheme_of
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from rlwe_ref import PRESETS, Binary, Gaussian, Params
from tests.command_line import refusal, run_cli
from tests.proofs import edited, failures, line_of
from tests.simulated import MEGA, XMEGA, folder_of

TOY = Params(8, 257, Gaussian(sigma="2"))


def test_a_folder_is_proven_with_its_grounds():
    result = run_cli("prove", folder_of(TOY, "fast"))
    assert result.status == 0, result.out
    lines = result.out.splitlines()
    assert [line for line in lines if line[:1].isalpha()] == [part.value for part in Part]
    for expected in ("declassified: key_validity", "may index rlwe_ky_pages", "not covered:"):
        assert expected in result.out
    assert "walk" not in result.out
    assert lines[-1].endswith(" proven, 0 not proven")


def test_a_leak_has_status_1_and_json_says_where(tmp_path):
    leak = "    ld r0, Y $ sbrc r0, 0 $ rjmp .\n"
    edited(tmp_path, TOY, "fast", "_ntt.S", (r"\n    movw    data, r24\n", rf"\g<0>{leak}"))
    result = run_cli("prove", tmp_path, "--only", "secrets", "--json", "--cflags=-O2")
    document = json.loads(result.out)
    assert (result.status, document["format_version"], document["proven"]) == (1, 1, False)
    assert (document["compiler"]["command"], document["compiler"]["flags"][-1]) == (
        "avr-gcc",
        "-O2",
    )
    ((name, part),) = document["parts"].items()
    (finding,) = (finding for finding in part["findings"] if not finding["proven"])
    assert (name, finding["subject"], finding["secrets"]) == ("secrets", "ntt", ["a"])
    place = finding["place"]
    assert (place["file"], place["line"]) == (
        "rlwe_ntt.S",
        line_of(tmp_path, "_ntt.S", leak.strip()),
    )


def test_bad_input_is_refused(tmp_path):
    folder = folder_of(TOY, "fast")
    assert "manifest.json" in refusal("prove", tmp_path)
    assert "give --mcu an AVR" in refusal("prove", folder, "--mcu", "cortex-m0")
    assert "no simulator" in refusal("prove", folder, "--mcu", "z80")
    assert "--only" in refusal("prove", folder, "--only", "everything")
    edited(tmp_path, TOY, "fast", "_message.S", (r"\Z", "nonsense\n"))
    assert "rlwe_message.S" in refusal("prove", tmp_path)


def test_a_proof_of_nothing_is_no_success():
    folder = folder_of(Params(16, 256, Binary()), "fast")
    assert "nothing can be proven" in refusal("prove", folder, "--only", "arithmetic")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "profile"),
    [(name, profile) for name, p in ALL_PRESETS.items() for profile in scheme_of(p).profiles],
)
def test_every_preset_keeps_its_secrets_and_its_stack(name, profile):
    assert failures(folder_of(ALL_PRESETS[name], profile), Part.SECRETS, Part.STACK) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "profile"),
    [*((name, "fast") for name in ALL_PRESETS if not name.startswith("bin")), ("mlkem768", "me")],
)
def test_the_presets_arithmetic_is_proven(name, profile):
    assert failures(folder_of(ALL_PRESETS[name], profile), Part.ARITHMETIC) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "mcu", "compiler"),
    [
        ("fast", XMEGA, Compiler()),
        ("me", "atmega2560", Compiler(flags=("-O0",))),
        ("fast", "atmega4809", Compiler()),
        ("portable", MEGA, Compiler(flags=("-O2", "-flto", "-mrelax", "-mcall-prologues"))),
        ("portable", MEGA, Compiler(str(unpacked_avr_gcc()), ("-O3",))),
    ],
)
def test_other_devices_and_compilers(profile, mcu, compiler):
    folder = folder_of(PRESETS["rlwe256"], profile)
    assert failures(folder, Part.SECRETS, Part.STACK, mcu=mcu, compiler=compiler) == {}
