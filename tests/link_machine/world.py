"""A device's board and the air around it, and a gateway that can be killed."""

import hashlib
from collections import Counter, deque
from contextlib import suppress
from itertools import count

from codegen.gateway.psk_folder import GRACE_SECONDS, PskFolder
from codegen.kernels.identity import Identity
from rlwe_ref import RlweError
from rlwe_ref.link.cells import Cells
from rlwe_ref.link.frames import Frame, Kind
from tests.gateway_rig import Site
from tests.link_machine.faults import Mishap, damaged, forged, turned

GENERATOR = slice(768, 800)  # cells of the secret that random bytes come from


class Killed(Exception):
    pass


class Station(Site):
    """The gateway's service, store and folder."""

    def _open(self):
        super()._open()
        looks = count(step=GRACE_SECONDS)
        self.psk_folder = PskFolder(self.folder, self.service.enrol, clock=looks.__next__)

    def set_psk(self, device, psk):
        """Writes or removes a PSK's file, and lets the gateway notice."""
        path = self.folder / f"{device}.psk"
        path.unlink(missing_ok=True)
        self.psks.pop(device, None)
        if psk:
            path.write_bytes(psk)
            self.psks[device] = psk
        list(self.psk_folder.look())

    def exchange(self, frame):
        try:
            return super().exchange(frame)
        except RlweError as error:  # which would pass for the device's own
            raise AssertionError("the gateway has failed") from error

    def kill(self):
        """Starts again from the files as they are now, since closing them would tidy up."""
        files = {path: path.read_bytes() for path in self.folder.glob("gateway.sqlite*")}
        self.close()
        for path, contents in files.items():
            path.write_bytes(contents)
        self._open()

    def kill_during(self, frame):
        with suppress(Killed), self.service.store.transaction():
            self.exchange(frame)
            raise Killed
        self.kill()


class Board:
    """Is the world of one device. All that either end sends is recorded, message by message."""

    def __init__(self, station, number, psk, pad_to):
        self.station, self.pad_to = station, pad_to
        self.eeprom = bytearray(b"\xff" * 1024)
        self.eeprom[Cells.identity : Cells.identity + Identity.size] = Identity(
            number, psk
        ).contents
        self.eeprom[GENERATOR] = hashlib.sha256(b"generator" + psk).digest()
        self.recording = {}  # from each request, as its frames, to the frames of its answer
        self.prepare()

    def prepare(self, faults=(), tear=None, impostor=None):
        """Sets the stage for a reading. `tear` is a write's index, and what its cell then holds."""
        self.faults, self.tear, self.impostor = list(faults), tear, impostor
        self.struck, self.requests = [], {}  # the latter as in the recording, for this reading
        self.is_off = self.is_jammed = False
        self._inbox, self._request, self._counts = deque(), (), Counter()
        self._delayed = {True: [], False: []}

    def send(self, frame):
        if self.is_off:
            return
        self._request += (frame,)
        request, parsed = self._request, Frame.parse(frame)
        if parsed.is_last or parsed.address.kind in (Kind.UP, Kind.DOWN):
            self.requests.setdefault(request, ())
            self.recording.setdefault(request, ())
            self._request = ()
        if self.impostor and (answers := self.impostor(request)) is not None:
            self._inbox += answers
        else:
            self._carry(frame, request, is_up=True)

    def _carry(self, frame, request, is_up):
        kind = Frame.parse(frame).address.kind
        fault = next(
            (f for f in self.faults if f.kind in (None, kind) and f.nth <= self._counts[f.kind]),
            None,
        )
        self._counts.update((None, kind))
        if fault:
            self.faults.remove(fault)
            self.struck.append(fault)
        late, self._delayed[is_up] = self._delayed[is_up], []
        for arriving in [*(self._bent(frame, fault, is_up) if fault else [frame]), *late]:
            if not self.is_jammed:
                self._arrive(arriving, request, is_up)
        if fault and fault.mishap is Mishap.CRASH_AFTER_ANSWER:
            self.station.kill()

    def _arrive(self, frame, request, is_up):
        frame = frame.ljust(self.pad_to, b"\0")
        if not is_up:
            self._inbox.append(frame)
        elif answers := self.station.exchange(frame):
            if frame.startswith(request[-1]):
                self.recording[request] = self.requests[request] = tuple(answers)
            for answer in answers:
                self._carry(answer, request, is_up=False)

    def _bent(self, frame, fault, is_up):
        """Returns what arrives in a frame's place."""
        match fault.mishap:
            case Mishap.REPEAT:
                return [frame, frame]
            case Mishap.DAMAGE:
                return [damaged(frame, fault.detail)]
            case Mishap.FORGERY:
                return [forged(frame, fault.detail), frame]
            case Mishap.REPLAY:
                return [*self._recorded_like(frame, fault.detail, is_up), frame]
            case Mishap.CRASH_AFTER_ANSWER:
                return [frame]
            case Mishap.ECHO:
                for echo in (frame, turned(frame)):
                    self._inbox += [echo] if is_up else self.station.exchange(echo)
                return [frame]
            case Mishap.DELAY:
                self._delayed[is_up].append(frame)
            case Mishap.CRASH_BEFORE_COMMIT:
                self.station.kill_during(frame)
            case Mishap.CRASH_BEFORE_ANSWER:
                self.station.exchange(frame)
                self.station.kill()
            case Mishap.OUTAGE:
                self.is_jammed = True
            case Mishap.POWER_CUT:
                self.is_off = True
                return [frame]
        return []

    def _recorded_like(self, frame, detail, is_up):
        messages = self.recording.keys() if is_up else self.recording.values()
        alike = [m for m in messages if m and m[0][0] >> 4 == frame[0] >> 4]
        return alike[detail % len(alike)] if alike else ()

    def receive(self, milliseconds):
        if self._inbox and not self.is_off:
            return self._inbox.popleft()
        self.station.now += milliseconds / 1000
        return b""

    def milliseconds(self):
        return round(self.station.now * 1000) % 2**32

    def read(self, cell):
        return self.eeprom[cell]

    def write(self, cell, value):
        if self.is_off:
            return False
        if self.tear and self.tear[0] == self._counts["write"]:
            value, self.is_off = self.tear[1], True
        self._counts["write"] += 1
        self.eeprom[cell] = value
        return not self.is_off

    def random(self, count):
        """Draws as a chip without entropy does, so an EEPROM that is put back repeats it."""
        if self.is_off:
            return None
        drawn = hashlib.shake_256(self.eeprom[GENERATOR]).digest(32 + count)
        self.eeprom[GENERATOR] = drawn[:32]
        return drawn[32:]
