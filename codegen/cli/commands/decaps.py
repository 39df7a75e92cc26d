"""rlwe-avr decaps"""

from codegen.cli.host_options import Ciphertext, KeyUse, Line, Secret, Shared
from codegen.files.outputs import Output
from codegen.host.contract import Item, Kem


def run(use: KeyUse, secret: Secret, source: Ciphertext, shared: Shared, line: Line = None) -> None:
    """Recover an ML-KEM ciphertext's shared secret. A wrong key gives a wrong one, not an error."""
    kem, inputs, key = use.start(Kem, Item.SECRET_KEY, secret, source)
    shared_secret = kem.decaps(inputs.read(source, Item.CIPHERTEXT, line), key)
    use.write(inputs, Output(shared, shared_secret, is_secret=True))
