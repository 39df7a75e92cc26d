"""A readable model of ML-KEM (FIPS 203), byte-compatible with the generated code.

>>> from rlwe_ref import mlkem
>>> params = mlkem.LEVELS["mlkem768"]
>>> public_key, secret_key = mlkem.keypair(params)
>>> ciphertext, shared_secret = mlkem.encaps(params, public_key)
>>> mlkem.decaps(params, ciphertext, secret_key) == shared_secret
True

`KemParams` also takes other ranks, noise and compression, which are not ML-KEM.

The names in `__all__` are the public interface. The model's time depends on secrets, so a gateway
uses `rlwe_ref.hpke` instead.
"""

from rlwe_ref.mlkem.kem import decaps, encaps, encaps_derand, keypair, keypair_derand
from rlwe_ref.mlkem.keys import check_secret_key, prepare_public_key, prepare_secret_key
from rlwe_ref.mlkem.params import LEVELS, KemParams

__all__ = [
    "LEVELS",
    "KemParams",
    "check_secret_key",
    "decaps",
    "encaps",
    "encaps_derand",
    "keypair",
    "keypair_derand",
    "prepare_public_key",
    "prepare_secret_key",
]
