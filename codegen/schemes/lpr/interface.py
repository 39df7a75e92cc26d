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
    pk = Buffer("pk", READ, Constant("PUBLICKEYBYTES", params.public_key_bytes), PUBLIC, packs=poly)
    sk = Buffer(
        "sk", READ, Constant("SECRETKEYBYTES", params.secret_key_bytes), SECRET, packs=secret
    )
    ct = Buffer(
        "ct", READ, Constant("CIPHERTEXTBYTES", params.ciphertext_bytes), PUBLIC, packs=pair
    )
    msg = Buffer("msg", READ, Constant("MESSAGEBYTES", params.message_bytes), SECRET)
    seed = Buffer("seed", READ, seed_bytes(params), SECRET)

    keypair = Function("keypair_derand", (pk.written, sk.written, seed), label="keypair")
    encrypt = Function("encrypt_derand", (ct.written, msg, pk, seed), label="encrypt")
    decrypt = Function(
        "decrypt",
        (msg.written, ct, sk),
        label="decrypt",
        comment="A wrong key or a failed decryption cannot be detected: "
        "both give RLWE_OK and a wrong message.",
    )
    seeded = (keypair, encrypt, encrypt.with_key_in_flash("pk"))
    sizes = [arg.size for arg in (pk, sk, ct, msg, seed) if isinstance(arg.size, Constant)]
    return Interface(
        (Constant("N", params.n), Constant("Q", params.q), *sizes, STACK_BYTES),
        types=(),
        functions=(
            *seeded,
            decrypt,
            decrypt.with_key_in_flash("sk"),
            *(function.randomised() for function in seeded),
        ),
        results=(
            Result.OK,
            Result.ERR_RANDOM,
            Result.ERR_KEY,
            Result.ERR_CIPHERTEXT,
            Result.ERR_USAGE,
            Result.ERR_STACK,
        ),
        key_streams=KeyStreams("prg_start", ("prg_block", "prg_block_bare", "prg_block_bare_ram")),
    )


def seed_bytes(params: Params) -> Constant:
    return Constant("SEEDBYTES", params.seed_bytes)
