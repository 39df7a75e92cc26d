"""Calls of HPKE's functions: ordinary ones, and those at each edge."""

from collections.abc import Iterator
from dataclasses import dataclass

from codegen.schemes.mlkem.messages.context import CONTEXT_BYTES, NUMBERS, Context, State
from codegen.verify.cases import INTO, NULL, Case
from codegen.verify.differences import cancelling, flipped
from codegen.verify.session import Session
from rlwe_ref.hpke import schedule
from rlwe_ref.hpke.schedule import EXPORTER_BYTES, SALT_BYTES, SHORTEST_PSK, TAG_BYTES, Keys
from rlwe_ref.mlkem import KemParams

STARTS = ("sender_start", "receiver_start")
REPLY_STARTS = ("reply_sender_start_derand", "reply_receiver_start")
LAST_NUMBER = NUMBERS - 1


@dataclass(frozen=True)
class Cases:
    session: Session

    def drawn(self, length: int) -> bytes:
        return self.session.random.randbytes(length)

    def keys(self) -> Keys:
        return Keys(self.drawn(schedule.KEY_BYTES), self.drawn(schedule.NONCE_BYTES))

    def start(self, function: str, **lengths: int) -> Case:
        """Returns a call of the function with options of these lengths."""
        options = {name: self.drawn(length) for name, length in lengths.items()}
        return self.session.case(function, ss=self.drawn(KemParams.shared_secret_bytes), **options)

    def reply_start(self, function: str) -> Case:
        exporter, salt = self.drawn(EXPORTER_BYTES), self.drawn(SALT_BYTES)
        return self.session.case(function, exporter=exporter, salt=salt)

    def export(self, length: int, context: int) -> Case:
        given = {"context": self.drawn(context)} if context else {}
        return self.session.case("export", len=length, exporter=self.drawn(EXPORTER_BYTES), **given)

    def message(self, length: int, aad: int = 0, number: int = 0) -> tuple[Case, Case]:
        return self.both_ends(self.keys(), number, self.drawn(length), self.drawn(aad))

    def both_ends(self, keys: Keys, number: int, message: bytes, aad: bytes) -> tuple[Case, Case]:
        """Returns the calls that seal a message and open it. What is empty is NULL."""
        given = {"aad": aad} if aad else {}
        sender, receiver = (
            Context(keys, role, number) for role in (State.SENDING, State.RECEIVING)
        )
        seal = self.session.case("seal", s=sender.pack(), **given)
        opening = self.session.case("open", r=receiver.pack(), number=number, **given)
        sealed = keys.seal(number, message, aad)
        return seal.having({"msg": message} if message else {}), opening.having({"in": sealed})

    def example(self, function: str) -> Case:
        some = self.session.random.randrange
        if function in STARTS:
            return self.start(function, info=some(1, 20), psk=SHORTEST_PSK, psk_id=some(1, 9))
        if function in REPLY_STARTS:
            return self.reply_start(function)
        if function == "export":
            return self.export(some(1, 65), some(1, 20))
        return self.message(some(1, 100), some(1, 40), some(NUMBERS))[function == "open"]

    def rare(self) -> Iterator[Case]:
        yield self.start("sender_start").having({NULL + "exporter": 1})
        yield self.start("receiver_start", info=100, psk=140, psk_id=3)  # several permutations
        yield self.export(140, 0)
        yield from self.message(0)
        yield from map(in_place, self.message(128, 16, LAST_NUMBER))

    def misused(self) -> Iterator[Case]:
        """Yields a call for each way to RLWE_ERR_USAGE."""
        for function in STARTS:
            yield self.start(function, psk=SHORTEST_PSK)
            yield self.start(function, psk=0)
            yield self.start(function, psk_id=1)
            yield self.start(function, psk=SHORTEST_PSK - 1, psk_id=1)
            yield self.start(function).having({"psk_len": SHORTEST_PSK})
            yield self.start(function, psk_id=1).having({"psk_len": SHORTEST_PSK})
            yield self.start(function, psk=SHORTEST_PSK).having({"psk_id_len": 1})
            yield self.start(function).having({"info_len": 1, NULL + "exporter": 1})
        yield self.export(8, 0).having({"context_len": 1})
        seal, opening = self.message(20)
        for case, name, other in ((seal, "s", opening.data("r")), (opening, "r", seal.data("s"))):
            yield case.having({"aad_len": 1})
            for context in (bytes(CONTEXT_BYTES), b"\xff" * CONTEXT_BYTES, other):
                yield case.having({name: context})
        yield seal.having({"s": Context.unpack(seal.data("s")).after(LAST_NUMBER).pack()})

    def with_secrets(self) -> Iterator[tuple[Case, str]]:
        """Yields each call with each input that must not be blank."""
        for function in STARTS:
            yield from ((self.example(function), name) for name in ("ss", "psk"))
        yield from ((self.example(f), "exporter") for f in ("export", *REPLY_STARTS))

    def forged(self, opening: Case, stride: int) -> Iterator[Case]:
        """Flips a bit in every `stride`th byte and the last, or two in the tag, or resizes."""
        for name in ("in", "aad"):
            data = opening.data(name)
            for at in sorted({*range(0, len(data), stride), len(data) - 1}):
                yield opening.having({name: flipped(data, at, bit=at % 8)})
            yield opening.having({name: data + b"\0"})
        for second in range(1 - TAG_BYTES, 0, stride):
            pairs = cancelling(opening.data("in"), -TAG_BYTES, second)
            yield from (opening.having({"in": altered}) for altered in pairs)
        for length in (0, TAG_BYTES - 1, TAG_BYTES, len(opening.data("in")) - 1):
            yield opening.having({"in": opening.data("in")[:length]})
        yield from (opening.having({"number": opening.number("number") + 256**i}) for i in range(4))

    def after(self, accepted: int, number: int) -> Case:
        """Returns an authentic message, at a receiver that has accepted another."""
        _, opening = self.message(5, 0, number)
        return opening.having({"r": Context.unpack(opening.data("r")).after(accepted).pack()})


def in_place(case: Case) -> Case:
    return case.having({INTO: 1})
