"""rlwe-avr open"""

from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.console import FAILED_CHECK, say
from codegen.files.outputs import Output, encoded, write_result
from codegen.host.contract import Item
from codegen.host.flags import Force, Hex, Info, KeyLine, Line, Out, Psk, PskId, Secret
from codegen.host.inputs import Inputs
from codegen.host.sealing import LIMIT, read_options, read_sealed
from codegen.schemes import scheme_of
from rlwe_ref.errors import AuthenticationError


def run(
    chosen: SetOptions,
    secret: Secret,
    source: Annotated[
        str, typer.Option("--in", metavar="FILE", help=f"A sealed message of up to {LIMIT}, or -.")
    ],
    out: Out,
    info: Info = "",
    psk: Psk = None,
    psk_id: PskId = None,
    as_hex: Hex = False,
    force: Force = False,
    line: Line = None,
    key_line: KeyLine = None,
) -> None:
    """Decrypt what `seal` wrote. If it does not open, the status is 1 and nothing is written."""
    scheme = scheme_of(chosen.params())
    kem, inputs = scheme.host.kem("open"), Inputs(scheme, secret, source, psk)
    key = inputs.read(secret, Item.SECRET_KEY, key_line)
    options = read_options(inputs, info, psk, psk_id)
    try:
        message = kem.open(read_sealed(inputs, source, kem.overhead, line), key, options)
    except AuthenticationError as error:
        say(
            "error",
            f"cannot open {inputs.sources[-1].shown}: {error}; check that it is whole, "
            "and the set, the key, --info, --psk and --psk-id",
        )
        raise typer.Exit(FAILED_CHECK) from None
    write_result(Output(out, encoded(message, as_hex)), inputs=inputs.sources, force=force)
