"""Which model of the simulator stands behind which registers of a chip."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from codegen.chips.cores import AVRXM, AVRXT
from codegen.chips.devices import Device
from codegen.chips.registers import Names, names_of


class Model(Enum):
    # The classic chips, which have the core AVRe
    CLASSIC_EEPROM = auto()
    CLASSIC_SLEEP = auto()
    CLASSIC_RESET = auto()
    CLASSIC_WATCHDOG = auto()
    CLASSIC_USART = auto()
    CLASSIC_ADC = auto()
    NARROW_TIMER = auto()
    WIDE_TIMER = auto()
    POWER_REDUCTION = auto()
    SIMAVRS_OWN = auto()  # of which only the bit in PRR is modelled here
    # AVRxt and XMEGA
    PAGED_NVM = auto()  # the EEPROM's controller on megaAVR 0 and tinyAVR
    BYTE_NVM = auto()  # on AVR Dx
    XMEGA_NVM = auto()
    SLEEP_CONTROL = auto()
    RESET_CONTROL = auto()
    WATCHDOG = auto()
    USART = auto()
    FIRST_ADC = auto()  # on megaAVR 0 and tinyAVR 1
    TINY_2_ADC = auto()
    DX_ADC = auto()
    TIMER_A = auto()
    TIMER_B = auto()
    TIMER_D = auto()
    REAL_TIME_COUNTER = auto()
    PERIODIC_TIMER = auto()
    PORT = auto()
    CLOCK_STATUS = auto()
    INTERRUPT_STATUS = auto()


class Role(Enum):
    """Says what a register does when no model stands behind it."""

    UNMODELLED = auto()
    SETTING = auto()  # it may act as memory, or simavr has all of it
    INPUT = auto()  # it shows pins, which nothing outside drives


class Peripheral(NamedTuple):
    model: Model
    base: int
    size: int
    vectors: tuple[int, ...] = ()  # by the bit of their flag, with 0 for none
    outliers: tuple[int, ...] = ()  # the addresses of registers that lie apart
    power_register: int = 0
    power_mask: int = 0
    detail: int = 0  # the model's source says what it means


class OutsideSource(NamedTuple):
    """Names bits that enable an interrupt which only the world around the chip would raise."""

    registers: str  # a pattern
    mask: int
    works_without_clock: bool = True


OUTSIDE_SOURCES = (
    OutsideSource(r"EIMSK|PCICR|GIMSK|UDIEN|(AC\d|BOD|CCL|MVIO|ZCD\d)_INTCTRL\d?", 0xFF),
    OutsideSource(r"PORT._PIN\dCTRL", 0x03),
    OutsideSource(r"TWCR", 0x01),
    OutsideSource(r"TWI\d_SCTRLA", 0xE0),
    OutsideSource(r"TWI\d_MCTRLA", 0xC0, works_without_clock=False),
    OutsideSource(r"SPI\d_INTCTRL", 0xFF, works_without_clock=False),
    OutsideSource(r"SPCR", 0x80, works_without_clock=False),
    OutsideSource(r"ACSR", 0x08, works_without_clock=False),
)
_ROLES = {
    Role.INPUT: r"PIN[A-L]|ACSR|EIFR|PCIFR",
    Role.SETTING: r"(DDR|PORT)[A-L]|EICR.|EIMSK|GIMSK|PCICR|PCMSK\d?|DIDR\d|MCUCR|OSCCAL"
    r"|(CPU_)?(SPL|SPH|SREG|RAMPZ|EIND|CCP)|GP(IO|R).*"
    r"|(CLKCTRL|PORTMUX|VREF)_.*|BOD_CTRLA|SLPCTRL_VREGCTRL",
}
_XMEGA_NVM = Peripheral(Model.XMEGA_NVM, 0x1C0, 0x20)
_XMEGA_CORE = range(0x80)


@cache
def peripherals_of(device: Device) -> tuple[Peripheral, ...]:
    """Returns the peripherals that have a model, with the EEPROM's controller first."""
    if device.core is AVRXM:
        return (_XMEGA_NVM,)
    names = names_of(device.name)
    return tuple(_avrxt(names) if device.core is AVRXT else _classic(names))


@cache
def roles_of(device: Device) -> dict[int, Role]:
    """Returns the registers' roles by address. Any other register is not modelled."""
    if device.core is AVRXM:
        return dict.fromkeys(_XMEGA_CORE, Role.SETTING)
    return {
        address: role
        for name, address in names_of(device.name).registers.items()
        for role, pattern in _ROLES.items()
        if re.fullmatch(pattern, name)
    }


def _span(
    names: Names, model: Model, first: str, last: str = "", vectors: str = "", power: str = ""
) -> Peripheral:
    """Describes a peripheral. `vectors` has a word for each flag, and the chip may lack some."""
    base = names.registers[first]
    numbers = tuple(names.vectors.get(word, 0) for word in vectors.split())
    span = Peripheral(model, base, names.registers[last or first] + 1 - base, numbers)
    for name, bit in names.power_bits.items():
        register, bit_name = name.split(".")
        if bit_name == power:
            return span._replace(power_register=names.registers[register], power_mask=1 << bit)
    return span


def _instances(names: Names, pattern: str) -> list[str]:
    """Lists what the pattern's group matches in the registers' names."""
    return [found[1] for name in names.registers if (found := re.fullmatch(pattern, name))]


def _classic(names: Names) -> Iterator[Peripheral]:
    registers = names.registers
    yield _span(names, Model.CLASSIC_EEPROM, "EECR", "EEARH", "EE_READY EE_RDY")
    yield _span(names, Model.CLASSIC_RESET, "MCUSR")
    for name in _instances(names, "(WDTCS?R)"):
        yield _span(names, Model.CLASSIC_WATCHDOG, name, vectors="WDT")
    if "SMCR" not in registers:  # the ATtiny85, which `run` does not take, keeps the rest of simavr
        return
    yield _span(names, Model.CLASSIC_SLEEP, "SMCR")
    for name in _instances(names, r"(PRR\d?)"):
        yield _span(names, Model.POWER_REDUCTION, name)
    for n in _instances(names, r"UDR(\d)"):
        usart = f"USART{n}" if f"USART{n}_RX" in names.vectors else "USART"
        vectors = f"- - - - - {usart}_UDRE {usart}_TX {usart}_RX"
        yield _span(names, Model.CLASSIC_USART, f"UCSR{n}A", f"UDR{n}", vectors, f"PRUSART{n}")
    for n in _instances(names, r"TCNT(\d)") + _instances(names, r"ICR(\d)L"):
        yield _classic_timer(names, n)
    if "ADMUX" in registers:
        adc = _span(names, Model.CLASSIC_ADC, "ADCL", "ADMUX", "ADC", "PRADC")
        yield adc._replace(detail=0x1E if "PINA" in registers or "PINF" in registers else 0x0E)
    yield _span(names, Model.SIMAVRS_OWN, "SPCR", "SPDR", power="PRSPI")
    if "TWCR" in registers:
        yield _span(names, Model.SIMAVRS_OWN, "TWBR", "TWAMR", power="PRTWI")


def _classic_timer(names: Names, n: str) -> Peripheral:
    model = Model.NARROW_TIMER if f"TCNT{n}" in names.registers else Model.WIDE_TIMER
    last = _instances(names, rf"(OCR{n}[BC]H?)")[-1]
    vectors = " ".join(
        f"TIMER{n}_{flag}" for flag in ("OVF", "COMPA", "COMPB", "COMPC", "-", "CAPT")
    )
    outliers = [f"TIFR{n}", f"TIMSK{n}", *(["ASSR"] if n == "2" else [])]
    timer = _span(names, model, f"TCCR{n}A", last, vectors, f"PRTIM{n}")
    return timer._replace(outliers=tuple(names.registers[name] for name in outliers), detail=int(n))


def _avrxt(names: Names) -> Iterator[Peripheral]:
    registers = names.registers
    is_dx, is_first_generation = "NVMCTRL_ADDR0" in registers, "ADC0_CALIB" in registers
    nvm = Model.BYTE_NVM if is_dx else Model.PAGED_NVM
    adc = Model.DX_ADC if is_dx else Model.FIRST_ADC if is_first_generation else Model.TINY_2_ADC
    yield _span(names, nvm, "NVMCTRL_CTRLA", "NVMCTRL_INTFLAGS", "NVMCTRL_EE")
    yield _span(names, Model.SLEEP_CONTROL, "SLPCTRL_CTRLA")
    yield _span(names, Model.RESET_CONTROL, "RSTCTRL_RSTFR", "RSTCTRL_SWRR")
    yield _span(names, Model.WATCHDOG, "WDT_CTRLA", "WDT_STATUS")
    yield _span(names, Model.CLOCK_STATUS, "CLKCTRL_MCLKSTATUS")
    yield _span(names, Model.INTERRUPT_STATUS, "CPUINT_STATUS")
    yield _span(names, Model.REAL_TIME_COUNTER, "RTC_CTRLA", "RTC_CMPH", "RTC_CNT RTC_CNT")
    yield _span(names, Model.PERIODIC_TIMER, "RTC_PITCTRLA", "RTC_PITINTFLAGS", "RTC_PIT")
    for u in _instances(names, r"(USART\d)_CTRLA"):
        vectors = f"- - - - {u}_RXC {u}_DRE {u}_TXC {u}_RXC"
        yield _span(names, Model.USART, f"{u}_RXDATAL", f"{u}_BAUDH", vectors)
    for u in _instances(names, r"(ADC\d)_CTRLA"):
        yield _span(names, adc, f"{u}_CTRLA", f"{u}_WINHTH", f"{u}_RESRDY {u}_SAMPRDY")
    for u in _instances(names, r"(TCA\d)_SINGLE_CTRLA"):
        vectors = f"{u}_OVF {u}_HUNF - - {u}_CMP0 {u}_CMP1 {u}_CMP2"
        timer = _span(names, Model.TIMER_A, f"{u}_SINGLE_CTRLA", f"{u}_SINGLE_CMP2BUFH", vectors)
        yield timer._replace(detail=not is_first_generation)
    for u in _instances(names, r"(TCB\d)_CTRLA"):
        yield _span(names, Model.TIMER_B, f"{u}_CTRLA", f"{u}_CCMPH", f"{u}_INT {u}_INT")
    for u in _instances(names, r"(TCD\d)_CTRLA"):
        yield _span(names, Model.TIMER_D, f"{u}_CTRLA", f"{u}_CMPBCLRH", f"{u}_OVF")
    for u in _instances(names, r"(PORT.)_DIR"):
        virtual = tuple(registers[f"V{u}_{name}"] for name in ("DIR", "OUT", "IN", "INTFLAGS"))
        yield _span(names, Model.PORT, f"{u}_DIR", f"{u}_PIN7CTRL")._replace(outliers=virtual)
