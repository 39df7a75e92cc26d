"""ML-KEM (FIPS 203, Sections 6 and 7), with arguments and results in the order of the C calls.

The standard calls the public key ek, the secret key dk and the shared secret K.
"""

import secrets

from rlwe_ref.errors import CiphertextError, RlweError, check_length
from rlwe_ref.mlkem import pke
from rlwe_ref.mlkem.auxiliary import g, h, j
from rlwe_ref.mlkem.keys import check_public_key, split_secret_key
from rlwe_ref.mlkem.params import KemParams, check_params


def keypair(params: KemParams) -> tuple[bytes, bytes]:
    """Returns a public key and its secret key, from the system's randomness (Algorithm 19)."""
    return keypair_derand(params, secrets.token_bytes(KemParams.keypair_seed_bytes))


def encaps(params: KemParams, public_key: bytes) -> tuple[bytes, bytes]:
    """Returns a ciphertext and its shared secret, from the system's randomness (Algorithm 20)."""
    return encaps_derand(params, public_key, secrets.token_bytes(KemParams.encaps_seed_bytes))


def keypair_derand(params: KemParams, seed: bytes) -> tuple[bytes, bytes]:
    """Does as `keypair`, from the secret seed d ‖ z (Algorithm 16)."""
    check_params(params)
    check_length("seed", seed, params.keypair_seed_bytes, RlweError)
    d, z = bytes(seed[:32]), bytes(seed[32:])
    ek, dk_pke = pke.keygen(params, d)
    return ek, dk_pke + ek + h(ek) + z


def encaps_derand(params: KemParams, public_key: bytes, seed: bytes) -> tuple[bytes, bytes]:
    """Does as `encaps`, from a secret seed m that must never be used again (Algorithm 17)."""
    check_public_key(params, public_key)
    check_length("seed", seed, params.encaps_seed_bytes, RlweError)
    ek, m = bytes(public_key), bytes(seed)
    shared_secret, r = g(m + h(ek))
    return pke.encrypt(params, ek, m, r), shared_secret


def decaps(params: KemParams, ciphertext: bytes, secret_key: bytes) -> bytes:
    """Returns the shared secret (Algorithms 18 and 21), or for a forgery one that nobody knows."""
    dk = split_secret_key(params, secret_key)
    check_length("ciphertext", ciphertext, params.ciphertext_bytes, CiphertextError)
    c = bytes(ciphertext)
    m = pke.decrypt(params, dk.dk_pke, c)
    shared_secret, r = g(m + dk.h)
    rejection = j(dk.z + c)
    return shared_secret if pke.encrypt(params, dk.ek, m, r) == c else rejection
