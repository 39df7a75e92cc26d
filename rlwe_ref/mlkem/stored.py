"""Takes in a stored key, raw or in a container, and checks that its parts agree.

The result is a key of the constant-time library. The model is shown only the public parts.
"""

from Crypto.PublicKey import MLKEM

from rlwe_ref.errors import InvalidKeyError
from rlwe_ref.mlkem.keys import check_hash, check_public_key
from rlwe_ref.mlkem.params import LEVELS, KemParams, check_level
from rlwe_ref.pkix import KEM
from rlwe_ref.stored import DAMAGED, PARTS_DISAGREE, Standard

_STANDARD = Standard(KEM, LEVELS.values())


def load_public_key(params: KemParams, data: bytes) -> MLKEM.MLKEMKey:
    check_level(params)
    public_key = _STANDARD.public_key(params, data)
    check_public_key(params, public_key)
    return MLKEM.construct(param_set=MLKEM.ParamSet(str(params)), ek=public_key)


def load_secret_key(params: KemParams, data: bytes) -> MLKEM.MLKEMKey:
    """The hash does not cover s, so the library also tries a key that lacks its seed."""
    check_level(params)
    key = _STANDARD.secret_parts(params, data)
    if key.seed is None:
        _check_public_parts(params, key.expanded or b"")
    level = MLKEM.ParamSet(str(params))
    try:
        loaded = MLKEM.construct(param_set=level, seed=key.seed, expanded_dk=key.expanded)
    except ValueError:
        raise InvalidKeyError(DAMAGED if key.seed is None else PARTS_DISAGREE) from None
    if key.public not in (None, loaded.ek):
        raise InvalidKeyError(PARTS_DISAGREE)
    return loaded


def _check_public_parts(params: KemParams, secret_key: bytes) -> None:
    public_key, digest = secret_key[params.k * params.poly_bytes : -64], secret_key[-64:-32]
    check_public_key(params, public_key, "public key inside the secret key")
    check_hash(public_key, digest)
