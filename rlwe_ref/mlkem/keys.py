"""What a key holds, the checks of FIPS 203 (Sections 7.2 and 7.3) and ours, and prepared keys."""

from typing import NamedTuple

from rlwe_ref.errors import InvalidKeyError, check_length
from rlwe_ref.mistaken_keys import is_blank, is_text, is_transformed_noise
from rlwe_ref.mlkem.auxiliary import decode_vector, encode_vector, h
from rlwe_ref.mlkem.params import KemParams, check_params
from rlwe_ref.mlkem.pke import RHO_BYTES, transposed_matrix
from rlwe_ref.packing import unpack_below


class SecretKeyParts(NamedTuple):
    """Holds the parts that line 3 of Algorithm 16 joins."""

    dk_pke: bytes
    ek: bytes
    h: bytes
    z: bytes


def check_public_key(params: KemParams, public_key: bytes, what: str = "public key") -> None:
    """Raises InvalidKeyError where encapsulation in C returns RLWE_ERR_KEY."""
    check_params(params)
    check_length(what, public_key, params.public_key_bytes, InvalidKeyError)
    _check_ek(params, public_key, what)
    (first,) = decode_vector(public_key[: params.poly_bytes])
    if is_transformed_noise(first, params.eta1):
        raise InvalidKeyError(
            f"the {what} starts with bare noise, and would hide nothing: it is the start of a "
            "secret key, or its secret vector is zero"
        )


def split_secret_key(params: KemParams, secret_key: bytes) -> SecretKeyParts:
    """Raises InvalidKeyError where decapsulation in C returns RLWE_ERR_KEY."""
    check_params(params)
    check_length("secret key", secret_key, params.secret_key_bytes, InvalidKeyError)
    dk, start = bytes(secret_key), params.k * params.poly_bytes
    parts = SecretKeyParts(dk[:start], dk[start:-64], dk[-64:-32], dk[-32:])
    _check_ek(params, parts.ek, "public key inside the secret key")
    return parts


def check_secret_key(params: KemParams, secret_key: bytes) -> None:
    """Makes Section 7.3's hash check, which `decaps` leaves to one call for each imported key."""
    parts = split_secret_key(params, secret_key)
    check_hash(parts.ek, parts.h)


def check_hash(public_key: bytes, digest: bytes) -> None:
    if h(public_key) != digest:
        raise InvalidKeyError("the secret key does not hold the hash of its own public key")


def prepare_public_key(params: KemParams, public_key: bytes) -> bytes:
    """Returns ek ‖ H(ek) ‖ Âᵀ, with which a device encapsulates in 2 KiB of RAM."""
    check_public_key(params, public_key)
    return bytes(public_key) + h(public_key) + packed_matrix(params, public_key)


def prepare_secret_key(params: KemParams, secret_key: bytes) -> bytes:
    """Returns dk ‖ Âᵀ, with which a device decapsulates in 2 KiB of RAM."""
    check_secret_key(params, secret_key)
    return bytes(secret_key) + packed_matrix(params, split_secret_key(params, secret_key).ek)


def summary_of(public_key: bytes) -> bytes:
    """Returns ρ ‖ H(ek), which is all that a device keeps of a key that it reads in pieces."""
    return bytes(public_key[-RHO_BYTES:]) + h(public_key)


def packed_matrix(params: KemParams, ek: bytes) -> bytes:
    """Returns Âᵀ, with which either kind of prepared key ends."""
    return b"".join(map(encode_vector, transposed_matrix(params, ek[-RHO_BYTES:])))


def _check_ek(params: KemParams, ek: bytes, what: str) -> None:
    if is_blank(ek):
        raise InvalidKeyError(
            f"every byte of the {what} is 0x{ek[0]:02x}, as in cleared or erased memory"
        )
    if is_text(ek):
        raise InvalidKeyError(f"the {what} is text, not the bytes of a key")
    unpack_below(params.q, what, ek[:-RHO_BYTES], params.bits, InvalidKeyError)
