"""The device's end. It always speaks first and then listens, so its radio need not do both at once.

Its time depends on secrets, as the model of ML-KEM's does. It is there to be read and to test with.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from rlwe_ref import mlkem
from rlwe_ref.errors import AuthenticationError, InvalidKeyError, RlweError, UsageError
from rlwe_ref.link import frames
from rlwe_ref.link.cells import LONGEST_RING, Cells, Eeprom
from rlwe_ref.link.frames import HEADER_BYTES, Address, Frame, Kind
from rlwe_ref.link.secrecy import (
    BOOT_BYTES,
    CHALLENGE_BYTES,
    KEY_BYTES,
    OPENING,
    OVERHEAD,
    TAG_BYTES,
    Flags,
    Label,
    Message,
    derive,
    held,
    seal,
    session_key,
    unseal,
)
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.auxiliary import g
from rlwe_ref.mlkem.keys import summary_of
from rlwe_ref.mlkem.params import check_level

TRIES = 10  # of each request
THINKING_MS = 250  # for the gateway to store what it was sent
MOST_QUIET = 15  # readings in a row that ask for no answer
LAST_NUMBER = 0xFFF0  # past this the boot count moves on, so that no number wraps within a call
SUMMARY_BYTES = 64
LONGEST_FRAME_MS = 60_000


class NoAnswerError(RlweError):
    """The gateway did not answer. In C this is RLWE_ERR_IO."""


class NoRandomError(RlweError):
    """The source of random bytes failed. In C this is RLWE_ERR_RANDOM."""


class Board(Eeprom, Protocol):
    """Is all that a device has of the world."""

    def send(self, frame: bytes) -> None: ...

    def receive(self, milliseconds: int) -> bytes:
        """Returns a frame, or nothing if none came in that time or sooner."""

    def milliseconds(self) -> int:
        """Reads a clock that goes on while `receive` waits, and that may wrap at 2^32."""

    def random(self, count: int) -> bytes | None:
        """Returns secret bytes, or None if it has none."""


@dataclass
class Device:
    """Holds what a device has in RAM. To reset the device, make another on the same board."""

    params: KemParams
    board: Board
    frame_bytes: int = frames.SHORTEST_FRAME
    frame_ms: int = 10  # the longest that one frame takes to reach the other end
    command_bytes: int = 32
    cells: Cells = field(default_factory=Cells)

    device: int = 0
    boot: bytes = bytes(BOOT_BYTES)
    number: int = 0  # of the current request, or 0 before the first of a boot
    key: bytes = field(default=b"", repr=False)  # of the session, if there is one
    is_open: bool = False  # whether the gateway has answered a reading in that session
    quiet: int = 0  # readings since the last that was answered

    def __post_init__(self) -> None:
        check_level(self.params)
        if not frames.SHORTEST_FRAME <= self.frame_bytes <= frames.LONGEST_FRAME:
            raise UsageError(f"a frame has {frames.SHORTEST_FRAME} to {frames.LONGEST_FRAME} bytes")
        if not 0 <= self.frame_ms <= LONGEST_FRAME_MS:
            raise UsageError(f"a frame takes up to {LONGEST_FRAME_MS} milliseconds")
        if not 1 <= self.cells.ring_cells <= LONGEST_RING:
            raise UsageError(f"the ring has 1 to {LONGEST_RING} cells")
        if not 0 <= self.command_bytes <= frames.LONGEST_TEXT:
            raise UsageError(f"a command has up to {frames.LONGEST_TEXT} bytes")

    def connect(self) -> None:
        """Begins a session unless there is one, after a handshake if the gateway asks for one.

        `AuthenticationError` means that the gateway lacks this device's root, and that no
        handshake has given it one yet.
        """
        if self.key:
            return
        if not 0 < self.number <= LAST_NUMBER:
            self.device, _ = self.cells.read_identity(self.board)
            self.number, self.boot = 0, self.cells.count_boot(self.board)
        flags, key = self._greet()
        if flags & Flags.SHAKE:
            had_root = flags & Flags.KNOWN
            try:
                flags, key = self._greet(self._shake(key))
            except RlweError:
                if not had_root:
                    raise
                flags = Flags.NONE
            if had_root and not flags & Flags.KNOWN:
                flags, key = self._greet()
        if not flags & Flags.KNOWN:
            raise AuthenticationError("the gateway has no root of this device; try again later")
        self.key, self.is_open, self.quiet = key, False, 0

    def send(self, reading: bytes, *, wants_answer: bool = True) -> bytes:
        """Connects, sends a reading, and returns the command that came with the answer, if any.

        After `NoAnswerError` the reading may or may not have arrived.
        """
        if len(reading) > frames.LONGEST_TEXT:
            raise UsageError(f"a reading has up to {frames.LONGEST_TEXT} bytes")
        self.connect()
        key, self.key = self.key, b""  # any error ends the session
        if self.is_open:
            self.number += 1
        if self.is_open and not wants_answer and self.quiet < MOST_QUIET:
            address = Address(Kind.READING, self.device, self.number)
            sealed = seal(key, address, Message(Flags.QUIET, reading))
            for frame in frames.frames_of(address, sealed, self.frame_bytes):
                self.board.send(frame)
            reply, self.quiet = Message(Flags.NONE), self.quiet + 1
        else:
            kind = Kind.READING if self.is_open else Kind.FIRST
            reply = self._ask(key, kind, Message(Flags.NONE, reading), self.command_bytes)
            self.is_open, self.quiet = True, 0
        with suppress(NoAnswerError):  # the reading has arrived, and the command is good
            if reply.text:
                self.number += 1
                self._ask(key, Kind.CONFIRM, Message(Flags.NONE), 0)
            if not reply.flags & Flags.SHAKE and self.number <= LAST_NUMBER:
                self.key = key
        return reply.text

    def _greet(self, new_root: bytes = b"") -> tuple[int, bytes]:
        """Says HELLO. Returns the gateway's flags, and the key of the next request's session."""
        _, psk = self.cells.read_identity(self.board)
        root = new_root or self.cells.read_root(self.board)
        self.number += 1
        hello = Message(self.params.k, self.boot + held(root, self.boot, self.number))
        flags, challenge = self._ask(psk, Kind.HELLO, hello, CHALLENGE_BYTES)
        if new_root and flags & Flags.KNOWN:
            self.cells.write_root(self.board, new_root)
        self.number += 1
        shared = root if flags & Flags.KNOWN else psk
        challenge = challenge.ljust(CHALLENGE_BYTES, b"\0")
        return flags, session_key(shared, self.boot, self.number, challenge)

    def _shake(self, key: bytes) -> bytes:
        """Encapsulates to the gateway's one-time key as it passes, and returns the new root."""
        params, (_, psk) = self.params, self.cells.read_identity(self.board)
        offer = self._ask(key, Kind.START, Message(Flags.NONE), SUMMARY_BYTES)
        summary = offer.text.ljust(SUMMARY_BYTES, b"\0")
        if (random := self.board.random(KEY_BYTES)) is None:
            raise NoRandomError("the device has no random seed; provision it")
        seed = derive(psk, Label.SEED, random + summary)
        rho, key_hash = summary[: pke.RHO_BYTES], summary[pke.RHO_BYTES :]
        t_bytes, u_bytes = params.k * params.poly_bytes, frames.u_bytes_of(params)
        u = pke.encrypt(params, bytes(t_bytes) + rho, seed, g(seed + key_hash)[1])[:u_bytes]
        parts = self._upload(u, 0)
        public_key = self._download(t_bytes) + rho
        with suppress(InvalidKeyError):
            if summary_of(public_key) == summary:  # under another key, v would give the seed away
                ciphertext, shared_secret = mlkem.encaps_derand(params, public_key, seed)
                self._upload(ciphertext[u_bytes:], parts)
                return derive(psk, Label.ROOT, shared_secret)
        raise AuthenticationError("the one-time key was damaged on its way")

    def _upload(self, data: bytes, part: int) -> int:
        address, size = Address(Kind.UP, self.device, self.number), self._piece_bytes
        for at in range(0, len(data), size):
            request = frames.piece_frame(address, part, data[at : at + size])
            receipt = Frame(address.answer, part)
            next(frame for frame in self._answers([request]) if frame == receipt)
            part += 1
        return part

    def _download(self, length: int) -> bytes:
        address, size = Address(Kind.DOWN, self.device, self.number), self._piece_bytes
        data = b""
        while len(data) < length:
            part, expected = len(data) // size, min(size, length - len(data))
            for frame in self._answers([bytes(Frame(address, part))]):
                if bytes(frame) == frames.piece_frame(address.answer, part, frame.body[:expected]):
                    data += frame.body[:expected]
                    break
        return data

    @property
    def _piece_bytes(self) -> int:
        return frames.piece_bytes(self.frame_bytes)

    def _ask(self, key: bytes, kind: Kind, message: Message, room: int) -> Message:
        """Returns the answer. Each part replaces what was taken for it, and leaves the others."""
        address, size = Address(kind, self.device, self.number), self.frame_bytes - HEADER_BYTES
        opens = kind in (Kind.START, Kind.FIRST)
        opening = OPENING.pack(self.boot, self.frame_bytes, room) if opens else b""
        sealed = seal(key, address, message, opening)
        request = frames.frames_of(address, opening + sealed, self.frame_bytes)
        parts: list[bytes] = []
        answers = self._answers(request, lambda: len(parts))
        while True:
            frame = next(answers)
            fits = frame.part * size + len(frame.body) <= OVERHEAD + room
            if frame.address != address.answer or frame.part > len(parts) or not fits:
                continue
            if frame.is_last:
                whole = b"".join(parts[: frame.part]) + frame.body
                if answer := unseal(key, address.answer, whole, sealed[:TAG_BYTES]):
                    return answer
                parts.clear()
            elif len(frame.body) == size:
                parts[frame.part : frame.part + 1] = [frame.body]

    def _answers(self, request: Sequence[bytes], taken: Callable[[], int] = int) -> Iterator[Frame]:
        """Repeats a request, and yields each frame that is heard, until the tries are used up."""
        board = self.board
        for attempt in range(TRIES):
            for frame in request:
                board.send(frame)
            # Two devices whose requests have collided wait differently on some try.
            span = len(request) * (1 + 2 * (self.device >> attempt & 1)) + 1
            start = board.milliseconds()
            while True:
                waited = (board.milliseconds() - start) % 2**32
                left = THINKING_MS + self.frame_ms * (span + taken()) - waited
                if left <= 0:
                    break
                if heard := Frame.parse(board.receive(min(left, 0xFFFF))[: self.frame_bytes]):
                    yield heard
        raise NoAnswerError("the gateway did not answer")
