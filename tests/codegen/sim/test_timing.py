"""Cycles against the tables of Microchip's AVR Instruction Set Manual."""

from functools import cache

import pytest

from codegen.sim import Conditions, Out
from codegen.sim.image import read_image
from tests.probes import AVRXT, target_with

MCUS = ("atmega1284p", "atmega2560", "atxmega128a1")
SET_UP = "movw XL, r24 $ adiw XL, 2 $ movw ZL, XL $ clr r18\n"
CYCLES = {
    "add r18, r19": (1, 1, 1),
    "adiw r24, 1": (2, 2, 2),
    "mul r18, r18": (2, 2, 2),
    "lpm r18, Z+": (3, 3, 3),
    "ld r18, X": (2, 2, 2),
    "ld r18, Z": (2, 2, 2),
    "ld r18, Z+": (2, 2, 2),
    "ld r18, -X": (2, 2, 3),
    "ldd r18, Z+1": (2, 2, 3),
    "lds r18, RAMEND": (2, 2, 3),
    "st X, r18": (2, 2, 1),
    "st Z, r18": (2, 2, 1),
    "st Z+, r18": (2, 2, 1),
    "st -Z, r18": (2, 2, 2),
    "std Z+1, r18": (2, 2, 2),
    "sts __bss_start, r18": (2, 2, 2),
    "push r18 $ pop r18": (2 + 2, 2 + 2, 1 + 2),
    "in r18, PORT(SREG)": (1, 1, 1),
    "breq 1f $ nop $ 1:": (2, 2, 2),
    "brne 1f $ 1:": (1, 1, 1),
    "sbrc r18, 0 $ nop": (2, 2, 2),
    "sbrs r18, 0 $ nop": (2, 2, 2),
    "sbrc r18, 0 $ lds r18, RAMEND": (3, 3, 3),
    "sbrc r18, 0 $ adiw r24, 15 $ nop": (3, 3, 3),  # simavr 1.6 would skip the nop as well
    "rcall returns": (3 + 4, 4 + 5, 3 + 5),
    "call returns": (4 + 4, 5 + 5, 4 + 5),
    "ldi ZL, lo8(gs(returns)) $ ldi ZH, hi8(gs(returns)) $ icall": (2 + 7, 2 + 9, 2 + 8),
}
# Where AVRxt differs from the first column.
ON_AVRXT = {
    "lds r18, RAMEND": 3,
    **dict.fromkeys(("st X, r18", "st Z, r18", "st Z+, r18", "st -Z, r18", "std Z+1, r18"), 1),
    "push r18 $ pop r18": 1 + 2,
    "rcall returns": 2 + 4,
    "call returns": 3 + 4,
    "ldi ZL, lo8(gs(returns)) $ ldi ZH, hi8(gs(returns)) $ icall": 2 + 2 + 4,
}
NAMES = {code: f"probe{index}" for index, code in enumerate(CYCLES)}


@cache
def target(mcu):
    probes = {name: SET_UP + code for code, name in NAMES.items()}
    return target_with({**probes, "empty": SET_UP, "returns": "", "calls": "call returns"}, mcu)


def cycles(code, mcu):
    return target(mcu).call(NAMES[code], Out(8)).cycles - target(mcu).call("empty", 0).cycles


@pytest.mark.parametrize("code", CYCLES)
def test_instruction_timing(code):
    assert tuple(cycles(code, mcu) for mcu in MCUS) == CYCLES[code]


@pytest.mark.slow
@pytest.mark.parametrize("mcu", AVRXT)
def test_instruction_timing_on_avrxt(mcu):
    expected = {code: ON_AVRXT.get(code, counts[0]) for code, counts in CYCLES.items()}
    assert {code: cycles(code, mcu) for code in CYCLES} == expected


@pytest.mark.slow
@pytest.mark.parametrize("mcu", ["atmega4809", "attiny3226", "avr128da48", "avr64dd32"])
def test_constants_are_read_from_mapped_flash_in_three_cycles(mcu):
    probes = {"reads": "ldi ZL, lo8(answer) $ ldi ZH, hi8(answer) $ ld r24, Z $ clr r25", "no": ""}
    built = target_with(probes, mcu, ".section .rodata\nanswer: .byte 42\n.text\n")
    assert built.call("reads").result == 42
    assert built.call("reads").cycles - built.call("no").cycles == 3 + 3
    used = [read_image(built.objects.link_only(kept)).flash_used for kept in (["reads"], [])]
    assert used[0] - used[1] < 20


@pytest.mark.parametrize(("mcu", "return_address"), [*zip(MCUS, (2, 3, 3), strict=True)])
def test_a_call_counts_its_own_call_and_return(mcu, return_address):
    inner = target(mcu).call("returns")
    outer = target(mcu).call("calls", conditions=Conditions(profile=True))
    assert outer.cycles == 2 * inner.cycles
    assert (inner.stack_bytes, outer.stack_bytes) == (return_address, 2 * return_address)
    assert outer.profile == {"calls": inner.cycles, "returns": 2 + return_address}
