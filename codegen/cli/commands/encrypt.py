"""rlwe-avr encrypt"""

from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.console import warn
from codegen.description.risks import risks_of
from codegen.files.outputs import Output, encoded, write_result
from codegen.host.contract import Item
from codegen.host.flags import Force, Hex, KeyLine, Line, Out, Public
from codegen.host.inputs import Inputs
from codegen.schemes import scheme_of


def run(
    chosen: SetOptions,
    public: Public,
    source: Annotated[
        str, typer.Option("--in", metavar="FILE", help="A message of n/8 bytes: raw or hex, or -.")
    ],
    out: Out,
    as_hex: Hex = False,
    force: Force = False,
    line: Line = None,
    key_line: KeyLine = None,
) -> None:
    """Encrypt one message to a Ring-LWE public key."""
    scheme = scheme_of(chosen.params())
    encryption, inputs = scheme.host.encryption("encrypt"), Inputs(scheme, public, source)
    key = inputs.read(public, Item.PUBLIC_KEY, key_line)
    ciphertext = encryption.encrypt(inputs.read(source, Item.MESSAGE, line), key)
    write_result(Output(out, encoded(ciphertext, as_hex)), inputs=inputs.sources, force=force)
    if warning := risks_of(scheme.params).failure_warning:
        warn(warning)
