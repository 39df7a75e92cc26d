"""rlwe-avr decrypt"""

from codegen.cli.host_options import Ciphertext, KeyUse, Line, Out, Secret
from codegen.files.outputs import Output
from codegen.host.contract import Encryption, Item


def run(use: KeyUse, secret: Secret, source: Ciphertext, out: Out, line: Line = None) -> None:
    """Decrypt one Ring-LWE ciphertext. A wrong key gives a wrong message, not an error."""
    encryption, inputs, key = use.start(Encryption, Item.SECRET_KEY, secret, source)
    message = encryption.decrypt(inputs.read(source, Item.CIPHERTEXT, line), key)
    use.write(inputs, Output(out, message, is_secret=True))
