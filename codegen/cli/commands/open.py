"""rlwe-avr open"""

from typing import Annotated

import typer

from codegen.cli.host_options import KeyUse, Line, Out, SealingOptions, Secret
from codegen.console import FAILED_CHECK, say
from codegen.files.outputs import Output
from codegen.host.contract import Item, Kem
from codegen.host.sealing import LIMIT
from rlwe_ref.errors import AuthenticationError


def run(
    use: KeyUse,
    secret: Secret,
    source: Annotated[
        str, typer.Option("--in", metavar="FILE", help=f"A sealed message of up to {LIMIT}, or -.")
    ],
    out: Out,
    sealing: SealingOptions,
    line: Line = None,
) -> None:
    """Decrypt what `seal` wrote. If it does not open, the status is 1 and nothing is written."""
    kem, inputs, key = use.start(Kem, Item.SECRET_KEY, secret, source, sealing.psk)
    try:
        message = sealing.open(kem, inputs, key, source, line)
    except AuthenticationError as error:
        say(
            "error",
            f"cannot open {inputs.sources[-1].shown}: {error}; check that it is whole, "
            "and the set, the key, --info, --psk and --psk-id",
        )
        raise typer.Exit(FAILED_CHECK) from None
    use.write(inputs, Output(out, message, is_secret=True))
