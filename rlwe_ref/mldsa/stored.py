"""Takes in a stored key, raw or in a container, and checks that its parts agree.

The result is a key of the constant-time library. The model is shown only the public key.
"""

from Crypto.PublicKey import MLDSA

from rlwe_ref.errors import InvalidKeyError
from rlwe_ref.mldsa.keys import checked_public_key
from rlwe_ref.mldsa.params import LEVELS, DsaParams, check_level
from rlwe_ref.pkix import DSA
from rlwe_ref.stored import DAMAGED, PARTS_DISAGREE, Standard

_STANDARD = Standard(DSA, LEVELS.values())


def load_public_key(params: DsaParams, data: bytes) -> MLDSA.MLDSAKey:
    check_level(params)
    public_key = _STANDARD.public_key(params, data)
    checked_public_key(params, public_key)
    return MLDSA.construct(param_set=MLDSA.ParamSet(str(params)), pk=public_key)


def load_secret_key(params: DsaParams, data: bytes) -> MLDSA.MLDSAKey:
    """The library derives the public key from an expanded one, which checks all of it but K."""
    check_level(params)
    key = _STANDARD.secret_parts(params, data)
    level = MLDSA.ParamSet(str(params))
    try:
        loaded = MLDSA.construct(param_set=level, seed=key.seed, sk=key.expanded)
    except ValueError:
        raise InvalidKeyError(DAMAGED if key.seed is None else PARTS_DISAGREE) from None
    if key.public not in (None, loaded.pk):
        raise InvalidKeyError(PARTS_DISAGREE)
    checked_public_key(params, loaded.pk)
    return loaded
