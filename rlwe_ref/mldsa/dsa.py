"""ML-DSA (FIPS 204, Section 5), with arguments and results in the order of the C calls."""

import secrets

from rlwe_ref.errors import AuthenticationError, RlweError, UsageError, check_bytes, check_length
from rlwe_ref.mldsa.encodings import pk_encode, sig_decode, sig_encode, sk_encode
from rlwe_ref.mldsa.internal import keygen_internal, sign_internal, verify_internal
from rlwe_ref.mldsa.keys import checked_public_key, checked_secret_key
from rlwe_ref.mldsa.params import TR_BYTES, DsaParams, check_level
from rlwe_ref.mldsa.sampling import h


def keypair(params: DsaParams) -> tuple[bytes, bytes]:
    """Algorithm 1 gives a public key and its secret key, from the operating system's randomness."""
    return keypair_derand(params, secrets.token_bytes(DsaParams.keypair_seed_bytes))


def keypair_derand(params: DsaParams, seed: bytes) -> tuple[bytes, bytes]:
    """This is `keypair` from the secret seed ξ."""
    check_level(params)
    check_length("seed", seed, params.keypair_seed_bytes, RlweError)
    pk, sk = keygen_internal(params, bytes(seed))
    return pk_encode(params, pk), sk_encode(params, sk)


def sign(params: DsaParams, message: bytes, secret_key: bytes, *, context: bytes = b"") -> bytes:
    """Algorithm 2 gives a signature, hedged with the operating system's randomness."""
    seed = secrets.token_bytes(DsaParams.sign_seed_bytes)
    return sign_derand(params, message, secret_key, seed, context=context)


def sign_derand(
    params: DsaParams, message: bytes, secret_key: bytes, seed: bytes, *, context: bytes = b""
) -> bytes:
    """This is `sign` with the seed as rnd. A seed of zeros gives the deterministic variant."""
    mu = representative(checked_secret_key(params, secret_key).tr, message, context)
    return sign_digest_derand(params, mu, secret_key, seed)


def verify(
    params: DsaParams, signature: bytes, message: bytes, public_key: bytes, *, context: bytes = b""
) -> None:
    """Algorithm 3 raises AuthenticationError unless the key's owner signed the message."""
    mu = digest(params, message, public_key, context=context)
    verify_digest(params, signature, mu, public_key)


def digest(params: DsaParams, message: bytes, public_key: bytes, *, context: bytes = b"") -> bytes:
    """Returns the standard's μ, which is all that signing and verification need of a message."""
    checked_public_key(params, public_key)
    return representative(h(bytes(public_key), TR_BYTES), message, context)


def sign_digest_derand(params: DsaParams, mu: bytes, secret_key: bytes, seed: bytes) -> bytes:
    """This is `sign_derand` for the result of `digest`."""
    sk = checked_secret_key(params, secret_key)
    check_length("digest", mu, params.digest_bytes, UsageError)
    check_length("seed", seed, params.sign_seed_bytes, RlweError)
    return sig_encode(params, sign_internal(params, sk, bytes(mu), bytes(seed)))


def verify_digest(params: DsaParams, signature: bytes, mu: bytes, public_key: bytes) -> None:
    """This is `verify` for the result of `digest`."""
    pk = checked_public_key(params, public_key)
    check_length("digest", mu, params.digest_bytes, UsageError)
    check_length("signature", signature, params.signature_bytes, AuthenticationError)
    verify_internal(params, pk, bytes(mu), sig_decode(params, bytes(signature)))


def representative(tr: bytes, message: bytes, context: bytes) -> bytes:
    """Line 6 of Algorithm 7 gives μ."""
    return h(digest_input(tr, message, context), DsaParams.digest_bytes)


def digest_input(tr: bytes, message: bytes, context: bytes) -> bytes:
    """Line 10 of Algorithm 2 follows tr. Its 0 says that the message itself is signed."""
    check_bytes("message", message)
    check_context(context)
    return tr + bytes([0, len(context)]) + context + message


def check_context(context: bytes) -> None:
    check_bytes("context", context)
    if len(context) > DsaParams.longest_context:
        most = DsaParams.longest_context
        raise UsageError(f"the context has {len(context)} bytes, but may have at most {most}")
