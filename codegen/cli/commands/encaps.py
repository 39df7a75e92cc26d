"""rlwe-avr encaps"""

from codegen.cli.options import SetOptions
from codegen.files.outputs import Output, encoded, write_result
from codegen.host.contract import Item
from codegen.host.flags import Force, Hex, KeyLine, Out, Public, Shared
from codegen.host.inputs import Inputs
from codegen.schemes import scheme_of


def run(
    chosen: SetOptions,
    public: Public,
    out: Out,
    shared: Shared,
    as_hex: Hex = False,
    force: Force = False,
    key_line: KeyLine = None,
) -> None:
    """Make a shared secret, and the ciphertext that takes it to an ML-KEM key's owner."""
    scheme = scheme_of(chosen.params())
    kem, inputs = scheme.host.kem("encaps"), Inputs(scheme)
    ciphertext, shared_secret = kem.encaps(inputs.read(public, Item.PUBLIC_KEY, key_line))
    write_result(
        Output(shared, encoded(shared_secret, as_hex), is_secret=True),
        Output(out, encoded(ciphertext, as_hex)),
        inputs=inputs.sources,
        force=force,
    )
