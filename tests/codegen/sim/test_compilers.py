"""The user's own compiler and flags, avr-gcc 14, the newer chips, and targets that are refused."""

import json
import shlex

import pytest

from codegen.checking import load
from codegen.chips.devices import DEVICES
from codegen.cli.toolchain import compiler_of
from codegen.schemes import preset_named
from codegen.sim import DoesNotFitError, Flash
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from tests.command_line import refusal, run_cli
from tests.firmware_builds import ToolError, run, sources_of
from tests.known_answers import SETS
from tests.probes import target_with
from tests.simulated import folder_of

GCC_14 = str(unpacked_avr_gcc())


def folder(name, profile):
    return folder_of(SETS.get(name) or preset_named(name, None, None), profile)


def test_flags_reach_the_build_and_are_recorded():
    usual, slow = (
        load(folder("toy", "portable"), compiler=Compiler(None, f)) for f in [(), ("-O0",)]
    )
    assert slow.flash_bytes("decrypt") > 1.5 * usual.flash_bytes("decrypt")
    record = slow.target.objects.toolchain.as_json()
    assert (record["command"], record["flags"][-1]) == ("avr-gcc", "-O0")
    assert record["version"] == run("avr-gcc", "-dumpversion").strip()


def test_a_choice_survives_the_command_line():
    compiler = compiler_of("my gcc", "-O2 '-DNAME=a b'")
    assert compiler.flags == ("-O2", "-DNAME=a b")
    _, cc, cflags = shlex.split(shlex.join(compiler.arguments))
    assert compiler_of(cc, cflags.removeprefix("--cflags=")) == compiler


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cc", "avr-gcc -O2"], "there is no program"),
        (["--cc", "true"], "does not write an ELF file"),
        (["--cc", "gcc"], "a compiler that knows this device"),
        (["--cflags=-Onone"], "correct --cflags"),
        (["--cflags=-S"], "correct --cflags"),
        (["--cflags='-O2"], "no closing quotation"),
        (["--cflags=-mmcu=atmega328p"], "leave that to --mcu"),
        pytest.param(["--cc", "clang"], "another processor", marks=pytest.mark.slow),
    ],
)
def test_a_compiler_that_cannot_work_is_bad_input_and_no_failed_check(options, cause):
    assert cause in refusal("verify", folder("toy", "me"), *options)


def test_a_missing_toolchain_says_what_to_install(monkeypatch, tmp_path):
    toy = folder("toy", "me")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "avr-gcc 14 with avr-libc 2.2" in refusal("verify", toy, "--mcu", "atmega4809")


def test_flash_is_judged_by_the_one_call():
    apart = """
    .section .text.large, "ax" $ .global large $ large: .fill 9000, 2, 0 $ ret
    .section .text.small, "ax" $ .global small $ small: ldi r24, 7 $ clr r25 $ ret
    """
    target = target_with({}, "atmega168p", apart)
    assert len(target.image.flash) > DEVICES["atmega168p"].flash_bytes
    assert target.call("small", Flash(bytes(15_000))).result == 7
    for call in (["large"], ["small", Flash(bytes(16_384))]):
        with pytest.raises(DoesNotFitError, match=f"{call[0]} needs [0-9,]+ bytes of flash"):
            target.call(*call)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["avr-gcc", "-mmcu=attiny40"], "reduced core"),
        (["avr-gcc", "-mmcu=atmega328p", "-mint8"], "-mint8"),
        pytest.param(
            ["clang", "--target=avr", "-mmcu=atmega328p"], "needs avr-gcc", marks=pytest.mark.slow
        ),
    ],
)
def test_no_source_builds_in_silence_for_a_target_that_is_not_served(command, cause):
    sources = sources_of(folder("toy", "fast"))
    assert {source.suffix for source in sources} == {".c", ".S"}
    for source in sources:
        with pytest.raises(ToolError, match=cause):
            run(*command, "-E", "-P", source)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "profile", "options"),
    [
        ("rlwe256", "portable", ["--cc", GCC_14]),
        (
            "toy",
            "hs",
            ["--cc", GCC_14, "--cflags=-O3 -flto -Wl,--gc-sections", "--mcu", "atmega2560"],
        ),
        ("toy", "portable", ["--cc", GCC_14, "--cflags=-O0"]),
        ("mlkem512", "fast", ["--mcu", "atmega4809"]),
        ("mlkem512", "me", ["--mcu", "attiny3216"]),
        ("rlwe256", "fast", ["--mcu", "attiny3226"]),
        ("binlwe2", "fast", ["--mcu", "avr128da48"]),
        ("rlwe256", "me", ["--mcu", "avr64dd32"]),
    ],
)
def test_verify_passes_with_avr_gcc_14(name, profile, options):
    result = run_cli("verify", folder(name, profile), "--effort", "quick", "--json", *options)
    assert result.status == 0, result.out + result.err
    assert int(json.loads(result.out)["compiler"]["version"].split(".")[0]) >= 14
    assert "no warnings" in result.out
