"""rlwe-avr seal"""

from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.files.outputs import Output, encoded, write_result
from codegen.host.contract import Item
from codegen.host.flags import Force, Hex, Info, KeyLine, Out, Psk, PskId, Public
from codegen.host.inputs import Inputs
from codegen.host.sealing import LIMIT, read_options, read_plaintext
from codegen.schemes import scheme_of


def run(
    chosen: SetOptions,
    public: Public,
    source: Annotated[
        str, typer.Option("--in", metavar="FILE", help=f"Any bytes, up to {LIMIT}, or -.")
    ],
    out: Out,
    info: Info = "",
    psk: Psk = None,
    psk_id: PskId = None,
    as_hex: Hex = False,
    force: Force = False,
    key_line: KeyLine = None,
) -> None:
    """Encrypt a file to an ML-KEM public key with HPKE, so that any change to it shows."""
    scheme = scheme_of(chosen.params())
    kem, inputs = scheme.host.kem("seal"), Inputs(scheme, public, source, psk)
    key = inputs.read(public, Item.PUBLIC_KEY, key_line)
    options = read_options(inputs, info, psk, psk_id)
    sealed = kem.seal(read_plaintext(inputs, source, as_hex=as_hex), key, options)
    write_result(Output(out, encoded(sealed, as_hex)), inputs=inputs.sources, force=force)
