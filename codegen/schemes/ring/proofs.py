"""This is the ring's part in `prove`."""

from collections.abc import Mapping
from dataclasses import dataclass

from codegen.emit.scheme import Design
from codegen.prove.contract import Disclosure, Reach
from codegen.prove.findings import ProofPart
from codegen.schemes.ring import RingAlone
from codegen.schemes.ring.claims import reach_of
from codegen.schemes.ring.design import RingDesign
from codegen.schemes.shake import proofs as shake

# Each of these is what a kernel returns.
DISCLOSURES = {
    "key_validity": Disclosure("whether every packed value is below q", most_bits=8),
    "smallness": Disclosure("whether every value of a small factor is in range", most_bits=8),
    "invertibility": Disclosure("whether a transform has an inverse", most_bits=8),
}


@dataclass(frozen=True)
class RingAloneProofs:
    scheme: RingAlone

    secret_tables = linked_tables = ()

    @property
    def disclosures(self) -> Mapping[str, Disclosure]:
        return DISCLOSURES | shake.DISCLOSURES

    @property
    def published(self) -> Mapping[str, str]:
        return {}

    def reaches(self, design: Design, runs_assembly: bool) -> Mapping[ProofPart, Reach]:
        assert isinstance(design, RingDesign)
        return {ProofPart.ARITHMETIC: reach_of(design, runs_assembly)}
