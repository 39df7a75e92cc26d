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
    SizeOf,
    Span,
)
from codegen.schemes.mlkem.interface import SS
from codegen.schemes.mlkem.messages.context import CONTEXT_BYTES, KEYS_BYTES
from rlwe_ref.hpke.schedule import EXPORTER_BYTES, SALT_BYTES, TAG_BYTES

READ = Access.READ
_CONTEXT = Packed(CONTEXT_BYTES, 8)
_KEYS = (Span(0, KEYS_BYTES),)  # of a context; its number and its state follow
_COMMENTS = {
    "sender_start": "Starting zeroes ss, so that no secret starts two contexts, unless it lacks "
    "the stack to run. "
    "exporter and options may be NULL.",
    "export": "A further secret of up to 65,535 bytes that both ends can derive.",
    "reply_sender_start_derand": "The way back. Who replies needs a fresh salt each time, and "
    "sends it along. It arrives unauthenticated: try it in a scratch receiver, keep it after the "
    "first good tag, and accept no other in that session.",
    "seal": "len is that of the input. The output is TAGBYTES longer or shorter, and may start "
    "where the input does. Messages are numbered from 0, and the number travels with each. open "
    "takes only a number above all that it has accepted. On an error the context is unchanged.",
}


def messages() -> Interface:
    sizes = (
        Constant("TAGBYTES", TAG_BYTES),
        Constant("EXPORTERBYTES", EXPORTER_BYTES),
        Constant("SALTBYTES", SALT_BYTES),
    )
    exporter = Buffer("exporter", READ, sizes[1], SECRET)
    salt = Buffer("salt", READ, sizes[2], PUBLIC)
    s = Buffer("s", READ, SizeOf("sender"), _KEYS, c_type="sender", packs=_CONTEXT)
    r = Buffer("r", READ, SizeOf("receiver"), _KEYS, c_type="receiver", packs=_CONTEXT)
    members = (*_text("info", PUBLIC), *_text("psk", SECRET), *_text("psk_id", PUBLIC))
    options = Record("options", "rlwe_hpke_options", members)
    start = (replace(exporter.written, may_be_null=True), SS.updated, options)
    length, number = Number("len", "size_t", PUBLIC), Number("number", "uint32_t", PUBLIC)
    aad = _text("aad", PUBLIC)

    reply = Function("reply_sender_start_derand", (s.written, exporter, salt))
    exported = Buffer("out", Access.WRITE, Counted("len"), SECRET)
    sealed = Buffer("out", Access.WRITE, Counted("len", TAG_BYTES), PUBLIC, may_be=("msg",))
    opened = Buffer("msg", Access.WRITE, Counted("len", -TAG_BYTES), SECRET, may_be=("in",))
    msg = Buffer("msg", READ, Counted("len"), SECRET, may_be_null=True)
    received = Buffer("in", READ, Counted("len"), PUBLIC)
    listed = (
        Function("sender_start", (s.written, *start)),
        Function("receiver_start", (r.written, *start)),
        Function("export", (exported, length, exporter, *_text("context", PUBLIC))),
        reply,
        Function("reply_receiver_start", (r.written, exporter, salt)),
        Function(
            "seal", (sealed, replace(number, by_reference=True), s.updated, msg, length, *aad)
        ),
        Function("open", (opened, r.updated, number, received, length, *aad)),
        reply.randomised("salt", args=(s.written, salt.written, exporter)),
    )
    functions = tuple(replace(f, comment=_COMMENTS.get(f.name, "")) for f in listed)
    return Interface(sizes, ("sender", "receiver"), functions, (Result.ERR_AUTH, Result.ERR_USAGE))


def _text(name: str, secret: tuple[Span, ...]) -> tuple[Buffer, Number]:
    """Any number of bytes, and their count."""
    length = Number(f"{name}_len", "size_t", PUBLIC)
    return Buffer(name, READ, Counted(length.name), secret, may_be_null=True), length
