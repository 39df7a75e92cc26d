"""What `rlwe-avr run` says of a program that stands still, and with which status."""

import pytest

from codegen.run.board import run_board
from tests.chip_rig import UNO, source_of
from tests.probes import elf_of

TICKING = "TCCR0B = 3; TIMSK0 = 1; sei()"
ENDINGS = [
    (
        f"{TICKING}; SLEEP_IN(2)",
        1,
        "power-down mode, and nothing can wake it: TIMER0_OVF cannot come",
    ),
    ("sei(); SLEEP_IN(0)", 1, "idle mode, and nothing can wake it: no interrupt is enabled"),
    ("PCICR = 1; sei(); SLEEP_IN(2)", 0, "not modelled, which it enabled in PCICR"),
    ("SLEEP_IN(2)", 0, "has stopped, asleep with interrupts off"),
    ("UNTIL(TIFR1 & 1)", 1, "waits on TIFR1, whose peripheral is off"),
    (f"{TICKING}; UNTIL(TIFR1 & 1)", 1, "waits on TIFR1, whose peripheral is off"),
    (f"{TICKING}; for (;;) SLEEP_IN(0)", 0, "ran for 1.200 simulated seconds"),
    ("TWBR = 9; GTCCR = 1; TWBR = 8", 0, "uses what is not modelled: TWBR, GTCCR\n"),
    ("wdt_enable(WDTO_1S); for (;;)", 0, "has reset the device, after 1.02"),
]


@pytest.mark.parametrize(("body", "status", "words"), ENDINGS)
def test_the_status_and_the_reason(tmp_path, monkeypatch, capsys, body, status, words):
    cases = "".join(f"case {n}: {ending[0]}; break;" for n, ending in enumerate(ENDINGS))
    source = source_of(f"switch (GIVEN(0)) {{{cases}}}", "EMPTY_INTERRUPT(TIMER0_OVF_vect)")
    number = ENDINGS.index((body, status, words))
    image = tmp_path / "case.hex"
    image.write_text(f":01000000{number:02X}{0xFF - number:02X}\n:00000001FF\n")
    monkeypatch.setattr("sys.stdin", None)
    assert run_board(elf_of(source, UNO), UNO, str(image), 1.2, 16_000_000, False) == status
    assert words in capsys.readouterr().err
