"""Writes a command's outputs, to files or streams: all or none, and over nothing that matters."""

import os
import stat
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

from codegen.console import STANDARD_STREAM, warn
from codegen.errors import GeneratorError
from codegen.files.reading import Origin, regular_file
from codegen.files.staging import (
    HIDDEN_PREFIX,
    Change,
    change_all,
    check_folder_writable,
    explained,
    locked,
)

_STANDARD_OUTPUT = (STANDARD_STREAM, "/dev/stdout", "/dev/fd/1")  # a stream, even into a file
_PRIVATE = 0o600
_PLAIN_TEXT = b"\t\n" + bytes(range(32, 127))


@dataclass(frozen=True)
class Output:
    name: str  # a path, or - for standard output
    data: bytes = field(repr=False)
    is_secret: bool = False  # only its owner may read it

    @property
    def path(self) -> Path:
        """The place where the bytes end up, past any symbolic link."""
        return Path(os.path.realpath(self.name))

    @property
    def is_stream(self) -> bool:
        given = Path(self.name)
        return self.name in _STANDARD_OUTPUT or given.is_char_device() or given.is_fifo()


def encoded(data: bytes, as_hex: bool) -> bytes:
    return f"{data.hex()}\n".encode() if as_hex else data


def write_new(outputs: Sequence[Output]) -> None:
    """Writes keys, which never replace a file."""
    _write(outputs, _check_absent)


def write_result(*outputs: Output, inputs: Sequence[Origin] = (), force: bool = False) -> None:
    """Replaces a file that holds something only if `force` is set, and an input never."""
    stdout = regular_file(sys.stdout) if any(o.name in _STANDARD_OUTPUT for o in outputs) else None
    if stdout and any(source.is_file(stdout) for source in inputs):
        raise GeneratorError("standard output leads into an input; redirect it elsewhere")
    _write(outputs, partial(_check_replaceable, inputs=inputs, force=force))


def check_writable(name: str) -> None:
    """Tries the place and leaves nothing, for a command that works long before it writes."""
    if not (output := Output(name, b"")).is_stream:
        _check_file_name(output)
        with explained(name):
            check_folder_writable(output.path.parent)


def _write(outputs: Sequence[Output], check: Callable[[Output], None]) -> None:
    _check_distinct(outputs)
    # Secrets first: a kill midway must not leave a public key that nobody can decrypt for.
    ordered = sorted(outputs, key=lambda output: not output.is_secret)
    files = [output for output in ordered if not output.is_stream]
    streams = [output for output in ordered if output not in files]
    folders = {output.path.parent for output in files}
    with locked(folders):
        for folder in folders:
            for leftover in sorted(folder.glob(f"{HIDDEN_PREFIX}*")):
                _name_once(leftover)
        changes = [_change(output, check) for output in files]
        change_all(changes, "output", then=partial(_write_streams, streams) if streams else None)


def _change(output: Output, check: Callable[[Output], None]) -> Change:
    """Plans a write. A file that appears after the first look is kept, whatever `check` saw."""
    _check_file_name(output)
    path = output.path
    replaces = path.is_file()
    check(output)
    mode = _PRIVATE if output.is_secret else path.stat().st_mode & 0o777 if replaces else 0o666
    return Change(path.parent, path.name, output.data, replaces, mode)


def _check_file_name(output: Output) -> None:
    if output.path.is_dir() or output.name.endswith(os.sep):
        raise GeneratorError(f"{output.name!r} is a folder; give the name of a file")


def _check_distinct(outputs: Sequence[Output]) -> None:
    stdout = regular_file(sys.stdout) if sys.stdout else None
    places = [
        STANDARD_STREAM if out.name in _STANDARD_OUTPUT or _is_file(out.path, stdout) else out.path
        for out in outputs
    ]
    for output, place in zip(outputs, places, strict=True):
        if places.count(place) > 1:
            raise GeneratorError(f"two outputs are both {output.name}; give each its own file")


def _is_file(path: Path, file: os.stat_result | None) -> bool:
    return file is not None and path.is_file() and os.path.samestat(path.stat(), file)


def _check_absent(output: Output) -> None:
    if os.path.lexists(output.name):
        raise GeneratorError(
            f"{output.name} exists, and a key is never overwritten; choose another name"
        )


def _check_replaceable(output: Output, inputs: Sequence[Origin], force: bool) -> None:
    if output.path.is_file():
        if any(source.may_come_from(output.path) for source in inputs):
            raise GeneratorError(f"{output.name} is also an input; write to another file")
        if output.path.stat().st_size and not force:
            raise GeneratorError(
                f"{output.name} exists; write to another file, or pass --force to replace it"
            )


@cache
def _name_once(leftover: Path) -> None:
    warn(f"a run that was killed left {leftover}, which may hold a secret; delete it")


def _write_streams(outputs: Sequence[Output]) -> None:
    for output in outputs:
        is_standard = output.name in _STANDARD_OUTPUT
        with explained("standard output" if is_standard else output.name), ExitStack() as opened:
            stream: BinaryIO = sys.stdout.buffer
            if not is_standard:
                stream = opened.enter_context(Path(output.name).open("wb"))
            if output.is_secret:
                _make_private(stream)
            data = output.data
            if stream.isatty() and data.translate(None, _PLAIN_TEXT):
                warn("the output is not text and this is a terminal, so it is shown as hex")
                data = encoded(data, as_hex=True)
            stream.write(data)
            stream.flush()


def _make_private(stream: BinaryIO) -> None:
    """Makes the stream's file private, since a shell's > makes one that others may read."""
    file = regular_file(stream)
    if file and os.name == "posix" and stat.S_IMODE(file.st_mode) & ~stat.S_IRWXU:
        try:
            os.fchmod(stream.fileno(), _PRIVATE)
        except OSError as error:
            raise GeneratorError(
                f"standard output leads into a file that cannot be made private: {error.strerror}; "
                "name the output's file in place of -"
            ) from None
