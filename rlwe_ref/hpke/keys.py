"""The KEM for a computer that others can time. PyCryptodome's copy of mlkem-native computes it.

That library has no public call for the bare KEM, so pyproject.toml bounds its version.
"""

from rlwe_ref.errors import CiphertextError, check_length
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.stored import load_public_key, load_secret_key


class PublicKey:
    def __init__(self, params: KemParams, data: bytes) -> None:
        """`data` is the key as raw bytes, DER or PEM."""
        self.params, self._key = params, load_public_key(params, data)

    def encaps(self) -> tuple[bytes, bytes]:
        """Returns a ciphertext, which HPKE calls `enc`, and its shared secret."""
        shared_secret, ciphertext = self._key._encaps()
        return ciphertext, shared_secret


class SecretKey:
    def __init__(self, params: KemParams, data: bytes) -> None:
        """`data` is a seed or an expanded key, as raw bytes, DER or PEM."""
        self.params, self._key = params, load_secret_key(params, data)

    @property
    def public_key(self) -> bytes:
        return self._key.ek

    def decaps(self, ciphertext: bytes) -> bytes:
        """Returns the shared secret. A forged ciphertext gives one that nobody knows."""
        check_length("ciphertext", ciphertext, self.params.ciphertext_bytes, CiphertextError)
        return self._key._decaps(bytes(ciphertext))
