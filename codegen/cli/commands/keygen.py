"""rlwe-avr keygen"""

from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.emit.naming import checked_prefix
from codegen.errors import GeneratorError
from codegen.files.outputs import Output, encoded, write_new
from codegen.host.contract import Item
from codegen.host.flags import Hex, Prefix
from codegen.host.keys import key_header
from codegen.schemes import scheme_of


def run(
    chosen: SetOptions,
    public: Annotated[str, typer.Option(metavar="FILE", help="The public key to write, or -.")],
    secret: Annotated[str, typer.Option(metavar="FILE", help="The secret key to write, or -.")],
    as_hex: Hex = False,
    pem: Annotated[bool, typer.Option("--pem", help="Write ML-KEM keys as PEM.")] = False,
    public_header: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write the public key as a C header.")
    ] = None,
    secret_header: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write the secret key as a C header.")
    ] = None,
    prefix: Prefix = None,
) -> None:
    """Make a key pair. No existing file is ever overwritten."""
    scheme = scheme_of(chosen.params())
    prefix = scheme.default_prefix if prefix is None else checked_prefix(prefix)
    if as_hex and pem:
        raise GeneratorError("--hex and --pem conflict; give one or the other")
    public_key, secret_key = scheme.host.new_keys()
    outputs = []
    for item, key, name, header in (
        (Item.PUBLIC_KEY, public_key, public, public_header),
        (Item.SECRET_KEY, secret_key, secret, secret_header),
    ):
        is_secret = item is Item.SECRET_KEY
        stored = scheme.host.pem(item, key) if pem else encoded(key, as_hex)
        outputs.append(Output(name, stored, is_secret))
        if header is not None:
            outputs.append(Output(header, key_header(scheme.params, item, key, prefix), is_secret))
    write_new(outputs)
