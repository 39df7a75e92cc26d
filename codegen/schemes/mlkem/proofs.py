"""This is the scheme's part in `prove`."""

from collections.abc import Mapping
from dataclasses import dataclass

from codegen.emit.scheme import Design
from codegen.prove.contract import Disclosure, Reach
from codegen.prove.findings import ProofPart
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.claims import reach_of
from codegen.schemes.mlkem.verdicts import verdicts_of
from codegen.schemes.shake import proofs as shake

_DISCLOSURES = {
    "rho": Disclosure(
        "the seed of the public matrix, which is part of the public key", most_bits=256
    ),
    "tag_verdict": Disclosure("whether a message's tag is right", most_bits=8),
    "blank_secret": Disclosure("whether a secret is one repeated byte", most_bits=16),
    "link_verdict": Disclosure("whether a tag or a CRC of the link is right"),
    "link_answer": Disclosure("the flags of an authentic answer, and the one-time key's summary"),
}
_PUBLISHED = {
    "pk": "the public key",
    "sk": "the public key and its hash, inside the secret key",
    "ct": "the ciphertext that encapsulation makes",
    "out": "a sealed message and its tag",
    "send": "the frames that the link sends",
}


@dataclass(frozen=True)
class MlKemProofs:
    scheme: MlKem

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
