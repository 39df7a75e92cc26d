"""The C functions of ML-KEM, with whole buffers and streamed."""

from dataclasses import replace

from codegen.interface import (
    PUBLIC,
    SECRET,
    STACK_BYTES,
    Access,
    Buffer,
    Callback,
    Constant,
    Function,
    Interface,
    Result,
    Span,
)
from rlwe_ref.mlkem import KemParams

READ = Access.READ
LONGEST_PIECE = 64  # what an Uno's serial buffer holds
_HASH_BYTES = 32
_FRESH = "a secret that is never used again"
_SS_BYTES = Constant("SHAREDSECRETBYTES", KemParams.shared_secret_bytes)
_KEYPAIR_SEED_BYTES = Constant("KEYPAIRSEEDBYTES", KemParams.keypair_seed_bytes)
_ENCAPS_SEED_BYTES = Constant("ENCAPSSEEDBYTES", KemParams.encaps_seed_bytes)
SS = Buffer("ss", READ, _SS_BYTES, SECRET, about="the shared secret")
_KEYPAIR_SEED = Buffer("seed", READ, _KEYPAIR_SEED_BYTES, SECRET, about=_FRESH)
_ENCAPS_SEED = Buffer("seed", READ, _ENCAPS_SEED_BYTES, SECRET, about=_FRESH)
_NO_PUBLIC_KEY = (Result.ERR_KEY, "the key is plainly not a public key of this set")
_NO_SECRET_KEY = (Result.ERR_KEY, "the key is plainly not a secret key of this set")
_OF_CALLBACKS = ((Result.ERR_IO, "a callback fails"), (Result.ERR_USAGE, "a callback is NULL"))


def kem(params: KemParams) -> Interface:
    pk_bytes = Constant("PUBLICKEYBYTES", params.public_key_bytes)
    sk_bytes = Constant("SECRETKEYBYTES", params.secret_key_bytes)
    pk = Buffer("pk", READ, pk_bytes, PUBLIC, about="the public key", is_key=True)
    sk = Buffer("sk", READ, sk_bytes, _secrets(params), about="the secret key", is_key=True)
    ct = Buffer("ct", READ, _ciphertext_bytes(params), PUBLIC, about="the ciphertext")

    keypair = Function(
        "keypair_derand",
        (pk.written, replace(sk.written, may_be=("seed",)), _KEYPAIR_SEED),
        label="keypair",
        comment="Makes a key pair.",
    )
    encaps = Function(
        "encaps_derand",
        (ct.written, SS.written, pk, _ENCAPS_SEED),
        label="encaps",
        comment="Makes a new shared secret, and the ciphertext that carries it to the key's owner.",
        errors=(_NO_PUBLIC_KEY,),
    )
    decaps = Function(
        "decaps",
        (SS.written, ct, sk),
        label="decaps",
        comment="Recovers the shared secret from a ciphertext. No ciphertext is an error: a forged "
        "one gives a secret that nobody else has.",
        errors=(_NO_SECRET_KEY,),
    )
    check = Function(
        "check_secret_key",
        (sk,),
        comment="Checks the hash inside a secret key (FIPS 203, section 7.3). Call it once for "
        "each key that the device did not make itself.",
        errors=((Result.ERR_KEY, "the key is damaged"),),
    )
    seeded = (encaps, encaps.with_key_in_flash())
    buffers = (pk, sk, ct, SS, _KEYPAIR_SEED, _ENCAPS_SEED)
    return Interface(
        (*(arg.size for arg in buffers if isinstance(arg.size, Constant)), STACK_BYTES),
        types=(),
        functions=(
            keypair,
            *seeded,
            *(decaps, decaps.with_key_in_flash()),
            *(check, check.with_key_in_flash()),
            keypair.randomised(args=(pk.written, sk.written)),
            *(function.randomised() for function in seeded),
        ),
    )


def streamed(params: KemParams) -> Interface:
    matrix_bytes = params.k**2 * params.poly_bytes
    sizes = (
        Constant("PREPAREDPUBLICKEYBYTES", params.public_key_bytes + _HASH_BYTES + matrix_bytes),
        Constant("PREPAREDSECRETKEYBYTES", params.secret_key_bytes + matrix_bytes),
    )
    pk = Buffer(
        "key", READ, sizes[0], PUBLIC, c_type="prepared_pk", about="the prepared public key"
    )
    sk = Buffer(
        "key",
        READ,
        sizes[1],
        _secrets(params),
        c_type="prepared_sk",
        about="the prepared secret key",
    )
    pk, sk = (replace(key, in_flash=True, is_key=True) for key in (pk, sk))
    ct = _streamed_ciphertext(params)

    encaps = Function(
        "encaps_stream_derand_P",
        (replace(ct, access=Access.WRITE), SS.written, pk, _ENCAPS_SEED),
        label="encaps_stream_P",
        stack=Constant("ENCAPSSTREAMSTACKBYTES"),
        comment="Makes a new shared secret, and writes the ciphertext piece by piece.",
        errors=(_NO_PUBLIC_KEY, *_OF_CALLBACKS),
    )
    decaps = Function(
        "decaps_stream_P",
        (SS.written, ct, sk),
        label="decaps_stream_P",
        stack=Constant("DECAPSSTREAMSTACKBYTES"),
        comment="Reads a ciphertext piece by piece, and recovers the shared secret.",
        errors=(_NO_SECRET_KEY, *_OF_CALLBACKS),
    )
    return Interface(
        (*sizes, encaps.stack, decaps.stack),
        types=("prepared_pk", "prepared_sk"),
        functions=(encaps, decaps, encaps.randomised()),
    )


def unprepared(params: KemParams) -> Interface:
    t_bytes = Constant("PUBLICVECTORBYTES", params.k * params.poly_bytes)
    pk_bytes = Constant("PUBLICKEYBYTES", params.public_key_bytes)
    summary_bytes = Constant("KEYSUMMARYBYTES", 2 * _HASH_BYTES)
    pk = Callback("pk", Access.READ, pk_bytes, PUBLIC, LONGEST_PIECE, "the public key")
    t = replace(pk, name="t", size=t_bytes, about="the public key without its last 32 bytes")
    ct, sent_pk = _streamed_ciphertext(params), replace(pk, access=Access.WRITE)
    summary = Buffer(
        "summary", READ, summary_bytes, PUBLIC, "key_summary", about="its summary", is_key=True
    )
    seed = replace(_KEYPAIR_SEED, about="the secret key", is_key=True)
    u_bytes = params.k * params.n * params.du // 8
    is_blank = (Result.ERR_KEY, "the seed is one repeated byte, as a wiped or erased one is")

    keypair = Function(
        "keypair_stream_derand",
        (sent_pk, seed),
        label="keypair_stream",
        stack=Constant("KEYPAIRSTREAMSTACKBYTES"),
        comment="Writes the public key of a seed piece by piece. It is the same every time.",
        errors=(is_blank, *_OF_CALLBACKS),
    )
    summarize = Function(
        "summarize_stream",
        (summary.written, pk),
        stack=Constant("SUMMARIZESTACKBYTES"),
        comment="Reads a public key piece by piece, checks it, and makes its summary.",
        errors=(_NO_PUBLIC_KEY, *_OF_CALLBACKS),
    )
    encaps = Function(
        "encaps_stream_derand",
        (
            replace(ct, access=Access.WRITE, shares_io=True),
            t,
            SS.written,
            replace(summary, about="the summary of that key"),
            replace(_ENCAPS_SEED, about="a secret that never serves another summary"),
        ),
        label="encaps_stream",
        stack=Constant("UNPREPAREDENCAPSSTACKBYTES"),
        comment=f"Makes a new shared secret. It writes the first {u_bytes} bytes of the "
        "ciphertext, then reads the key, and writes the rest only if the key is right.",
        errors=(
            (Result.ERR_KEY, "the key is not the summary's, or plainly no public key of this set"),
            *_OF_CALLBACKS,
        ),
    )
    decaps = Function(
        "decaps_stream",
        (SS.written, ct, seed),
        label="decaps_stream",
        stack=Constant("UNPREPAREDDECAPSSTACKBYTES"),
        comment="Reads a ciphertext piece by piece, and recovers the shared secret.",
        errors=(is_blank, *_OF_CALLBACKS),
    )
    calls = (keypair, summarize, encaps, decaps)
    return Interface(
        (t_bytes, summary_bytes, *(function.stack for function in calls)),
        types=("key_summary",),
        functions=(*calls, keypair.randomised(args=(sent_pk, seed.written)), encaps.randomised()),
    )


def _streamed_ciphertext(params: KemParams) -> Callback:
    size = _ciphertext_bytes(params)
    return Callback("ct", Access.READ, size, PUBLIC, LONGEST_PIECE, "the ciphertext")


def _ciphertext_bytes(params: KemParams) -> Constant:
    return Constant("CIPHERTEXTBYTES", params.ciphertext_bytes)


def _secrets(params: KemParams) -> tuple[Span, Span]:
    """Returns where a secret key has s and z. The public key and its hash lie between them."""
    end = params.secret_key_bytes
    return Span(0, params.k * params.poly_bytes), Span(end - _HASH_BYTES, end)
