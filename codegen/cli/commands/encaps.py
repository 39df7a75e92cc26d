"""rlwe-avr encaps"""

from codegen.cli.host_options import KeyUse, Out, Public, Shared
from codegen.files.outputs import Output
from codegen.host.contract import Item, Kem


def run(use: KeyUse, public: Public, out: Out, shared: Shared) -> None:
    """Make an ML-KEM shared secret. Its ciphertext takes it to the public key's owner."""
    kem, inputs, key = use.start(Kem, Item.PUBLIC_KEY, public)
    ciphertext, shared_secret = kem.encaps(key)
    use.write(inputs, Output(shared, shared_secret, is_secret=True), Output(out, ciphertext))
