"""The C functions that both papers' schemes have."""

from codegen.interface import (
    PUBLIC,
    SECRET,
    STACK_BYTES,
    Access,
    Buffer,
    Constant,
    Function,
    Interface,
    KeyStreams,
    Packed,
    Result,
)
from rlwe_ref import Params

READ = Access.READ


def encryption(params: Params) -> Interface:
    poly, pair = Packed(params.n, params.bits), Packed(2 * params.n, params.bits)
    secret = Packed(params.n, 8 * params.secret_key_bytes // params.n)
    pk_size = Constant("PUBLICKEYBYTES", params.public_key_bytes)
    sk_size = Constant("SECRETKEYBYTES", params.secret_key_bytes)
    ct_size = Constant("CIPHERTEXTBYTES", params.ciphertext_bytes)
    msg_size = Constant("MESSAGEBYTES", params.message_bytes)
    pk = Buffer("pk", READ, pk_size, PUBLIC, packs=poly, about="the public key", is_key=True)
    sk = Buffer("sk", READ, sk_size, SECRET, packs=secret, about="the secret key", is_key=True)
    ct = Buffer("ct", READ, ct_size, PUBLIC, packs=pair, about="the ciphertext")
    msg = Buffer("msg", READ, msg_size, SECRET, about="the message")
    seed = Buffer(
        "seed", READ, seed_bytes(params), SECRET, about="a secret that is never used again"
    )

    keypair = Function(
        "keypair_derand",
        (pk.written, sk.written, seed),
        label="keypair",
        comment="Makes a key pair.",
    )
    encrypt = Function(
        "encrypt_derand",
        (ct.written, msg, pk, seed),
        label="encrypt",
        comment="Encrypts a message for the owner of a public key.",
        errors=((Result.ERR_KEY, "pk is plainly not a public key of this set"),),
    )
    decrypt = Function(
        "decrypt",
        (msg.written, ct, sk),
        label="decrypt",
        comment="Decrypts a message. A wrong key or a failed decryption cannot be detected: "
        "both give RLWE_OK and a wrong message.",
        errors=(
            (Result.ERR_KEY, "sk is plainly not a secret key of this set"),
            (Result.ERR_CIPHERTEXT, "a coefficient of ct is not below q"),
        ),
    )
    seeded = (keypair, encrypt, encrypt.with_key_in_flash())
    sizes = (pk_size, sk_size, ct_size, msg_size, seed_bytes(params))
    return Interface(
        (Constant("N", params.n), Constant("Q", params.q), *sizes, STACK_BYTES),
        types=(),
        functions=(
            *seeded,
            decrypt,
            decrypt.with_key_in_flash(),
            *(function.randomised() for function in seeded),
        ),
        key_streams=KeyStreams("prg_start", ("prg_block", "prg_block_bare", "prg_block_bare_ram")),
    )


def seed_bytes(params: Params) -> Constant:
    return Constant("SEEDBYTES", params.seed_bytes)
