"""rlwe-avr seal"""

from typing import Annotated

import typer

from codegen.cli.host_options import KeyUse, Out, Public, SealingOptions
from codegen.files.outputs import Output
from codegen.host.contract import Item, Kem
from codegen.host.sealing import LIMIT


def run(
    use: KeyUse,
    public: Public,
    source: Annotated[
        str, typer.Option("--in", metavar="FILE", help=f"Any bytes, up to {LIMIT}, or -.")
    ],
    out: Out,
    sealing: SealingOptions,
) -> None:
    """Encrypt a file to an ML-KEM public key with HPKE. Any change to it then shows."""
    kem, inputs, key = use.start(Kem, Item.PUBLIC_KEY, public, source, sealing.psk)
    use.write(inputs, Output(out, sealing.seal(kem, inputs, key, source, as_hex=use.as_hex)))
