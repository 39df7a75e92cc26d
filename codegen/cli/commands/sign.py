"""rlwe-avr sign"""

import os

from codegen.cli.host_options import Context, KeyUse, Message, Out, Secret
from codegen.files.outputs import Output, check_writable
from codegen.host.contract import Item, Signatures


def run(use: KeyUse, secret: Secret, source: Message, out: Out, context: Context = "") -> None:
    """Sign a file with an ML-DSA secret key. The signature is a file of its own."""
    host, inputs, key = use.start(Signatures, Item.SECRET_KEY, secret, source)
    signer = host.signer(Item.SECRET_KEY, key, os.fsencode(context))
    check_writable(out)  # before a long input has been read
    inputs.pieces(source, "message", signer.add)
    use.write(inputs, Output(out, signer.sign()))
