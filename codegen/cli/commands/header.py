"""rlwe-avr header"""

from typing import Annotated

import typer

from codegen.cli.host_options import Force, KeyLine, Out, Prefix, host_of, inputs_of, prefix_of
from codegen.cli.options import SetOptions
from codegen.errors import GeneratorError
from codegen.files.outputs import Output, write_result
from codegen.host.contract import Item
from codegen.host.keys import key_header


def run(
    chosen: SetOptions,
    out: Out,
    public: Annotated[str | None, typer.Option(metavar="FILE", help="A public key, or -.")] = None,
    secret: Annotated[str | None, typer.Option(metavar="FILE", help="A secret key, or -.")] = None,
    prefix: Prefix = None,
    force: Force = False,
    key_line: KeyLine = None,
) -> None:
    """Write a key that you have as a C header. That puts it in flash."""
    host = host_of(chosen)
    prefix = prefix_of(host, prefix)
    item, name = (Item.PUBLIC_KEY, public) if secret is None else (Item.SECRET_KEY, secret)
    if name is None or None not in (public, secret):
        raise GeneratorError("a header holds one key; give either --public or --secret")
    inputs = inputs_of(host)
    header = key_header(host, item, inputs.read(name, item, key_line), prefix, "header")
    output = Output(out, header, is_secret=item is Item.SECRET_KEY)
    write_result(output, inputs=inputs.sources, force=force)
