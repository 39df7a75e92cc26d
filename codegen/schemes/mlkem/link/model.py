"""Says what the model gives for a call of the link."""

from codegen.interface import Result
from codegen.schemes.mlkem.link.interface import CONNECT, OFFSETS, Phase
from codegen.schemes.mlkem.link.script import Player
from codegen.verify.cases import Case, Outcome
from rlwe_ref.errors import AuthenticationError, InvalidKeyError, RlweError, UsageError
from rlwe_ref.link import Board, Device, NoAnswerError
from rlwe_ref.link.cells import IDENTITY_BYTES, Cells, WornError
from rlwe_ref.link.device import NoRandomError
from rlwe_ref.link.secrecy import KEY_BYTES
from rlwe_ref.mlkem import KemParams

RESULTS: dict[type[RlweError], Result] = {
    NoAnswerError: Result.ERR_IO,
    AuthenticationError: Result.ERR_AUTH,
    InvalidKeyError: Result.ERR_KEY,
    WornError: Result.ERR_RANDOM,
    NoRandomError: Result.ERR_RANDOM,
    UsageError: Result.ERR_USAGE,
}


def cells_of(store_bytes: int) -> Cells:
    return Cells(0, IDENTITY_BYTES, store_bytes - IDENTITY_BYTES - Cells.fixed_bytes)


def link_of(device: Device) -> bytes:
    """Returns what the C holds in its state."""
    phase = Phase.OPEN + device.quiet if device.is_open else Phase.OPENING
    numbers = device.device.to_bytes(2, "big") + device.number.to_bytes(2, "big")
    state = bytes([phase if device.key else Phase.NO_SESSION])
    return (device.key or bytes(KEY_BYTES)) + device.boot + numbers + state


def outcome_of(params: KemParams, case: Case) -> Outcome:
    board, link = Player.of(case.data("io")), case.data("link")
    result, command, device = Result.OK, b"", None
    try:
        device = _device(params, board, case)
        if case.function == CONNECT:
            device.connect()
        elif device.key:
            reading = case.data("reading").ljust(case.number("reading_len"))
            command = device.send(reading, wants_answer=bool(case.number("wants_answer")))
        else:
            result = Result.ERR_USAGE
    except RlweError as error:
        result = RESULTS[type(error)]
    return Outcome.of(
        result,
        link=link_of(device) if device and result is not Result.ERR_USAGE else link,
        io=board.after(),
        command=command.ljust(case.number("command_room"), b"\0"),
        command_len=len(command).to_bytes(2, "little"),
    )


def _device(params: KemParams, board: Board, case: Case) -> Device:
    link = case.data("link")
    boot, device, number, state = OFFSETS.values()
    return Device(
        params,
        board,
        case.number("frame_bytes") or len(case.data("frame")),
        case.number("frame_ms"),
        case.number("command_room"),
        cells_of(case.number("store_bytes")),
        device=int.from_bytes(link[device:number], "big"),
        boot=link[boot:device],
        number=int.from_bytes(link[number:state], "big"),
        key=link[:boot] if link[state] != Phase.NO_SESSION else b"",
        is_open=link[state] >= Phase.OPEN,
        quiet=max(0, link[state] - Phase.OPEN),
    )
