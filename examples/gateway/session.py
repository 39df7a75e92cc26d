"""One HPKE session with a device. Message n of the way back answers the device's message n."""

from rlwe_ref.hpke import AuthenticationError, Receiver

from .frames import Frame, Kind, split


class Session:
    def __init__(self, receiver: Receiver, hello: Frame) -> None:
        """Raises AuthenticationError unless the hello is message 0, which proves the PSK.

        It does not prove that the device is there: the handshake may be a recording. Only a reading
        with this fresh salt as its aad does.
        """
        receiver.open(0, hello.body)
        self._receiver, self._device, self._number = receiver, hello.device, 0
        self._salt, self._replies = receiver.reply_sender()
        _, tag = self._replies.seal(b"", self._salt)
        # The last frame of the last message that opened, and what answers each copy of it.
        self.request = hello
        self.answer = split(Kind.WELCOME, hello.device, hello.number, self._salt + tag)
        self.command: bytes | None = None  # the one in that answer

    def open(self, number: int, sealed: bytes) -> bytes | None:
        """Returns the reading, if it is authentic and the next one. `reply` must follow."""
        if number != self._number + 1:
            return None
        try:
            reading = self._receiver.open(number, sealed, self._salt)
        except AuthenticationError:
            return None
        self._number = number
        self.request = split(Kind.READING, self._device, number, sealed)[-1]
        return reading

    def reply(self, command: bytes | None) -> None:
        """Prepares the answer. A command is sealed once, here, and so cannot run twice."""
        number, sealed = self._replies.seal(command or b"", self._salt)
        self.answer, self.command = split(Kind.REPLY, self._device, number, sealed), command
