"""HPKE's part in `verify`. ML-KEM's hands it the functions of `scheme.messages`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from codegen.interface import Result
from codegen.kernels import chacha20, poly1305
from codegen.schemes.mlkem.messages import carries, outcomes
from codegen.schemes.mlkem.messages.cases import (
    LAST_NUMBER,
    REPLY_STARTS,
    STARTS,
    Cases,
    in_place,
)
from codegen.sim import InOut, Library
from codegen.verify.cases import Case, Outcome
from codegen.verify.differences import cancelling, flipped
from codegen.verify.effort import Effort
from codegen.verify.outcomes import invoked_with
from codegen.verify.refusals import USUAL, Call
from codegen.verify.session import Check, CheckFailed, Session
from rlwe_ref.hpke.schedule import EXPORTER_BYTES, SHORTEST_PSK, TAG_BYTES
from rlwe_ref.mlkem import KemParams

_RATE = 136  # of SHAKE256
_ONE_PERMUTATION = 67  # the most that psk, psk_id and info can have for one
_LONG_MESSAGE = 1024
_PAGE, _PAST_A_BYTE = 256, 258


@dataclass(frozen=True)
class MessagesVerification:
    params: KemParams

    must_fit = ()

    def expected(self, case: Case) -> Outcome:
        return outcomes.expected(self.params, case)

    def twin(self, case: Case, library: Library) -> Case:
        return outcomes.twin(case)

    def checks(self, effort: Effort) -> dict[str, Check]:
        return {
            "key schedule": _schedule,
            "message lengths": _lengths,
            "long inputs": _long_inputs,
            "Poly1305 carries": _carries,
            "forged messages": _forgeries,
            "message numbers": _numbers,
            "misuse": _misuse,
        }

    def examples(self, session: Session, function: str, count: int) -> Iterator[Case]:
        return (Cases(session).example(function) for _ in range(count))

    def rare_paths(self, session: Session) -> Iterator[Case]:
        return Cases(session).rare()

    def refused(self, session: Session) -> Iterator[Case]:
        cases = Cases(session)
        yield from cases.misused()
        for case, name in cases.with_secrets():
            yield case.having({name: bytes(len(case.inputs[name]))})
        _, opening = cases.message(40, 3)
        yield from (opening.having({"aad": b"?"}), opening.having({"in": b""}), cases.after(7, 7))


def _schedule(session: Session) -> str:
    cases, spread = Cases(session), session.effort.count(1, 4)
    calls = [cases.start(function) for function in STARTS]
    calls += map(cases.reply_start, REPLY_STARTS)
    for step in range(-spread, spread + 1):
        function, info = STARTS[step % 2], _ONE_PERMUTATION + step
        calls.append(cases.start(function, info=info))
        calls.append(
            cases.start(function, info=info - SHORTEST_PSK - 1, psk=SHORTEST_PSK, psk_id=1)
        )
        calls.append(cases.export(_RATE + step, spread + step))
    calls.append(cases.export(0, 0))
    return f"{session.against_model(calls)} starts and exports, around the end of a SHAKE block"


def _lengths(session: Session) -> str:
    cases, block, chunk = Cases(session), chacha20.BLOCK_BYTES, poly1305.BLOCK_BYTES
    lengths = [edge + step for edge in (1, chunk, block, 2 * block, 256) for step in (-1, 0, 1)]
    if session.effort is not Effort.QUICK:
        lengths += range(session.effort.count(0, block + chunk) + 2)
    calls = list(map(in_place, cases.message(_LONG_MESSAGE)))
    for index, length in enumerate(lengths):
        seal, opening = cases.message(length, lengths[-1 - index] % (2 * block), index)
        calls += [seal, opening, *map(in_place, cases.message(length) if length else ())]
    return f"{session.against_model(calls)} calls of seal and open, in place and not"


def _long_inputs(session: Session) -> str:
    """Each length alone passes one byte: at 256 its low byte is 0, and at 257 it is not."""
    cases, calls = Cases(session), list[Case]()
    shortest = {"info": 1, "psk": SHORTEST_PSK, "psk_id": 1}
    for length in (256, 257, 513)[: session.effort.count(2, 3)]:
        calls += (cases.start(f, **shortest | {name: length}) for f in STARTS for name in shortest)
        calls += (cases.export(length, 1), cases.export(1, length))
        calls += map(in_place, (*cases.message(length, 1), *cases.message(1, length)))
    calls += cases.message(256 - TAG_BYTES)
    seal, opening = cases.message(256, 256)
    calls += (opening.having({"aad": cases.drawn(256)}), seal.having({"s": opening.data("r")}))
    calls.append(cases.export(256, 1).having({"exporter": bytes(EXPORTER_BYTES)}))
    calls.append(cases.start(STARTS[0], psk_id=1).having({"psk": bytes(256) + b"\1"}))
    said = "calls with each length past 255"
    if session.effort is not Effort.QUICK and session.library.target.can_have_all_ram:
        past_carry = cases.message(256 * chacha20.BLOCK_BYTES + 1)
        calls += (replace(in_place(case), all_ram=True) for case in past_carry)
        said += ", and with ChaCha20's counter past its first carry"
    return f"{session.against_model(calls)} {said}"


def _carries(session: Session) -> str:
    cases, repeats = Cases(session), session.effort.count(0, 100)
    stride = 4 if session.effort is Effort.QUICK else 1
    calls: list[Case] = []
    for _ in range(1 if session.effort is Effort.QUICK else 2):
        keys = cases.keys()
        number = carries.number_with_largest_r(keys, among=session.effort.count(500, 5000))
        for ciphertext in carries.ciphertexts(keys, number, session.random, stride, repeats):
            message = keys.seal(number, ciphertext, b"")[:-TAG_BYTES]  # the stream cancels
            calls += cases.both_ends(keys, number, message, b"")
    return f"{session.against_model(calls)} messages that take h to p and to each limb's end"


def _forgeries(session: Session) -> str:
    cases = Cases(session)
    forged = list(cases.forged(cases.message(20, 17, 5)[1], stride=1))
    count = session.against_model(forged, map(in_place, forged[:: session.effort.count(8, 2)]))
    return f"{count} altered messages release nothing, and leave the receiver as it was"


def _numbers(session: Session) -> str:
    cases = Cases(session)
    edges = [0, 0xFF, 0xFFFF, 0xFFFFFF, 0x7FFFFFFF, LAST_NUMBER - 1, LAST_NUMBER]
    calls = [call for number in edges for call in cases.message(1, 0, number)]
    for accepted in edges:
        numbers = {0, accepted - 1, accepted, accepted + 1, LAST_NUMBER} - {-1, LAST_NUMBER + 1}
        calls += [cases.after(accepted, number) for number in sorted(numbers)]
    return f"{session.against_model(calls)} calls that skip, repeat and use up the numbers"


def _misuse(session: Session) -> str:
    cases = Cases(session)
    calls = list(cases.misused())
    for case, name in cases.with_secrets():
        rest = len(case.inputs[name]) - 1
        calls += [case.having({name: [value] * (rest + 1)}) for value in (0, 0xFF, 0x5A)]
        blank = bytes(rest + 1)
        nearly = (flipped(blank, 0), flipped(blank, rest, bit=7), *cancelling(blank, 1, 2))
        calls += [case.having({name: secret}) for secret in nearly]
    trials = [
        partial(_refuses_endless_message, cases.message(TAG_BYTES)[0]),
        partial(_refuses_part_of_a_tag, cases.message(0)[1]),
    ]
    if session.library.target.is_steerable:
        trials.append(partial(_refuses_output_inside_input, cases.message(_PAST_A_BYTE)[0]))
        trials.append(partial(_takes_number_at_a_page, cases.message(0)[0]))
    else:
        trials.append(partial(_refuses_long_fields, cases.example(STARTS[0])))
    count = session.against_model(calls) + session.attempt(trials)
    return f"{count} calls with bad options, contexts or lengths, or secrets blank or nearly so"


def _refuses_endless_message(seal: Case, library: Library) -> None:
    """These are lengths that `size_t` cannot hold with a tag. They are no cases, but lies."""
    sizes = 1 << (16 if library.target.device.runs_avr_code else 32)
    for length in (sizes - TAG_BYTES, sizes - 1):
        inputs = invoked_with(library.scheme, seal) | {"len": length}
        called = library.invoke("seal", inputs, same=("out", "msg"))
        after = called.outputs["s"], called.outputs["out"][:TAG_BYTES]
        if called.result != Result.ERR_USAGE or after != (seal.data("s"), seal.data("msg")):
            raise CheckFailed(
                f"{library.symbol('seal')} takes a length that overflows with its tag"
            )


def _refuses_long_fields(start: Case, library: Library) -> None:
    """HPKE puts each of these lengths in two bytes, and a wide `size_t` holds more."""
    for name in ("info_len", "psk_len", "psk_id_len"):
        call = Call(library, start.having({name: 1 << 16}))
        call.refuses(f"an {name} of 65,536", Result.ERR_USAGE, {})


def _takes_number_at_a_page(seal: Case, library: Library) -> None:
    """A pointer whose low byte is 0 is not NULL."""
    call, room = Call(library, seal), InOut(bytes(TAG_BYTES + 2 * _PAGE))
    out, number = call.passed["out"], call.passed["number"]
    start = call.address_of(room, {out: room, number: 0}) + TAG_BYTES
    if (result := call.run({out: room, number: start + -start % _PAGE}, USUAL).result) != Result.OK:
        raise CheckFailed(f"given a number at a multiple of 256, {call.symbol} returns {result}")


def _refuses_part_of_a_tag(opening: Case, library: Library) -> None:
    """The rest of the tag lies behind it in memory, as it would in a buffer that is used again."""
    call = Call(library, opening.having({"len": TAG_BYTES - 1}))
    call.refuses("less than a tag", Result.ERR_AUTH, {})


def _refuses_output_inside_input(seal: Case, library: Library) -> None:
    call, message = Call(library, seal), seal.data("msg")
    out, msg = call.passed["out"], call.passed["msg"]
    both = InOut(message + bytes(len(message) + TAG_BYTES))
    start = call.address_of(both, {out: 0, msg: both})
    for lead in (1, 256, len(message) - 1, len(message)):
        wanted = Result.ERR_USAGE if lead < len(message) else Result.OK
        if (result := call.run({out: start + lead, msg: both}, USUAL).result) != wanted:
            said = f"an output {lead} bytes after the start of its {len(message)} bytes of input"
            raise CheckFailed(f"given {said}, {call.symbol} returns {result}")
