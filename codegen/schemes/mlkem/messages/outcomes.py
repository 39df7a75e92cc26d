"""What each call of HPKE gives by the model, and the same call with other secrets."""

from collections.abc import Iterable

from codegen.interface import Result
from codegen.schemes.mlkem.messages.context import CONTEXT_BYTES, KEYS_BYTES, Context, State
from codegen.verify.cases import Case, Outcome
from rlwe_ref.errors import AuthenticationError, UsageError
from rlwe_ref.hpke import schedule
from rlwe_ref.mlkem import KemParams

_ENDS = {"sender": ("s", State.SENDING), "receiver": ("r", State.RECEIVING)}
_OPTIONS = ("info", "psk", "psk_id")


def expected(params: KemParams, case: Case) -> Outcome:
    match case.operation.split("_"):
        case [end, "start"]:
            return _started(params, case, *_ENDS[end])
        case ["reply", end, "start"]:
            return _reply_started(params, case, *_ENDS[end])
        case ["export"]:
            return _exported(params, case)
        case ["seal"]:
            return _sealed(case)
    return _opened(case)


def twin(case: Case) -> Case:
    """Changes the secrets, but keeps a blank one blank and a message authentic: that is public."""
    secrets = case.inputs.keys() & {"ss", "psk", "exporter", "msg"}
    other = case.having({name: _scrambled(case.inputs[name]) for name in secrets})
    for name in case.inputs.keys() & {"s", "r"}:
        context = case.data(name)
        other = other.having({name: _scrambled(context[:KEYS_BYTES]) + context[KEYS_BYTES:]})
    if case.function == "open" and (opened := _opened(case)).result == Result.OK:
        keys, message = Context.unpack(other.data("r")).keys, _scrambled(opened.outputs["msg"])
        return other.having({"in": keys.seal(case.number("number"), message, case.data("aad"))})
    return other


def _scrambled(values: Iterable[int]) -> bytes:
    """Applies a permutation of the bytes that moves each one."""
    return bytes((5 * value + 59) % 256 for value in values)


def _given(case: Case, name: str) -> bytes:
    """Raises UsageError for NULL with a length."""
    if name not in case.inputs and case.number(f"{name}_len"):
        raise UsageError(name)
    return case.data(name)


def _started(params: KemParams, case: Case, name: str, role: State) -> Outcome:
    result, context, exporter = Result.OK, bytes(CONTEXT_BYTES), bytes(schedule.EXPORTER_BYTES)
    try:
        if case.inputs.get("psk") == ():
            raise UsageError("a PSK without a length")
        options = [_given(case, option) for option in _OPTIONS]
        keys, exporter = schedule.key_schedule(params, case.data("ss"), *options)
        context = Context(keys, role).pack()
    except UsageError:
        result = Result.ERR_USAGE
    return Outcome.of(result, exporter=exporter, ss=bytes(len(case.data("ss"))), **{name: context})


def _reply_started(params: KemParams, case: Case, name: str, role: State) -> Outcome:
    try:
        keys = schedule.reply_keys(params, case.data("exporter"), case.data("salt"))
    except UsageError:
        return Outcome.of(Result.ERR_USAGE, **{name: bytes(CONTEXT_BYTES)})
    return Outcome.of(**{name: Context(keys, role).pack()})


def _exported(params: KemParams, case: Case) -> Outcome:
    length = case.number("len")
    try:
        out = schedule.export(params, case.data("exporter"), _given(case, "context"), length)
    except UsageError:
        return Outcome.of(Result.ERR_USAGE, out=bytes(length))
    return Outcome.of(out=out)


def _sealed(case: Case) -> Outcome:
    sender, message = Context.unpack(case.data("s")), case.data("msg")
    try:
        if sender.state != State.SENDING:
            raise UsageError("s")
        out = sender.keys.seal(sender.next, message, _given(case, "aad"))
    except UsageError:
        out = bytes(len(message) + schedule.TAG_BYTES)
        return Outcome.of(Result.ERR_USAGE, out=out, number=bytes(4), s=sender.pack())
    number = sender.next.to_bytes(4, "little")
    return Outcome.of(out=out, number=number, s=sender.after(sender.next).pack())


def _opened(case: Case) -> Outcome:
    receiver, number = Context.unpack(case.data("r")), case.number("number")
    length = len(case.data("in")) - schedule.TAG_BYTES
    try:
        if receiver.state not in (State.RECEIVING, State.RECEIVING + State.USED_UP):
            raise UsageError("r")
        if receiver.state != State.RECEIVING or number < receiver.next or length < 0:
            raise AuthenticationError("number")
        message = receiver.keys.open(number, case.data("in"), _given(case, "aad"))
    except (UsageError, AuthenticationError) as error:
        result = Result.ERR_USAGE if isinstance(error, UsageError) else Result.ERR_AUTH
        return Outcome.of(result, msg=bytes(max(length, 0)), r=receiver.pack())
    return Outcome.of(msg=message, r=receiver.after(number).pack())
