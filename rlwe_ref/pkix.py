"""Keys in the containers of other tools: SubjectPublicKeyInfo and PKCS #8, as DER or PEM.

The structures are those of RFC 9935 for ML-KEM and RFC 9881 for ML-DSA, which differ only in their
identifiers. PyCryptodome's own importer takes algorithm parameters that the RFCs forbid, refuses
the untagged keys of older tools, and does not say what else a file is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from Crypto.Util.asn1 import (
    ContextTag,
    DerBitString,
    DerInteger,
    DerObjectId,
    DerOctetString,
    DerSequence,
)

from rlwe_ref.errors import InvalidKeyError
from rlwe_ref.pem import from_pem

KEM, DSA = "ML-KEM", "ML-DSA"
_LEVELS: Mapping[str, tuple[str, str]] = {  # by their identifiers in NIST's register of algorithms
    "2.16.840.1.101.3.4.4.1": (KEM, "mlkem512"),
    "2.16.840.1.101.3.4.4.2": (KEM, "mlkem768"),
    "2.16.840.1.101.3.4.4.3": (KEM, "mlkem1024"),
    "2.16.840.1.101.3.4.3.17": (DSA, "mldsa44"),
    "2.16.840.1.101.3.4.3.18": (DSA, "mldsa65"),
    "2.16.840.1.101.3.4.3.19": (DSA, "mldsa87"),
}
_PUBLIC, _PRIVATE = "PUBLIC KEY", "PRIVATE KEY"
_LARGEST_DER = 1 << 16  # bytes; a certificate with a post-quantum signature is smaller


@dataclass(frozen=True)
class Container:
    """Holds what a key's file holds. Nothing is checked yet, not even the sizes."""

    standard: str
    level: str
    public: bytes | None = None
    private: bytes | None = field(default=None, repr=False)  # a seed, an expanded key, or both

    @property
    def is_secret(self) -> bool:
        return self.private is not None

    def __str__(self) -> str:
        return f"a {'secret' if self.is_secret else 'public'} key of {self.level}"


def unwrap(data: bytes, *, secret: bool) -> Container | None:
    """Reads PEM or DER, or returns None. Where PEM holds both keys, `secret` says which to take."""
    wanted = _PRIVATE if secret else _PUBLIC
    marker, der = from_pem(data, [wanted]) or (None, data)
    try:
        if len(der) <= _LARGEST_DER and (contents := _from_der(der)):
            return contents
    except InvalidKeyError:
        raise
    except ValueError:
        pass  # it is not DER
    if marker in (_PUBLIC, _PRIVATE):
        raise InvalidKeyError("the PEM block is damaged, and holds no key; copy it again, whole")
    if marker is not None:
        raise InvalidKeyError(
            f"the PEM block is marked {marker}; give the {wanted} of an {KEM} or {DSA} pair"
        )
    return None


def _from_der(der: bytes) -> Container | None:
    outer = DerSequence().decode(der, strict=True)
    types = outer.item_types()
    if types == [DerSequence, DerBitString]:
        return Container(*_level(outer, 0), outer.decode_item(1, DerBitString))
    if types[:3] == [DerInteger, DerSequence, DerOctetString]:
        return _one_asymmetric_key(outer)
    if types == [DerSequence, DerOctetString]:
        raise InvalidKeyError("the key is encrypted; decrypt it with `openssl pkey`")
    if types == [DerSequence, DerSequence, DerBitString]:
        raise InvalidKeyError(
            "this is a certificate, or a request for one; once you trust it, take its key out "
            "with `openssl x509 -pubkey -noout`"
        )
    return None


def _one_asymmetric_key(outer: DerSequence) -> Container | None:
    level, options = _level(outer, 1), outer.item_types()[3:]
    if outer[0] not in (0, 1):
        raise InvalidKeyError("the key's version of PKCS #8 is not known; export it again")
    if options not in ([], [ContextTag(0)], [ContextTag(1)], [ContextTag(0), ContextTag(1)]):
        return None
    has_public = ContextTag(1) in options
    public = outer.decode_item(-1, DerBitString, implicit=1) if has_public else None
    return Container(*level, public, outer.decode_item(2, DerOctetString))


def _level(outer: DerSequence, index: int) -> tuple[str, str]:
    algorithm = outer.decode_item(index, DerSequence)
    identifier = algorithm.decode_item(0, DerObjectId)
    if identifier not in _LEVELS:
        raise InvalidKeyError(
            f"the key is of another algorithm than {KEM} or {DSA} ({identifier:.60}); "
            "make one with `rlwe-avr keygen`"
        )
    if len(algorithm) > 1:
        raise InvalidKeyError(
            f"the key's algorithm has parameters, which {_LEVELS[identifier][0]} does not have; "
            "export it again"
        )
    return _LEVELS[identifier]
