"""rlwe-avr provision"""

import re
import secrets
from pathlib import Path
from typing import Annotated, Any

import typer

from codegen.chips.devices import DEVICES
from codegen.console import say
from codegen.errors import GeneratorError
from codegen.files.outputs import Output, write_new
from codegen.kernels.eeprom import Region
from codegen.kernels.identity import Identity
from rlwe_ref.errors import quoted


def _c_number(value: str | int) -> int:
    """Parses a number as the firmware's #define has it. A leading 0, octal in C, is refused."""
    try:
        return int(str(value), 0)
    except ValueError:
        raise typer.BadParameter(
            f"{quoted(value)} is not a whole number such as 768 or 0x300"
        ) from None


def _number_option(help: str) -> Any:
    return typer.Option(metavar="N", parser=_c_number, help=help)


def run(
    out: Annotated[str, typer.Option(metavar="FILE", help="The Intel HEX file to write, or -.")],
    mcu: Annotated[
        str | None,
        typer.Option("--mcu", metavar="MCU", help="The device, if its EEPROM is under 1 KiB."),
    ] = None,
    address: Annotated[int | None, _number_option("The firmware's RLWE_EEPROM_ADDRESS.")] = None,
    slots: Annotated[int | None, _number_option("The firmware's RLWE_EEPROM_SLOTS.")] = None,
    device: Annotated[int | None, _number_option("With --psk: its number on the link.")] = None,
    psk: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Also make its pre-shared key, for `rlwe-avr gateway`."),
    ] = None,
) -> None:
    """Make one device's EEPROM secret for rlwe_randombytes."""
    region = _region(mcu, address, slots)
    if (device is None) != (psk is None):
        raise GeneratorError("--device and --psk go together; give both or neither")
    below, others = b"", []
    if device is not None and psk is not None:
        if region.address < Identity.size:
            raise GeneratorError(
                f"the PSK goes just below the region; --address must be at least {Identity.size}"
            )
        _check_psk_name(psk, device)
        identity = Identity(device, secrets.token_bytes(Identity.psk_bytes))
        below, others = identity.contents, [Output(psk, identity.psk, is_secret=True)]
    image = region.intel_hex(secrets.token_bytes(Region.secret_bytes), below)
    write_new([*others, Output(out, image, is_secret=True)])
    say("note", "write this image once, to one device, and keep no copy: it gives away every seed")
    if psk is not None:
        say("note", f"`rlwe-avr gateway` serves the device once its folder has {device}.psk")


def _check_psk_name(name: str, device: int) -> None:
    """Refuses another device's file name, since the gateway knows a PSK's owner by that alone."""
    numbered = re.match(r"(\d+)\.psk", Path(name).name, re.IGNORECASE)
    if numbered and numbered[1].lstrip("0") != str(device):
        raise GeneratorError(
            f"the gateway would take {name} for the PSK of device {numbered[1]}, not of "
            f"device {device}; name it {device}.psk, or change --device"
        )


def _region(mcu: str | None, address: int | None, slots: int | None) -> Region:
    if mcu is None:
        return Region.chosen(0, address, slots)
    if (chip := DEVICES.get(mcu.lower())) is None:
        raise GeneratorError(
            f"the EEPROM of {quoted(mcu)} is not known; name a device with as much of it, "
            f"from {', '.join(f'{d.name} ({d.eeprom_bytes})' for d in DEVICES.values())}"
        )
    region = Region.chosen(chip.eeprom_bytes, address, slots)
    if region.end > chip.eeprom_bytes:
        raise GeneratorError(
            f"{region.slots} slots from {region.address} end at {region.end}, and {chip.name} has "
            f"{chip.eeprom_bytes} bytes of EEPROM; lower --address or --slots, in the firmware too"
        )
    return region
