"""The standard streams, the exit statuses, and what commands say on standard error."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import TextIO

STANDARD_STREAM = "-"  # as a file name
FAILED_CHECK = 1  # and nothing else, since a script takes it for a verdict
BAD_INPUT = 2  # or any other reason why a command could not do all of its work


def warn(*messages: str) -> None:
    for message in messages:
        say("warning", message)


def say(kind: str, message: str) -> None:
    """Prints to standard error, escaping any control characters in a name or pasted argument."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message)
    if sys.stderr:  # were it closed, print would mix this into the output
        try:
            print(f"{kind}: {shown}", file=sys.stderr)
        except OSError:  # there is nowhere left to tell, and the status must stay true
            _discard(sys.stderr)


@contextmanager
def whole_output() -> Iterator[None]:
    """Makes whatever goes to standard output arrive in full or raise OSError."""
    with ExitStack() as restore:
        stream = sys.stdout
        if stream is None:  # print would drop its text, so give it a file that refuses writes
            stream = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
        elif isinstance(getattr(stream, "buffer", None), io.FileIO):
            # Under PYTHONUNBUFFERED a write may take only a part. A buffer writes the rest.
            stream = os.fdopen(
                stream.fileno(), "w", 1, stream.encoding, stream.errors, closefd=False
            )
        if isinstance(stream, io.TextIOWrapper) and stream.errors == "strict":
            stream.reconfigure(errors="backslashreplace")  # a name that the locale cannot spell
        with suppress(OSError):  # a stream in memory has no descriptor
            if os.name == "posix" and not os.get_blocking(stream.fileno()):
                os.set_blocking(stream.fileno(), True)
                restore.callback(_unblock, os.dup(stream.fileno()))
        restore.enter_context(redirect_stdout(stream))
        try:
            yield
        except BaseException:
            with suppress(OSError):  # the first failure is the one to tell
                _flush(stream)
            raise
        _flush(stream)


def _unblock(descriptor: int) -> None:
    os.set_blocking(descriptor, False)
    os.close(descriptor)


def _flush(stream: TextIO) -> None:
    try:
        stream.flush()
    except OSError as error:
        _discard(stream)
        error.filename = "standard output"
        raise


def _discard(stream: TextIO) -> None:
    """Drops unwritten bytes, which Python would try again at exit and so change the status."""
    with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
