"""The cases that `verify` tries: seeded ones, extreme ones, and invalid ones."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, product

from codegen.verify import walks
from codegen.verify.cases import ALIASES, Case, Shape, Values, shapes, streams_read
from codegen.verify.effort import Effort
from rlwe_ref import Gaussian, NttPoly, Params, Poly
from rlwe_ref.packing import unpack
from rlwe_ref.scheme import noise_centre

_POLYNOMIALS = ("a", "b", "pk", "sk", "ct")
_ALIGNMENTS = 16  # a coefficient's place within bytes, blocks and packed groups repeats after this


class Inputs:
    """Every case gets its own junk. The same name always gives the same cases."""

    def __init__(self, params: Params, effort: Effort, name: str) -> None:
        self.params, self.effort, self.random = params, effort, random.Random(name)

    def uniform(self, length: int, limit: int) -> Values:
        return tuple(self.random.choices(range(limit), k=length))

    def case(self, function: str, **chosen: Values) -> Case:
        """A valid call, with random inputs apart from those that are chosen."""
        inputs = {
            name: self.uniform(*shape) for name, shape in self._valid_shapes(function).items()
        }
        usual = {"status": (0,), "stream": (self.random.randint(1, 5),)}
        inputs |= {name: value for name, value in usual.items() if name in inputs}
        return Case(function, inputs | chosen, junk=self.random.randrange(1, 1 << 32))

    def extremes(self, length: int, low: int, high: int) -> Iterator[Values]:
        """Patterns of two values, which line up with the butterflies of each layer in turn."""
        yield (high,) * length
        yield tuple(self.random.choices((low, high), k=length))
        yield (low,) * length
        for bit in self.random.sample(range(length.bit_length() - 1), length.bit_length() - 1):
            yield tuple(high if i >> bit & 1 else low for i in range(length))
            yield tuple(low if i >> bit & 1 else high for i in range(length))
        while True:
            yield tuple(self.random.choices((low, high), k=length))

    def valid(self, function: str, count: int) -> Iterator[Case]:
        """Random inputs, in turn with inputs that are all at their limits."""
        patterns = {
            name: self.extremes(length, 0, limit - 1)
            for name, (length, limit) in self._valid_shapes(function).items()
            if name in (*_POLYNOMIALS, "seed", "msg")
        }
        for index in range(count):
            chosen = {name: next(values) for name, values in patterns.items() if index % 2}
            if "pk" in chosen:  # a key of equal bytes would be refused
                chosen["pk"] = (1, *chosen["pk"][1:])
            if function == "pointwise":
                chosen["into"] = ((index + index // len(ALIASES)) % len(ALIASES),)
            yield self.case(function, **chosen)

    def _valid_shapes(self, function: str) -> dict[str, Shape]:
        return {
            name: Shape(length, min(limit, self.params.q) if name in _POLYNOMIALS else limit)
            for name, (length, limit) in shapes(self.params, function).items()
        }

    def extreme_results(self, function: str, count: int) -> Iterator[Case]:
        """Inputs whose transform is all 0, 1 and q − 1, where a last reduction shows."""
        params = self.params
        for _ in range(count):
            result = self.random.choices((0, 1, params.q - 1), k=params.n)
            a = NttPoly(params, result).intt() if function == "ntt" else Poly(params, result).ntt()
            yield self.case(function, a=tuple(a))

    def products(self, count: int) -> Iterator[Case]:
        """The largest factors against each other, and against any."""
        n, q = self.params.n, self.params.q
        edges = [v for v in (0, 1, 255, 256, q // 2, q // 2 + 1, (q - 1 & ~255) - 1) if 0 <= v < q]
        edges += range(q - 8, q)
        for index in range(count):
            a, b = (tuple(self.random.choices(edges, k=n)) for _ in "ab")
            yield self.case("pointwise", **({"a": a}, {"b": b}, {"a": a, "b": b})[index % 3])

    def thresholds(self, function: str, count: int) -> Iterator[Case]:
        """Ciphertexts whose noise lies on either side of a threshold, and then takes any value.

        Decoding hides a small error in the arithmetic, except there.
        """
        params, q = self.params, self.params.q
        edges = (q // 4, q // 4 + 1, q - q // 4 - 1, q - q // 4)
        everything = cycle(self.random.sample(range(q), q))
        centres = Poly(params, (noise_centre(params, k) for k in range(params.n)))
        for index, case in enumerate(self.valid(function, count)):
            near = self.random.choices(edges, k=params.n)
            x = centres + Poly(params, near if index % 3 < 2 else islice(everything, params.n))
            c1, sk = NttPoly(params, case.inputs["ct"][: params.n]), case.inputs["sk"]
            c2 = x.ntt() - c1 * NttPoly(params, sk)
            yield case.having({"ct": (*c1, *c2)})

    def failed_randomness(self) -> Iterator[Case]:
        statuses = (0xFFFF, 1, 0x100)[: self.effort.count(1, 3)]
        for function, status in product(("keypair", "encrypt", "encrypt_P"), statuses):
            yield self.case(function, status=(status,))

    def blank_keys(self) -> Iterator[Case]:
        """Public keys of equal bytes, and keys that differ from one in a single byte."""
        size = self.params.public_key_bytes
        for function in ("encrypt_derand", "encrypt_derand_P"):
            keys = [bytes([byte]) * size for byte in (0x00, 0xFF, 0x01)]
            places = (size - 1, 0, size - 2, 1, size // 2)[: self.effort.count(1, 5)]
            keys += [bytes(at) + b"\1" + bytes(size - 1 - at) for at in places]
            for key in keys:
                yield self.case(function, pk=tuple(unpack(key, self.params.bits)))

    def out_of_range(self) -> Iterator[Case]:
        """One coefficient of q or more in a key, in either half of a ciphertext, or in both."""
        n, q, top = self.params.n, self.params.q, (1 << self.params.bits) - 1
        if q > top:
            return
        places = [("encrypt_derand", "pk", 0), ("decrypt", "ct", 0), ("decrypt", "ct", n)]
        if not self.params.is_binary:
            places.append(("decrypt", "sk", 0))
        for (function, name, start), where in product(places, ("", "_P")):
            for position in self._positions():
                value = self.random.choice((q, q, top, self.random.randint(q, top)))
                yield _with_value(self.case(function + where), name, start + position, value)
        for function in ("decrypt", "decrypt_P") if not self.params.is_binary else ():
            for key_at, ct_at in ((0, 2 * n - 1), (n - 1, 0)):
                yield _with_value(_with_value(self.case(function), "sk", key_at, q), "ct", ct_at, q)

    def _positions(self) -> Sequence[int]:
        n = self.params.n
        if self.effort is not Effort.NORMAL:
            return (
                range(n) if self.effort is Effort.EXHAUSTIVE else [self.random.choice((0, n - 1))]
            )
        each = (self.random.randrange(i, n, _ALIGNMENTS) for i in range(min(n, _ALIGNMENTS)))
        return sorted({0, n - 1, *each})

    def extreme_noise(self, function: str, count: int) -> Iterator[Case]:
        """Streams whose every sample is as large as the sampler can make it."""
        noise = self.params.noise
        patterns = self.extremes(self.params.n, *walks.extreme_samples(noise))
        for case in self.valid(function, count):
            streams = {f"stream{s:d}": next(patterns) for s in streams_read(case)}
            yield case.having({s: tuple(walks.stream_giving(noise, v)) for s, v in streams.items()})

    def walks_to(self, function: str, ends: Sequence[walks.End]) -> Iterator[Case]:
        """Streams that take Knuth-Yao to each of these ends, in random order."""
        noise, n = self.params.noise, self.params.n
        assert isinstance(noise, Gaussian)
        left = self.random.sample(ends, len(ends))
        while left:
            case = self.case(function)
            for stream in streams_read(case):
                batch, left = left[:n], left[n:]
                signs, spare = self.random.randbytes(n), self.random.getrandbits(8)
                forced = walks.stream_through(noise, batch, signs, spare)
                case = case.having({f"stream{stream:d}": tuple(forced)})
            yield case

    def table_entries(self) -> Iterator[Case]:
        """Streams that read every entry of both look-up tables."""
        noise = self.params.noise
        assert isinstance(noise, Gaussian)
        entries = walks.table_entries(noise)
        for start in range(0, len(entries), self.params.n):
            batch = entries[start : start + self.params.n]
            stream = walks.with_signs(batch, self.random.randbytes(self.params.n))
            yield self.case("sample", stream=(1,), stream1=tuple(stream))


def _with_value(case: Case, name: str, index: int, value: int) -> Case:
    values = case.inputs[name]
    return case.having({name: (*values[:index], value, *values[index + 1 :])})
