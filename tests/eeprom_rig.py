"""A program that draws from the EEPROM generator, and what it should send and leave."""

import random
from functools import cache
from pathlib import Path

from codegen import generate
from codegen.chips.devices import DEVICES
from codegen.kernels.eeprom import Region
from codegen.schemes import preset_named
from codegen.sim.compiler import toolchain_for
from codegen.sim.firmware import Firmware, Stop
from codegen.sim.image import read_image
from tests.firmware_builds import PROGRAMS, STRICT, halves, run, run_to_end
from tests.probes import scratch

UNO = "atmega328p"
REGION = Region()
SECRET = random.Random(1).randbytes(32)
OK, FAILED = b"\0", b"\xff"


@cache
def folder_with_generator(name="binlwe2", profile="portable"):
    folder = Path(scratch().name, f"{name}-{profile}")
    generate(preset_named(name, None, None), folder, profile=profile, eeprom_random=True)
    return folder


@cache
def program(*flags, lengths=(32,), mcu=UNO, region=None, sources=None, compiler=None):
    defines = [f"-DLENGTHS={','.join(map(str, lengths))}"]
    if region:
        defines += [
            f"-DRLWE_EEPROM_ADDRESS={region.address}",
            f"-DRLWE_EEPROM_SLOTS={region.slots}",
        ]
    sources = sources or [folder_with_generator() / "binlwe2_randombytes.c"]
    command = [compiler or toolchain_for(DEVICES[mcu]).compiler, f"-mmcu={mcu}", "-Os", *STRICT]
    elf = Path(scratch().name, "draw.elf")
    assert run(*command, *flags, *defines, PROGRAMS / "draw.c", *sources, "-o", elf) == ""
    return read_image(elf)


@cache
def stored(generation):
    return halves(stored(generation - 1))[0] if generation else SECRET


def expected_output(generation, lengths=(32,)):
    in_ram, output = halves(stored(generation))[1], b""
    for length in lengths:
        drawn = b""
        while len(drawn) < length:
            in_ram, more = halves(in_ram)
            drawn += more
        output += OK + drawn[:length]
    return output


def eeprom_at(generation, region=REGION, mcu=UNO):
    """The EEPROM after so many power-ups."""
    contents = region.contents(stored(generation), generation % region.slots)
    return (b"\xff" * region.address + contents).ljust(DEVICES[mcu].eeprom_bytes, b"\xff")


def power_up(image, eeprom, mcu=UNO, **options):
    return run_to_end(image, mcu, eeprom=eeprom, **options)


def cut(image, eeprom, write, torn_value, mcu=UNO, **options):
    """What a power cut leaves, or None if there are not that many writes."""
    firmware = Firmware(
        image, mcu, eeprom=eeprom, cut_at_write=write, torn_value=torn_value, **options
    )
    if firmware.run() is Stop.HALTED:
        return None
    assert firmware.output == b""
    return firmware.eeprom


def check_recovery(image, eeprom, unused, region, mcu=UNO, **options):
    """Generations before `unused` have been handed out. Afterwards one secret is left, alone."""
    firmware = power_up(image, eeprom, mcu, **options)
    (now,) = [i for i in range(40) if firmware.eeprom == eeprom_at(i, region, mcu)]
    assert now > unused
    assert firmware.output == expected_output(now - 1)


def check_every_cut(image, generation, region, mcu=UNO, **options):
    eeprom = eeprom_at(generation, region, mcu)
    writes = power_up(image, eeprom, mcu, **options).eeprom_writes
    assert len(writes) > region.slot_bytes + region.secret_bytes
    for number, (_, value) in enumerate(writes):
        for torn_value in {None, value, 0xFF, value | 0x55, 0}:
            left = cut(image, eeprom, number, torn_value, mcu, **options)
            check_recovery(image, left, generation, region, mcu, **options)
