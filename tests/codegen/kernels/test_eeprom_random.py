"""The generated rlwe_randombytes, on a simulated ATmega328P whose power can fail."""

import random
from collections import Counter

import pytest

from codegen.kernels.eeprom import Region
from codegen.sim.compiler import unpacked_avr_gcc
from tests.command_line import run_cli
from tests.eeprom_rig import (
    FAILED,
    OK,
    REGION,
    UNO,
    check_every_cut,
    check_recovery,
    cut,
    eeprom_at,
    expected_output,
    folder_with_generator,
    power_up,
    program,
)
from tests.firmware_builds import PROGRAMS, ToolError, build, macro, sources_of, stack_of_calls


@pytest.mark.parametrize(
    ("mcu", "flag"),
    [(UNO, "-Os"), ("atmega2560", "-O0"), ("atmega32u4", "-O2"), ("atmega1284p", "-flto")],
)
def test_it_hands_out_chacha20_within_its_stack_bound(mcu, flag):
    lengths = (16, 0, 32, 1, 33, 100)
    image = program(flag, lengths=lengths, mcu=mcu)
    firmware = power_up(image, eeprom_at(0), mcu)
    assert firmware.output == expected_output(0, lengths)
    bound = macro(folder_with_generator() / "binlwe2_randombytes.h", "RLWE_RANDOMBYTES_STACK", mcu)
    assert stack_of_calls(firmware, image, mcu) <= bound


def test_each_power_up_moves_on_and_wears_all_cells_alike():
    image, eeprom, wear, laps = program(lengths=(16, 16)), eeprom_at(0), Counter(), 2
    for generation in range(laps * REGION.slots):
        firmware = power_up(image, eeprom)
        assert firmware.output == expected_output(generation, (16, 16))
        eeprom = firmware.eeprom
        assert eeprom == eeprom_at(generation + 1)
        wear.update(address for address, _ in firmware.eeprom_writes)
    assert set(wear) == set(range(REGION.address, REGION.address + REGION.size))
    assert max(wear.values()) == 2 * laps


@pytest.mark.parametrize(
    ("region", "generation"),
    [
        pytest.param(REGION, REGION.slots - 1, id="wrapping"),
        pytest.param(REGION, 1, id="forwards", marks=pytest.mark.slow),
        pytest.param(Region(0, 2), 1, id="two slots, wrapping", marks=pytest.mark.slow),
        pytest.param(Region(0, 2), 2, id="two slots, forwards", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_cut_at_any_write_repeats_nothing_and_loses_nothing(region, generation):
    check_every_cut(program(region=region), generation, region)


@pytest.mark.slow
@pytest.mark.parametrize(
    "region", [REGION, Region(0, 2), Region(0, 3)], ids=lambda region: str(region.slots)
)
@pytest.mark.parametrize("trials", [20, pytest.param(1000, marks=pytest.mark.sweep)])
def test_cuts_in_a_row(region, trials):
    image, chance = program(region=region), random.Random(trials)
    for _ in range(trials):
        generation = chance.randrange(region.slots)
        eeprom = eeprom_at(generation, region)
        for _ in range(chance.randint(2, 6)):
            # Cuts near the end of the new slot leave two valid ones.
            write = chance.choice([chance.randrange(80), chance.randrange(38, 42)])
            eeprom = cut(image, eeprom, write, chance.choice([None, 0xFF, 0x5A])) or eeprom
        check_recovery(image, eeprom, generation, region)


@pytest.mark.parametrize(
    "eeprom",
    [b"", bytes(1024), random.Random(2).randbytes(1024), eeprom_at(0, Region(767))],
    ids=["erased", "zeroed", "other data", "another address"],
)
def test_without_a_secret_it_fails_and_writes_nothing(eeprom):
    firmware = power_up(program(lengths=(16, 16)), eeprom)
    assert (firmware.output, firmware.eeprom_writes) == (2 * FAILED, [])


def test_a_secret_with_any_byte_damaged_is_not_used():
    for address in range(REGION.address, REGION.address + REGION.slot_bytes):
        eeprom = bytearray(eeprom_at(0))
        eeprom[address] ^= 1 << address % 8
        assert power_up(program(), bytes(eeprom)).output == FAILED


def test_the_rest_of_the_eeprom_is_left_alone():
    end, theirs = REGION.address + REGION.size, random.Random(3).randbytes(1024)
    for generation in (0, REGION.slots - 1):
        before, after = (
            theirs[: REGION.address] + eeprom_at(i)[REGION.address : end] + theirs[end:]
            for i in (generation, generation + 1)
        )
        assert power_up(program(), before).eeprom == after


@pytest.mark.parametrize("flag", ["-O0", "-Os", "-O2", "-flto"])
def test_the_stack_keeps_nothing_of_the_secret(flag):
    """Past the static variables, RAM is the same whatever the secret."""
    image = program(flag, "-DSEND_RAM", lengths=(0,))
    first, second = (power_up(image, eeprom_at(i)).output for i in (0, REGION.slots))
    assert len(first) == 1 + 2048
    assert first != second
    assert first[1 + len(image.statics) :] == second[1 + len(image.statics) :]


def test_a_call_from_an_interrupt_fails_and_disturbs_nothing():
    image = program("-DINTERRUPT_AFTER=5000")
    assert power_up(image, eeprom_at(0)).output == FAILED + expected_output(0)


@pytest.mark.parametrize("flag", ["-Os", pytest.param("-flto", marks=pytest.mark.slow)])
def test_two_sets_share_one_generator_which_yields_to_the_application(tmp_path, flag):
    inputs = [
        "-Os",
        flag,
        "-DLENGTHS=32,32",
        *sources_of(*map(folder_with_generator, ("binlwe2", "binlwe3"))),
        PROGRAMS / "draw.c",
    ]
    shared = power_up(build(tmp_path, UNO, *inputs), eeprom_at(0))
    assert (shared.output, shared.eeprom) == (expected_output(0, (32, 32)), eeprom_at(1))

    image = build(tmp_path, UNO, "-DOWN_SOURCE=7", "-Wl,--gc-sections", *inputs)
    replaced = power_up(image, eeprom_at(0))
    assert (replaced.output, replaced.eeprom_writes) == (2 * (OK + 32 * b"\7"), [])
    assert "eeprom_write_byte" not in image.symbols


def test_a_region_beyond_the_eeprom_stops_only_programs_that_use_it():
    with pytest.raises(ToolError, match="EEPROM_is_too_small__lower_RLWE_EEPROM_ADDRESS"):
        program(mcu="atmega168p", region=REGION)
    program("-DOWN_SOURCE=7", "-Wl,--gc-sections", mcu="atmega168p", region=REGION)
    with pytest.raises(ToolError, match="RLWE_EEPROM_SLOTS must be from 2"):
        program("-DRLWE_EEPROM_SLOTS=1")


def test_it_is_generated_only_on_request(tmp_path):
    command = ("generate", "binlwe2", "--profile", "me", "--out", tmp_path)
    assert run_cli(*command, "--eeprom-random").status == 0
    assert "--eeprom-random --out DIR" in (tmp_path / "binlwe2_randombytes.c").read_text()
    assert run_cli(*command).status == 0
    assert not list(tmp_path.glob("*randombytes*"))


@pytest.mark.parametrize("profile", ["fast", "portable"])
@pytest.mark.parametrize("flag", ["-Os", pytest.param("-O0", marks=pytest.mark.slow)])
def test_it_shares_the_chacha20_of_messages_and_draws_the_same(profile, flag):
    folder, mcu = folder_with_generator("mlkem512", profile), "atmega2560"
    sources = (*folder.glob("*chacha20.[cS]"), *folder.glob("*_randombytes.c"))
    assert "ROTATED" not in sources[-1].read_text()
    image = program(flag, lengths=(16, 33), mcu=mcu, sources=sources)
    firmware = power_up(image, eeprom_at(0), mcu)
    assert firmware.output == expected_output(0, (16, 33))
    bound = macro(folder / "mlkem512_randombytes.h", "RLWE_RANDOMBYTES_STACK", mcu)
    assert stack_of_calls(firmware, image, mcu) <= bound


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["-O0", "-Os", "-O3", "-flto"])
def test_avr_gcc_14_leaves_nothing_in_the_stack_either(flag):
    image = program(flag, "-DSEND_RAM", lengths=(0,), compiler=unpacked_avr_gcc())
    first, second = (power_up(image, eeprom_at(i)).output for i in (0, REGION.slots))
    assert first[:1] == OK and first != second
    assert first[1 + len(image.statics) :] == second[1 + len(image.statics) :]


@pytest.mark.parametrize("flag", ["-Os", pytest.param("-O0", marks=pytest.mark.slow)])
def test_with_too_little_stack_it_fails_and_touches_nothing(flag):
    """A stack that met the variables would be a crash in the simulator."""
    spare = power_up(program(flag), eeprom_at(0)).free_ram
    short = power_up(program(flag, f"-DOTHER_BYTES={spare + 1}"), eeprom_at(0))
    assert (short.output, short.eeprom_writes) == (FAILED, [])
    enough = power_up(program(flag, f"-DOTHER_BYTES={spare - 24}"), eeprom_at(0))
    assert enough.output == expected_output(0)


def test_an_applications_own_eeprom_size_does_not_move_the_region():
    assert power_up(program("-DEEPROM_SIZE=512"), eeprom_at(0)).output == expected_output(0)
