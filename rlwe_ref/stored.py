"""Takes a stored key of either standard apart, whether it is raw or in a container."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from Crypto.Util.asn1 import DerOctetString, DerSequence

from rlwe_ref.errors import InvalidKeyError, check_bytes, check_length
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.pkix import Container, unwrap
from rlwe_ref.text import is_printable

PARTS_DISAGREE = "the parts of the secret key are not from one seed"
DAMAGED = "the secret key is damaged: it does not match its own public key"


class Level(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def keypair_seed_bytes(self) -> int: ...

    @property
    def public_key_bytes(self) -> int: ...

    @property
    def secret_key_bytes(self) -> int: ...


@dataclass(frozen=True)
class SecretParts:
    """Holds a seed, an expanded key or both, and the public key if it came with them."""

    public: bytes | None
    seed: bytes | None = field(default=None, repr=False)
    expanded: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Standard:
    name: str
    levels: Iterable[Level]

    def public_key(self, level: Level, data: bytes) -> bytes:
        key = self._container(level, data, secret=False)
        return key.public or b""

    def secret_parts(self, level: Level, data: bytes) -> SecretParts:
        """Returns parts of the right sizes. Only the caller's library can tell if they agree."""
        key = self._container(level, data, secret=True)
        parts = _split(level, key.private or b"", key.public)
        if parts.seed is not None:
            _check_seed(level, parts.seed)
        else:
            expanded = parts.expanded or b""
            check_length("secret key", expanded, level.secret_key_bytes, InvalidKeyError)
        return parts

    def _container(self, level: Level, data: bytes, *, secret: bool) -> Container:
        check_bytes("key", data)
        kind = "secret" if secret else "public"
        key = unwrap(bytes(data), secret=secret) or self._raw(level, bytes(data))
        if key is None:
            sizes = f"{level.keypair_seed_bytes} or {level.secret_key_bytes}"
            raise InvalidKeyError(
                f"the key has {len(data)} bytes and is neither PEM nor DER, but a {kind} key of "
                f"{level.name} has {sizes if secret else level.public_key_bytes}; check the file"
            )
        if key.standard != self.name:
            raise InvalidKeyError(
                f"this is {key}, and {self.name} cannot use a key of {key.standard}; give a "
                f"{kind} key of {level.name}"
            )
        if key.is_secret != secret:
            raise InvalidKeyError(f"this is {key}; give the {kind} key of the pair")
        if key.level != level.name:
            raise InvalidKeyError(
                f"this is {key}, not of {level.name}; give {key.level} as the set"
            )
        return key

    def _raw(self, level: Level, data: bytes) -> Container | None:
        if len(data) == level.keypair_seed_bytes:  # a seed does not tell its level
            return Container(self.name, level.name, private=data)
        for each in self.levels:
            if len(data) == each.public_key_bytes:
                return Container(self.name, each.name, public=data)
            if len(data) == each.secret_key_bytes:
                return Container(self.name, each.name, private=data)
        return None


def _split(level: Level, inner: bytes, public: bytes | None) -> SecretParts:
    """Reads a private key. A tag tells the forms apart or, from older tools, the size does."""
    if len(inner) not in (level.keypair_seed_bytes, level.secret_key_bytes):
        with suppress(ValueError):
            return SecretParts(public, seed=DerOctetString(implicit=0).decode(inner).payload)
        with suppress(ValueError):
            both = DerSequence().decode(inner).decode_items(DerOctetString, DerOctetString)
            return SecretParts(public, *both)
        with suppress(ValueError):
            inner = DerOctetString().decode(inner).payload
    if len(inner) == level.keypair_seed_bytes:
        return SecretParts(public, seed=inner)
    if len(inner) == level.secret_key_bytes + level.public_key_bytes and public is None:
        inner, public = inner[: level.secret_key_bytes], inner[level.secret_key_bytes :]
    return SecretParts(public, expanded=inner)


def _check_seed(level: Level, seed: bytes) -> None:
    """Refuses a blank seed or text. Any bytes expand to a key, so no other mistake shows."""
    check_length("seed of the secret key", seed, level.keypair_seed_bytes, InvalidKeyError)
    if is_blank(seed):
        raise InvalidKeyError(
            f"every byte of the secret key is 0x{seed[0]:02x}, as in cleared or erased memory"
        )
    if is_printable(seed):
        raise InvalidKeyError("the secret key is text, not the random bytes of a seed")
