"""Cycles against the tables of Microchip's AVR Instruction Set Manual."""

from functools import cache

import pytest

from codegen.sim import Conditions, Out
from tests.probes import target_with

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
NAMES = {code: f"probe{index}" for index, code in enumerate(CYCLES)}


@cache
def target(mcu):
    probes = {name: SET_UP + code for code, name in NAMES.items()}
    return target_with({**probes, "empty": SET_UP, "returns": "", "calls": "call returns"}, mcu)


@pytest.mark.parametrize("code", CYCLES)
def test_instruction_timing(code):
    def cycles(mcu):
        return target(mcu).call(NAMES[code], Out(8)).cycles - target(mcu).call("empty", 0).cycles

    assert tuple(map(cycles, MCUS)) == CYCLES[code]


@pytest.mark.parametrize(("mcu", "return_address"), [*zip(MCUS, (2, 3, 3), strict=True)])
def test_a_call_counts_its_own_call_and_return(mcu, return_address):
    inner = target(mcu).call("returns")
    outer = target(mcu).call("calls", conditions=Conditions(profile=True))
    assert outer.cycles == 2 * inner.cycles
    assert (inner.stack_bytes, outer.stack_bytes) == (return_address, 2 * return_address)
    assert outer.profile == {"calls": inner.cycles, "returns": 2 + return_address}
