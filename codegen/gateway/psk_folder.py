"""Follows the folder of NUMBER.psk files, by which devices are enrolled."""

import os
import re
import stat
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from codegen.console import warn
from codegen.errors import GeneratorError
from codegen.files.reading import SizeError, read_source
from codegen.host.hex_text import hex_or_none
from codegen.host.psks import is_written_out
from codegen.kernels.identity import Identity

# None stands for a device whose file is in doubt. It is neither served nor erased.
Enrolment = dict[int, bytes | None]

# For so long a file that is gone or spoiled is only in doubt, since a copy may be under way.
GRACE_SECONDS = 10

_NAME = re.compile(r"0*([1-9][0-9]*)\.psk", re.IGNORECASE)
_MEANT_AS_PSK = re.compile(r"[0-9]|[^.].*\.psk", re.IGNORECASE | re.DOTALL)
_LONGEST_FILE = 4096
# Looking at a few files at a time keeps the port's answers prompt, and the cost level.
_SLICE_FILES, _SLICE_SECONDS = 500, 0.06
_SETTLING_SECONDS = 0.3  # an editor empties or removes a file for a moment as it saves
_RESTING_SECONDS = 0.7
_MOST_WARNINGS = 20  # of one look
_REMEDY = f"give the {Identity.psk_bytes} bytes from `rlwe-avr provision`, raw or as hex"


class _Stamp(NamedTuple):
    """Changes whenever a file does, and sorts the older file first."""

    modified: int = 0
    changed: int = 0
    inode: int = 0
    size: int = 0
    mode: int = 0


@dataclass(frozen=True, slots=True)
class _File:
    stamp: _Stamp
    device: int | None = None
    psk: bytes | None = field(default=None, repr=False)
    fault: str | None = None
    is_unread: bool = False


class PskFolder:
    """Calls `enrol` with all devices: at once, and again whenever a file has changed.

    `known` names the devices that an earlier run has served.
    """

    def __init__(
        self,
        path: Path,
        enrol: Callable[[Enrolment], None],
        known: Iterable[int] = (),
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._path, self._enrol, self._clock = path, enrol, clock
        self._enrolled = set(known)
        self._graces: dict[int, float] = {}  # when each ends
        self._prefix = f"{path}{os.sep}"
        self._faults: set[str] = set()
        self._files = {name: self._read(name, self._stamp(name)) for name in self._names()}
        self._announce()

    def look(self) -> Iterator[float]:
        """Looks at every file once. It yields the seconds to pause before each further step."""
        yield _RESTING_SECONDS
        # Names first, since a file that comes or goes need not wait for a look at all the others.
        yield from self._settle(
            {name: self._stamp(name) for name in self._names() ^ set(self._files)}
        )
        changed = {}
        for count, (name, known) in enumerate(self._files.items(), 1):
            stamp = self._stamp(name)
            if stamp != known.stamp or (known.is_unread and not self._read(name, stamp).is_unread):
                changed[name] = stamp
            if count % _SLICE_FILES == 0:
                yield _SLICE_SECONDS
        yield from self._settle(changed)
        if self._graces and min(self._graces.values()) <= self._clock():
            self._announce()

    def _settle(self, changed: dict[str, _Stamp]) -> Iterator[float]:
        """Takes up those changes that last. The next look finds the others again."""
        if not changed:
            return
        yield _SETTLING_SECONDS
        names = self._names()
        for count, (name, stamp) in enumerate(changed.items(), 1):
            if name not in names:
                self._files.pop(name, None)
            elif self._stamp(name) == stamp:
                self._files[name] = self._read(name, stamp)
            if count % _SLICE_FILES == 0:
                yield _SLICE_SECONDS
        self._announce()

    def _names(self) -> set[str]:
        with os.scandir(self._path) as entries:
            return {entry.name for entry in entries if _MEANT_AS_PSK.match(entry.name)}

    def _stamp(self, name: str) -> _Stamp:
        try:
            file = os.stat(self._prefix + name)  # noqa: PTH116, since a Path triples the time
        except OSError:  # reading it will say why, as for a link into a folder that is unmounted
            return _Stamp(mode=stat.S_IFREG)
        return _Stamp(file.st_mtime_ns, file.st_ctime_ns, file.st_ino, file.st_size, file.st_mode)

    def _read(self, name: str, stamp: _Stamp) -> _File:
        path, numbered = self._prefix + name, _NAME.fullmatch(name)
        if not stat.S_ISREG(stamp.mode):
            return _File(stamp, fault=f"{path} is passed over, since it is no file")
        if not numbered or (device := int(numbered[1])) > Identity.last_device:
            wanted = f"NUMBER.psk, with a number from 1 to {Identity.last_device}"
            return _File(stamp, fault=f"{path} is passed over; a PSK's name is {wanted}")
        try:
            contents = read_source(path, "PSK", f"so it is no PSK; {_REMEDY}", _LONGEST_FILE)
            return _File(stamp, device, _psk_in(contents.contents, path))
        except GeneratorError as error:
            fault = f"device {device} is not served: {error}"
            return _File(stamp, device, fault=fault, is_unread=not isinstance(error, SizeError))

    def _announce(self) -> None:
        enrolment: Enrolment = {}
        owners: dict[bytes, int] = {}
        faults = [file.fault for file in self._files.values() if file.fault]
        # The oldest first, so that a copy of a file takes nothing from the original's device.
        for name, file in sorted(self._files.items(), key=lambda item: item[1].stamp):
            device, psk = file.device, file.psk
            if device is None or not (psk or file.is_unread):
                continue
            if psk and (owner := owners.setdefault(psk, device)) != device:
                faults.append(
                    f"device {device} is not served: {self._prefix}{name} has the PSK of device "
                    f"{owner}; give each its own, with `rlwe-avr provision`"
                )
                psk = None
            if enrolment.setdefault(device, psk) != psk:
                faults.append(
                    f"device {device} is not served: {self._prefix}{name} is its second file, "
                    "and differs from the first; remove one"
                )
                enrolment[device] = None
        if not self._files:
            faults.append(
                f"{self._path} has no PSK yet; enrol a device with "
                f"`rlwe-avr provision --device 1 --psk {self._prefix}1.psk --out FILE`"
            )
        self._enrol(self._with_graces(enrolment))
        fresh, self._faults = sorted(set(faults) - self._faults), set(faults)
        warn(*fresh[:_MOST_WARNINGS])
        if len(fresh) > _MOST_WARNINGS:
            warn(f"{len(fresh) - _MOST_WARNINGS:,} more files in {self._path} are not used")

    def _with_graces(self, enrolment: Enrolment) -> Enrolment:
        now, missing = self._clock(), self._enrolled - enrolment.keys()
        ends = {device: self._graces.get(device, now + GRACE_SECONDS) for device in missing}
        self._graces = {device: end for device, end in ends.items() if now < end}
        self._enrolled = enrolment.keys() | self._graces.keys()
        return enrolment | dict.fromkeys(self._graces)


def _psk_in(contents: bytes, path: str) -> bytes:
    """Returns the PSK. Its size is fixed, so what an editor has put around it can be told apart."""
    size, psk = Identity.psk_bytes, contents
    if len(contents) > size and (spelled := hex_or_none(contents, _LONGEST_FILE)):
        psk = spelled
    elif is_written_out(contents):
        raise SizeError(f"{path} is text that spells no PSK, as a password is; {_REMEDY}")
    elif len(contents) > size:
        for bare in (contents.removeprefix(BOM_UTF8), contents):
            if len(bare) >= size and not bare[size:].strip(b"\r\n"):
                psk = bare[:size]
    if len(psk) != size:
        raise SizeError(f"{path} holds {len(psk)} bytes; {_REMEDY}")
    if len(set(psk)) == 1:
        raise SizeError(f"{path} holds one byte over and over; {_REMEDY}")
    return psk
