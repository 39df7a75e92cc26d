"""The rules that the simulator enforces on every call, each shown to fire."""

import contextlib
import random
from functools import cache

import pytest

from codegen.sim import Byte, Conditions, Flash, In, Out, SimulationError
from tests.probes import target_with
from tests.simulated import MEGA, XMEGA

GET_SP = "in XL, PORT(SPL) $ in XH, PORT(SPH)"
BROKEN = {
    "inc r17": "returns with r17 changed",
    "inc r29": "returns with r29 changed",
    "inc r1": "returns with r1 changed",
    "ldi r18, 1 $ out PORT(RAMPZ), r18": "returns with RAMPZ changed",
    "cli": "changes the interrupt flag",
    "pop r0": "leaves the stack pointer wrong",
    "push r1": "leaves the stack pointer wrong|jumps outside",
    "1: push r0 $ rjmp 1b": "overflows the stack",
    "1: rjmp 1b": "hangs",
    "movw ZL, r24 $ std Z+4, r1": "writes outside its outputs",
    "movw ZL, r24 $ st -Z, r1": "writes outside its outputs",
    "movw ZL, r22 $ ld r18, Z $ st Z, r18": "writes outside its outputs",
    f"{GET_SP} $ st X, r1": "writes outside its outputs and the live stack",
    f"{GET_SP} $ adiw XL, 1 $ st X, r1": "writes outside its outputs and the live stack",
    "sts 0xffff, r1": "writes outside RAM",
    "sts 5, r1": "writes outside RAM",
    "lds r18, 0xffff": "reads outside RAM",
    "out 5, r1": "touches a peripheral",
    "ldi r18, 9 $ out PORT(RAMPZ), r18 $ elpm": "reads outside flash",
    ".word 0x0001": "invalid opcode",
    ".word 0xffff": "invalid opcode",
    "sleep": "system instruction",
    "jmp 0x1f000": "jumps outside the program",
    "jmp 0": "stack pointer|jumps outside",
    f"{GET_SP} $ out PORT(SPH), XH $ out PORT(SPL), XL": "lets an interrupt in",
}
NAMES = {code: f"broken{index}" for index, code in enumerate(BROKEN)}
SAVE_AND_CLI = f"{GET_SP} $ in r0, PORT(SREG) $ cli $ out PORT(SPH), XH $ out PORT(SREG), r0"
WORKING = {
    "as_atmega_does": f"{SAVE_AND_CLI} $ out PORT(SPL), XL",
    "one_too_late": f"{SAVE_AND_CLI} $ nop $ out PORT(SPL), XL",
    "as_xmega_does": f"{GET_SP} $ out PORT(SPL), XL $ out PORT(SPH), XH",
    "keeps_below_sp": f"push r24 $ pop r0 $ {GET_SP} $ ld r24, X",
    "reads_r18": "movw r24, r18",
    "reads_r24": "",
    "reads_r22": "movw r24, r22",
    "reads_sp": "in r24, PORT(SPL)",
    "reads_buffer": "movw ZL, r24 $ ld r24, Z+ $ ld r25, Z",
    "reads_flash": "movw ZL, r24 $ lpm r24, Z+ $ lpm r25, Z",
    "balanced_skip": "sbrc r24, 0 $ inc r18",
    "uneven_skip": "sbrc r24, 0 $ mul r1, r1",
    "balanced_branch": "lsr r24 $ brcs 1f $ nop $ 1:",
    "playground": ".fill 64, 2, 0",
}
INTERRUPTED = Conditions(junk=1, interrupts=True)


@cache
def target(mcu):
    return target_with({**{name: code for code, name in NAMES.items()}, **WORKING}, mcu)


@pytest.mark.parametrize("mcu", [MEGA, XMEGA])
@pytest.mark.parametrize("code", BROKEN)
def test_a_broken_rule_fails_the_call(code, mcu):
    with pytest.raises(SimulationError, match=f"{NAMES[code]} .*({BROKEN[code]})"):
        target(mcu).call(NAMES[code], Out(4), In(b"input"), conditions=INTERRUPTED)


def test_interrupts_are_held_off_exactly_as_long_as_in_hardware():
    target(MEGA).call("as_atmega_does", conditions=INTERRUPTED)
    target(XMEGA).call("as_xmega_does", conditions=INTERRUPTED)
    for name in ("one_too_late", "as_xmega_does"):
        target(MEGA).call(name)
        with pytest.raises(SimulationError, match="lets an interrupt in"):
            target(MEGA).call(name, conditions=INTERRUPTED)


def test_interrupts_overwrite_what_is_kept_below_the_stack_pointer():
    assert target(MEGA).call("keeps_below_sp", 7).result == 7
    assert target(MEGA).call("keeps_below_sp", 7, conditions=INTERRUPTED).result != 7


@pytest.mark.parametrize(
    ("name", "argument"),
    [("reads_r18", 0), ("reads_r24", Byte(0)), ("reads_r24", Out(2)), ("reads_buffer", Out(2))],
)
def test_junk_varies_registers_addresses_and_ram(name, argument):
    def result(junk):
        return target(MEGA).call(name, argument, conditions=Conditions(junk)).result

    assert result(1) == result(1)
    assert len(set(map(result, range(8)))) > 4


@pytest.mark.parametrize("name", ["reads_r24", "reads_r22", "reads_sp"])
def test_256_junk_seeds_give_every_alignment(name):
    runs = (
        target(MEGA).call(name, Out(9), In(b"in"), conditions=Conditions(j)) for j in range(256)
    )
    assert len({run.result % 256 for run in runs}) == 256


def test_buffers_lie_in_ram_or_in_flash():
    assert target(MEGA).call("reads_buffer", In(b"\xfe\xff")).result == -2
    assert target(MEGA).call("reads_flash", Flash(b"\x34\x12")).result == 0x1234


def test_only_a_balanced_skip_stays_out_of_the_path():
    def differs(name):
        even, odd = (target(MEGA).call(name, value) for value in (0, 1))
        return even.path != odd.path, even.cycles != odd.cycles

    assert differs("balanced_skip") == (False, False)
    assert differs("uneven_skip") == (True, True)
    assert differs("balanced_branch") == (True, False)


def test_a_multiplication_is_invalid_without_a_multiplier():
    small = target_with({"multiplies": ".word 0x9c11"}, "at90usb162")
    with pytest.raises(SimulationError, match="invalid opcode"):
        small.call("multiplies")


@pytest.mark.parametrize("mcu", [MEGA, XMEGA])
def test_random_code_leaves_the_simulator_working(mcu):
    start, chance = target(mcu).image.symbols["playground"].address, random.Random(0)
    for junk in range(2000):
        target(mcu).core.flash[start : start + 128] = chance.randbytes(128)
        with contextlib.suppress(SimulationError):
            target(mcu).call("playground", Out(9), conditions=Conditions(junk, max_cycles=2000))
    assert target(mcu).call("reads_buffer", In(b"\5\0")).result == 5
