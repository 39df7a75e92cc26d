"""States what the SHAKE calls disclose of a state, all of which counts as secret."""

from codegen.prove.contract import Disclosure

DISCLOSURES = {
    "sponge_position": Disclosure(
        "which SHAKE a state is for, and how far it has come: both follow from lengths alone",
        most_bits=64,
    )
}
