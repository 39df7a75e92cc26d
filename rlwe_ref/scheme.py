"""Key generation, encryption and decryption (Liu et al., Section 2.2; Buchmann et al., Figure 2).

With binary noise the transform is the identity, so one scheme serves both papers.
"""

import hashlib
import secrets
from functools import cache

import numpy as np

from rlwe_ref.errors import CiphertextError, InvalidKeyError, RlweError, check_length
from rlwe_ref.mistaken_keys import (
    is_blank,
    is_secret_key,
    is_text,
    text_bytes,
)
from rlwe_ref.ntt import Vector
from rlwe_ref.packing import pack, unpack, unpack_below
from rlwe_ref.params import Params, check_params
from rlwe_ref.ring import NttPoly, Poly
from rlwe_ref.sampling import accepted, sample
from rlwe_ref.streams import Stream


def keypair(params: Params) -> tuple[bytes, bytes]:
    """Returns a public key and its secret key, from the operating system's randomness."""
    check_params(params)
    while True:
        public_key, secret_key = keypair_derand(params, secrets.token_bytes(params.seed_bytes))
        if not is_blank(public_key):
            return public_key, secret_key


def encrypt(params: Params, message: bytes, public_key: bytes) -> bytes:
    """Encrypts a message of n/8 bytes, with the operating system's randomness."""
    check_params(params)
    return encrypt_derand(params, message, public_key, secrets.token_bytes(params.seed_bytes))


def keypair_derand(params: Params, seed: bytes) -> tuple[bytes, bytes]:
    """Does as `keypair`, from a secret seed that must never be used again, for anything."""
    check_params(params)
    check_length("seed", seed, params.seed_bytes, RlweError)
    return keypair_from_noise(*(sample(params, seed, stream) for stream in (Stream.R1, Stream.R2)))


def keypair_from_noise(r1: Poly, r2: Poly) -> tuple[bytes, bytes]:
    params, r2_tilde = r1.scheme_params, r2.ntt()
    p = r1.ntt() - global_polynomial(params) * r2_tilde
    return pack(p, params.bits), pack(r2_tilde, _secret_bits(params))


def encrypt_derand(params: Params, message: bytes, public_key: bytes, seed: bytes) -> bytes:
    """Does as `encrypt`, from a secret seed that must never be used again, for anything."""
    p = read_public_key(params, public_key)
    check_length("message", message, params.message_bytes, RlweError)
    check_length("seed", seed, params.seed_bytes, RlweError)
    e1, e2, e3 = (sample(params, seed, stream) for stream in (Stream.E1, Stream.E2, Stream.E3))
    return encrypt_from_noise(message, p, e1, e2, e3)


def encrypt_from_noise(message: bytes, p: NttPoly, e1: Poly, e2: Poly, e3: Poly) -> bytes:
    params, e1_tilde = p.scheme_params, e1.ntt()
    c1 = global_polynomial(params) * e1_tilde + e2.ntt()
    c2 = p * e1_tilde + (e3 + encode(params, message)).ntt()
    return pack(c1, params.bits) + pack(c2, params.bits)


def decrypt(params: Params, ciphertext: bytes, secret_key: bytes) -> bytes:
    """Returns the message. A wrong key or a failed decryption gives a wrong one, not an error."""
    return decode(noisy_message(params, ciphertext, secret_key))


def noisy_message(params: Params, ciphertext: bytes, secret_key: bytes) -> Poly:
    """Returns what decryption decodes: the encoded message plus e1·r1 + e2·r2 + e3."""
    return unmasked(read_secret_key(params, secret_key), ciphertext)


def unmasked(r2: NttPoly, ciphertext: bytes) -> Poly:
    c1, c2 = read_ciphertext(r2.scheme_params, ciphertext)
    return (c1 * r2 + c2).intt()


def encode(params: Params, message: bytes) -> Poly:
    return Poly(params, (params.q // 2 * bit for bit in unpack(message, 1)))


def decode(noisy: Poly) -> bytes:
    """A bit is 1 when its coefficient is more than q/4 away from the noise's centre."""
    params = noisy.scheme_params
    centres = Poly(params, (noise_centre(params, k) for k in range(params.n)))
    return pack(decoded_bits(params.q, np.array(list(noisy - centres))).tolist(), 1)


def decoded_bits(q: int, values: Vector) -> Vector:
    """Returns 1 for each value in [0, q) that is more than q/4 away from zero, and else 0."""
    return (4 * np.minimum(values, q - values) > q).astype(np.int64)


def noise_centre(params: Params, k: int) -> int:
    """Returns how far binary noise's mean shifts coefficient k (Equation 2 misprints the sign)."""
    return k - (params.n - 3) // 2 if params.is_binary else 0


@cache
def global_polynomial(params: Params) -> NttPoly:
    """Samples ã by rejection from SHAKE-128 of the label."""
    shake, words, size = hashlib.shake_128(params.label.encode()), params.n, params.word_bytes
    while True:
        words *= 2
        values = list(accepted(params, unpack(shake.digest(size * words), 8 * size)))
        if len(values) >= params.n:
            return NttPoly(params, values[: params.n])


def read_public_key(params: Params, data: bytes) -> NttPoly:
    check_params(params)
    check_length("public key", data, params.public_key_bytes, InvalidKeyError)
    if is_blank(data):
        raise InvalidKeyError(
            f"every byte of the public key is 0x{data[0]:02x}, as in cleared or erased memory"
        )
    _refuse_text("public key", data[: text_bytes(params, secret=False)])
    key = NttPoly(params, unpack_below(params.q, "public key", data, params.bits, InvalidKeyError))
    if is_secret_key(key):
        raise InvalidKeyError(
            "the public key is a secret key, and would hide nothing; give the other key of the pair"
        )
    return key


def read_secret_key(params: Params, data: bytes) -> NttPoly:
    check_params(params)
    check_length("secret key", data, params.secret_key_bytes, InvalidKeyError)
    _refuse_text("secret key", data[: text_bytes(params, secret=True)])
    bits = _secret_bits(params)
    return NttPoly(params, unpack_below(params.q, "secret key", data, bits, InvalidKeyError))


def read_ciphertext(params: Params, data: bytes) -> tuple[NttPoly, NttPoly]:
    check_length("ciphertext", data, params.ciphertext_bytes, CiphertextError)
    values = unpack_below(params.q, "ciphertext", data, params.bits, CiphertextError)
    return NttPoly(params, values[: params.n]), NttPoly(params, values[params.n :])


def _refuse_text(what: str, beginning: bytes) -> None:
    if is_text(beginning):
        raise InvalidKeyError(f"the {what} is text; give the bytes that it spells")


def _secret_bits(params: Params) -> int:
    return 1 if params.is_binary else params.bits
