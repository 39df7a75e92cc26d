"""The scheme's part in the other end of the link.

Secrets go only through the constant-time library, which knows only the levels. So for any other
module the host just puts keys that a device has made into headers.
"""

import secrets
from dataclasses import dataclass

from codegen.errors import GeneratorError
from codegen.host.contract import Definition, Item, Options
from codegen.schemes.mlkem import MlKem
from rlwe_ref import hpke, mlkem, pkix
from rlwe_ref.hpke.schedule import TAG_BYTES
from rlwe_ref.mlkem.keys import check_public_key
from rlwe_ref.mlkem.stored import load_public_key, load_secret_key

_LOADERS = {Item.PUBLIC_KEY: load_public_key, Item.SECRET_KEY: load_secret_key}
_NO_LIBRARY = (
    "no constant-time library has this set, and the model's time depends on secrets; "
    "use its generated C, or a level such as mlkem768"
)
_NO_HPKE = "HPKE is not defined for this set; use a level such as mlkem768"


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
        self._require_level()
        seed = secrets.token_bytes(self.scheme.params.keypair_seed_bytes)
        return load_secret_key(self.scheme.params, seed).ek, seed

    def pem(self, item: Item, key: bytes) -> bytes:
        return _LOADERS[item](self.scheme.params, key).export_key(format="PEM").encode()

    def unwrapped(self, item: Item, data: bytes) -> bytes | None:
        if not self.scheme.preset or not pkix.unwrap(data, secret=item is Item.SECRET_KEY):
            return None
        key = _LOADERS[item](self.scheme.params, data)
        return key.expanded_dk if key.has_private() else key.ek

    def check(self, item: Item, data: bytes) -> None:
        params = self.scheme.params
        if item is Item.PUBLIC_KEY and not params.is_level:
            check_public_key(params, data)
        elif item is Item.SECRET_KEY:
            self._expanded(data)
        elif item in _LOADERS:
            _LOADERS[item](params, data)

    def definitions(self, item: Item, key: bytes) -> tuple[Definition, ...]:
        params = self.scheme.params
        if item is Item.SECRET_KEY:
            key = self._expanded(key)
            prepared, c_type = mlkem.prepare_secret_key(params, key), "prepared_sk"
        else:
            prepared, c_type = mlkem.prepare_public_key(params, key), "prepared_pk"
        name = item.name.lower()
        return Definition(name, key), Definition(f"prepared_{name}", prepared, c_type)

    @property
    def overhead(self) -> int:
        return self.scheme.params.ciphertext_bytes + TAG_BYTES

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        self._require_level()
        return hpke.PublicKey(self.scheme.params, public_key).encaps()

    def decaps(self, ciphertext: bytes, secret_key: bytes) -> bytes:
        self._require_level()
        return hpke.SecretKey(self.scheme.params, secret_key).decaps(ciphertext)

    def seal(self, message: bytes, public_key: bytes, options: Options) -> bytes:
        self._require_level(_NO_HPKE)
        enc, shared_secret = self.encaps(public_key)
        sender = hpke.Sender(self.scheme.params, shared_secret, **options._asdict())
        return enc + sender.seal(message)[1]

    def open(self, sealed: bytes, secret_key: bytes, options: Options) -> bytes:
        self._require_level(_NO_HPKE)
        params = self.scheme.params
        if len(sealed) < self.overhead:
            raise hpke.AuthenticationError(
                f"it has {len(sealed)} bytes, but whatever {params.name} seals has at least "
                f"{self.overhead}"
            )
        shared_secret = self.decaps(sealed[: params.ciphertext_bytes], secret_key)
        receiver = hpke.Receiver(params, shared_secret, **options._asdict())
        return receiver.open(0, sealed[params.ciphertext_bytes :])

    def _expanded(self, secret_key: bytes) -> bytes:
        """Only a seed needs arithmetic on secrets. The hash check reads the public parts."""
        params = self.scheme.params
        if not params.is_level and len(secret_key) == params.secret_key_bytes:
            mlkem.check_secret_key(params, secret_key)
            return secret_key
        self._require_level()
        return load_secret_key(params, secret_key).expanded_dk

    def _require_level(self, otherwise: str = _NO_LIBRARY) -> None:
        if not self.scheme.preset:
            raise GeneratorError(otherwise)
