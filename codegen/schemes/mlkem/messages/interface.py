"""The C functions of HPKE."""

from dataclasses import replace

from codegen.interface import (
    PUBLIC,
    SECRET,
    Access,
    Buffer,
    Constant,
    Counted,
    Function,
    Interface,
    Number,
    Packed,
    Record,
    Result,
    Secrecy,
    SizeOf,
    Span,
)
from codegen.schemes.mlkem.interface import SS
from codegen.schemes.mlkem.messages.context import CONTEXT_BYTES, KEYS_BYTES
from rlwe_ref.hpke.schedule import EXPORTER_BYTES, SALT_BYTES, SHORTEST_PSK, TAG_BYTES

READ = Access.READ
_CONTEXT = Packed(CONTEXT_BYTES, 8)
_KEYS = (Span(0, KEYS_BYTES),)  # of a context; its number and its state follow
_TAG, _EXPORTER, _SALT = _SIZES = (
    Constant("TAGBYTES", TAG_BYTES),
    Constant("EXPORTERBYTES", EXPORTER_BYTES),
    Constant("SALTBYTES", SALT_BYTES),
)
_S = Buffer(
    "s", READ, SizeOf("sender"), _KEYS, "sender", packs=_CONTEXT, about="the sender's state"
)
_R = Buffer(
    "r", READ, SizeOf("receiver"), _KEYS, "receiver", packs=_CONTEXT, about="the receiver's state"
)
_LEN = Number("len", "size_t", PUBLIC)


def messages() -> Interface:
    return Interface(_SIZES, ("sender", "receiver"), (*_starting(), *_converting()))


def _starting() -> tuple[Function, ...]:
    exporter = Buffer(
        "exporter", READ, _EXPORTER, SECRET, about="the secret for replies and exports"
    )
    salt = Buffer(
        "salt", READ, _SALT, PUBLIC, about="a public value that makes the replies' key new"
    )
    exporter, salt, ss = (replace(arg, refuses_null=True) for arg in (exporter, salt, SS))
    members = (
        *_text("info", PUBLIC, "the name of your protocol"),
        *_text("psk", SECRET, f"a pre-shared key of at least {SHORTEST_PSK} random bytes, or NULL"),
        *_text("psk_id", PUBLIC, "its name, given exactly when psk is"),
    )
    options = Record("options", "rlwe_hpke_options", members, "what both ends must agree on")
    start = (replace(exporter.written, may_be_null=True, refuses_null=False), ss.updated, options)
    blank = (Result.ERR_USAGE, "exporter is one repeated byte")

    sender = Function(
        "sender_start",
        (_S.written, *start),
        comment="Starts a session at the end that encapsulated. It zeroes ss, so that no secret "
        "starts two sessions, unless it lacks the stack to run.",
        errors=((Result.ERR_USAGE, "the options are bad, or ss is one repeated byte"),),
    )
    export = Function(
        "export",
        (
            Buffer("out", Access.WRITE, Counted("len"), SECRET, about="the new secret"),
            *(_LEN, exporter, *_text("context", PUBLIC, "the name of the secret's purpose")),
        ),
        comment="Derives a further secret of up to 65,535 bytes, which is the same at both ends.",
        errors=(blank,),
    )
    reply = Function(
        "reply_sender_start_derand",
        (_S.written, exporter, salt),
        comment="Starts the way back, at the end that receives. Use a fresh salt each time, and "
        "send it along.",
        errors=(blank,),
    )
    reply_receiver = Function(
        "reply_receiver_start",
        (_R.written, exporter, salt),
        comment="Starts to receive replies. The salt arrives unauthenticated: try it in a scratch "
        "receiver, keep it after the first good tag, and accept no other in that session.",
        errors=(blank,),
    )
    return (
        sender,
        sender.variant(
            "receiver_start", "it is for the end that decapsulated", (_R.written, *start)
        ),
        *(export, reply, reply_receiver),
        reply.randomised(
            "salt", args=(_S.written, replace(salt.written, refuses_null=False), exporter)
        ),
    )


def _converting() -> tuple[Function, ...]:
    number = Number("number", "uint32_t", PUBLIC, about="the message's number")
    aad = _text("aad", PUBLIC, "data that the tag covers, but that is not sent")
    msg = Buffer("msg", READ, Counted("len"), SECRET, may_be_null=True, about="the message")
    sealed = Buffer("in", READ, Counted("len"), PUBLIC, about="the sealed message")
    out = replace(sealed.written, name="out", size=Counted("len", TAG_BYTES), may_be=("msg",))
    opened = replace(
        msg.written, size=Counted("len", -TAG_BYTES), may_be_null=False, may_be=("in",)
    )
    seal = Function(
        "seal",
        (out, replace(number, by_reference=True), _S.updated, msg, _LEN, *aad),
        comment="Encrypts a message, and adds a tag that shows any change. Messages are numbered "
        "from 0: send the number along. On an error the sender is unchanged.",
        errors=((Result.ERR_USAGE, "the sender was never started, or has used all its numbers"),),
    )
    open_ = Function(
        "open",
        (opened, _R.updated, number, sealed, _LEN, *aad),
        comment="Checks a sealed message's tag, and only then decrypts it. On an error the "
        "receiver is unchanged.",
        errors=(
            (Result.ERR_AUTH, "the tag is wrong, or the number is not above all accepted so far"),
            (Result.ERR_USAGE, "the receiver was never started"),
        ),
    )
    return seal, open_


def _text(name: str, secret: Secrecy, about: str) -> tuple[Buffer, Number]:
    """Returns the arguments for any number of bytes and their count."""
    length = Number(f"{name}_len", "size_t", PUBLIC)
    return Buffer(name, READ, Counted(length.name), secret, may_be_null=True, about=about), length
