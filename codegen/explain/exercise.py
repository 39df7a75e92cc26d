"""Where a lesson's inputs come from: easy ones by default, and others for each seed."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

from codegen.errors import GeneratorError
from rlwe_ref.packing import unpack


@dataclass(frozen=True)
class Exercise:
    seed: bytes | None = None
    message: bytes | None = None

    def secret(self, first: int, size: int) -> bytes:
        """Returns one of the scheme's seeds. By default its bytes count up from `first`."""
        return self._drawn(f"seed {first}", size) or bytes(range(first, first + size))

    def values(self, default: Iterable[int], limit: int) -> list[int]:
        """Returns as many values as `default` has, each below the limit."""
        values = list(default)
        words = unpack(self._drawn("values", 2 * len(values)), 16)
        return [value % limit for value in words or values]

    def plaintext(self, size: int, default: bytes) -> bytes:
        """Returns the message to encrypt. A short one is filled up with zeros."""
        if self.message is None:
            return self._drawn("message", size) or bytes(islice(cycle(default), size))
        if len(self.message) > size:
            raise GeneratorError(
                f"the message has {len(self.message)} bytes, and this set takes {size}; "
                "shorten it, or name a set with a larger n"
            )
        return self.message.ljust(size, b"\0")

    def random(self) -> Random:
        """Returns a source of inputs for a lesson that needs hundreds of them."""
        return Random(0 if self.seed is None else self.seed)

    def _drawn(self, purpose: str, size: int) -> bytes:
        if self.seed is None:
            return b""
        return hashlib.shake_128(f"{purpose}:".encode() + self.seed).digest(size)


STANDARD = Exercise()
