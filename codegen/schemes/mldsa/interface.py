"""The C functions of ML-DSA: with whole buffers, by way of a digest, and in 2 KiB of RAM."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from codegen.interface import (
    PUBLIC,
    SECRET,
    STACK_BYTES,
    Access,
    Array,
    Buffer,
    Callback,
    Constant,
    Counted,
    Function,
    Interface,
    Number,
    Result,
    SizeOf,
    Span,
)
from codegen.schemes.shake.interface import DESCRIPTION_BYTES
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.params import KEY_BYTES, RHO_BYTES, TR_BYTES

READ = Access.READ
LONGEST_PIECE = 64  # what an Uno's serial buffer holds
TR_AT = RHO_BYTES + KEY_BYTES
_SECRETS = (Span(RHO_BYTES, TR_AT), Span(TR_AT + TR_BYTES))  # of a secret key: all but rho and tr

_KEYPAIR_SEED_BYTES = Constant("KEYPAIRSEEDBYTES", DsaParams.keypair_seed_bytes)
_SIGN_SEED_BYTES = Constant("SIGNSEEDBYTES", DsaParams.sign_seed_bytes)
_VERIFY_SEED_BYTES = Constant("VERIFYSEEDBYTES", 32)
_DIGEST_BYTES = Constant("DIGESTBYTES", DsaParams.digest_bytes)
_KEYPAIR_STACK, _SIGN_STACK, _VERIFY_STACK, _DIGEST_STACK, _PF_STACK, _STREAM_STACK = (
    Constant(f"{name}STACKBYTES")
    for name in ("KEYPAIR", "SIGN", "VERIFY", "DIGEST", "VERIFYPF", "VERIFYSTREAM")
)

_FRESH = "a secret that is never used again"
_SIGN_SEED = Buffer(
    "seed",
    READ,
    _SIGN_SEED_BYTES,
    SECRET,
    about="the standard's rnd. Zeros give the deterministic variant, in which one injected fault "
    "can reveal the key",
)
_MSG = Buffer("msg", READ, Counted("len"), PUBLIC, may_be_null=True, about="the message")
_LEN = Number("len", "size_t", PUBLIC)
_CONTEXT = (
    Buffer(
        "context",
        READ,
        Counted("context_len"),
        PUBLIC,
        may_be_null=True,
        about="what the signature is for, which both ends must give alike",
        longest=DsaParams.longest_context,
    ),
    Number("context_len", "size_t", PUBLIC),
)
_MU = Buffer("mu", READ, _DIGEST_BYTES, PUBLIC, about="the message's digest")
_STATE = Buffer("d", Access.UPDATE, SizeOf("digest"), PUBLIC, c_type="digest", about="the state")

_WRONG = (Result.ERR_AUTH, "the signature is wrong in any way")
_NO_PUBLIC_KEY = (Result.ERR_KEY, "a polynomial of the key is one repeated byte, as if erased")
_NO_SECRET_KEY = (Result.ERR_KEY, "the key is plainly not a secret key of this level")
_LONG_CONTEXT = (Result.ERR_USAGE, f"the context has more than {DsaParams.longest_context} bytes")
_ENDED = (Result.ERR_USAGE, "d has not been started, or has been ended")


@dataclass(frozen=True)
class Tables:
    params: DsaParams

    @property
    def _pk(self) -> Buffer:
        size = Constant("PUBLICKEYBYTES", self.params.public_key_bytes)
        return Buffer("pk", READ, size, PUBLIC, about="the public key", is_key=True)

    @property
    def _sk(self) -> Buffer:
        size = Constant("SECRETKEYBYTES", self.params.secret_key_bytes)
        return Buffer("sk", READ, size, _SECRETS, about="the secret key", is_key=True)

    @property
    def _sig_bytes(self) -> Constant:
        return Constant("SIGNATUREBYTES", self.params.signature_bytes)

    @property
    def _sig(self) -> Buffer:
        return Buffer("sig", READ, self._sig_bytes, PUBLIC, about="the signature")

    @property
    def whole(self) -> Interface:
        pk, sk, sig = self._pk, self._sk, self._sig
        seed = Buffer("seed", READ, _KEYPAIR_SEED_BYTES, SECRET, about=_FRESH)
        keypair = Function(
            "keypair_derand",
            (pk.written, sk.written, seed),
            label="keypair",
            stack=_KEYPAIR_STACK,
            comment="Makes a key pair.",
            has_fixed_path=False,
        )
        sign = Function(
            "sign_derand",
            (sig.written, _MSG, _LEN, *_CONTEXT, sk, _SIGN_SEED),
            label="sign",
            stack=_SIGN_STACK,
            comment="Signs a message. It makes attempts until one passes, so its time varies.",
            errors=(_NO_SECRET_KEY, _LONG_CONTEXT),
            has_fixed_path=False,
        )
        verify = Function(
            "verify",
            (sig, _MSG, _LEN, *_CONTEXT, pk),
            label="verify",
            stack=_VERIFY_STACK,
            comment="Returns RLWE_OK only if the key's owner signed this message in this context.",
            errors=(_WRONG, _NO_PUBLIC_KEY, _LONG_CONTEXT),
        )
        sizes = [arg.size for arg in (pk, sk, sig, seed, _SIGN_SEED)]
        stacks = (STACK_BYTES, _KEYPAIR_STACK, _SIGN_STACK, _VERIFY_STACK)
        constants = (*(size for size in sizes if isinstance(size, Constant)), *stacks)
        return Interface(constants, (), _with_variants((keypair, sign, verify)))

    @property
    def digests(self) -> Interface:
        starts = [
            Function(
                f"digest_start{suffix}",
                (_STATE.written, key, *_CONTEXT),
                stack=_DIGEST_STACK,
                comment=f"Starts the digest of a message that is to be {purpose}.",
                errors=(error, _LONG_CONTEXT),
            )
            for suffix, key, purpose, error in (
                ("", self._pk, "verified", _NO_PUBLIC_KEY),
                ("_sign", self._sk, "signed", _NO_SECRET_KEY),
            )
        ]
        add = Function(
            "digest_add",
            (_STATE, replace(_MSG, name="bytes", about="the next piece of the message"), _LEN),
            stack=_DIGEST_STACK,
            comment="Appends to the message.",
            errors=(_ENDED,),
        )
        end = Function(
            "digest_end",
            (_MU.written, _STATE),
            stack=_DIGEST_STACK,
            comment="Ends the message, and wipes d.",
            errors=(_ENDED,),
        )
        sign = Function(
            "sign_digest_derand",
            (self._sig.written, _MU, self._sk, _SIGN_SEED),
            stack=_SIGN_STACK,
            comment="Signs the message that has this digest.",
            errors=(_NO_SECRET_KEY,),
            has_fixed_path=False,
        )
        verify = Function(
            "verify_digest",
            (self._sig, _MU, self._pk),
            stack=_VERIFY_STACK,
            comment="Returns RLWE_OK only if the key's owner signed the message with this digest.",
            errors=(_WRONG, _NO_PUBLIC_KEY),
        )
        return Interface(
            (_DIGEST_BYTES, _DIGEST_STACK),
            types=("digest",),
            functions=_with_variants((*starts, add, end, sign, verify)),
            arrays=(Array("digest", DESCRIPTION_BYTES, 256, "", "", template="sim/digest.c.j2"),),
        )

    @property
    def small(self) -> Interface:
        sig, msg, pk = (
            replace(arg, in_flash=True, is_far=True, is_key=False, may_be_null=False)
            for arg in (self._sig, _MSG, self._pk)
        )
        in_flash = Function(
            "verify_PF",
            (sig, msg, Number("len", "uint32_t", PUBLIC), *_CONTEXT, pk),
            label="verify_PF",
            stack=_PF_STACK,
            comment="Verifies a message that lies anywhere in flash, as its signature and the key "
            "do. The addresses are those of pgm_get_far_address.",
            errors=(
                *(_WRONG, _NO_PUBLIC_KEY, _LONG_CONTEXT),
                (Result.ERR_USAGE, "a range passes the end of the chip's flash"),
            ),
        )
        source = Callback(
            "sig", Access.READ, self._sig_bytes, PUBLIC, LONGEST_PIECE, "the signature", seeks=True
        )
        seed = Buffer("seed", READ, _VERIFY_SEED_BYTES, SECRET, about=_FRESH)
        streamed = Function(
            "verify_stream_derand_P",
            (source, _MU, replace(self._pk, in_flash=True), seed),
            label="verify_stream_P",
            stack=_STREAM_STACK,
            comment=f"Verifies a signature that it reads several times, at most {LONGEST_PIECE} "
            "bytes at once. The callback is not trusted: RLWE_OK means that every byte it gave "
            "belongs to one valid signature. Its own stack comes on top.",
            errors=(
                *(_WRONG, _NO_PUBLIC_KEY),
                (Result.ERR_IO, "the callback fails"),
                (Result.ERR_USAGE, "the callback is NULL, or the seed is one repeated byte"),
            ),
        )
        constants = (_VERIFY_SEED_BYTES, _PF_STACK, _STREAM_STACK)
        return Interface(constants, (), (in_flash, streamed, streamed.randomised()))


def _with_variants(functions: Iterable[Function]) -> tuple[Function, ...]:
    """Adds a form with the key in flash for each that reads one, and forms that draw the seed."""
    placed = [form for f in functions for form in ((f, f.with_key_in_flash()) if f.keys else (f,))]
    return (*placed, *(f.randomised() for f in placed if "_derand" in f.name))
