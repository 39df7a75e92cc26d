"""What a gateway must keep of one device across its own resets."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from rlwe_ref.errors import RlweError
from rlwe_ref.link.secrecy import CHALLENGE_BYTES

_FORMAT = 1


@dataclass(frozen=True)
class Command:
    number: int  # the caller's, by which it knows the outcome
    text: bytes


@dataclass(frozen=True)
class Root:
    key: bytes = field(repr=False)
    made: float


@dataclass(frozen=True)
class Session:
    key: bytes = field(repr=False)
    frame_bytes: int
    command_bytes: int
    number: int = 0  # of the last request that opened
    tag: bytes = b""  # of that request,
    answer: bytes = b""  # and what any repeat of it gets


@dataclass(frozen=True)
class State:
    """Holds secrets. A device that has not been heard yet has `State()`. Times are in seconds."""

    challenge: bytes = bytes(CHALLENGE_BYTES)  # it serves one session or handshake
    root: Root | None = None  # the last one that opened a reading
    new_root: Root | None = None  # a later one, which the device may or may not have stored
    session: Session | None = None
    sent: Command | None = None  # it has left, and is not yet confirmed
    sent_at: float = 0
    handshakes: int = 0  # begun since a new root last opened a reading
    handshake_at: float = 0
    delay: float = 0  # before the next one

    def to_bytes(self) -> bytes:
        return json.dumps({"format": _FORMAT, **asdict(self)}, default=bytes.hex).encode()

    @staticmethod
    def from_bytes(data: bytes) -> "State":
        kinds = {"root": Root, "new_root": Root, "session": Session, "sent": Command}
        try:
            fields = json.loads(data, object_hook=_with_bytes)
            if fields.pop("format") == _FORMAT:
                parts = {
                    name: fields[name] and kind(**fields[name]) for name, kind in kinds.items()
                }
                return State(**fields | parts)
        except (ValueError, TypeError, KeyError, AttributeError):
            pass
        raise RlweError("the device's stored state is damaged, or is from a later release")


def _with_bytes(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: bytes.fromhex(v) if isinstance(v, str) else v for k, v in fields.items()}
