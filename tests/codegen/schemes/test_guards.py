"""What whole programs get from a call that cannot work: an error, and never wrong bytes."""

import itertools
import shutil
import struct
from dataclasses import replace
from typing import NamedTuple

import pytest

from codegen import generate
from codegen.checking import load, verify
from codegen.interface import Result
from codegen.schemes import scheme_of
from codegen.sim import SimulationError
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from codegen.sim.firmware import Firmware
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.session import Session
from rlwe_ref import Binary, Binomial, Gaussian, Params, encrypt_derand
from tests.command_line import run_cli
from tests.firmware_builds import PROGRAMS, ToolError, build, run, run_to_end, sources_of
from tests.simulated import LEFT_OUT_WHEN_QUICK, failures

RING, BINARY = Params(32, 7681, Binomial(2)), Params(64, 256, Binary())
UNO, LARGE = "atmega328p", "atmega2560"
SMALLEST = ("-Os", "-Wl,--gc-sections")
ONE_CALL = """
#include "serial.h"
#include "x.h"
#include "key.h"
#include "secret.h"
static uint8_t out[X_CIPHERTEXTBYTES] = {1}, msg[X_MESSAGEBYTES], seed[X_SEEDBYTES];
uint8_t key_in_ram[X_PUBLICKEYBYTES] = {1, 2};
int rlwe_randombytes(uint8_t *bytes, size_t length) { while (length--) *bytes++ = 0; return 0; }
int main(void)
{
    (void)msg, (void)seed;
    send_byte(CALL);
    send(out, sizeof out);
    return 0;
}
"""
ENCRYPT = "x_encrypt_derand_P(out, msg, x_public_key, seed)"


def library(folder, params, profile="fast"):
    """With prefix x and a key pair's headers. It returns what ENCRYPT should send."""
    generate(params, folder, profile=profile, prefix="x")
    keys = ["--public", folder / "pk", "--secret", folder / "sk", "--prefix", "x"]
    keys += ["--public-header", folder / "key.h", "--secret-header", folder / "secret.h"]
    assert run_cli("keygen", *scheme_of(params).arguments.split(), *keys).status == 0
    message, seed = bytes(params.message_bytes), bytes(params.seed_bytes)
    return b"\0" + encrypt_derand(params, message, (folder / "pk").read_bytes(), seed)


def one_call(folder, call, mcu, *arguments):
    (folder / "main.in").write_text(ONE_CALL.replace("CALL", call))
    program = ("-I", PROGRAMS, "-x", "c", folder / "main.in", "-x", "none")
    return build(folder, mcu, *program, *arguments)


def refusal(result, params):
    return bytes([result % 256]) + bytes(params.ciphertext_bytes)


@pytest.fixture(scope="module", params=[RING, BINARY], ids=["ring", "binary"])
def made(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    return request.param, folder, library(folder, request.param)


class Try(NamedTuple):
    room: int
    result: int
    is_zero: bool
    is_whole: bool
    draws: int


def tries(folder, *flags, least=12):
    sources = (PROGRAMS / "cramped.c", *sources_of(folder))
    image = build(folder, UNO, *SMALLEST, f"-DLEAST={least}", *flags, *sources)
    image = replace(image, variables={}, variables_end=0)  # or the simulator would object first
    return [Try(*fields) for fields in struct.iter_unpack("<Hb??B", run_to_end(image, UNO).output)]


@pytest.mark.parametrize("flags", [(), ("-DHEAP",), ("-DDRAWN", "-flto")], ids=str)
def test_too_little_stack_is_refused_and_touches_nothing(made, flags):
    found = tries(made[1], *flags, least=20)
    results = [result for result, _ in itertools.groupby(each.result for each in found)]
    assert results == [Result.OK, Result.ERR_STACK]
    assert all(each.is_whole and each.is_zero == (each.result != Result.OK) for each in found)
    assert (found[0].draws, found[-1].draws) == ("-DDRAWN" in flags, 0)


def test_a_program_with_room_keeps_working_and_a_define_turns_the_check_off(made):
    least_allowed = min(each.room for each in tries(made[1]) if each.result == Result.OK)
    unchecked = tries(made[1], "-DRLWE_NO_STACK_CHECK", least=least_allowed - 40)
    assert {each.result for each in unchecked} == {Result.OK}
    assert unchecked[0].is_whole
    assert not unchecked[-1].is_whole


@pytest.mark.parametrize("flags", [(), ("-DHEAP",), ("-DDRAWN",)], ids=str)
def test_a_task_may_have_its_stack_among_the_variables_or_on_the_heap(made, flags):
    (only,) = tries(made[1], "-DTASK", *flags)
    assert (only.result, only.is_zero) == (Result.OK, False)


def test_room_is_left_for_an_interrupt_where_one_can_come(made):
    least = [
        min(each.room for each in tries(made[1], *flags) if each.result == Result.OK)
        for flags in ((), ("-DINTERRUPTS",))
    ]
    assert least[1] - least[0] == 24


def test_the_check_does_not_link_malloc(made):
    _, folder, _ = made
    assert "malloc" not in one_call(folder, ENCRYPT, UNO, *SMALLEST, *sources_of(folder)).symbols


def linked_at(address, folder, call):
    """A jump at the reset vector stands in for a bootloader."""
    (folder / "boot.in").write_text(f'.section .boot, "ax"\njmp {address}\n')
    places = f"-Wl,--section-start=.text={address:#x},--section-start=.boot=0"
    boot = ("-x", "assembler", folder / "boot.in", "-x", "none")
    return one_call(folder, call, LARGE, "-Os", places, *sources_of(folder), *boot)


def test_tables_beyond_the_reach_of_lpm_give_an_error(made):
    params, folder, right = made
    assert run_to_end(linked_at(0x8000, folder, ENCRYPT), LARGE).output == right
    call = "x_keypair_derand(out, key_in_ram, seed)"
    for address in (0xFE00, 0x10000):
        output = run_to_end(linked_at(address, folder, call), LARGE).output
        assert output == refusal(Result.ERR_USAGE, params)
    assert run_to_end(linked_at(0x10000, folder, ENCRYPT), LARGE).output[0] != Result.OK


@pytest.mark.parametrize("profile", ["fast", "me", "portable"])
def test_a_kernel_without_a_result_stops_there(tmp_path, profile):
    library(tmp_path, RING, profile)
    image = linked_at(0x10000, tmp_path, "({ static x_poly a; x_ntt(&a); 0; })")
    firmware = Firmware(image, LARGE)
    with pytest.raises(SimulationError, match="abort"):
        firmware.run()
    assert firmware.output == b""


@pytest.mark.parametrize(
    "call",
    [
        "x_encrypt_derand(out, msg, x_public_key, seed)",
        "x_encrypt(out, msg, x_public_key)",
        "x_encrypt_derand_P(out, msg, key_in_ram, seed)",
    ],
)
def test_a_key_in_the_other_memory_is_refused(made, call):
    params, folder, _ = made
    image = one_call(folder, call, UNO, *SMALLEST, "-flto", *sources_of(folder))
    assert run_to_end(image, UNO).output == refusal(Result.ERR_KEY, params)


def test_an_array_too_short_for_the_key_stops_the_build(tmp_path):
    library(tmp_path, BINARY)
    with pytest.raises(ToolError, match="too short to be the key"):
        one_call(tmp_path, ENCRYPT.replace("public", "secret"), UNO, "-Os", *sources_of(tmp_path))


@pytest.mark.parametrize("flags", [(), ("-flto",), ("-mrelax", "-mcall-prologues")], ids=str)
def test_an_archive_in_reverse_order_gives_the_same_bytes(made, tmp_path, flags):
    _, folder, right = made
    run("avr-gcc", f"-mmcu={UNO}", "-Os", *flags, "-c", *sources_of(folder), cwd=tmp_path)
    run("avr-gcc-ar", "rcs", tmp_path / "x.a", *sorted(tmp_path.glob("*.o"), reverse=True))
    image = one_call(folder, ENCRYPT, UNO, *SMALLEST, *flags, tmp_path / "x.a")
    assert run_to_end(image, UNO).output == right


def test_no_prefix_can_spell_a_symbol_of_another(tmp_path):
    """That would take one name to be the tail of another, as ntt is of noise_ntt."""
    names = set()
    sets = [
        (Params(32, 7681, Gaussian(sigma=2)), "fast"),
        (RING, "me"),
        (Params(64, 128, Binary()), "fast"),
    ]
    for index, (params, profile) in enumerate([*sets, (Params(32, 97, Binomial(1)), "fast")]):
        folder = tmp_path / str(index)
        generate(params, folder, profile=profile, prefix="x")
        run("avr-gcc", f"-mmcu={UNO}", "-Os", "-c", *sources_of(folder), cwd=folder)
        listing = run("avr-nm", "--defined-only", "-g", *folder.glob("*.o"))
        names |= {word[2:] for word in listing.split() if word.startswith("x_")}
    assert {"ntt", "noise_transform", "mask"} <= names
    assert [(a, b) for a in names for b in names if a.endswith(f"_{b}")] == []


def test_prefixes_that_differ_only_in_case_stop_the_build(tmp_path):
    for folder, prefix in (("a", "node"), ("b", "NODE")):
        generate(RING, tmp_path / folder, prefix=prefix)
    (tmp_path / "main.c").write_text('#include "a/node.h"\n#include "b/NODE.h"\n')
    with pytest.raises(ToolError, match="only in case"):
        run("avr-gcc", f"-mmcu={UNO}", "-fsyntax-only", tmp_path / "main.c")


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-O1", "-Os", "-O3"])
@pytest.mark.parametrize(
    ("params", "profile"),
    [
        (Params(64, 7681, Gaussian(sigma=4)), "fast"),
        (Params(64, 97, Binomial(1)), "fast"),
        (Params(64, 97, Binomial(1)), "me"),
        (BINARY, "fast"),
        (BINARY, "me"),
    ],
    ids=str,
)
def test_each_call_checks_for_all_that_it_takes(tmp_path, params, profile, level):
    generate(params, tmp_path, profile=profile)
    code = load(tmp_path, LARGE, flags=[level])
    session = Session(code, Effort.QUICK)
    for name, need in scheme_of(params).design(profile).assembly.stack_needs.items():
        (case,) = code.model.examples(session, name, 1)
        used = simulated(code, case)[1].stack_bytes
        is_unoptimised = level == "-O0"
        own_frame = 3 + (16 if is_unoptimised else 0)  # which is open before the check
        added = {"-Os": 0, "-O0": need.unoptimised}.get(level, need.for_speed)
        checked = -(-(need.buffers + need.frames + added) // 4) * 4  # as STACK_NEED rounds it
        assert used - own_frame <= checked, name


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-Os", "-O2"])
def test_avr_gcc_14_cannot_undo_the_wipe(tmp_path, level):
    assert shutil.which(unpacked_avr_gcc()), "avr-gcc 14 is missing; run make avr-gcc-14"
    generate(RING, tmp_path, profile="portable")
    compiler = Compiler(str(unpacked_avr_gcc()), (level,))
    findings = list(verify(tmp_path, effort=Effort.QUICK, compiler=compiler))
    assert "wiping" in [finding.check for finding in findings]
    assert failures(findings, LEFT_OUT_WHEN_QUICK) == {}
