"""Takes in a stored key, raw or in a container, and checks that its parts agree.

The result is a key of the constant-time library. The model is shown only the public parts.
"""

from Crypto.PublicKey import MLKEM

from rlwe_ref.errors import InvalidKeyError, check_bytes, check_length
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mlkem.keys import Contents, check_hash, check_public_key
from rlwe_ref.mlkem.params import LEVELS, KemParams, check_level
from rlwe_ref.mlkem.pkix import unwrap
from rlwe_ref.text import is_printable


def load_public_key(params: KemParams, data: bytes) -> MLKEM.MLKEMKey:
    public_key = _contents(params, data, secret=False).public or b""
    check_public_key(params, public_key)
    return MLKEM.construct(param_set=MLKEM.ParamSet(str(params)), ek=public_key)


def load_secret_key(params: KemParams, data: bytes) -> MLKEM.MLKEMKey:
    """The hash does not cover s, so the library also tries a key that lacks its seed."""
    key = _contents(params, data, secret=True)
    if key.seed is not None:
        _check_seed(key.seed)
    else:
        _check_public_parts(params, key.expanded or b"")
    level = MLKEM.ParamSet(str(params))
    try:
        loaded = MLKEM.construct(param_set=level, seed=key.seed, expanded_dk=key.expanded)
        if key.public in (None, loaded.ek):
            return loaded
    except ValueError:
        if key.seed is None:
            raise InvalidKeyError(
                "the secret key is damaged: it does not match its own public key"
            ) from None
    raise InvalidKeyError("the parts of the secret key are not from one seed")


def _check_public_parts(params: KemParams, secret_key: bytes) -> None:
    check_length("secret key", secret_key, params.secret_key_bytes, InvalidKeyError)
    public_key, digest = secret_key[params.k * params.poly_bytes : -64], secret_key[-64:-32]
    check_public_key(params, public_key, "public key inside the secret key")
    check_hash(public_key, digest)


def _contents(params: KemParams, data: bytes, *, secret: bool) -> Contents:
    check_level(params)
    check_bytes("key", data)
    kind = "secret" if secret else "public"
    key = unwrap(bytes(data), secret=secret) or _raw(params, bytes(data))
    if key is None:
        sizes = f"{params.keypair_seed_bytes} or {params.secret_key_bytes}"
        raise InvalidKeyError(
            f"the key has {len(data)} bytes and is neither PEM nor DER, but a {kind} key of "
            f"{params.name} has {sizes if secret else params.public_key_bytes}; check the file"
        )
    if key.is_secret != secret:
        raise InvalidKeyError(f"this is {key}; give the {kind} key of the pair")
    if key.params != params:
        raise InvalidKeyError(
            f"this is {key}, not of {params.name}; give {key.params.name} as the set"
        )
    return key


def _raw(params: KemParams, data: bytes) -> Contents | None:
    if len(data) == params.keypair_seed_bytes:  # a seed does not tell its level
        return Contents(params, seed=data)
    for level in LEVELS.values():
        if len(data) == level.public_key_bytes:
            return Contents(level, public=data)
        if len(data) == level.secret_key_bytes:
            return Contents(level, expanded=data)
    return None


def _check_seed(seed: bytes) -> None:
    """Refuses a blank seed or text. Any 64 bytes expand to a key, so no other mistake shows."""
    check_length("seed of the secret key", seed, KemParams.keypair_seed_bytes, InvalidKeyError)
    if is_blank(seed):
        raise InvalidKeyError(
            f"every byte of the secret key is 0x{seed[0]:02x}, as in cleared or erased memory"
        )
    if is_printable(seed):
        raise InvalidKeyError("the secret key is text, not the random bytes of a seed")
