"""rlwe-avr encrypt"""

from typing import Annotated

import typer

from codegen.cli.host_options import KeyUse, Line, Out, Public
from codegen.console import warn
from codegen.description.contract import Description
from codegen.files.outputs import Output
from codegen.host.contract import Encryption, Item
from codegen.schemes import part_of


def run(
    use: KeyUse,
    public: Public,
    source: Annotated[
        str, typer.Option("--in", metavar="FILE", help="A message of n/8 bytes: raw or hex, or -.")
    ],
    out: Out,
    line: Line = None,
) -> None:
    """Encrypt one message to a Ring-LWE public key."""
    encryption, inputs, key = use.start(Encryption, Item.PUBLIC_KEY, public, source)
    use.write(inputs, Output(out, encryption.encrypt(inputs.read(source, Item.MESSAGE, line), key)))
    risks = part_of(inputs.host.scheme, Description).risks
    if warning := risks and risks.failure_warning:
        warn(warning)
