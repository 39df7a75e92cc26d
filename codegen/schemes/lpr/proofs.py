"""States what both papers' schemes disclose of their secrets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from codegen.prove.contract import Disclosure
from codegen.schemes.lpr import Lpr


@dataclass(frozen=True)
class LprProofs:
    scheme: Lpr

    secret_tables: ClassVar[tuple[str, ...]] = ("aes_sbox", "sbox")
    linked_tables: ClassVar[tuple[str, ...]] = ()

    @property
    def disclosures(self) -> Mapping[str, Disclosure]:
        return {"key_validity": Disclosure("whether a secret key is well formed", most_bits=16)}

    @property
    def published(self) -> Mapping[str, str]:
        return {"pk": "the public key", "ct": "the ciphertext"}
