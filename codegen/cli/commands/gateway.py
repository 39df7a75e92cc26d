"""rlwe-avr gateway"""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from codegen.errors import GeneratorError
from codegen.schemes import preset_named
from rlwe_ref.mlkem import LEVELS, KemParams

_MOST_DAYS, _MOST_BAUD = 3650, 100_000_000


def run(
    name: Annotated[
        str, typer.Argument(metavar="SET", help=f"The devices' set: {', '.join(LEVELS)}.")
    ],
    devices: Annotated[
        Path,
        typer.Option(metavar="DIR", help="The folder of NUMBER.psk files, and of the state."),
    ],
    port: Annotated[
        str,
        typer.Option(
            "--port", metavar="PORT", help="Such as /dev/ttyACM0, COM3 or socket://HOST:N."
        ),
    ],
    baud: Annotated[
        int, typer.Option(metavar="N", min=1, max=_MOST_BAUD, help="The port's speed.")
    ] = 115_200,
    mqtt: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="A broker: mqtt[s]://[USER[:PASSWORD]@]HOST[:N][/PREFIX]."
        ),
    ] = None,
    rekey_days: Annotated[
        float, typer.Option(metavar="N", help="Ask each device for a handshake this often.")
    ] = 30,
) -> None:
    """Serve devices on a serial port. Events are lines of JSON, and `7 led on` is a command."""
    from codegen.gateway.broker_url import parse_broker_url
    from codegen.gateway.program import serve
    from codegen.gateway.service import DAY_SECONDS
    from rlwe_ref.link import Gateway

    params = preset_named(name)
    if not isinstance(params, KemParams):
        raise GeneratorError(f"the link is not for {name}; use one of {', '.join(LEVELS)}")
    if not 0 < rekey_days <= _MOST_DAYS:
        raise GeneratorError(f"--rekey-days must be above 0, and at most {_MOST_DAYS}")
    broker = None if mqtt is None else parse_broker_url(mqtt)
    serve(
        Gateway(params, secrets.token_bytes, rekey_days * DAY_SECONDS), devices, port, baud, broker
    )
