"""rlwe-avr keygen"""

from typing import Annotated

import typer

from codegen.cli.host_options import Hex, Prefix, host_of, prefix_of
from codegen.cli.options import SetOptions
from codegen.errors import GeneratorError
from codegen.files.outputs import Output, encoded, write_new
from codegen.host.contract import Item
from codegen.host.keys import key_header


def run(
    chosen: SetOptions,
    public: Annotated[str, typer.Option(metavar="FILE", help="The public key to write, or -.")],
    secret: Annotated[str, typer.Option(metavar="FILE", help="The secret key to write, or -.")],
    as_hex: Hex = False,
    pem: Annotated[bool, typer.Option("--pem", help="Write PEM, which names the set.")] = False,
    raw: Annotated[bool, typer.Option("--raw", help="Write raw bytes, even with a label.")] = False,
    public_header: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write the public key as a C header.")
    ] = None,
    secret_header: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write the secret key as a C header.")
    ] = None,
    prefix: Prefix = None,
) -> None:
    """Make a key pair. No existing file is ever overwritten."""
    host = host_of(chosen)
    prefix = prefix_of(host, prefix)
    if as_hex + pem + raw > 1:
        raise GeneratorError("--hex, --pem and --raw conflict; give only one")
    pem = pem or (host.prefers_pem and not as_hex and not raw)
    public_key, secret_key = host.new_keys()
    outputs = []
    for item, key, name, header in (
        (Item.PUBLIC_KEY, public_key, public, public_header),
        (Item.SECRET_KEY, secret_key, secret, secret_header),
    ):
        is_secret = item is Item.SECRET_KEY
        stored = host.pem(item, key) if pem else encoded(key, as_hex)
        outputs.append(Output(name, stored, is_secret))
        if header is not None:
            outputs.append(Output(header, key_header(host, item, key, prefix), is_secret))
    write_new(outputs)
