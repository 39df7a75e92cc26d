"""The two ends of a session. They number the messages, so that no nonce serves twice."""

import secrets
import threading
from typing import NoReturn, TypeVar

from rlwe_ref.errors import AuthenticationError, UsageError, as_integer, quoted
from rlwe_ref.hpke import schedule
from rlwe_ref.mlkem.params import KemParams

NUMBERS = 2**32  # a number has 32 bits on a device, and never wraps

End = TypeVar("End", bound="_End")


class _End:
    def __init__(
        self,
        params: KemParams,
        shared_secret: bytes,
        *,
        info: bytes = b"",
        psk: bytes = b"",
        psk_id: bytes = b"",
    ) -> None:
        """Starts in base mode, or PSK mode with `psk`. Start one end only from a shared secret."""
        self._start(params, *schedule.key_schedule(params, shared_secret, info, psk, psk_id))

    def export(self, context: bytes, length: int) -> bytes:
        """Returns a further secret that both ends can derive, another for each context."""
        return schedule.export(self._params, self._exporter_secret(), context, length)

    def __reduce__(self) -> NoReturn:
        raise UsageError("a copy of a session would use its numbers again; start another session")

    def _start(self, params: KemParams, keys: schedule.Keys, exporter: bytes | None) -> None:
        self._params, self._keys, self._exporter = params, keys, exporter
        self._next, self._lock = 0, threading.Lock()

    def _way_back(self, kind: type[End], salt: bytes) -> End:
        keys = schedule.reply_keys(self._params, self._exporter_secret(), salt)
        end = kind.__new__(kind)
        end._start(self._params, keys, exporter=None)
        return end

    def _exporter_secret(self) -> bytes:
        if self._exporter is None:
            raise UsageError("the way back has no exporter secret; use the session that it is from")
        return self._exporter


class Sender(_End):
    """Seals the messages of one direction, as `p_sender` does in C."""

    def seal(self, message: bytes, aad: bytes = b"") -> tuple[int, bytes]:
        """Returns the message's number and its ciphertext with the tag. Opening needs both."""
        with self._lock:
            number = self._next
            if number >= NUMBERS:
                raise UsageError("the session has used all its numbers; start another")
            sealed = self._keys.seal(number, message, aad)
            self._next = number + 1
        return number, sealed

    def reply_receiver(self, salt: bytes) -> "Receiver":
        """Opens replies. The salt is not authentic until one opens; then accept no other."""
        return self._way_back(Receiver, salt)


class Receiver(_End):
    """Opens the messages of one direction, as `p_receiver` does in C."""

    def open(self, number: int, sealed: bytes, aad: bytes = b"") -> bytes:
        """Returns the message if its number is above all so far. A refusal changes nothing."""
        number = as_integer("the number", number)
        with self._lock:
            if not self._next <= number < NUMBERS:
                raise AuthenticationError(f"message {quoted(number)} is repeated, late or forged")
            message = self._keys.open(number, sealed, aad)
            self._next = number + 1
        return message

    def reply_sender(self) -> tuple[bytes, Sender]:
        """Returns a fresh salt, which the other end needs, and what seals replies under it."""
        salt = secrets.token_bytes(schedule.SALT_BYTES)
        return salt, self.reply_sender_derand(salt)

    def reply_sender_derand(self, salt: bytes) -> Sender:
        """Does as `reply_sender`, with a salt that must never be used again in this session."""
        return self._way_back(Sender, salt)
