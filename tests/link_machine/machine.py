"""The rules, and the checks. Each check names the guarantee that it is a part of."""

import itertools
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from codegen.gateway.service import DAY_SECONDS, HOUR_SECONDS, MOST_COMMANDS
from rlwe_ref import RlweError
from rlwe_ref.link import State
from rlwe_ref.link.cells import Cells
from rlwe_ref.link.frames import Frame, Kind, piece_bytes, u_bytes_of
from rlwe_ref.mlkem import LEVELS
from tests.gateway_rig import LEVEL, bytes_in, psk_of
from tests.link_machine.faults import IN_A_HANDSHAKE, IN_A_SESSION, Fault, Mishap, forged
from tests.link_machine.world import Board, Station

DEVICE, BYSTANDER = 1, 2
REKEY_SECONDS, FIRST_DELAY_SECONDS, LONGEST_DELAY_SECONDS = 30 * DAY_SECONDS, 10, 31_000
OUTCOMES = ("delivered", "unconfirmed", "too long", "dropped", "refused")
_index = st.integers(0, 255)
_steps = st.lists(st.sampled_from(("command", "reset_device", "kill_gateway")), max_size=3)


class Violation(AssertionError):
    pass


class LinkMachine(RuleBasedStateMachine):
    """Every reading and command has a text of its own, by which the checks follow it."""

    guarantees = range(1, 8)  # those that are checked

    def boot(self, board, frame_bytes):
        """Returns a device that has just been reset."""
        raise NotImplementedError

    def check(self, guarantee, holds, otherwise):
        if not holds and guarantee in self.guarantees:
            raise Violation(f"guarantee {guarantee}: {otherwise}")

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        psks = {device: psk_of(device) for device in (DEVICE, BYSTANDER)}
        for device, psk in psks.items():
            (self.folder / f"{device}.psk").write_bytes(psk)
        self.station, self.serial = Station(self.folder, psks), itertools.count(100)
        self.events, self.sent, self.counted = {}, set(), set()
        self.waiting, self.run, self.maybe_run = [], set(), set()
        self.bystander = None

    def teardown(self):
        self.station.close()
        shutil.rmtree(self.folder)

    @initialize(
        frame_bytes=st.sampled_from((250, 250, 61, 32)), pads=st.booleans(), starts=st.booleans()
    )
    def switch_on(self, frame_bytes, pads, starts):
        self.frame_bytes, self.pad_to = frame_bytes, frame_bytes * pads
        self._provision()
        if starts:
            self.reading()

    def _provision(self):
        self.board = Board(self.station, DEVICE, self.station.psks[DEVICE], self.pad_to)
        self.images, self.hellos, self.pads, self.one_time_keys = [], set(), {}, {}
        self.was_restored = False
        self._forget_root()
        self.reset_device()

    def _forget_root(self):
        self.root = None  # the last that opened a reading
        self.secrets = set()  # every root and session key that the gateway has held under it
        self.starts = []  # of the handshakes since
        self.has_root = self.has_session = self.is_in_step = False

    @rule()
    def reset_device(self):
        self.images.append(bytes(self.board.eeprom))
        self.device, self.has_session = self.boot(self.board, self.frame_bytes), False

    @rule(index=_index, then=st.sampled_from((None, "gateway", "recording")))
    def put_back_an_image(self, index, then):
        self.board.eeprom[:] = self.images[index % len(self.images)]
        self.was_restored, self.has_root = True, False
        self.reset_device()
        if then:
            self.reading() if then == "gateway" else self.reading_to_a_recording(index)

    @rule()
    def kill_gateway(self):
        self.station.kill()

    @rule(seconds=st.sampled_from((1, 16, HOUR_SECONDS + 1, REKEY_SECONDS + 1)))
    def wait(self, seconds):
        self.station.now += seconds
        list(self.station.service.review())

    @rule()
    def command(self):
        if len(self.waiting) == MOST_COMMANDS:
            return
        self.waiting.append(text := b"command %d of the test" % next(self.serial))
        self.station.service.submit(DEVICE, text)

    def _take(self, steps):
        for step in steps:
            getattr(self, step)()

    @rule(before=_steps, wants_answer=st.booleans())
    def reading(self, before=(), wants_answer=True):
        self._take(before)
        self._send(wants_answer)

    @rule(plans=st.lists(st.tuples(_steps, IN_A_SESSION), min_size=1, max_size=4))
    def readings_with_faults(self, plans):
        for before, plan in plans:
            self._take(before)
            self._send(faults=plan)
        self._send()

    @rule(mishap=st.sampled_from(Mishap), detail=st.integers(0, 0xFFFF))
    def command_with_a_fault_at_each_frame(self, mishap, detail):
        for nth in range(4):
            self.command()
            self._send(faults=[Fault(mishap, None, nth, detail + nth)])
            self._send()

    @rule(plans=st.lists(IN_A_HANDSHAKE, min_size=1, max_size=2), pause=st.sampled_from((0, 16)))
    def handshakes_with_faults(self, plans, pause):
        for plan in plans:
            self.wait(pause if self._root_is_old() else REKEY_SECONDS + 1)
            self.reset_device()
            self._send(faults=plan)

    @rule(write=st.integers(0, 3) | st.integers(0, 36), value=_index, rekeys=st.booleans())
    def reading_with_a_torn_write(self, write, value, rekeys):
        self.wait(rekeys * (REKEY_SECONDS + 1))
        self.reset_device()
        self._send(tear=(write, value))

    @rule(index=_index)
    def reading_to_a_recording(self, index):
        """Answers each request as it was once answered, or else as one with its header was."""
        recording = dict(self.board.recording)

        def answer(request):
            alike = [a for r, a in recording.items() if r[0][:6] == request[0][:6] and a]
            return recording.get(request) or (alike[index % len(alike)] if alike else ())

        kinds = self._send(impostor=answer)
        self.check(5, self.was_restored or Kind.START not in kinds, "a replay began a handshake")

    @rule(detail=_index, times=st.integers(1, 3))
    def readings_with_a_substituted_key(self, detail, times):
        self.wait(REKEY_SECONDS + 1)
        for _ in range(times):
            self._send_with_a_substituted_key(detail)

    def _send_with_a_substituted_key(self, detail):
        def answer(request):
            frame = Frame.parse(request[0])
            if frame.address.kind is not Kind.DOWN or frame.part:
                return None
            return [forged(piece, detail) for piece in self.station.exchange(request[0])]

        self.reset_device()
        self._send(impostor=answer, may_fail=False)
        frames = [Frame.parse(request[0]) for request in self.board.requests]
        pieces = {frame.part for frame in frames if frame.address.kind is Kind.UP}
        of_u = -(-u_bytes_of(LEVELS[LEVEL]) // piece_bytes(self.frame_bytes))
        self.check(1, len(pieces) <= of_u, "the device encapsulated to a forged key")

    @rule(
        first=_index, count=st.sampled_from((1, 3, 99)), forgery=st.none() | st.integers(0, 0xFFFF)
    )
    def replay_to_the_gateway(self, first, count, forgery):
        requests = [
            r for r in self.board.recording if Frame.parse(r[0]).address.kind is not Kind.DOWN
        ]
        chosen = requests[::-1][first % (len(requests) or 1) :][:count]
        for frame in itertools.chain(*reversed(chosen)):
            self.station.exchange(frame if forgery is None else forged(frame, forgery))

    @rule(is_replaced=st.booleans(), is_running=st.booleans())
    def withdraw_the_psk(self, is_replaced, is_running):
        self._bystander_reads()
        psk, other = self.station.psks[DEVICE], psk_of(next(self.serial))
        if is_running:
            self.station.set_psk(DEVICE, other if is_replaced else None)
        else:
            (self.folder / f"{DEVICE}.psk").write_bytes(other)
            self.station.psks[DEVICE] = other
            self.station.kill()
        self._take_events(may_drop=True)
        self.check(7, not self._found(self.secrets, bytes_in(self.folder)), "a key is in the files")
        self.check(7, not self.waiting, "a command has no outcome")
        self._forget_root()
        counted = len(self.counted)
        self._send()
        self.check(7, len(self.counted) == counted, "the device is still served")
        self.check(7, self._bystander_reads() == ["reading"], "another device has noticed")
        if is_replaced:
            self._provision()
        else:
            self.station.set_psk(DEVICE, psk)

    @rule()
    def calm(self):
        """Whatever has happened, a clean channel heals it."""
        self.wait(LONGEST_DELAY_SECONDS)
        for _ in range(2 + len(self.waiting)):
            self._send()
        self.check(4, self.is_in_step, "the device never comes back")
        self.check(2, not self._root_is_old(), "an old root is not replaced")
        self.check(6, not self.waiting, "a command has no outcome")

    def _bystander_reads(self):
        """Returns the events that a reading of the second device causes."""
        if not self.bystander or self.station.now - self.bystander[1] > REKEY_SECONDS / 2:
            self.station.set_psk(BYSTANDER, psk := psk_of(next(self.serial)))
            self.bystander = (
                self.boot(Board(self.station, BYSTANDER, psk, 0), 250),
                self.station.now,
            )
        self._take_events()
        self.sent.add((BYSTANDER, text := b"bystander %d" % next(self.serial)))
        with suppress(RlweError):
            self.bystander[0].send(text)
        return self._take_events()

    def _root_is_old(self):
        return not self.root or self.station.now - self.root.made >= REKEY_SECONDS

    def _send(self, wants_answer=True, may_fail=True, **stage):
        """Sends one reading, checks what came of it, and returns the kinds of its requests."""
        self._take_events()
        board, text = self.board, b"reading %d of the test" % next(self.serial)
        waiting, root = list(self.waiting), Cells().read_root(board)
        is_due = self._root_is_old() and not self.starts
        self.sent.add((DEVICE, text))
        board.prepare(**stage)
        try:
            command = self.device.send(text, wants_answer=wants_answer)
        except RlweError:
            command = None
        is_answered = command is not None and not board.is_off
        kinds = {Frame.parse(request[0]).address.kind for request in board.requests}
        is_replayed = any(f.mishap is Mishap.REPLAY for f in board.struck)
        is_cut = board.is_off or board.is_jammed or (may_fail and "impostor" in stage)
        if self.was_restored and (is_replayed or "impostor" in stage):
            self.has_root = False  # a recording may have led it through an old handshake
        if board.is_off and Cells().read_root(board) != root:
            self.has_root = False
        if command and not board.is_off:
            self.check(1, command in waiting and command not in self.run, f"{command} has run")
            self.run.add(command)
        elif board.is_off:
            self.maybe_run.update(waiting[:2])

        # A blow from outside is guarantee 5's to withstand, and a reset guarantee 4's.
        guarantee = 5 if board.struck or "impostor" in stage or not self.is_in_step else 4
        if self.has_root and not self._root_is_old():
            self.check(guarantee, Kind.START not in kinds, "a young root cost a handshake")
            if self.has_session:
                self.check(5, Kind.HELLO not in kinds, "the session was ended")
        # A FIRST that was held back may use up the challenge, just as jamming would.
        if self.has_root and not is_cut and (self.is_in_step or not is_replayed):
            self.check(guarantee, is_answered, "a reading did not get through")
        is_clean = not stage and is_answered and wants_answer
        if is_clean and self.is_in_step:
            self.check(4, command == next(iter(waiting), b""), "a waiting command was passed over")
        names = self._take_events()
        if is_answered and wants_answer:
            self.check(6, (DEVICE, text) in self.counted, "an acknowledged reading is lost")
        if is_clean:
            earlier = itertools.takewhile(lambda other: other != command, waiting)
            self.check(6, not set(earlier) & set(self.waiting), "a command has no outcome")
        if is_clean and is_due and Kind.HELLO in kinds:
            self.check(2, not self._root_is_old(), "an old root is not replaced")
        if is_clean and command:
            self.check(6, "command delivered" in names, "a command was not confirmed at once")
        self._eavesdrop(text)

        if wants_answer or not is_answered:
            self.is_in_step = is_answered and not is_cut
        self.has_session = is_answered and not is_cut and not self._root_is_old()
        if is_answered and "connected" in names:
            self.has_root = True
        if board.is_off:
            self.reset_device()
        return kinds

    def _eavesdrop(self, text):
        """Checks the air as a listener would who knows every text."""
        for request, answer in self.board.requests.items():
            kind = Frame.parse(request[0]).address.kind
            message, reply = (b"".join(Frame.parse(f).body for f in m) for m in (request, answer))
            self.check(1, b"of the test" not in message + reply, "a text is in the clear")
            if kind in (Kind.FIRST, Kind.READING):
                pad = bytes(a ^ b for a, b in zip(message[-len(text) :], text, strict=True))
                is_new = self.pads.setdefault(pad, text) == text
                self.check(3 if self.was_restored else 1, is_new, "two readings share a pad")
            elif kind is Kind.HELLO:
                self.check(5, self.was_restored or message not in self.hellos, "a HELLO came again")
                self.hellos.add(message)
            elif kind is Kind.DOWN and reply and not self.board.impostor and not self.was_restored:
                start = next(
                    r for r in self.board.requests if Frame.parse(r[0]).address.kind is Kind.START
                )
                is_new = self.one_time_keys.setdefault(reply[:-2], start) == start
                self.check(2, is_new or len(reply) < 16, "the gateway's key is a long-term one")

    @invariant()
    def events_are_true(self):
        self._take_events()

    def _take_events(self, may_drop=False):
        """Checks the new events, and returns their names."""
        names = []
        for event in self.station.take_events():
            if event["number"] in self.events:
                self.check(6, self.events[event["number"]] == event, "two events share a number")
                continue
            self.events[event["number"]] = event
            name, device, text = event["event"], event["device"], bytes.fromhex(event["hex"])
            names.append(name)
            if name == "reading":
                self.check(1, (device, text) in self.sent, f"{text} was forged")
                self.check(1, (device, text) not in self.counted, f"{text} counts twice")
                self.counted.add((device, text))
            elif name.removeprefix("command ") in OUTCOMES:
                self.check(6, text in self.waiting, f"{text} has a second outcome")
                self.waiting = [other for other in self.waiting if other != text]
                has_run = text in self.run or text in self.maybe_run
                self.check(6, has_run or name != "command delivered", f"{text} never arrived")
                self.check(4, may_drop or name != "command dropped", f"{text} was dropped")
        if names:
            self._steal()
        return names

    def _steal(self):
        """Follows the gateway's keys, and looks for former ones at both ends."""
        if not (stored := self.station.service.store.state(DEVICE)):
            return
        state = State.from_bytes(stored)
        if state.handshakes and state.handshake_at not in self.starts[-1:]:
            if self.starts and state.root == self.root:
                least = FIRST_DELAY_SECONDS * 2 ** min(len(self.starts) - 1, 11)
                self.check(5, state.handshake_at - self.starts[-1] >= least, "no growing delay")
            self.starts.append(state.handshake_at)
        held = {part.key for part in (state.root, state.new_root, state.session) if part}
        if state.root and state.root != self.root:
            former = self.secrets - {state.root.key, state.session.key}
            loot = bytes_in(self.folder) + bytes(self.board.eeprom) * (not self.was_restored)
            self.check(2, not self._found(former, loot), "a former key can be stolen")
            self.root, self.starts = state.root, []
        self.secrets |= held

    @staticmethod
    def _found(keys, loot):
        return any(key in loot or key.hex().encode() in loot for key in keys)
