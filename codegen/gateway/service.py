"""The gateway's decisions: the link's model over the store, with no port, stream or thread."""

import hashlib
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator

from codegen.console import warn
from codegen.errors import GeneratorError
from codegen.gateway.events import Event
from codegen.gateway.psk_folder import Enrolment
from codegen.gateway.store import REMEDY, Store, Timer
from codegen.kernels.identity import Identity
from rlwe_ref import RlweError
from rlwe_ref.link import Command, Gateway, Scratch, State, Step, device_of, give_up
from rlwe_ref.link.frames import LONGEST_TEXT, Frame, Kind, crc

MOST_COMMANDS = 16  # that wait for one device
DAY_SECONDS, HOUR_SECONDS = 86_400, 3600
_STRANGER_SECONDS = 60  # between two warnings of devices that are not enrolled
_MOST_HANDSHAKES, _MOST_ASSEMBLIES = 1024, 256
_REVIEW_BATCH, _REVIEW_SECONDS = 100, 0.03
# Anyone can cause these, so each is reported once an hour for a device.
_COMPLAINTS = {
    "wrong psk": "the device has another PSK than its file, or the frame was damaged or forged",
    "wrong level": "the device's firmware is for another set than this gateway's {}",
}


def device_numbered(text: str) -> int | None:
    number = re.fullmatch("0*([1-9][0-9]{0,9})", text)
    return int(number[1]) if number and int(number[1]) <= Identity.last_device else None


class Service:
    """Stores all that a call changes before the call returns. After a failure, make a new one."""

    def __init__(
        self, gateway: Gateway, store: Store, clock: Callable[[], float] = time.time
    ) -> None:
        self.store, self._gateway, self._clock = store, gateway, clock
        self._psks: dict[int, bytes] = {}
        self._digests = store.psk_digests()
        # The least recently heard come first. Forged frames fill only the second table.
        self._handshakes: dict[int, Scratch] = {}
        self._assemblies: dict[int, Scratch] = {}
        self._said_at: dict[tuple[int, str], float] = {}

    @property
    def served(self) -> int:
        return len(self._psks)

    @property
    def known(self) -> list[int]:
        """The devices that have a state."""
        return list(self._digests)

    def enrol(self, enrolment: Enrolment) -> None:
        """Serves these devices from now on, and erases all that belongs to any other PSK."""
        with self.store.transaction():
            for device, psk in self._psks.items():
                if enrolment.get(device) != psk:
                    self._take_scratch(device)
            for device, digest in list(self._digests.items()):
                if device not in enrolment:
                    self._erase(device, "its PSK was removed")
                elif (found := enrolment[device]) and psk_digest(found) != digest:
                    self._erase(device, "its PSK was changed")
            self._psks = {device: psk for device, psk in enrolment.items() if psk}

    def receive(self, frames: Iterable[bytes]) -> list[bytes]:
        """Returns the answers, which acknowledge only what is on the disk by then."""
        with self.store.transaction():
            return [answer for frame in frames for answer in self._answer(frame)]

    def submit(self, device: int, text: bytes) -> None:
        """Queues a command for the answer to a later reading, or reports why not."""
        with self.store.transaction():
            if reason := self._objection(device, text):
                self._report(Event(device, "command refused", text[:LONGEST_TEXT], reason=reason))
                return
            if device not in self._digests:
                self._save(device, Step(State()))  # which binds the command to today's PSK
            number = self.store.next_number
            self.store.add_command(device, Command(number, text))
            self._report(Event(device, "command queued", text, command=number))

    def review(self) -> Iterator[float]:
        """Reports what has failed to happen. It yields the seconds to pause between its steps."""
        rekey = self._gateway.rekey_seconds
        limits = {Timer.COMMAND: HOUR_SECONDS, Timer.ROOT: rekey + min(rekey, DAY_SECONDS)}
        for timer, seconds in limits.items():
            while self._expire(timer, seconds):
                yield _REVIEW_SECONDS

    def _expire(self, timer: Timer, seconds: float) -> bool:
        with self.store.transaction():
            now = self._clock()
            devices = self.store.started_between(timer, -math.inf, now - seconds, _REVIEW_BATCH)
            if timer is Timer.COMMAND and not devices:  # a clock set back must put off no outcome
                devices = self.store.started_between(timer, now + seconds, math.inf, _REVIEW_BATCH)
            for device in devices:
                self.store.set_timer(timer, device, None)
                if timer is Timer.ROOT:
                    self._report(Event(device, "handshake overdue"))
                else:
                    state = self._state(device)
                    self._apply(device, state, give_up(state))
        return bool(devices)

    def _answer(self, frame: bytes) -> tuple[bytes, ...]:
        if (device := device_of(frame)) is None:
            self._notice_version_1(frame)
            return ()
        if device not in self._psks:
            self._notice_stranger(device, frame)
            return ()
        state, scratch = self._state(device), self._take_scratch(device)
        waiting = next(iter(self.store.commands(device, 1)), None)
        psk, now = self._psks[device], self._clock()
        step = self._gateway.receive(frame, psk, state, scratch, now, waiting)
        self._apply(device, state, step)
        if waiting and step.takes_command:
            self.store.remove_command(device, waiting)
        self._keep_scratch(device, scratch)
        return step.frames

    def _apply(self, device: int, before: State, step: Step) -> None:
        if (state := step.state) != before:
            self._save(device, step)
        if state.root != before.root:
            self.store.set_timer(Timer.ROOT, device, state.root.made if state.root else None)
        if state.sent != before.sent:
            self.store.set_timer(Timer.COMMAND, device, state.sent_at if state.sent else None)
        self._report_all(device, step)

    def _save(self, device: int, step: Step) -> None:
        digest = self._digests.get(device) or psk_digest(self._psks[device])
        self.store.save(device, digest, step.state.to_bytes(), drops_root=step.drops_root)
        self._digests[device] = digest

    def _state(self, device: int) -> State:
        stored = self.store.state(device)
        try:
            return State() if stored is None else State.from_bytes(stored)
        except RlweError as error:
            raise GeneratorError(f"{self.store.path}, device {device}: {error}; {REMEDY}") from None

    def _erase(self, device: int, reason: str) -> None:
        self._report_all(device, give_up(self._state(device)))
        for command in self.store.commands(device, MOST_COMMANDS):
            self._report(Event(device, "command dropped", command.text, command.number, reason))
        self._report(Event(device, "erased", reason=reason))
        self.store.erase(device)
        del self._digests[device]

    def _objection(self, device: int, text: bytes) -> str | None:
        if device not in self._psks:
            return "the device has no usable PSK file"
        if not 0 < len(text) <= LONGEST_TEXT:
            return f"a command has 1 to {LONGEST_TEXT} bytes"
        if len(self.store.commands(device, MOST_COMMANDS)) == MOST_COMMANDS:
            return f"{MOST_COMMANDS} commands are waiting for the device already"
        return None

    def _take_scratch(self, device: int) -> Scratch:
        kept = self._handshakes.pop(device, None) or self._assemblies.pop(device, None)
        return kept or Scratch()

    def _keep_scratch(self, device: int, scratch: Scratch) -> None:
        table, most = self._assemblies, _MOST_ASSEMBLIES
        if scratch.handshake:
            table, most = self._handshakes, _MOST_HANDSHAKES
        if scratch != Scratch():
            table[device] = scratch
        if len(table) > most:
            del table[next(iter(table))]

    def _report_all(self, device: int, step: Step) -> None:
        for event in step.events:
            if (reason := _COMPLAINTS.get(event.name)) is None:
                self._report(Event(device, event.name, event.data, event.command))
            elif self._may_say((device, event.name), HOUR_SECONDS):
                self._report(
                    Event(device, event.name, reason=reason.format(self._gateway.params.name))
                )

    def _report(self, event: Event) -> None:
        self.store.report(event, self._clock())

    def _notice_stranger(self, device: int, data: bytes) -> None:
        frame = Frame.parse(data)
        is_hello = frame and frame.address.kind is Kind.HELLO and frame.is_last and not frame.part
        if is_hello and self._may_say((0, "stranger"), _STRANGER_SECONDS):
            warn(f"device {device} is calling, and there is no usable {device}.psk")

    def _notice_version_1(self, data: bytes) -> None:
        """Its requests start with a kind from 1 to 4 and the device, and end in their CRC."""
        device = int.from_bytes(data[1:3], "big")
        is_request = device in self._psks and 1 <= data[0] <= 4 and not any(crc(data))
        if is_request and self._may_say((device, "version 1"), HOUR_SECONDS):
            warn(
                f"device {device} speaks version 1 of the link; flash it with the new Sensor "
                "sketch, and keep its EEPROM"
            )

    def _may_say(self, what: tuple[int, str], seconds: float) -> bool:
        now = self._clock()
        if what in self._said_at and abs(now - self._said_at[what]) < seconds:
            return False
        self._said_at[what] = now
        return True


def psk_digest(psk: bytes) -> bytes:
    """Tells the store which PSK a state belongs to, without giving it the PSK."""
    return hashlib.sha256(b"rlwe-avr gateway" + psk).digest()
