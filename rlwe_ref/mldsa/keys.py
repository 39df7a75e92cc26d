"""The checks that the C calls make of a key, beyond its length. FIPS 204 asks for none."""

from rlwe_ref.errors import InvalidKeyError, check_length
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mldsa.encodings import PublicKey, SecretKey, pk_decode, sk_decode
from rlwe_ref.mldsa.params import DsaParams, check_level
from rlwe_ref.mldsa.rounding import norm
from rlwe_ref.packing import pack


def checked_public_key(params: DsaParams, public_key: bytes) -> PublicKey:
    """Raises InvalidKeyError where verification in C returns RLWE_ERR_KEY."""
    check_level(params)
    check_length("public key", public_key, params.public_key_bytes, InvalidKeyError)
    pk = pk_decode(params, bytes(public_key))
    for index, row in enumerate(pk.t1):
        if is_blank(data := pack(row, params.t1_bits)):
            raise InvalidKeyError(
                f"every byte of the public key's polynomial {index} is 0x{data[0]:02x}, as in "
                "cleared or erased memory; anyone could sign for such a key"
            )
    return pk


def checked_secret_key(params: DsaParams, secret_key: bytes) -> SecretKey:
    """Raises InvalidKeyError where signing in C returns RLWE_ERR_KEY."""
    check_level(params)
    check_length("secret key", secret_key, params.secret_key_bytes, InvalidKeyError)
    if is_blank(secret_key):
        raise InvalidKeyError(
            f"every byte of the secret key is 0x{secret_key[0]:02x}, as in cleared or erased memory"
        )
    sk = sk_decode(params, bytes(secret_key))
    if norm(sk.s1 + sk.s2) > params.eta:
        raise InvalidKeyError(
            f"the secret key has a coefficient beyond ±{params.eta}, so it is no key of {params}"
        )
    return sk
