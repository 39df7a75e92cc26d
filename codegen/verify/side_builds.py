"""Checks that need another build: key places, far tables, the C fallback and the generator."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from codegen.chips.devices import DEFAULT_MCU, Device
from codegen.emit.generated import Generated
from codegen.sim import build_library
from codegen.sim.avr_layout import LPM_REACH
from codegen.sim.compiler import Compiler, toolchain_for
from codegen.sim.randomness import Generator, generator_source
from codegen.sim.target import WITHOUT_ASSEMBLY
from codegen.verify.contract import Verification
from codegen.verify.effort import Effort
from codegen.verify.generator import check_generator
from codegen.verify.guards import far_tables
from codegen.verify.key_places import has_key_places, key_places
from codegen.verify.sections import section_ends
from codegen.verify.session import Check, Session, Skipped

KEY_PLACES = "key places"


def side_checks(
    folder: Generated, part: Verification, device: Device, compiler: Compiler
) -> dict[str, Check]:
    checks = link_checks(folder, part, device, compiler.flags)
    if folder.design.assembly:
        if device.runs_avr_code and device.has_multiplier:
            checks["C fallback"] = partial(_fallback, folder, part, compiler)
        else:
            checks["assembly"] = _assembly
    if generator_source(folder):
        checks["EEPROM generator"] = partial(_generator, folder, device, compiler)
    return checks


def link_checks(
    folder: Generated, part: Verification, device: Device, flags: Sequence[str]
) -> dict[str, Check]:
    """Lists those that only link the same objects again."""
    checks: dict[str, Check] = {}
    if folder.design.assembly and device.has_multiplier and device.runs_avr_code:
        checks["function ends"] = section_ends
    if device.runs_avr_code and has_key_places(folder, flags):
        checks[KEY_PLACES] = key_places
    if device.runs_avr_code and device.flash_bytes > LPM_REACH:
        checks["far tables"] = partial(far_tables, part)
    return checks


def _fallback(folder: Generated, part: Verification, compiler: Compiler, session: Session) -> str:
    """Checks the plain C on a device with room for it, since it is larger than the assembly."""
    if session.effort is Effort.QUICK:
        raise Skipped("its files were not run: that takes --effort normal")
    compiler = replace(compiler, flags=(*compiler.flags, *WITHOUT_ASSEMBLY))
    plain = build_library(folder, DEFAULT_MCU, compiler=compiler, unlimited_ram=True)
    session = session.on(plain)
    cases = [
        case
        for function in session.scheme.interface.external
        for case in part.examples(session, function.name, 2)
    ]
    count = session.against_model(cases, part.refused(session))
    return f"{count} calls of the portable C equal the model, with every function among them"


def _assembly(session: Session) -> str:
    raise Skipped(f"the .S files were not run: {session.library.target.mcu} takes the C instead")


def _generator(folder: Generated, device: Device, compiler: Compiler, session: Session) -> str:
    if not device.eeprom_bytes:
        raise Skipped(f"its files were not run: {device.name} has no EEPROM")
    return check_generator(Generator(folder, device, toolchain_for(device, compiler)))
