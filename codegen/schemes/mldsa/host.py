"""The scheme's part in the other end of the link. Only the constant-time library sees secrets."""

import secrets
from dataclasses import dataclass

from Crypto.PublicKey.MLDSA import MLDSAKey
from Crypto.Signature import mldsa

from codegen.host.contract import Definition, Item
from codegen.schemes.mldsa import MlDsa
from rlwe_ref import pkix
from rlwe_ref.errors import AuthenticationError
from rlwe_ref.mldsa.dsa import check_context
from rlwe_ref.mldsa.stored import load_public_key, load_secret_key

_LOADERS = {Item.PUBLIC_KEY: load_public_key, Item.SECRET_KEY: load_secret_key}


class MlDsaSigner:
    """Hashes a message into the standard's mu. Signing is hedged with fresh random bytes."""

    def __init__(self, key: MLDSAKey, context: bytes) -> None:
        check_context(context)
        self._scheme, self._mu = mldsa.new(key), mldsa.MLDSAMuHash(key, context=context)

    def add(self, piece: bytes) -> None:
        self._mu.update(piece)

    def sign(self) -> bytes:
        return self._scheme.sign(self._mu)

    def verify(self, signature: bytes) -> None:
        try:
            self._scheme.verify(self._mu, signature)
        except ValueError:
            raise AuthenticationError("it is not for this key, message and context") from None


@dataclass(frozen=True)
class MlDsaHost:
    scheme: MlDsa

    prefers_pem = False

    @property
    def sizes(self) -> dict[Item, tuple[int, ...]]:
        params = self.scheme.params
        return {
            Item.PUBLIC_KEY: (params.public_key_bytes,),
            Item.SECRET_KEY: (params.keypair_seed_bytes, params.secret_key_bytes),
            Item.SIGNATURE: (params.signature_bytes,),
        }

    def new_keys(self) -> tuple[bytes, bytes]:
        seed = secrets.token_bytes(self.scheme.params.keypair_seed_bytes)
        return self._loaded(Item.SECRET_KEY, seed).pk, seed

    def pem(self, item: Item, key: bytes) -> bytes:
        return self._loaded(item, key).export_key(format="PEM").encode()

    def unwrapped(self, item: Item, data: bytes) -> bytes | None:
        is_wrapped = pkix.unwrap(data, secret=item is Item.SECRET_KEY)
        return self._for_device(item, data) if is_wrapped else None

    def check(self, item: Item, data: bytes) -> None:
        if item.is_key:
            self._loaded(item, data)

    def definitions(self, item: Item, key: bytes) -> tuple[Definition, ...]:
        return (Definition(item.name.lower(), self._for_device(item, key)),)

    def signer(self, item: Item, key: bytes, context: bytes) -> MlDsaSigner:
        return MlDsaSigner(self._loaded(item, key), context)

    def _for_device(self, item: Item, data: bytes) -> bytes:
        key = self._loaded(item, data)
        return key.sk if key.has_private() else key.pk

    def _loaded(self, item: Item, data: bytes) -> MLDSAKey:
        return _LOADERS[item](self.scheme.params, data)
