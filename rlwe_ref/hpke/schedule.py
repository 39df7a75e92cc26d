"""HPKE's key schedule with SHAKE256, and its messages with ChaCha20-Poly1305. Nothing has state.

The schedule is the one-stage one of draft-ietf-hpke-hpke, and the numbers of the algorithms are
those of draft-ietf-hpke-pq. These bytes are kept whatever the drafts become.
"""

import hashlib
from dataclasses import dataclass, field

from Crypto.Cipher import ChaCha20_Poly1305

from rlwe_ref.errors import (
    AuthenticationError,
    UsageError,
    as_integer,
    check_bytes,
    check_length,
)
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mlkem.params import KemParams, check_level

KEM_IDS = {"mlkem512": 0x0040, "mlkem768": 0x0041, "mlkem1024": 0x0042}
KDF_ID, AEAD_ID = 0x0011, 0x0003
MODE_BASE, MODE_PSK = 0, 1
VERSION_LABEL, SECRET_LABEL, EXPORT_LABEL = b"HPKE-v1", b"secret", b"sec"
REPLY_CONTEXT = b"rlwe-avr reply"
KEY_BYTES, NONCE_BYTES, TAG_BYTES, EXPORTER_BYTES, SALT_BYTES = 32, 12, 16, 64, 32
SHORTEST_PSK = 32
LONGEST_FIELD = 0xFFFF  # its length has two bytes
LONGEST_MESSAGE = (2**32 - 1) * 64  # ChaCha20 counts its blocks in 32 bits


@dataclass(frozen=True)
class Keys:
    """Seals and opens the messages of one direction."""

    key: bytes = field(repr=False)
    base_nonce: bytes = field(repr=False)

    def seal(self, number: int, message: bytes, aad: bytes) -> bytes:
        _check_sizes(LONGEST_MESSAGE, message=message, aad=aad)
        return b"".join(self._cipher(number, aad).encrypt_and_digest(message))

    def open(self, number: int, sealed: bytes, aad: bytes) -> bytes:
        _check_sizes(LONGEST_MESSAGE + TAG_BYTES, message=sealed, aad=aad)
        body, tag = memoryview(sealed)[:-TAG_BYTES], bytes(sealed[-TAG_BYTES:])
        try:
            return self._cipher(number, aad).decrypt_and_verify(body, tag)
        except ValueError:
            raise AuthenticationError(
                "the message is damaged or forged, or was sealed with other keys or options"
            ) from None

    def nonce(self, number: int) -> bytes:
        return (int.from_bytes(self.base_nonce, "big") ^ number).to_bytes(NONCE_BYTES, "big")

    def _cipher(self, number: int, aad: bytes) -> ChaCha20_Poly1305.ChaCha20Poly1305Cipher:
        cipher = ChaCha20_Poly1305.new(key=self.key, nonce=self.nonce(number))
        cipher.update(aad)
        return cipher


def suite_id(params: KemParams) -> bytes:
    check_level(params)
    return b"HPKE" + b"".join(map(_two_bytes, (KEM_IDS[params.name], KDF_ID, AEAD_ID)))


def derive(params: KemParams, ikm: bytes, label: bytes, context: bytes, length: int) -> bytes:
    """Computes HPKE's LabeledDerive."""
    labelled = ikm + VERSION_LABEL + suite_id(params) + _prefixed(label) + _two_bytes(length)
    return hashlib.shake_256(labelled + context).digest(length)


def key_schedule(
    params: KemParams, shared_secret: bytes, info: bytes, psk: bytes, psk_id: bytes
) -> tuple[Keys, bytes]:
    """Returns the sender's keys and the exporter secret. An empty PSK means base mode."""
    _check_secret("shared secret", shared_secret, KemParams.shared_secret_bytes)
    check_options(info, psk, psk_id)
    ikm = _prefixed(psk) + _prefixed(shared_secret)
    context = bytes([MODE_PSK if psk else MODE_BASE]) + _prefixed(psk_id) + _prefixed(info)
    secret = derive(params, ikm, SECRET_LABEL, context, KEY_BYTES + NONCE_BYTES + EXPORTER_BYTES)
    return _keys(secret), secret[-EXPORTER_BYTES:]


def export(params: KemParams, exporter: bytes, context: bytes, length: int) -> bytes:
    _check_secret("exporter secret", exporter, EXPORTER_BYTES)
    check_bytes("context", context)
    length = as_integer("the length", length)
    if not 0 <= length <= LONGEST_FIELD:
        raise UsageError(f"an exported secret has 0 to {LONGEST_FIELD} bytes")
    return derive(params, exporter, EXPORT_LABEL, context, length)


def reply_keys(params: KemParams, exporter: bytes, salt: bytes) -> Keys:
    """Returns the keys of the way back."""
    check_length("salt", salt, SALT_BYTES, UsageError)
    return _keys(export(params, exporter, REPLY_CONTEXT + salt, KEY_BYTES + NONCE_BYTES))


def check_options(info: bytes, psk: bytes, psk_id: bytes) -> None:
    _check_sizes(LONGEST_FIELD, info=info, psk=psk, psk_id=psk_id)
    if bool(psk) != bool(psk_id):
        raise UsageError("a PSK and its id go together; give both or neither")
    if 0 < len(psk) < SHORTEST_PSK:
        raise UsageError(f"the PSK has {len(psk)} bytes; give at least {SHORTEST_PSK} random ones")
    _check_not_blank("PSK", psk)


def _keys(secret: bytes) -> Keys:
    return Keys(secret[:KEY_BYTES], secret[KEY_BYTES : KEY_BYTES + NONCE_BYTES])


def _two_bytes(value: int) -> bytes:
    return value.to_bytes(2, "big")


def _prefixed(data: bytes) -> bytes:
    return _two_bytes(len(data)) + data


def _check_secret(what: str, secret: bytes, size: int) -> None:
    check_length(what, secret, size, UsageError)
    _check_not_blank(what, secret)


def _check_not_blank(what: str, secret: bytes) -> None:
    if is_blank(secret):
        raise UsageError(
            f"every byte of the {what} is 0x{secret[0]:02x}, as in cleared or erased memory"
        )


def _check_sizes(longest: int, **fields: bytes) -> None:
    for name, data in fields.items():
        check_bytes(name, data)
        if len(data) > longest:
            raise UsageError(f"the {name} has {len(data)} bytes; give at most {longest}")
