"""Calls the kernels by themselves, on inputs that no seed is known to give."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from codegen.kernels import keccak
from codegen.kernels.keccak.standard import LANE_BYTES, STATE_BYTES
from codegen.kernels.signature import ENTRY_BIAS, SignaturePlan
from codegen.kernels.wide import RADIX
from codegen.profiles import Profile
from codegen.schemes.mldsa.workspace import word_bytes
from codegen.sim import Byte, In, InOut, Out
from codegen.sim.arguments import Argument, Long
from codegen.verify.patterns import extremes
from codegen.verify.session import CheckFailed, Session
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.params import RING, D, N, Q, packed_bytes
from rlwe_ref.mldsa.rounding import decompose
from rlwe_ref.mldsa.sampling import ball_from, uniform_from
from rlwe_ref.ntt import Vector, transform_of
from rlwe_ref.packing import pack, unpack
from rlwe_ref.ring import Poly

_SHAKE128_RATE, _SHAKE256_RATE, _SHAKE_SUFFIX = 168, 136, 0x1F
_ENOUGH = 8 * _SHAKE128_RATE
_SIGN_BYTES = 8


@dataclass(frozen=True)
class Kernels:
    session: Session
    params: DsaParams

    def samplers(self) -> str:
        """Plants a block of output that is nearly all rejected, so that more blocks are needed."""
        edges = (Q - 1, Q, Q + 1, Q - 1 | 1 << 23, Q - 2, Q + 0xFF, Q - 0x100, 0, 0x7EFFFF)
        # The edges meet each place in three lanes, which `fast` takes at once where it can.
        for counts in ((1, 16, N - 17), (16, 8, 7, 9, N - 40)):
            sponge, stream = self._planted(_SHAKE128_RATE, pack(edges * 5, 24))
            found: list[int] = []
            for count in counts:
                sponge, values = self._call("sample_matrix", InOut(sponge), self._out(count), count)
                found += self._values(values)
            _require("sample_matrix", found, list(uniform_from(stream)))

        first = N - self.params.tau
        places = bytes([first + 1, first, first, first + 3, 0, 0, first + 1])
        sponge, stream = self._planted(
            _SHAKE256_RATE, self.session.random.randbytes(_SIGN_BYTES) + places
        )
        _, (negatives, *terms) = self._call(
            "sample_challenge", InOut(sponge), Out(1 + self.params.tau)
        )
        c = [0] * N
        for term, place in enumerate(terms):
            c[place] += -1 if term < negatives else 1
        _require("sample_challenge", c, ball_from(self.params, stream).centred())
        return "a matrix entry and a challenge that need one block of SHAKE more than usual"

    def rounding(self) -> str:
        params, random = self.params, self.session.random
        edges = [m * params.gamma2 + d for m in range(2 * params.high_values + 1) for d in (0, 1)]
        edges += [top << 16 | low for top in range(Q >> 16) for low in (0, 0xFFFF)]
        values = [value for value in edges if value < Q]
        values += random.choices(range(Q), k=-len(values) % N)
        for start in range(0, len(values), N):
            part = values[start : start + N]
            high, low = self._call("decompose", Out(N), InOut(self._words(part)))
            wanted = [(r1, r0 % Q) for r1, r0 in (decompose(params, r) for r in part)]
            _require("decompose", list(zip(high, self._values(low), strict=True)), wanted)
        bounds = (params.eta + 1, params.gamma2, params.gamma1 - params.beta)
        for bound, sign, short in ((b, s, d) for b in bounds for s in (1, -1) for d in (0, 1)):
            value = sign * (bound - short) % Q
            for run in map(self._words, ([0, value, 0], [value, 0, value])):  # two must not cancel
                result = self.session.library.call("exceeds", In(run), Long(bound), 3).result
                _require("exceeds", [result & 0xFF], [0 if short else 0xFF])
        return f"Decompose of {len(values)} values, with both sides of every step; and each bound"

    def products(self) -> str:
        params, random = self.params, self.session.random
        largest, ends = 1 << D - 1, [0, 1, 2, 3, N - 3, N - 2, N - 1]
        trials = [(0, [largest] * N), (params.tau, [largest] * N)]
        trials += [(params.tau // 2, random.choices(range(1 - largest, largest + 1), k=N))]
        for negatives, small in trials:
            places = ends + random.sample(range(4, N - 3), params.tau - len(ends))
            random.shuffle(places)
            signs = {place: -1 if i < negatives else 1 for i, place in enumerate(places)}
            wanted = Poly(RING, (signs.get(i, 0) for i in range(N))) * Poly(RING, small)
            entries = [
                ENTRY_BIAS + v for v in small + [-v for v in small[: SignaturePlan.block - 1]]
            ]
            table, c = (
                In(struct.pack(f"<{len(entries)}H", *entries)),
                In(bytes([negatives, *places])),
            )
            found: list[int] = []
            for first in range(0, N, SignaturePlan.group):
                out = self._out(SignaturePlan.group)
                found += self._values(
                    self._call("challenge_product", out, table, c, Byte(first))[0]
                )
            _require("challenge_product", found, list(wanted))
        return f"{len(trials)} products with a challenge, the largest of either sign among them"

    def transforms(self) -> str:
        transform, random = transform_of(RING), self.session.random
        trials = [random.choices(range(Q), k=N), *islice(extremes(random, N, 0, Q - 1), 3)]
        for values in map(np.array, trials):
            wanted = transform.forward(values)
            self._changes("forward", values, wanted)
            self._changes("inverse", values, transform.inverse(values) * RADIX)
            for depth in range(3):  # the whole, its halves and its quarters
                parts = zip(*(np.split(each, 1 << depth) for each in (values, wanted)), strict=True)
                for node, (part, result) in enumerate(parts, 1 << depth):
                    self._changes("ntt_below", part, result, Byte(node))
                values = transform.forward_layer(values, depth)
        return f"{len(trials)} polynomials, forward as a whole and in parts, and back"

    def runs(self) -> str:
        """A run of more than 256 values needs both bytes of its count."""
        random, unit, counts = self.session.random, pow(RADIX, -1, Q), (1, 8, N + 1)
        for count in counts:
            r, a, b = (np.array([Q - 1, *random.choices(range(Q), k=count - 1)]) for _ in range(3))
            first, second, factor = In(self._words(a)), In(self._words(b)), int(b[-1])
            self._changes("add_run", r, a + b, first, second, count)
            self._changes("add_products", r, r + a * b % Q * unit, first, second, count)
            self._changes("add_multiples", r, r + a * factor % Q * unit, first, Long(factor), count)
        return f"sums and products of runs of {', '.join(map(str, counts))} values"

    def fields(self) -> str:
        params, random = self.params, self.session.random
        packed = random.randbytes(packed_bytes(params.z_bits))
        (values,) = self._call("unpack_mask", self._out(N), In(packed), N)
        wanted = [(params.gamma1 - field) % Q for field in unpack(packed, params.z_bits)]
        _require("unpack_mask", self._values(values), wanted)
        for bits, bias in ((params.s_bits, params.eta), (params.t1_bits, 0), (D, 1 << D - 1)):
            packed, table = random.randbytes(packed_bytes(bits)), 2 * (N + SignaturePlan.block - 1)
            (entries,) = self._call("unpack_small", Out(table), In(packed), Byte(bits), bias)
            wanted = [ENTRY_BIAS + bias - field for field in unpack(packed, bits)]
            _require("unpack_small", unpack(entries[: 2 * N], 16), wanted)
        return "a mask, and each kind of small polynomial of a key"

    def _changes(self, name: str, given: Vector, wanted: Vector, *others: Argument) -> None:
        """Requires the values that a kernel leaves in its first argument, modulo q."""
        (words,) = self._call(name, InOut(self._words(given)), *others)
        _require(name, self._values(words), (wanted % Q).tolist())

    @property
    def _profile(self) -> Profile:
        """The profile whose code runs."""
        target = self.session.library.target
        return target.manifest.profile if target.runs_assembly else Profile.PORTABLE

    def _planted(self, rate: int, start: bytes) -> tuple[bytes, Iterator[int]]:
        """Returns a sponge that gives these bytes and then a block's 0xff, and its output."""
        size = keccak.sponge_bytes(self._profile, self.session.library.target.device)
        (empty,) = self._call("keccak_start", Out(size), Byte(rate))
        (sponge,) = self._call("keccak_finish", InOut(empty), Byte(_SHAKE_SUFFIX))
        sponge, _ = self._call("keccak_squeeze", InOut(sponge), Out(LANE_BYTES), LANE_BYTES)
        state = (bytes(LANE_BYTES) + start).ljust(STATE_BYTES, b"\xff")
        if self._profile.has_assembly:
            layout = keccak.layout(self._profile)
            sponge = sponge[: layout.state_offset] + layout.store(state)[layout.state_offset :]
        else:  # how the C lays its state out depends on the width of its words
            (filled,) = self._call("keccak_absorb", InOut(empty), In(state), rate)
            sponge = filled[:STATE_BYTES] + sponge[STATE_BYTES:]
        output = b""
        copy = sponge
        while len(output) < _ENOUGH:
            copy, block = self._call("keccak_squeeze", InOut(copy), Out(rate), rate)
            output += block
        _require("keccak_squeeze", output[: rate - LANE_BYTES], state[LANE_BYTES:rate])
        return sponge, iter(output)

    def _call(self, name: str, *arguments: Argument) -> tuple[bytes, ...]:
        return self.session.library.call(name, *arguments).outputs

    def _out(self, count: int) -> Out:
        return Out(count * word_bytes(self._profile))

    def _words(self, values: Iterable[int]) -> bytes:
        return pack(map(int, values), 8 * word_bytes(self._profile))

    def _values(self, words: bytes) -> list[int]:
        return unpack(words, 8 * word_bytes(self._profile))


def _require(name: str, found: Sequence[object], wanted: Sequence[object]) -> None:
    for index, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
        if ours != theirs:
            raise CheckFailed(f"{name} gives {ours} at index {index}, and the model {theirs}")
