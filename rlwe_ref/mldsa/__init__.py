"""A readable model of ML-DSA (FIPS 204), byte-compatible with the generated code.

>>> from rlwe_ref import mldsa
>>> params = mldsa.LEVELS["mldsa44"]
>>> public_key, secret_key = mldsa.keypair(params)
>>> signature = mldsa.sign(params, b"hello", secret_key, context=b"settings")
>>> mldsa.verify(params, signature, b"hello", public_key, context=b"settings")

`verify` returns nothing, and raises AuthenticationError for a wrong signature. The names in
`__all__` are the public interface. The model's time depends on secrets, so sign with it in tests
only.
"""

from rlwe_ref.mldsa.dsa import (
    digest,
    keypair,
    keypair_derand,
    sign,
    sign_derand,
    sign_digest_derand,
    verify,
    verify_digest,
)
from rlwe_ref.mldsa.params import LEVELS, DsaParams

__all__ = [
    "LEVELS",
    "DsaParams",
    "digest",
    "keypair",
    "keypair_derand",
    "sign",
    "sign_derand",
    "sign_digest_derand",
    "verify",
    "verify_digest",
]
