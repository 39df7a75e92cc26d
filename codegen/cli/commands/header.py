"""rlwe-avr header"""

from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.emit.naming import checked_prefix
from codegen.errors import GeneratorError
from codegen.files.outputs import Output, write_result
from codegen.host.contract import Item
from codegen.host.flags import Force, KeyLine, Out, Prefix
from codegen.host.inputs import Inputs
from codegen.host.keys import key_header
from codegen.schemes import scheme_of


def run(
    chosen: SetOptions,
    out: Out,
    public: Annotated[str | None, typer.Option(metavar="FILE", help="A public key, or -.")] = None,
    secret: Annotated[str | None, typer.Option(metavar="FILE", help="A secret key, or -.")] = None,
    prefix: Prefix = None,
    force: Force = False,
    key_line: KeyLine = None,
) -> None:
    """Write a key that you have as a C header, which puts it in flash."""
    scheme = scheme_of(chosen.params())
    prefix = scheme.default_prefix if prefix is None else checked_prefix(prefix)
    item, name = (Item.PUBLIC_KEY, public) if secret is None else (Item.SECRET_KEY, secret)
    if name is None or None not in (public, secret):
        raise GeneratorError("a header holds one key; give either --public or --secret")
    inputs = Inputs(scheme)
    header = key_header(scheme.params, item, inputs.read(name, item, key_line), prefix, "header")
    output = Output(out, header, is_secret=item is Item.SECRET_KEY)
    write_result(output, inputs=inputs.sources, force=force)
