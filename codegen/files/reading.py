"""Reads a file or standard input, whole up to a limit or in pieces, or says why it cannot."""

import errno
import hashlib
import io
import math
import os
import select
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from codegen.console import STANDARD_STREAM, say
from codegen.errors import GeneratorError

MAX_FILE_BYTES = 1 << 20  # 128 bytes of text for each byte of the largest ciphertext
_CHUNK_BYTES = 1 << 16
_LONGEST_TYPED_LINE = 4095  # Linux drops the rest of a longer one without a word: see termios(3)


class SizeError(GeneratorError):
    """An input could be read, but holds nothing of a size that it may have."""


@dataclass(frozen=True)
class Origin:
    """Knows the file that was read again, under any other name."""

    shown: str  # its name in a message
    file: os.stat_result | None  # None for a pipe or a terminal, which only its bytes can tell
    size: int
    digest: bytes = field(repr=False)

    def is_file(self, other: os.stat_result) -> bool:
        return self.file is not None and os.path.samestat(self.file, other)

    def may_come_from(self, path: Path) -> bool:
        if self.file is not None:
            return self.is_file(path.stat())
        if 0 < self.size == path.stat().st_size:
            with suppress(GeneratorError):
                return read_pieces(path, "output", lambda _: None).digest == self.digest
        return False


@dataclass(frozen=True)
class Source(Origin):
    """Holds an origin and what was read from it."""

    contents: bytes = field(repr=False)


def read_source(
    name: str | Path,
    what: str,
    too_long: str = "so it is not the right file",
    limit: int = MAX_FILE_BYTES,
    prompt: str = "as hex",
) -> Source:
    """Reads a file, or standard input for -. `too_long` ends the refusal of too many bytes."""
    contents = io.BytesIO()
    origin = read_pieces(name, what, contents.write, prompt, (limit, too_long))
    return Source(**vars(origin), contents=contents.getvalue())


def read_pieces(
    name: str | Path,
    what: str,
    take: Callable[[bytes], object],
    prompt: str = "as text",
    limit: tuple[float, str] = (math.inf, ""),
) -> Origin:
    """Hands each piece to `take`, and keeps none. A limit comes with the end of its refusal."""
    shown = "standard input" if name == STANDARD_STREAM else str(name)
    (most, too_long), size, digest = limit, 0, hashlib.sha256()
    refusal = SizeError(f"{shown} has over {most} bytes, {too_long}")
    with _explained(what, shown), _opened(name) as stream:
        if (file := regular_file(stream)) and file.st_size > most:
            raise refusal
        for piece in _typed(stream, what, prompt) if stream.isatty() else _pieces(stream):
            if (size := size + len(piece)) > most:
                raise refusal
            digest.update(piece)
            take(piece)
    return Origin(shown, file, size, digest.digest())


def regular_file(stream: IO[Any]) -> os.stat_result | None:
    """Returns the file that a stream leads to, if it does lead to one."""
    with suppress(OSError):  # a stream in memory has no descriptor
        status = os.fstat(stream.fileno())
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def _opened(name: str | Path) -> AbstractContextManager[IO[bytes]]:
    """Opens the input without a buffer, which would not tell its end from a pause."""
    if name != STANDARD_STREAM:
        return Path(name).open("rb", buffering=0)
    if sys.stdin is None:
        raise OSError(errno.EBADF, "it is closed")
    return nullcontext(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))


@contextmanager
def _explained(what: str, shown: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = {errno.EACCES: "check who may read it", errno.EBADF: "name a file instead"}
        raise GeneratorError(
            f"cannot read the {what} from {shown}: {error.strerror}; "
            f"{remedy.get(error.errno or 0, 'check the name')}"
        ) from None


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    piece: bytes | None
    while (piece := stream.read(_CHUNK_BYTES)) != b"":
        if piece is None:  # whoever opened the stream made it non-blocking
            select.select([stream], [], [])
        else:
            yield piece


def _typed(terminal: IO[bytes], what: str, prompt: str) -> Iterator[bytes]:
    """Yields lines. It refuses only at the end, or the shell would run the rest of a paste."""
    say("input", f"paste the {what} {prompt}, then press Enter and Ctrl-D")
    was_cut = False
    for piece in _pieces(terminal):
        was_cut |= max(map(len, piece.split(b"\n"))) >= _LONGEST_TYPED_LINE
        yield piece
    if was_cut:
        raise GeneratorError(
            f"the terminal cuts a line at {_LONGEST_TYPED_LINE} characters, so the {what} may "
            "not be whole; give it in a file, or through a pipe"
        )
