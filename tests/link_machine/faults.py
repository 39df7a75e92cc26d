"""What the channel does to frames, and what happens to either end meanwhile."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from hypothesis import strategies as st

from rlwe_ref.link.frames import ANSWER, CRC_BYTES, HEADER_BYTES, Frame, Kind, piece_frame


class Mishap(Enum):
    LOSS = auto()
    REPEAT = auto()
    DELAY = auto()  # until after the next frame in its direction
    ECHO = auto()  # to its sender, as it is and with the answer's bit turned
    DAMAGE = auto()
    FORGERY = auto()  # an altered copy arrives first
    REPLAY = auto()  # a recorded message of the same kind arrives first
    CRASH_BEFORE_COMMIT = auto()
    CRASH_BEFORE_ANSWER = auto()
    CRASH_AFTER_ANSWER = auto()
    # From here on, a reading need not get through.
    OUTAGE = auto()  # for the rest of this reading
    POWER_CUT = auto()


@dataclass(frozen=True)
class Fault:
    mishap: Mishap
    kind: Kind | None  # of the frames that are counted, or all
    nth: int
    detail: int


# These three have the most ways to go wrong, so they are drawn more often.
_MISHAPS = st.sampled_from(Mishap) | st.sampled_from(
    (Mishap.FORGERY, Mishap.OUTAGE, Mishap.POWER_CUT)
)


def _plans(kinds, nths):
    fault = st.builds(Fault, _MISHAPS, kinds, nths, st.integers(0, 0xFFFF))
    return st.lists(fault, min_size=1, max_size=4)


IN_A_SESSION = _plans(st.none(), st.integers(0, 1) | st.integers(0, 7))
IN_A_HANDSHAKE = _plans(st.sampled_from(Kind), st.integers(0, 2) | st.integers(0, 70))


def damaged(data, detail):
    at = -1 - detail // 8 % len(data)
    changed = bytearray(data)
    changed[at] ^= 1 << detail % 8
    return bytes(changed)


def forged(data, detail):
    """Returns a well-formed frame that someone without a key can make of this one."""
    frame = Frame.parse(data)
    to, body = frame.address, frame.body
    if to.kind in (Kind.UP, Kind.DOWN) and len(body) > CRC_BYTES:
        return piece_frame(to, frame.part, damaged(body[:-CRC_BYTES], detail))
    way, detail = detail % 7, detail // 7
    changes = [
        {"body": body and damaged(body, detail)},
        {"body": body[: detail % (len(body) + 1)]},
        {"body": body.ljust(32 - HEADER_BYTES, b"?"), "is_last": False},
        {"address": replace(to, number=(to.number + 1 + detail % 3) % 0x10000)},
        {"address": replace(to, kind=Kind(detail % len(Kind) + 1))},
        {"address": replace(to, device=to.device % 2 + 1)},
        {"part": frame.part ^ 1},
    ]
    return bytes(replace(frame, **changes[way]))


def turned(data):
    return bytes([data[0] ^ ANSWER]) + data[1:]
