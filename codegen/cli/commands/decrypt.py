"""rlwe-avr decrypt"""

from codegen.cli.options import SetOptions
from codegen.files.outputs import Output, encoded, write_result
from codegen.host.contract import Item
from codegen.host.flags import Ciphertext, Force, Hex, KeyLine, Line, Out, Secret
from codegen.host.inputs import Inputs
from codegen.schemes import scheme_of


def run(
    chosen: SetOptions,
    secret: Secret,
    source: Ciphertext,
    out: Out,
    as_hex: Hex = False,
    force: Force = False,
    line: Line = None,
    key_line: KeyLine = None,
) -> None:
    """Decrypt one Ring-LWE ciphertext. A wrong key gives a wrong message, not an error."""
    scheme = scheme_of(chosen.params())
    encryption, inputs = scheme.host.encryption("decrypt"), Inputs(scheme, secret, source)
    key = inputs.read(secret, Item.SECRET_KEY, key_line)
    message = encryption.decrypt(inputs.read(source, Item.CIPHERTEXT, line), key)
    write_result(Output(out, encoded(message, as_hex)), inputs=inputs.sources, force=force)
