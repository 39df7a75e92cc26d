"""The scheme's part in the other end of the link."""

from dataclasses import dataclass

import rlwe_ref
from codegen.host.contract import Definition, Item
from codegen.schemes.lpr import Lpr, key_files
from rlwe_ref import InvalidKeyError, pkix
from rlwe_ref.mistaken_keys import tells_keys_apart
from rlwe_ref.params import DEFAULT_LABEL
from rlwe_ref.scheme import read_ciphertext, read_public_key, read_secret_key

_COMMANDS = {  # that take a standard's public key, and its secret key
    pkix.KEM: ("`encaps` or `seal`", "`decaps` or `open`"),
    pkix.DSA: ("`check`", "`sign`"),
}


@dataclass(frozen=True)
class LprHost:
    scheme: Lpr

    @property
    def sizes(self) -> dict[Item, tuple[int, ...]]:
        params = self.scheme.params
        return {
            Item.PUBLIC_KEY: (params.public_key_bytes,),
            Item.SECRET_KEY: (params.secret_key_bytes,),
            Item.CIPHERTEXT: (params.ciphertext_bytes,),
            Item.MESSAGE: (params.message_bytes,),
        }

    @property
    def prefers_pem(self) -> bool:
        """Under another label a key encrypts as well as ever, and nobody can decrypt."""
        return self.scheme.params.label != DEFAULT_LABEL

    def new_keys(self) -> tuple[bytes, bytes]:
        return rlwe_ref.keypair(self.scheme.params)

    def pem(self, item: Item, key: bytes) -> bytes:
        return key_files.wrap(self.scheme.params, item, key)

    def unwrapped(self, item: Item, data: bytes) -> bytes | None:
        if key := key_files.unwrap(self.scheme.params, item, data):
            self.check(item, key)
            return key
        if other := pkix.unwrap(data, secret=item is Item.SECRET_KEY):
            commands = _COMMANDS[other.standard][other.is_secret]
            raise InvalidKeyError(f"this is {other}; use {commands} with that set")
        return None

    def check(self, item: Item, data: bytes) -> None:
        params = self.scheme.params
        if item is Item.CIPHERTEXT:
            read_ciphertext(params, data)
        elif item is Item.PUBLIC_KEY:
            read_public_key(params, data)
        elif item is Item.SECRET_KEY:
            noise = read_secret_key(params, data).intt().centred()
            if tells_keys_apart(params) and max(map(abs, noise)) > params.noise.bound:
                raise InvalidKeyError(
                    "this is no secret key of this set; check that it is whole, "
                    "and not the public key"
                )

    def definitions(self, item: Item, key: bytes) -> tuple[Definition, ...]:
        return (Definition(item.name.lower(), key),)

    def encrypt(self, message: bytes, public_key: bytes) -> bytes:
        return rlwe_ref.encrypt(self.scheme.params, message, public_key)

    def decrypt(self, ciphertext: bytes, secret_key: bytes) -> bytes:
        return rlwe_ref.decrypt(self.scheme.params, ciphertext, secret_key)
