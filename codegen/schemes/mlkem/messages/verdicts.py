"""These claims tell `prove` what `seal` and `open` must compute and decide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import z3

from codegen.interface import Result
from codegen.kernels import chacha20
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.semantics import Op
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.comparisons import Comparison
from codegen.prove.verdicts.oracle import Oracle
from codegen.prove.verdicts.paths import Path, PathMachine, on_every_path
from codegen.prove.verdicts.stand_ins import Bytes, Ciphers, padded
from codegen.schemes.mlkem.messages.context import CONTEXT_BYTES, OFFSETS, State
from rlwe_ref.hpke.schedule import TAG_BYTES

_NUMBER_BYTES = OFFSETS["STATE"] - OFFSETS["NEXT"]
_COUNTER_BYTES, _LENGTH_BYTES = 4, 8  # RFC 8439, sections 2.3 and 2.8


class Shape(NamedTuple):
    """It is the public part of a call, which a proof has to fix."""

    text: int  # bytes, without the tag. Below zero, an input of `open` is shorter than a tag
    aad: int
    in_place: bool = False

    def __str__(self) -> str:
        return f"a message of {self.text} bytes and {self.aad} of aad{', in place' * self.in_place}"


# They end before, at and after the end of a block, and one has lengths of more than a byte.
_SHAPES = (Shape(0, 0), Shape(1, 15), Shape(64, 16), Shape(65, 1, in_place=True), Shape(271, 513))
_TRUNCATED = Shape(-1, 0)
LENGTHS = ", ".join(f"{shape.text}/{shape.aad}" for shape in _SHAPES)


class _Message:
    """It holds one call's buffers, and defines ChaCha20-Poly1305 on them as RFC 8439 does."""

    def __init__(self, bench: Bench, path: Path, shape: Shape, taken: int, given: int, mac: int):
        sizes = {"context": CONTEXT_BYTES, "number": _NUMBER_BYTES, "aad": shape.aad}
        sizes |= {"in": max(taken, given)} if shape.in_place else {"in": taken, "out": given}
        buffers = {name: path.terms.inputs(size) for name, size in sizes.items()}
        self.machine = PathMachine(bench.program, path, buffers)
        self.machine.on_tick = bench.on_tick
        self.context, self.input = list(buffers["context"]), buffers["in"][:taken]
        self.out = Address("in" if shape.in_place else "out", 0)
        self._aad, self._given = list(buffers["aad"]), given
        self._ciphers = Ciphers(self.machine, Oracle(path), mac)

    @property
    def output(self) -> list[Value]:
        return self.machine.buffers[self.out.base][: self._given]

    @property
    def next(self) -> list[Value]:
        return self.context[OFFSETS["NEXT"] : OFFSETS["STATE"]]

    def is_in(self, state: State) -> Formula:
        return self.machine.path.vector(self.context[OFFSETS["STATE"]]) == int(state)

    def converted(self, text: Bytes, number: Bytes) -> list[Value]:
        stream = (byte for counter in count(1) for byte in self._block(counter, number))
        return [self.machine.result(Op.EOR, a, b) for a, b in zip(text, stream, strict=False)]

    def tag(self, ciphertext: Bytes, number: Bytes) -> list[Value]:
        key = self._block(0, number)
        lengths = (len(x).to_bytes(_LENGTH_BYTES, "little") for x in (self._aad, ciphertext))
        blocks = [*padded(self._aad), *padded(ciphertext), *b"".join(lengths)]
        return self._ciphers.tag(key[:TAG_BYTES], key[TAG_BYTES : 2 * TAG_BYTES], blocks)

    def check_context(self, succeeds: Formula, number: Bytes) -> None:
        """After a success it has moved past the number. After an error nothing is left."""
        path, after = self.machine.path, self.machine.buffers["context"]
        keys, at = OFFSETS["NEXT"], OFFSETS["STATE"]
        following = path.number(number) + 1
        state = path.vector(self.context[at])
        is_wrong = z3.Or(
            path.differ(after[:keys], self.context[:keys]),
            path.number(after[keys:at]) != following,
            path.vector(after[at]) != z3.If(following == 0, state + int(State.USED_UP), state),
        )
        path.refute("the context does not move on to the next number", succeeds, is_wrong)
        fails = z3.Not(succeeds)
        path.refute("an error changes the context", fails, path.differ(after, self.context))
        is_left = path.differ(self.output, bytes(self._given))
        path.refute("an error leaves the output unzeroed", fails, is_left)

    def _block(self, counter: int, number: Bytes) -> list[Value]:
        """The nonce is the base nonce XOR the number, big-endian (RFC 9180, section 5.2)."""
        key, base = (
            self.context[: chacha20.KEY_BYTES],
            self.context[chacha20.KEY_BYTES : OFFSETS["NEXT"]],
        )
        sequence = [*bytes(len(base) - len(number)), *reversed(number)]
        nonce = [self.machine.result(Op.EOR, a, b) for a, b in zip(base, sequence, strict=True)]
        return self._ciphers.block(key, [*counter.to_bytes(_COUNTER_BYTES, "little"), *nonce])


@dataclass(frozen=True)
class _MessageClaim(ABC):
    mac_bytes: int
    shapes: Sequence[Shape]

    def check(self, bench: Bench) -> None:
        for shape in self.shapes:
            try:
                on_every_path(partial(self._check_path, bench, shape))
            except NotProven as reason:
                detail = f"{reason}, for {shape}"
                raise NotProven(detail, reason.address, reason.failing_input) from None

    @abstractmethod
    def _check_path(self, bench: Bench, shape: Shape, path: Path) -> None: ...


class _Sealing(_MessageClaim):
    subject = "seal"
    statement = "ChaCha20-Poly1305 under the next number, which it uses up"

    def _check_path(self, bench: Bench, shape: Shape, path: Path) -> None:
        message = _Message(bench, path, shape, shape.text, shape.text + TAG_BYTES, self.mac_bytes)
        machine, number = message.machine, message.next
        given, context, taken, aad = (Address(a, 0) for a in ("number", "context", "in", "aad"))
        arguments = (message.out, given, context, taken, shape.text, aad, shape.aad)
        machine.call(bench.program.entry(self.subject), *arguments)
        succeeds = z3.Not(machine.returns_other_than(Result.OK))
        is_wrong = succeeds != message.is_in(State.SENDING)
        path.refute("it does not succeed exactly for a sender with a number left", is_wrong)
        message.check_context(succeeds, number)
        if path.example(succeeds):
            text = message.converted(message.input, number)
            sealed = [*text, *message.tag(text, number)]
            path.refute(
                "its output is not the standard's", succeeds, path.differ(message.output, sealed)
            )
            is_wrong = path.differ(machine.buffers["number"], number)
            path.refute("it gives another number than it used", succeeds, is_wrong)


class _Opening(_MessageClaim):
    subject = "open"
    statement = "accepts and decrypts a message exactly if its number is new and its tag is right"

    def _check_path(self, bench: Bench, shape: Shape, path: Path) -> None:
        length = shape.text + TAG_BYTES
        message = _Message(bench, path, shape, length, max(shape.text, 0), self.mac_bytes)
        machine, number = message.machine, path.terms.inputs(_NUMBER_BYTES)
        context, taken, aad = (Address(name, 0) for name in ("context", "in", "aad"))
        arguments = (message.out, context, number, taken, length, aad, shape.aad)
        machine.call(bench.program.entry(self.subject), *arguments)
        succeeds = z3.Not(machine.returns_other_than(Result.OK))
        if shape.text < 0:
            path.refute("it accepts an input that is shorter than a tag", succeeds)
        else:
            self._check_verdict(message, number, succeeds)
        message.check_context(succeeds, number)

    def _check_verdict(self, message: _Message, number: Bytes, succeeds: Formula) -> None:
        path = message.machine.path
        is_new = z3.UGE(path.number(number), path.number(message.next))
        is_due = z3.And(message.is_in(State.RECEIVING), is_new)
        path.refute("it accepts a number that the receiver is past", succeeds, z3.Not(is_due))
        text, theirs = message.input[:-TAG_BYTES], message.input[-TAG_BYTES:]
        tags = Comparison(
            path, "the standard's tag", "the message's", message.tag(text, number), theirs
        )
        tags.refute_if_different("it accepts", succeeds)
        tags.refute_if_equal("it refuses", is_due, z3.Not(succeeds))
        if path.example(succeeds):
            is_wrong = path.differ(message.output, message.converted(text, number))
            path.refute("its output is not the standard's", succeeds, is_wrong)


def message_claims(mac_bytes: int) -> list[_Sealing | _Opening]:
    return [_Sealing(mac_bytes, _SHAPES), _Opening(mac_bytes, (*_SHAPES, _TRUNCATED))]
