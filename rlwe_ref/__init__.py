"""A readable model of Ring-LWE encryption, byte-compatible with the generated code.

>>> from rlwe_ref import decrypt, encrypt, keypair, preset
>>> params = preset("cbd512")
>>> public_key, secret_key = keypair(params)
>>> ciphertext = encrypt(params, b"hello".ljust(params.message_bytes), public_key)
>>> decrypt(params, ciphertext, secret_key).rstrip()
b'hello'

The names in `__all__` are the public interface. The submodules are there to be read, and may
change. The model does not run in constant time.
"""

from rlwe_ref.errors import CiphertextError, InvalidKeyError, ParameterError, RlweError
from rlwe_ref.estimates import Estimate, estimate
from rlwe_ref.noise import Binary, Binomial, Gaussian
from rlwe_ref.params import Params
from rlwe_ref.presets import PRESETS, preset
from rlwe_ref.ring import NttPoly, Poly
from rlwe_ref.rings import Ring, RingParams
from rlwe_ref.sampling import sample, sample_uniform
from rlwe_ref.scheme import decrypt, encrypt, encrypt_derand, keypair, keypair_derand

__all__ = [
    "PRESETS",
    "Binary",
    "Binomial",
    "CiphertextError",
    "Estimate",
    "Gaussian",
    "InvalidKeyError",
    "NttPoly",
    "ParameterError",
    "Params",
    "Poly",
    "Ring",
    "RingParams",
    "RlweError",
    "decrypt",
    "encrypt",
    "encrypt_derand",
    "estimate",
    "keypair",
    "keypair_derand",
    "preset",
    "sample",
    "sample_uniform",
]
