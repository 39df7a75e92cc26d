"""Reads all of a file or of standard input, up to a limit, or says why it cannot."""

import errno
import io
import os
import select
import stat
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from codegen.console import STANDARD_STREAM, say
from codegen.errors import GeneratorError

MAX_FILE_BYTES = 1 << 20  # 128 bytes of text for each byte of the largest ciphertext
_CHUNK_BYTES = 1 << 16
_LONGEST_TYPED_LINE = 4095  # Linux drops the rest of a longer one without a word: see termios(3)


@dataclass(frozen=True)
class Source:
    """Holds what was read, and knows its file again under any other name."""

    shown: str  # its name in a message
    contents: bytes = field(repr=False)
    file: os.stat_result | None  # None for a pipe or a terminal

    def is_file(self, other: os.stat_result) -> bool:
        return self.file is not None and os.path.samestat(self.file, other)

    def may_come_from(self, path: Path) -> bool:
        """Says whether this may be that file. For a pipe, only the bytes can tell."""
        if self.file is not None:
            return self.is_file(path.stat())
        with suppress(PermissionError):
            return 0 < len(self.contents) == path.stat().st_size and (
                path.read_bytes() == self.contents
            )
        return False


def read_source(
    name: str | Path,
    what: str,
    too_long: str = "so it is not the right file",
    limit: int = MAX_FILE_BYTES,
    prompt: str = "as hex",
) -> Source:
    """Reads a file, or standard input for -. `too_long` ends the refusal of too many bytes."""
    shown = "standard input" if name == STANDARD_STREAM else str(name)
    try:
        with _opened(name) as stream:
            if is_typed := stream.isatty():
                say("input", f"paste the {what} {prompt}, then press Enter and Ctrl-D")
            file = regular_file(stream)
            contents = None if file and file.st_size > limit else _read(stream, limit)
    except OSError as error:
        remedy = {errno.EACCES: "check who may read it", errno.EBADF: "name a file instead"}
        raise GeneratorError(
            f"cannot read the {what} from {shown}: {error.strerror}; "
            f"{remedy.get(error.errno or 0, 'check the name')}"
        ) from None
    if contents is None:
        raise GeneratorError(f"{shown} has over {limit} bytes, {too_long}")
    if is_typed and any(len(line) >= _LONGEST_TYPED_LINE for line in contents.split(b"\n")):
        raise GeneratorError(
            f"the terminal cuts a line at {_LONGEST_TYPED_LINE} characters, so the {what} may "
            "not be whole; give it in a file, or through a pipe"
        )
    return Source(shown, contents, file)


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


def _read(stream: IO[bytes], limit: int) -> bytes | None:
    contents = io.BytesIO()
    while contents.tell() <= limit:
        chunk: bytes | None = stream.read(_CHUNK_BYTES)
        if chunk is None:  # whoever opened the stream made it non-blocking
            select.select([stream], [], [])
        elif not contents.write(chunk):
            return contents.getvalue()
    return None
