"""Commands from standard input, and events to standard output."""

import errno
import io
import os
import select
import signal
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator

from codegen.console import warn
from codegen.errors import GeneratorError
from codegen.files.reading import regular_file
from codegen.gateway.crew import POLL_SECONDS, Crew
from codegen.gateway.service import Service, device_numbered
from codegen.gateway.store import Outlet, Store
from rlwe_ref.link.frames import LONGEST_TEXT

_BATCH = 256
_LONGEST_LINE = 2 * LONGEST_TEXT  # so what is left of a longer one is still refused
_CHUNK_BYTES = 1 << 12


def has_output() -> bool:
    return sys.__stdout__ is not None


def keep_running_in_background() -> None:
    """Stops a terminal from suspending the gateway when it reads or writes there as a job."""
    if sys.platform != "win32":
        for number in (signal.SIGTTIN, signal.SIGTTOU):
            signal.signal(number, signal.SIG_IGN)


def print_events(store: Store, crew: Crew) -> None:
    """Prints events until the gateway stops. While nobody reads, they wait in the store."""
    # Unbuffered, since Python cannot exit while a thread holds the lock of a buffered stream.
    output = io.FileIO(sys.stdout.fileno(), "w", closefd=False)
    had_name = _has_name(output)
    while (
        events := store.events(Outlet.OUTPUT, _BATCH, wait=POLL_SECONDS)
    ) or not crew.is_stopping:
        try:
            for event in events:
                _write_whole(output, f"{event.line}\n".encode())
            if events and regular_file(output):
                os.fsync(output.fileno())  # the file is about to be the only copy
        except OSError as error:
            error.filename = "standard output"
            raise
        if events and had_name and not _has_name(output):
            raise GeneratorError("the file of standard output was removed; start the gateway again")
        store.release(Outlet.OUTPUT, events)


def _has_name(output: io.FileIO) -> bool:
    file = regular_file(output)
    return file is not None and file.st_nlink > 0


def _write_whole(output: io.FileIO, line: bytes) -> None:
    """Leaves no half line in a file, where it would spoil the first line of the next run."""
    written = 0
    try:
        while written < len(line):
            written += os.write(output.fileno(), line[written:])
    except OSError:
        if written and (file := regular_file(output)):
            output.truncate(file.st_size - written)
        raise


def take_commands(service: Service, crew: Crew) -> None:
    """Queues each line, such as `7 led on`. The gateway goes on when there are no more."""
    for lines in _lines(sys.stdin.fileno(), crew):
        with service.store.transaction():
            for line in lines:
                if words := line.removeprefix(BOM_UTF8).split(maxsplit=1):
                    _take(service, *words)


def _take(service: Service, number: bytes, command: bytes = b"") -> None:
    shown = number.decode(errors="replace")
    if (device := device_numbered(shown)) is None:
        warn(
            f"{shown!r:.40} is no device's number; write that and then the command, as in 7 led on"
        )
    else:
        service.submit(device, command if len(command) > LONGEST_TEXT else command.rstrip())


def _lines(descriptor: int, crew: Crew) -> Iterator[list[bytes]]:
    rest = b""
    while not crew.is_stopping:
        try:
            chunk = os.read(descriptor, _CHUNK_BYTES)
        except BlockingIOError:  # whoever opened the stream made it so
            select.select([descriptor], [], [])
            continue
        except OSError as error:
            if error.errno != errno.EIO:  # nohup gives an input that cannot be read
                return
            crew.pause(POLL_SECONDS)  # a job in the background, which `fg` may bring back
            continue
        if not chunk:
            yield [rest]
            return
        *lines, rest = (rest + chunk).replace(b"\r", b"\n").split(b"\n")
        rest = rest[:_LONGEST_LINE]
        yield lines
