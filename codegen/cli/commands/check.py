"""rlwe-avr check"""

import os
from typing import Annotated, NoReturn

import typer

from codegen.cli.host_options import Context, KeyLine, KeyUse, Message, Public
from codegen.cli.options import SetOptions
from codegen.console import FAILED_CHECK, say
from codegen.files.reading import SizeError
from codegen.host.contract import Item, Signatures
from rlwe_ref.errors import AuthenticationError


def run(
    chosen: SetOptions,
    public: Public,
    source: Message,
    signature: Annotated[
        str, typer.Option(metavar="FILE", help="The signature: raw, hex or a log, or -.")
    ],
    context: Context = "",
    line: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="If the signature is in a log, its line."),
    ] = None,
    key_line: KeyLine = None,
) -> None:
    """Check a file's ML-DSA signature. The status is 0 if it is right, and 1 if it is wrong."""
    use = KeyUse(chosen, key_line=key_line)
    host, inputs, key = use.start(Signatures, Item.PUBLIC_KEY, public, source, signature)
    signer = host.signer(Item.PUBLIC_KEY, key, os.fsencode(context))
    inputs.pieces(source, "message", signer.add)  # first, since without it there is no verdict
    shown = inputs.sources[-1].shown
    try:
        signer.verify(inputs.read(signature, Item.SIGNATURE, line))
    except SizeError as error:
        _refuse(shown, str(error))
    except AuthenticationError as error:
        _refuse(shown, f"{error}; check that the file is unchanged, and the key and --context")


def _refuse(shown: str, cause: str) -> NoReturn:
    say("error", f"the signature of {shown} is wrong: {cause}")
    raise typer.Exit(FAILED_CHECK)
