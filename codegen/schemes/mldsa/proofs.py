"""This is the scheme's part in `prove`."""

from collections.abc import Mapping
from dataclasses import dataclass

from codegen.emit.scheme import Design
from codegen.prove.contract import Disclosure, Reach
from codegen.prove.findings import ProofPart
from codegen.schemes.mldsa import MlDsa
from codegen.schemes.mldsa.claims import reach_of
from codegen.schemes.mldsa.verdicts import verdicts_of
from codegen.schemes.shake import proofs as shake

_DISCLOSURES = {
    "rho": Disclosure(
        "the seed of the public matrix, which is part of the public key", most_bits=256
    ),
    "rejected_sample": Disclosure("which half bytes are passed over as s1 and s2 are drawn"),
    "key_verdict": Disclosure("whether the secret key is valid", most_bits=8),
    "challenge": Disclosure("the hash that each attempt's challenge is drawn from"),
    "rejected_attempt": Disclosure("which check rejects an attempt, and at which polynomial"),
    "hints": Disclosure("an attempt's hints, once all its norms have passed"),
    "blank_seed": Disclosure("whether a verifier's seed is one repeated byte", most_bits=8),
    "changed_reading": Disclosure(
        "whether two readings of a signature differed, once the last is over", most_bits=8
    ),
}
_PUBLISHED = {
    "pk": "the public key",
    "sk": "the hash of the public key, inside the secret key",
    "sig": "the signature",
}


@dataclass(frozen=True)
class MlDsaProofs:
    scheme: MlDsa

    secret_tables = linked_tables = ()

    @property
    def disclosures(self) -> Mapping[str, Disclosure]:
        return _DISCLOSURES | shake.DISCLOSURES

    @property
    def published(self) -> Mapping[str, str]:
        return _PUBLISHED

    def reaches(self, design: Design, runs_assembly: bool) -> Mapping[ProofPart, Reach]:
        return {
            ProofPart.ARITHMETIC: reach_of(design, runs_assembly),
            ProofPart.VERDICTS: verdicts_of(design, runs_assembly),
        }
