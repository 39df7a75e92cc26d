"""The scheme's part in the other end of the link."""

import secrets
from dataclasses import dataclass

from codegen.host.contract import Definition, Item, Options
from codegen.schemes.mlkem import MlKem
from rlwe_ref import hpke, mlkem
from rlwe_ref.hpke.schedule import TAG_BYTES
from rlwe_ref.mlkem import pkix
from rlwe_ref.mlkem.keys import packed_matrix
from rlwe_ref.mlkem.stored import load_public_key, load_secret_key

_LOADERS = {Item.PUBLIC_KEY: load_public_key, Item.SECRET_KEY: load_secret_key}


@dataclass(frozen=True)
class MlKemHost:
    scheme: MlKem

    prefers_pem = False

    @property
    def sizes(self) -> dict[Item, tuple[int, ...]]:
        params = self.scheme.params
        return {
            Item.PUBLIC_KEY: (params.public_key_bytes,),
            Item.SECRET_KEY: (params.keypair_seed_bytes, params.secret_key_bytes),
            Item.CIPHERTEXT: (params.ciphertext_bytes,),
        }

    def new_keys(self) -> tuple[bytes, bytes]:
        seed = secrets.token_bytes(self.scheme.params.keypair_seed_bytes)
        return load_secret_key(self.scheme.params, seed).ek, seed

    def pem(self, item: Item, key: bytes) -> bytes:
        return _LOADERS[item](self.scheme.params, key).export_key(format="PEM").encode()

    def unwrapped(self, item: Item, data: bytes) -> bytes | None:
        if not pkix.unwrap(data, secret=item is Item.SECRET_KEY):
            return None
        key = _LOADERS[item](self.scheme.params, data)
        return key.expanded_dk if key.has_private() else key.ek

    def check(self, item: Item, data: bytes) -> None:
        if item in _LOADERS:
            _LOADERS[item](self.scheme.params, data)

    def definitions(self, item: Item, key: bytes) -> tuple[Definition, ...]:
        params = self.scheme.params
        if item is Item.SECRET_KEY:
            loaded = load_secret_key(params, key)
            key = loaded.expanded_dk
            prepared, c_type = key + packed_matrix(params, loaded.ek), "prepared_sk"
        else:
            prepared, c_type = mlkem.prepare_public_key(params, key), "prepared_pk"
        name = item.name.lower()
        return Definition(name, key), Definition(f"prepared_{name}", prepared, c_type)

    @property
    def overhead(self) -> int:
        return self.scheme.params.ciphertext_bytes + TAG_BYTES

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        return hpke.PublicKey(self.scheme.params, public_key).encaps()

    def decaps(self, ciphertext: bytes, secret_key: bytes) -> bytes:
        return hpke.SecretKey(self.scheme.params, secret_key).decaps(ciphertext)

    def seal(self, message: bytes, public_key: bytes, options: Options) -> bytes:
        enc, shared_secret = self.encaps(public_key)
        sender = hpke.Sender(self.scheme.params, shared_secret, **options._asdict())
        return enc + sender.seal(message)[1]

    def open(self, sealed: bytes, secret_key: bytes, options: Options) -> bytes:
        params = self.scheme.params
        if len(sealed) < self.overhead:
            raise hpke.AuthenticationError(
                f"it has {len(sealed)} bytes, but whatever {params.name} seals has at least "
                f"{self.overhead}"
            )
        shared_secret = self.decaps(sealed[: params.ciphertext_bytes], secret_key)
        receiver = hpke.Receiver(params, shared_secret, **options._asdict())
        return receiver.open(0, sealed[params.ciphertext_bytes :])
