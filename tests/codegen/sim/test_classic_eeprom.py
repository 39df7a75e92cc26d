"""The EEPROM's controller on the classic chips."""

import pytest

from codegen.sim.notices import Finding
from tests.chip_rig import UNO, findings, finished, logged, slow

START = "EECR |= _BV(EEMPE); EECR |= _BV(EEPE)"


@pytest.mark.parametrize("mcu", [UNO, slow("atmega2560"), slow("attiny85")])
@pytest.mark.parametrize(
    ("mode", "left", "milliseconds"), [(0, 0x0F, 3.4), (0x10, 0xFF, 1.8), (0x20, 0x05, 1.8)]
)
def test_what_each_mode_leaves_and_how_long_it_takes(mcu, mode, left, milliseconds):
    body = f"EECR = GIVEN(0); EEAR = 1; EEDR = 0x0f; {START}; eeprom_busy_wait()"
    firmware = finished(body, mcu, given=[mode, 0x55])
    assert (firmware.eeprom[1], round(1000 * firmware.seconds, 1)) == (left, milliseconds)
    assert firmware.notices == []


def test_during_a_write_the_address_is_locked_and_nothing_is_read_or_written():
    body = f"EEAR = 0; EEDR = 7; {START}; EEAR = 1; EECR |= _BV(EERE); log[0] = EEDR; {START}"
    firmware = finished(f"{body}; log[1] = EEARL", given=[1, 2])
    assert (logged(firmware, 2), firmware.eeprom_writes) == ([7, 0], [(0, 7)])
    assert findings(firmware) == [(Finding.EEPROM_BUSY, "EEARL"), (Finding.EEPROM_BUSY, "EECR")]


@pytest.mark.parametrize(("unguarded", "writes"), [(0, [(1, 0x22)]), (1, [])])
def test_an_interrupt_between_the_two_steps_loses_the_write(unguarded, writes):
    body = """EEAR = 1; EEDR = 0x22; seen = GPIOR0; EECR = _BV(EERIE);
    if (seen) { sei(); EECR |= _BV(EEMPE); EECR |= _BV(EEPE); }
    else { EECR |= _BV(EEMPE); EECR |= _BV(EEPE); sei(); PAUSE(4000); }"""
    firmware = finished(
        f"GPIOR0 = GIVEN(0); {body}",
        UNO,
        "ISR(EE_READY_vect) { EECR &= ~_BV(EERIE); }",
        [unguarded],
    )
    assert firmware.eeprom_writes == writes
    assert findings(firmware) == [(Finding.NOT_UNLOCKED, "EECR")] * unguarded


def test_a_handler_that_reads_redirects_a_write_that_was_being_set_up():
    handler = "ISR(EE_READY_vect) { EECR = 0; seen = GIVEN(4); }"
    body = f"EEAR = 1; EEDR = 0x22; EECR = _BV(EERIE); sei(); PAUSE(9); {START}"
    assert finished(body, UNO, handler, b"abcde").eeprom_writes == [(4, ord("e"))]


def test_the_ready_interrupt_comes_as_long_as_no_write_is_under_way():
    handler = f"""ISR(EE_READY_vect) {{
        if (++seen <= 3) {{ EEAR = seen; EEDR = seen; {START}; }} else if (seen == 9) EECR = 0;
    }}"""
    firmware = finished("EECR = _BV(EERIE); sei(); UNTIL(seen == 9)", UNO, handler)
    assert firmware.eeprom_writes == [(1, 1), (2, 2), (3, 3)]
    assert round(1000 * firmware.seconds, 1) == 10.2
