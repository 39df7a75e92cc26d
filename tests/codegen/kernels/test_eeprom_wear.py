"""The EEPROM generator on cells that are worn out."""

import random

import pytest

from tests.eeprom_rig import (
    FAILED,
    REGION,
    cut,
    eeprom_at,
    expected_output,
    power_up,
    program,
    stored,
)


def cells_of(slot, count=REGION.slot_bytes):
    start = REGION.address + slot * REGION.slot_bytes
    return range(start, start + count)


def frozen(*cells):
    return dict.fromkeys(cells, 0xFF)


def filled(eeprom, cells, value):
    return bytes(value if address in cells else byte for address, byte in enumerate(eeprom))


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        pytest.param(cells_of(0, 1), None, id="a byte of the secret"),
        pytest.param(cells_of(0)[-8:], None, id="the whole check"),
        pytest.param(cells_of(1)[-1:], 0x5A, id="a cell of the next slot"),
        pytest.param(cells_of(1), 0xFF, id="a slot that stays erased"),
        pytest.param(cells_of(5), 0x00, id="a slot that stays zero"),
        pytest.param(range(cells_of(1)[0], cells_of(5)[0]), 0xFF, id="all slots but two"),
    ],
)
def test_worn_slots_are_skipped_and_the_seeds_stay_the_same(cells, value):
    eeprom = eeprom_at(0) if value is None else filled(eeprom_at(0), cells, value)
    for generation in range(REGION.slots + 2):
        firmware = power_up(program(), eeprom, worn=frozen(*cells))
        assert firmware.output == expected_output(generation)
        eeprom = firmware.eeprom
        assert stored(generation)[-16:] not in eeprom


def test_cells_that_no_longer_erase_are_zeroed():
    """Each keeps one of its bits at zero."""
    eeprom = eeprom_at(0)
    worn = {cell: ~eeprom[cell] & (eeprom[cell] + 1) & 0xFF for cell in cells_of(0)}
    firmware = power_up(program(), eeprom, worn=worn)
    assert firmware.output == expected_output(0)
    assert {firmware.eeprom[cell] for cell in cells_of(0)} <= {0, 0xFF}


@pytest.mark.parametrize(
    "cells",
    [cells_of(0), cells_of(0, REGION.most_remnants + 1), range(cells_of(1)[0], REGION.end)],
    ids=["the secret stays whole", "too much of it stays", "no other slot works"],
)
def test_it_fails_rather_than_repeat_or_give_away_earlier_seeds(cells):
    eeprom = eeprom_at(0)
    for _ in range(3):
        firmware = power_up(program(lengths=(16, 16)), eeprom, worn=frozen(*cells))
        assert firmware.output == 2 * FAILED
        eeprom = firmware.eeprom


@pytest.mark.parametrize("trials", [4, pytest.param(30, marks=pytest.mark.slow)])
def test_wear_that_comes_and_goes_among_power_cuts_repeats_nothing(trials):
    generations = {expected_output(number): number for number in range(60)}
    for trial in range(trials):
        chance, eeprom, seen = random.Random(trial), eeprom_at(0), []
        for _ in range(24):
            slots = chance.sample(range(REGION.slots), chance.randint(0, 3))
            worn = frozen(*(chance.choice(cells_of(slot)) for slot in slots))
            write, torn_value = chance.randrange(200), chance.choice([None, 0xFF, 0x5A])
            if left := cut(program(), eeprom, write, torn_value, worn=worn):
                eeprom = left
                continue
            firmware = power_up(program(), eeprom, worn=worn)
            seen.append(generations[firmware.output])
            eeprom = firmware.eeprom
        assert len(seen) > 1 and seen == sorted(set(seen))
