"""rlwe-avr decaps"""

from codegen.cli.options import SetOptions
from codegen.files.outputs import Output, encoded, write_result
from codegen.host.contract import Item
from codegen.host.flags import Ciphertext, Force, Hex, KeyLine, Line, Secret, Shared
from codegen.host.inputs import Inputs
from codegen.schemes import scheme_of


def run(
    chosen: SetOptions,
    secret: Secret,
    source: Ciphertext,
    shared: Shared,
    as_hex: Hex = False,
    force: Force = False,
    line: Line = None,
    key_line: KeyLine = None,
) -> None:
    """Recover an ML-KEM ciphertext's shared secret. A wrong key gives a wrong one, not an error."""
    scheme = scheme_of(chosen.params())
    kem, inputs = scheme.host.kem("decaps"), Inputs(scheme, secret, source)
    key = inputs.read(secret, Item.SECRET_KEY, key_line)
    shared_secret = kem.decaps(inputs.read(source, Item.CIPHERTEXT, line), key)
    output = Output(shared, encoded(shared_secret, as_hex), is_secret=True)
    write_result(output, inputs=inputs.sources, force=force)
