"""The serial port, which may vanish and come back."""

import errno
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import serial

from codegen.console import say, warn
from codegen.errors import GeneratorError
from codegen.gateway import slip
from codegen.gateway.crew import POLL_SECONDS, Crew

_FAILURES: tuple[type[Exception], ...] = (OSError, ValueError)
if sys.platform != "win32":
    import termios

    _FAILURES += (termios.error,)

_WRITE_SECONDS, _REOPEN_SECONDS = 1, 0.5
_KEEP_ALIVE = {"TCP_KEEPIDLE": 10, "TCP_KEEPALIVE": 10, "TCP_KEEPINTVL": 5}  # seconds
_MOST_BYTES = 4096  # of frames that are stored in one transaction
_REMEDIES = {
    errno.EACCES: "ask for the right to use it, which on Linux is the group dialout",
    errno.EBUSY: "close the program that has it, such as a serial monitor",
}


class Port:
    def __init__(self, name: str, baud: int) -> None:
        self._name, self._baud = name, baud
        try:
            self._line = self._opened()
        except _FAILURES as error:
            number = getattr(error, "errno", None)
            if number == errno.EAGAIN:
                raise GeneratorError(
                    f"another gateway or program has {name} locked; stop that one first"
                ) from None
            remedy = _REMEDIES.get(number or 0, "check --port and --baud")
            cause = os.strerror(number) if number else error
            raise GeneratorError(f"cannot open the port {name}: {cause}; {remedy}") from None

    def serve(self, answer: Callable[[list[bytes]], list[bytes]], crew: Crew) -> None:
        """Hands over the frames that arrive, and sends those that `answer` returns."""
        decoder, answers = slip.Decoder(), list[bytes]()
        while True:
            try:
                if answers:
                    with suppress(serial.SerialTimeoutException):  # a device will ask again
                        self._line.write(b"".join(map(slip.encode, answers)))
                if crew.is_stopping:
                    return
                frames = decoder.feed(self._read())
            except _FAILURES as error:
                warn(f"lost the port {self._name}: {error}; waiting for it to come back")
                self._reopen(crew)
                decoder, frames = slip.Decoder(), []
            answers = answer(frames) if frames else []

    def close(self) -> None:
        with suppress(*_FAILURES):
            self._line.close()

    def _opened(self) -> serial.Serial:
        line = serial.serial_for_url(
            self._name,
            self._baud,
            timeout=POLL_SECONDS,
            # pyserial's client of RFC 2217 refuses to have one.
            write_timeout=None if self._name.startswith("rfc2217:") else _WRITE_SECONDS,
            exclusive=True,
        )
        if connection := getattr(line, "_socket", None):
            _keep_alive(connection)
        return line

    def _read(self) -> bytes:
        data = self._line.read(1)
        while data and len(data) < _MOST_BYTES and (waiting := self._line.in_waiting):
            data += self._line.read(min(waiting, _MOST_BYTES))
        return data

    def _reopen(self, crew: Crew) -> None:
        self.close()  # or Linux would give a USB adapter that returns another name
        while not crew.is_stopping:
            crew.pause(_REOPEN_SECONDS)
            with suppress(*_FAILURES):
                if not is_users_terminal(self._name):
                    self._line = self._opened()
                    say("note", f"the port {self._name} is back")
                    return


def _keep_alive(connection: socket.socket) -> None:
    """The gateway never speaks first, so it would wait for ever on a bridge that has lost power."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, seconds in _KEEP_ALIVE.items():
        if hasattr(socket, name):  # macOS has its own name for the first
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), seconds)


def is_users_terminal(name: str) -> bool:
    """Says whether a pseudo-terminal's number, once free, has gone to somebody's new window."""
    if sys.platform != "linux" or not name.startswith("/dev/pts/"):
        return False
    descriptor = os.open(name, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        return bool(termios.tcgetattr(descriptor)[3] & termios.ISIG)  # Ctrl-C is no data there
    finally:
        os.close(descriptor)
