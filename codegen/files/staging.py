"""Changes a group of files: all of them or none, and one command at a time.

The new files are written in full to a hidden staging folder, under `new`. Then, with signals held
back, each old file moves to `old` there and the new one takes its name. If a step fails, the
earlier ones are undone. Only a process that is killed outright leaves the staging folder behind.
"""

import errno
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from codegen.errors import GeneratorError

if sys.platform != "win32":
    import fcntl

HIDDEN_PREFIX = ".rlwe-avr-"
_NO_HARD_LINKS = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL)  # as on FAT
_LOCK_SECONDS, _POLL_SECONDS = 30, 0.01


@dataclass(frozen=True)
class Change:
    folder: Path
    name: str  # within the folder, and perhaps within a subfolder that is yet to be made
    data: bytes | None = field(repr=False)  # None removes the file
    replaces: bool  # if not, a file that has taken the name meanwhile stops the whole group
    mode: int = 0o666  # less the umask

    @property
    def path(self) -> Path:
        return self.folder / self.name


@contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Keeps our other commands out, from the look at what may be replaced to the last change."""
    with ExitStack() as held:
        opened = {}  # by identity, since one folder may have several names
        for folder in folders:
            with suppress(OSError):  # the attempt to write will say what is wrong
                held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                status = os.fstat(descriptor)
                opened[status.st_dev, status.st_ino] = descriptor, folder
        for identity in sorted(opened):
            with suppress(OSError):  # where there are no locks, a new name is still taken only once
                _wait_for_lock(*opened[identity])
        yield


def change_all(
    changes: Sequence[Change],
    kind: str,
    *,
    then: Callable[[], None] | None = None,
    sync: bool = True,
) -> None:
    """Makes the changes in order, and takes them back if `then` fails.

    `kind` goes into the staging folder's name. Without `sync`, a power cut may lose the new bytes.
    """
    stagings: dict[Path, Path] = {}
    undo: list[Callable[[], object]] = []
    is_one_step = len(changes) == 1 and then is None
    try:
        for change in changes:
            with explained(change.path), _signals_held():
                if change.folder not in stagings:
                    made = tempfile.mkdtemp(prefix=f"{HIDDEN_PREFIX}{kind}-", dir=change.folder)
                    stagings[change.folder] = Path(made)
                _stage(change, stagings[change.folder] / "new" / change.name, sync)
        with _signals_held():
            for change in changes:
                new, old = (stagings[change.folder] / side / change.name for side in ("new", "old"))
                with explained(change.path):
                    if is_one_step and change.replaces and change.data is not None:
                        new.replace(change.path)  # so that the name is never without a file
                    else:
                        _swap(change, new, old, undo)
            if then is None:
                undo.clear()
        if then is not None:
            then()
            undo.clear()
    finally:
        with _signals_held():
            for step in reversed(undo):
                step()  # should this fail too, the staging folder stays, with the old files in it
            for staging in stagings.values():
                shutil.rmtree(staging, ignore_errors=True)


def check_folder_writable(folder: Path) -> None:
    """Raises OSError unless a file can be made there. The trial leaves nothing."""
    tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def explained(place: Path | str) -> Iterator[None]:
    """Turns a failure to write into an error that names the place."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        is_taken = isinstance(error, FileExistsError)
        remedy = "choose another name" if is_taken else "choose a place that you can write to"
        raise GeneratorError(f"cannot write to {place}: {error.strerror}; {remedy}") from None


def _wait_for_lock(descriptor: int, folder: Path) -> None:
    if sys.platform != "win32":
        for _ in range(round(_LOCK_SECONDS / _POLL_SECONDS)):
            with suppress(BlockingIOError):
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(_POLL_SECONDS)
        raise GeneratorError(f"another program keeps {folder} locked; try again when it has ended")


def _stage(change: Change, new: Path, sync: bool) -> None:
    if change.data is not None:
        with open(_with_parent(new), "xb", opener=partial(os.open, mode=change.mode)) as file:
            file.write(change.data)
            file.flush()
            if sync:
                os.fsync(file.fileno())


def _swap(change: Change, new: Path, old: Path, undo: list[Callable[[], object]]) -> None:
    if change.replaces:
        change.path.replace(_with_parent(old))
        undo.append(partial(old.replace, change.path))
    if change.data is not None:
        _take_name(new, _with_parent(change.path))
        undo.append(change.path.unlink)


def _take_name(new: Path, path: Path) -> None:
    """Moves the file by a link, which unlike a rename fails if the name was taken meanwhile."""
    try:
        os.link(new, path)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS:
            raise
        path.touch(exist_ok=False)
        new.replace(path)


def _with_parent(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def _signals_held() -> Iterator[None]:
    """Delays requests to stop. A signal mask would not: numpy's threads take what we block."""
    received: list[int] = []
    previous = {}
    with suppress(ValueError):  # only the main thread may set handlers
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if number := getattr(signal, name, None):
                previous[number] = signal.signal(number, lambda got, _: received.append(got))
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)
