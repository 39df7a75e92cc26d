"""ML-KEM keys in the containers of other tools: SubjectPublicKeyInfo and PKCS #8, as DER or PEM.

The structures are those of RFC 9935. PyCryptodome's own importer takes algorithm parameters that
the RFC forbids, refuses the untagged keys of older tools, and does not say what else a file is.
"""

from contextlib import suppress

from Crypto.Util.asn1 import (
    ContextTag,
    DerBitString,
    DerInteger,
    DerObjectId,
    DerOctetString,
    DerSequence,
)

from rlwe_ref.errors import InvalidKeyError
from rlwe_ref.mlkem.keys import Contents
from rlwe_ref.mlkem.params import LEVELS, KemParams
from rlwe_ref.pem import from_pem

_LEVELS = {  # by their identifiers in NIST's register of algorithms
    "2.16.840.1.101.3.4.4.1": LEVELS["mlkem512"],
    "2.16.840.1.101.3.4.4.2": LEVELS["mlkem768"],
    "2.16.840.1.101.3.4.4.3": LEVELS["mlkem1024"],
}
_PUBLIC, _PRIVATE = "PUBLIC KEY", "PRIVATE KEY"
_LARGEST_DER = 1 << 16  # bytes; a certificate with a post-quantum signature is smaller


def unwrap(data: bytes, *, secret: bool) -> Contents | None:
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
            f"the PEM block is marked {marker}; give the {wanted} of an ML-KEM pair"
        )
    return None


def _from_der(der: bytes) -> Contents | None:
    outer = DerSequence().decode(der, strict=True)
    types = outer.item_types()
    if types == [DerSequence, DerBitString]:
        return Contents(_level(outer, 0), outer.decode_item(1, DerBitString))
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


def _one_asymmetric_key(outer: DerSequence) -> Contents | None:
    params, options = _level(outer, 1), outer.item_types()[3:]
    if outer[0] not in (0, 1):
        raise InvalidKeyError("the key's version of PKCS #8 is not known; export it again")
    if options not in ([], [ContextTag(0)], [ContextTag(1)], [ContextTag(0), ContextTag(1)]):
        return None
    has_public = ContextTag(1) in options
    public = outer.decode_item(-1, DerBitString, implicit=1) if has_public else None
    return _private_key(params, outer.decode_item(2, DerOctetString), public)


def _private_key(params: KemParams, inner: bytes, public: bytes | None) -> Contents:
    """Reads a private key. A tag tells the forms apart or, from older tools, the size does."""
    if len(inner) not in (params.keypair_seed_bytes, params.secret_key_bytes):
        with suppress(ValueError):
            return Contents(params, public, seed=DerOctetString(implicit=0).decode(inner).payload)
        with suppress(ValueError):
            both = DerSequence().decode(inner).decode_items(DerOctetString, DerOctetString)
            return Contents(params, public, *both)
        with suppress(ValueError):
            inner = DerOctetString().decode(inner).payload
    if len(inner) == params.keypair_seed_bytes:
        return Contents(params, public, seed=inner)
    if len(inner) == params.secret_key_bytes + params.public_key_bytes and public is None:
        inner, public = inner[: params.secret_key_bytes], inner[params.secret_key_bytes :]
    return Contents(params, public, expanded=inner)


def _level(outer: DerSequence, index: int) -> KemParams:
    algorithm = outer.decode_item(index, DerSequence)
    identifier = algorithm.decode_item(0, DerObjectId)
    if identifier not in _LEVELS:
        raise InvalidKeyError(
            f"the key is of another algorithm than ML-KEM ({identifier:.60}); "
            "make one with `rlwe-avr keygen`"
        )
    if len(algorithm) > 1:
        raise InvalidKeyError(
            "the key's algorithm has parameters, which ML-KEM does not have; export it again"
        )
    return _LEVELS[identifier]
