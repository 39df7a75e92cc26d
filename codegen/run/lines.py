"""The computer's end of the simulated serial line."""

import os
import select
import sys
import time
import tty
from contextlib import suppress
from typing import Protocol

MOST_QUEUED = 4096
_LINGERING_TURNS, _TURN_SECONDS = 20, 0.05


class Line(Protocol):
    @property
    def is_open(self) -> bool:
        """Whether more input may come."""

    def read(self) -> bytes:
        """Returns what has arrived."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


def _read_ready(descriptor: int) -> bytes | None:
    ready, _, _ = select.select([descriptor], [], [], 0)
    return os.read(descriptor, MOST_QUEUED) if ready else None


class StandardStreams:
    def __init__(self) -> None:
        self.is_open = sys.stdin is not None

    def read(self) -> bytes:
        data = _read_ready(sys.stdin.fileno()) if self.is_open else b""
        self.is_open = data != b""
        return data or b""

    def write(self, data: bytes) -> None:
        if sys.stdout:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

    def close(self) -> None:
        pass


class PseudoTerminal:
    """Holds the terminal's far end open too, so that programs can come and go there."""

    is_open = True

    def __init__(self) -> None:
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.path = os.ttyname(self._far)

    def read(self) -> bytes:
        return _read_ready(self._near) or b""

    def write(self, data: bytes) -> None:
        """Sends the bytes. As on a wire, what nobody collects is lost in the end."""
        with suppress(BlockingIOError):
            os.write(self._near, data)

    def close(self) -> None:
        """Gives a reader a moment for the last bytes, since closing discards what is unread."""
        for _ in range(_LINGERING_TURNS):
            if not select.select([self._far], [], [], _TURN_SECONDS)[0]:
                break
            time.sleep(_TURN_SECONDS)
        os.close(self._near)
        os.close(self._far)
