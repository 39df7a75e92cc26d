"""The script that a simulated board plays, and the model's board that plays it alike.

It is a head of little-endian words, the random bytes and the store. Then come the frames to be
heard, each after the time that it takes and its length, and then a log of what is asked.
"""

import struct
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from codegen.interface import Script, Span
from rlwe_ref.link.cells import IDENTITY_BYTES, LONGEST_RING, Cells
from rlwe_ref.link.secrecy import KEY_BYTES


class Head(NamedTuple):
    clock: int
    heard: int  # these four are offsets into the script
    heard_end: int
    log: int
    log_end: int
    tears: int  # the write that is torn, counted from 1
    no_random: int
    story: int  # these two say how the script was made, and the board ignores them
    secrets: int


_HEAD = struct.Struct("<L8H")
_HEARD, _EVENT = struct.Struct("<HH"), struct.Struct("<cH")
RANDOM_AT, STORE_AT = _HEAD.size, _HEAD.size + KEY_BYTES
STORE_BYTES = IDENTITY_BYTES + Cells.fixed_bytes + LONGEST_RING
_SPARE_LOG = 8  # in which a call that goes on too long shows it


@dataclass(frozen=True)
class LinkScript(Script):
    torn_bits = 0x54

    @property
    def offsets(self) -> dict[str, int]:
        words = {f"{name.upper()}_AT": 2 * i + 2 * bool(i) for i, name in enumerate(Head._fields)}
        return words | {"RANDOM_AT": RANDOM_AT, "STORE_AT": STORE_AT}

    @property
    def secrets(self) -> tuple[Span, ...]:
        """The random bytes, and the store from the PSK to the end of the root."""
        return Span(RANDOM_AT, STORE_AT), Span(STORE_AT + 2, STORE_AT + IDENTITY_BYTES + KEY_BYTES)


SCRIPT = LinkScript("sim/link.c.j2")


def head_of(script: bytes) -> Head:
    return Head(*_HEAD.unpack_from(script))


def traffic_of(played: bytes) -> tuple[int, int, int]:
    """Returns the bytes sent, the bytes heard and the cells written, by a script after its call."""
    head, totals = head_of(played), Counter[bytes]()
    at = STORE_AT + STORE_BYTES
    while at < head.heard:
        totals[b"heard"] += (length := _HEARD.unpack_from(played, at)[1])
        at += _HEARD.size + length
    at = head.heard_end
    while at < head.log:
        event, value = _EVENT.unpack_from(played, at)
        totals[event] += value if event == b"S" else 1
        at += _EVENT.size + value * (event == b"S")
    return totals[b"S"], totals[b"heard"], totals[b"W"]


class Player:
    """Is the `Board` that templates/sim/link.c.j2 is in C."""

    def __init__(self, head: Head, random: bytes, store: bytes) -> None:
        self.head, self.drawn, self.store = head, random, bytearray(store)
        self.heard, self.log = bytearray(), bytearray()
        self.clock, self.tears, self.played = head.clock, head.tears, 0

    @classmethod
    def of(cls, script: bytes) -> "Player":
        head = head_of(script)
        player = cls(head, script[RANDOM_AT:STORE_AT], script[STORE_AT : head.heard])
        player.heard += script[head.heard : head.heard_end]
        return player

    def script(self, store: bytes) -> bytes:
        """Returns the script that gives what has been heard, with this store at its start."""
        heard = STORE_AT + len(store)
        log = heard + len(self.heard)
        end = log + len(self.log) + _SPARE_LOG
        head = self.head._replace(heard=heard, heard_end=log, log=log, log_end=end)
        return (_HEAD.pack(*head) + self.drawn + store + self.heard).ljust(end, b"\0")

    def after(self) -> bytes:
        """Returns the script as a call that has done all this leaves it."""
        head = self.head
        log = self.log[: head.log_end - head.log]
        head = head._replace(
            clock=self.clock,
            heard=head.heard + self.played,
            log=head.log + len(log),
            tears=self.tears,
        )
        return (_HEAD.pack(*head) + self.drawn + self.store + self.heard + log).ljust(
            head.log_end, b"\0"
        )

    def will_hear(self, milliseconds: int, frame: bytes) -> None:
        self.heard += _HEARD.pack(milliseconds, len(frame)) + frame

    def send(self, frame: bytes) -> None:
        self._note(b"S", len(frame))
        self.log += frame

    def receive(self, milliseconds: int) -> bytes:
        self._note(b"R", milliseconds)
        length = 0
        if self.played != len(self.heard):
            milliseconds, length = _HEARD.unpack_from(self.heard, self.played)
            self.played += _HEARD.size + length
        self.clock = (self.clock + milliseconds) % 2**32
        return bytes(self.heard[self.played - length : self.played])

    def milliseconds(self) -> int:
        return self.clock

    def read(self, cell: int) -> int:
        return self.store[cell]

    def write(self, cell: int, value: int) -> bool:
        self._note(b"W", cell)
        is_torn, self.tears = self.tears == 1, max(0, self.tears - 1)
        self.store[cell] = value ^ SCRIPT.torn_bits * is_torn
        return not is_torn

    def random(self, count: int) -> bytes | None:
        self._note(b"D", count)
        return None if self.head.no_random else self.drawn

    def _note(self, event: bytes, value: int) -> None:
        self.log += _EVENT.pack(event, value)
