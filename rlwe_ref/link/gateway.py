"""The gateway's end, as a function from a frame and a device's state to what must happen next."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass, replace

from rlwe_ref.errors import UsageError, check_length
from rlwe_ref.hpke import SecretKey
from rlwe_ref.link.frames import LONGEST_FRAME, SHORTEST_FRAME, Address, Frame, Kind, frames_of
from rlwe_ref.link.scratch import LONGEST_PAUSE, Handshake, Scratch
from rlwe_ref.link.secrecy import (
    BOOT_BYTES,
    CHALLENGE_BYTES,
    HELD_BYTES,
    KEY_BYTES,
    OPENING,
    OVERHEAD,
    TAG_BYTES,
    Flags,
    Message,
    held,
    seal,
    session_key,
    unseal,
)
from rlwe_ref.link.state import Command, Root, Session, State
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.keys import summary_of
from rlwe_ref.mlkem.params import check_level

FIRST_DELAY, MOST_DOUBLINGS = 10, 11  # seconds between handshakes, before the jitter
_COUNT_BYTES = CHALLENGE_BYTES // 2


@dataclass(frozen=True)
class Event:
    name: str
    data: bytes = b""
    command: int | None = None  # the number of the command whose outcome this is


@dataclass(frozen=True)
class Step:
    """Store the state, if it is new, and the events in one transaction. Only then send frames."""

    state: State
    events: tuple[Event, ...] = ()
    frames: tuple[bytes, ...] = ()
    takes_command: bool = False  # the waiting command leaves its queue in that transaction
    drops_root: bool = False  # a former root must now go from the files, not only from a table


def give_up(state: State) -> Step:
    """Ends the command that was sent and not confirmed, if there is one."""
    return _ended(state, "command unconfirmed")


@dataclass(frozen=True)
class Gateway:
    params: KemParams
    random: Callable[[int], bytes]  # such as `secrets.token_bytes`
    rekey_seconds: float = 30 * 24 * 3600

    def __post_init__(self) -> None:
        check_level(self.params)

    def receive(
        self,
        frame: bytes,
        psk: bytes,
        state: State,
        scratch: Scratch,
        now: float,
        waiting: Command | None = None,
    ) -> Step:
        """Takes any bytes, with what is kept for the device that `device_of` finds in them.

        `waiting` is the first command in that device's queue. If the step cannot be stored, drop
        `scratch` too. A forged or replayed frame leaves the state as it is.
        """
        check_length("PSK", psk, KEY_BYTES, UsageError)
        if waiting and not waiting.text:
            raise UsageError("a command needs at least one byte")
        parsed = Frame.parse(frame)
        if parsed is None or parsed.address.is_answer:
            return Step(state)
        if scratch.handshake and abs(now - scratch.handshake.moved_at) > LONGEST_PAUSE:
            scratch.handshake = None
        address, handshake = parsed.address, scratch.handshake
        if address.kind in (Kind.UP, Kind.DOWN):
            return Step(state, frames=handshake.answer(parsed, psk, now) if handshake else ())
        if (message := scratch.assemble(parsed)) is None:
            return Step(state)
        turn = _Turn(self, address, psk, scratch, now, waiting)
        if address.kind is Kind.HELLO:
            return turn.hello(state, message)
        if address.kind is Kind.START:
            return turn.start(state, message)
        if address.kind is Kind.FIRST:
            return turn.first(state, message)
        return turn.in_session(state, message)


@dataclass(frozen=True)
class _Turn:
    """Answers one whole request."""

    gateway: Gateway
    address: Address
    psk: bytes
    scratch: Scratch
    now: float
    waiting: Command | None

    def hello(self, state: State, sealed: bytes) -> Step:
        """A HELLO may be a replay. So it changes nothing, unless it ends a handshake."""
        if len(sealed) != OVERHEAD + BOOT_BYTES + HELD_BYTES:
            return Step(state)
        if not (hello := unseal(self.psk, self.address, sealed)):
            is_repeat, self.scratch.refused = self.scratch.refused == sealed, sealed
            return Step(state, (Event("wrong psk"),) * is_repeat)  # noise does not come twice alike
        if hello.flags != self.gateway.params.k:
            return Step(state, (Event("wrong level"),))
        boot, claim = hello.text[:BOOT_BYTES], hello.text[BOOT_BYTES:]

        def holds(root: bytes) -> bool:
            return hmac.compare_digest(held(root, boot, self.address.number), claim)

        handshake, drops_root = self.scratch.handshake, False
        if handshake and handshake.root and holds(handshake.root):
            drops_root = state.new_root is not None
            state = replace(state, new_root=Root(handshake.root, self.now))
            self.scratch.handshake = None
        root = next((r for r in (state.new_root, state.root) if r and holds(r.key)), None)
        flags = self._asking(state, root) | (Flags.KNOWN if root else Flags.NONE)
        to = self.address.answer
        welcome = seal(self.psk, to, Message(flags, state.challenge), sealed[:TAG_BYTES])
        return Step(state, frames=frames_of(to, welcome, SHORTEST_FRAME), drops_root=drops_root)

    def start(self, state: State, message: bytes) -> Step:
        """Only the answer to the current challenge begins a handshake, and so a delay."""
        if (handshake := self.scratch.handshake) and handshake.request == message:
            is_repeat = handshake.number == self.address.number
            return Step(state, frames=handshake.offer if is_repeat else ())
        for root in dict.fromkeys((state.root, None)):
            session = self._candidate(state, root.key if root else self.psk, message)
            if session and self._asking(state, root):
                break
        else:
            return Step(state)
        params, random, to = self.gateway.params, self.gateway.random, self.address.answer
        key = SecretKey(params, random(params.keypair_seed_bytes))
        offer = Message(Flags.NONE, summary_of(key.public_key))
        sealed = seal(session.key, to, offer, message[OPENING.size :][:TAG_BYTES])
        frames = frames_of(to, sealed, session.frame_bytes)
        self.scratch.handshake = Handshake(
            key, to.number, session.frame_bytes, message, frames, self.now
        )
        delay = FIRST_DELAY * 2 ** min(state.handshakes, MOST_DOUBLINGS) * (1 + random(1)[0] / 512)
        state = replace(state, handshakes=state.handshakes + 1, handshake_at=self.now, delay=delay)
        return Step(self._challenged_anew(state), (Event("handshake"),), frames)

    def first(self, state: State, message: bytes) -> Step:
        """A session, or a root, displaces nothing until a reading has opened under it."""
        opening, sealed = message[: OPENING.size], message[OPENING.size :]
        for root in filter(None, (state.new_root, state.root)):
            if session := self._candidate(state, root.key, message):
                break
        else:
            return self._repeated(state, sealed, opening)
        is_new, former = root is state.new_root, give_up(state)
        state = replace(self._challenged_anew(former.state), session=session)
        if is_new:
            state = replace(state, root=root, new_root=None, handshakes=0, delay=0)
        step = self.in_session(state, sealed, opening)
        events = (*former.events, Event("connected"), *step.events)
        return replace(step, events=events, drops_root=is_new)

    def in_session(self, state: State, sealed: bytes, opening: bytes = b"") -> Step:
        session, number = state.session, self.address.number
        if session is None or number <= session.number:
            return self._repeated(state, sealed, opening)
        if not (request := unseal(session.key, self.address, sealed, opening)):
            return Step(state)
        if self.address.kind is Kind.CONFIRM:
            step = _ended(state, "command delivered") if number == session.number + 1 else None
            step, reply = step or give_up(state), Message(Flags.NONE)
        else:
            step = give_up(state)
            step = replace(step, events=(*step.events, Event("reading", request.text)))
            if not request.flags & Flags.QUIET:
                step = self._with_command(step, session)
            sent = step.state.sent
            reply = Message(self._asking(state, state.root), sent.text if sent else b"")
        answer = b""
        if not request.flags & Flags.QUIET:
            answer = seal(session.key, self.address.answer, reply, sealed[:TAG_BYTES])
        session = replace(session, number=number, tag=sealed[:TAG_BYTES], answer=answer)
        frames = frames_of(self.address.answer, answer, session.frame_bytes)
        return replace(step, state=replace(step.state, session=session), frames=frames)

    def _repeated(self, state: State, sealed: bytes, opening: bytes) -> Step:
        """The last request gets the same answer again, once all of it has come again unharmed."""
        session = state.session
        if not session or sealed[:TAG_BYTES] != session.tag:
            return Step(state)
        answer = session.answer if unseal(session.key, self.address, sealed, opening) else b""
        return Step(state, frames=frames_of(self.address.answer, answer, session.frame_bytes))

    def _with_command(self, step: Step, session: Session) -> Step:
        if not (command := self.waiting):
            return step
        if len(command.text) > session.command_bytes:
            outcome = Event("command too long", command.text, command.number)
            return replace(step, events=(*step.events, outcome), takes_command=True)
        state = replace(step.state, sent=command, sent_at=self.now)
        return replace(step, state=state, takes_command=True)

    def _candidate(self, state: State, root: bytes, message: bytes) -> Session | None:
        """Returns the session that this request opens under that root and the current challenge."""
        opening, sealed = message[: OPENING.size], message[OPENING.size :]
        key = session_key(root, opening[:BOOT_BYTES], self.address.number, state.challenge)
        if not unseal(key, self.address, sealed, opening):
            return None
        _, frame_bytes, command_bytes = OPENING.unpack(opening)
        is_valid = SHORTEST_FRAME <= frame_bytes <= LONGEST_FRAME
        return Session(key, frame_bytes, command_bytes) if is_valid else None

    def _asking(self, state: State, root: Root | None) -> Flags:
        """Asks for a handshake if the device with this root needs one, and may have one now.

        A new root is never replaced while the device holds it. Nor does a clock that was set back
        put a handshake off.
        """
        is_young = root and abs(self.now - root.made) < self.gateway.rekey_seconds
        if root and (is_young or root is state.new_root):
            return Flags.NONE
        handshake = self.scratch.handshake
        since = self.now - (handshake.moved_at if handshake else state.handshake_at)
        return Flags.NONE if abs(since) < state.delay else Flags.SHAKE

    def _challenged_anew(self, state: State) -> State:
        """The count keeps a challenge from coming again. The rest does so after a lost state."""
        count = (int.from_bytes(state.challenge[:_COUNT_BYTES], "big") + 1) % 256**_COUNT_BYTES
        rest = self.gateway.random(CHALLENGE_BYTES - _COUNT_BYTES)
        return replace(state, challenge=count.to_bytes(_COUNT_BYTES, "big") + rest)


def _ended(state: State, outcome: str) -> Step:
    if not (command := state.sent):
        return Step(state)
    return Step(replace(state, sent=None), (Event(outcome, command.text, command.number),))
