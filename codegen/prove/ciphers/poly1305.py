"""Proves that three linked functions are Poly1305 (RFC 8439, section 2.5), by induction.

The state holds an accumulator h as *limbs*, each of which has a weight and a bound. `start` makes h
zero. From any h within the bounds, `absorb` of one block gives (h + block) r modulo p, again within
the bounds, and `finish` gives (h mod p) + s. A longer or shorter string is shown to give the very
same terms as its blocks do one by one.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from codegen.kernels.poly1305 import ShortLimbs, StateLayout, WordLimbs
from codegen.profiles import Profile
from codegen.prove.arithmetic.bench import Bench, Claim
from codegen.prove.ciphers.running import Runner
from codegen.prove.findings import Inputs, NotCovered, NotProven
from codegen.prove.symbolic.semantics import Op
from codegen.prove.symbolic.terms import Terms
from codegen.prove.symbolic.values import Step, Value
from codegen.prove.wide import Form, Wide, number, require_multiple, require_within
from codegen.sim import In, InOut, Library, Out, SimulationError

# The standard's numbers stand here a second time, so that a mistake in the plan is not proven too.
_PRIME, _BLOCK_BYTES = 2**130 - 5, 16
_CLAMP = 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF.to_bytes(_BLOCK_BYTES, "little")
_BLOCKS = 1 << 8 * _BLOCK_BYTES  # how many there are
# A block of each length, a second block, and a count whose low byte passes through zero.
_SHORT_LENGTHS, _LONG_LENGTH = range(_BLOCK_BYTES + 2), 256 + _BLOCK_BYTES
_TRIES = 200  # for a failing input


class Limb(NamedTuple):
    offset: int
    size: int
    shift: int  # its weight is 2 to this power
    most: int

    @property
    def top(self) -> int:
        """The most that the limb's last byte may hold. The proof lets the others hold anything."""
        return self.most >> 8 * (self.size - 1)


@dataclass(frozen=True)
class Layout:
    """In the C type `poly1305`, what is neither a limb nor scratch comes from r and must stay."""

    size: int
    limbs: tuple[Limb, ...]
    scratch: range = range(0)

    def accumulator(self, mac: Sequence[Value]) -> Form:
        """Gives h. Raises NotProven unless every limb is within its bound."""
        total = Form.of(0)
        for index, limb in enumerate(self.limbs):
            held = mac[limb.offset : limb.offset + limb.size]
            require_within(number(held[-1:]), 0, limb.top, f"the top byte of limb {index}")
            total += number(held) << limb.shift
        return total

    def with_any_accumulator(self, mac: Sequence[Value], wide: Wide) -> list[Value]:
        changed = [wide.junk(8) if i in self.scratch else byte for i, byte in enumerate(mac)]
        for limb in self.limbs:
            changed[limb.offset : limb.offset + limb.size] = wide.inputs(limb.size, limb.top)
        return changed

    def lasting(self, mac: Sequence[Value]) -> list[Value]:
        return [byte for i, byte in enumerate(mac) if i not in self.scratch]

    def key(self, mac: Sequence[Value]) -> list[Value]:
        of_h = {limb.offset + i for limb in self.limbs for i in range(limb.size)}
        return [byte for i, byte in enumerate(mac) if i not in of_h and i not in self.scratch]


def _assembly_layout() -> Layout:
    plan = WordLimbs()
    scratch = range(plan.offsets["SUM"], plan.offsets["SUM"] + plan.fields["SUM"])
    product = plan.offsets["PRODUCT"]
    limbs = Limb(product, 16, 0, 2**128 - 1), Limb(product + 16, 4, 128, plan.most_top)
    return Layout(StateLayout().assembly_bytes, limbs, scratch)


def _portable_layout() -> Layout:
    """A word for what lies above the limbs comes first, then r's limbs, and then h's."""
    bits, count = ShortLimbs.bits, ShortLimbs.count
    overflow = Limb(0, 4, bits * count, 2 ** (32 - bits) - 1)
    first = overflow.size + 2 * count
    limbs = (Limb(first + 2 * i, 2, bits * i, 2**bits - 1) for i in range(count))
    return Layout(StateLayout().size(Profile.PORTABLE), (*limbs, overflow))


@dataclass(frozen=True)
class _MacClaim(ABC):
    is_assembly: bool

    @property
    def layout(self) -> Layout:
        return _assembly_layout() if self.is_assembly else _portable_layout()

    def check(self, bench: Bench) -> None:
        wide = Wide()
        runner, r = Runner(bench, wide, self.is_assembly), wide.inputs(_BLOCK_BYTES)
        buffers = {"mac": [wide.junk(8) for _ in range(self.layout.size)], "r": r}
        try:
            self._prove(bench, wide, r, runner.output("poly1305_start", buffers, "mac", "r"))
        except NotProven as reason:
            reason.failing_input = self.failing_input(bench.library)
            raise

    def failing_input(self, library: Library) -> Inputs | None:
        """Searches the simulator for a tag that is wrong."""
        for key, message in _hard_inputs():
            r, s = In(key[:_BLOCK_BYTES]), In(key[_BLOCK_BYTES:])
            try:
                (mac,) = library.call("poly1305_start", Out(self.layout.size), r).outputs
                (mac,) = library.call(
                    "poly1305_absorb", InOut(mac), In(message), len(message)
                ).outputs
                tag = library.call("poly1305_finish", Out(_BLOCK_BYTES), InOut(mac), s).outputs[0]
            except SimulationError:
                tag = None
            if tag != standard_tag(key, message):
                return {"key": key, "message": message}
        return None

    @abstractmethod
    def _prove(self, bench: Bench, wide: Wide, r: list[Value], started: list[Value]) -> None: ...


class _Start(_MacClaim):
    subject = "poly1305_start"
    statement = "h = 0"

    def _prove(self, bench: Bench, wide: Wide, r: list[Value], started: list[Value]) -> None:
        require_multiple(self.layout.accumulator(started), _PRIME, "h does not start as zero")


class _Absorb(_MacClaim):
    subject = "poly1305_absorb"
    statement = (
        "h = (h + block) r modulo 2^130 - 5 for each block, of up to "
        f"{_SHORT_LENGTHS[-1]} bytes or of {_LONG_LENGTH}"
    )

    def _prove(self, bench: Bench, wide: Wide, r: list[Value], started: list[Value]) -> None:
        if not bench.program.device.has_multiplier:  # bit by bit, the intervals grow too wide
            raise NotCovered(f"{self.subject}, on a core without a multiplier")
        layout, block = self.layout, wide.inputs(_BLOCK_BYTES)
        before = layout.with_any_accumulator(started, wide)
        after = self._absorbed(Runner(bench, wide, self.is_assembly), before, block)
        if layout.key(after) != layout.key(before):
            raise NotProven("it changes what it keeps of r")
        masks = zip(r, _CLAMP, strict=True)
        clamped = [wide.output(Step(Op.AND, byte, mask, 0, 0), "result") for byte, mask in masks]
        wanted = (layout.accumulator(before) + number([*block, 1])) * number(clamped)
        require_multiple(layout.accumulator(after) - wanted, _PRIME, "h is not (h + block) r")
        self._prove_lengths(bench)

    def _prove_lengths(self, bench: Bench) -> None:
        terms = Terms()
        runner, first = Runner(bench, terms, self.is_assembly), terms.inputs(self.layout.size)
        message = terms.inputs(_LONG_LENGTH)
        after_blocks = [first]  # the state after each number of whole blocks
        for start in range(0, len(message) - _BLOCK_BYTES + 1, _BLOCK_BYTES):
            block = message[start : start + _BLOCK_BYTES]
            after_blocks.append(self._absorbed(runner, after_blocks[-1], block))
        for length in (*_SHORT_LENGTHS, _LONG_LENGTH):
            whole, rest = divmod(length, _BLOCK_BYTES)
            wanted = after_blocks[whole]
            if rest:
                last = [*message[length - rest : length], *bytes(_BLOCK_BYTES - rest)]
                wanted = self._absorbed(runner, wanted, last)
            at_once = self._absorbed(runner, first, message[:length])
            if self.layout.lasting(at_once) != self.layout.lasting(wanted):
                raise NotProven(f"{length} bytes do not count as their blocks, filled with zeros")

    def _absorbed(self, runner: Runner, mac: list[Value], message: list[Value]) -> list[Value]:
        buffers = {"mac": mac, "bytes": message}
        return runner.output(self.subject, buffers, "mac", "bytes", len(message))


class _Finish(_MacClaim):
    subject = "poly1305_finish"
    statement = "(h mod 2^130 - 5) + s, in 128 bits"

    def _prove(self, bench: Bench, wide: Wide, r: list[Value], started: list[Value]) -> None:
        mac, s = self.layout.with_any_accumulator(started, wide), wide.inputs(_BLOCK_BYTES)
        wanted = self.layout.accumulator(mac).divided(_PRIME)[1] + number(s)
        buffers = {"tag": [wide.junk(8) for _ in s], "mac": mac, "s": s}
        runner = Runner(bench, wide, self.is_assembly)
        for output in ("tag", "s"):
            tag = number(runner.output(self.subject, buffers, output, "mac", "s"))
            require_multiple(tag - wanted, _BLOCKS, "the tag is not (h mod p) + s")


def mac_claims(is_assembly: bool) -> list[Claim]:
    return [_Start(is_assembly), _Absorb(is_assembly), _Finish(is_assembly)]


def standard_tag(key: bytes, message: bytes) -> bytes:
    """Gives the tag of a message whose last block is filled with zeros."""
    r, s, clamp = (int.from_bytes(x, "little") for x in (key[:16], key[16:], _CLAMP))
    h = 0
    for start in range(0, len(message), _BLOCK_BYTES):
        block = int.from_bytes(message[start : start + _BLOCK_BYTES], "little")
        h = (h + block + _BLOCKS) * (r & clamp) % _PRIME
    return ((h + s) % _BLOCKS).to_bytes(_BLOCK_BYTES, "little")


def _hard_inputs() -> Iterator[tuple[bytes, bytes]]:
    """Yields hard keys and messages: r = 1 lets two blocks end near p, and 0xff makes carries."""
    for below in range(8):
        last = (2**128 - 1 - below).to_bytes(_BLOCK_BYTES, "little")
        yield b"\x01".ljust(2 * _BLOCK_BYTES, b"\0"), b"\xff" * _BLOCK_BYTES + last
    source = random.Random(0)
    for index in range(_TRIES):
        size = 2 * _BLOCK_BYTES + (_LONG_LENGTH if index == _TRIES - 1 else 1 + index % 48)
        drawn = bytes(source.choice((0xFF, source.randrange(256))) for _ in range(size))
        yield drawn[: 2 * _BLOCK_BYTES], drawn[2 * _BLOCK_BYTES :]
