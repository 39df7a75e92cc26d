"""The cases that a ring's kernels are tried on: random, extreme and invalid ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from codegen.schemes.ring.interface import value_bytes
from codegen.schemes.ring.model import from_signed
from codegen.verify.aligned import aligned
from codegen.verify.cases import INTO, Case, Values, shapes
from codegen.verify.effort import Effort
from codegen.verify.patterns import extremes
from codegen.verify.session import Session
from rlwe_ref import NttPoly, Poly, Ring
from rlwe_ref.ntt import transform_of

_ALIGNMENTS = 16  # a coefficient's place within bytes, blocks and packed groups repeats after this


def aimed_count(session: Session) -> int:
    """The plan has proven the ranges of what was generated, so only an edit gets a long search."""
    is_long = session.is_edited or session.effort is Effort.EXHAUSTIVE
    return session.effort.count(16, 512) if is_long else session.effort.count(1, 24)


@dataclass(frozen=True)
class Inputs:
    session: Session
    ring: Ring
    small: int | None

    def case(self, function: str, **chosen: Sequence[int]) -> Case:
        """Returns a valid call, with random inputs apart from those that are chosen."""
        random = self.session.random
        inputs = {
            name: random.choices(range(low, high + 1), k=length)
            for name, (length, low, high) in self._limits(function).items()
        }
        drawn = {name: self._stored(name, v) for name, v in (inputs | chosen).items()}
        return self.session.case(function, **drawn)

    def valid(self, function: str, count: int) -> Iterator[Case]:
        """Yields random inputs, in turn with inputs that are all at their limits."""
        limits = self._limits(function)
        patterns = {
            name: extremes(self.session.random, *limits[name]) for name in limits if name != INTO
        }
        for index in range(count):
            chosen = {name: next(values) for name, values in patterns.items() if index % 2}
            if INTO in limits:
                ways = limits[INTO][2] + 1
                chosen[INTO] = ((index + index // ways) % ways,)
            yield self.case(function, **chosen)

    def edges(self, function: str, count: int) -> Iterator[Case]:
        """Yields the largest operands against each other, and against any."""
        q, limits = self.ring.q, self._limits(function)
        near = (0, 1, 255, 256, q // 2, q // 2 + 1, (q - 1) // 2, (q - 1 & ~255) - 1, 65535, 65536)
        names = [name for name in limits if limits[name][0] == self.ring.n and name != "r"]
        for index in range(count):
            chosen = {}
            for name in names if index % 3 == 2 else [names[index % len(names)]]:
                length, low, high = limits[name]
                tried = (*near, *range(q - 8, q + 2), low, high, -1, -q, 1 - q, high // q * q - 1)
                edges = [value for value in tried if low <= value <= high]
                chosen[name] = self.session.random.choices(edges, k=length)
            yield self.case(function, **chosen)

    def extreme_results(self, function: str, count: int) -> Iterator[Case]:
        """Yields inputs whose result is all 0, 1 and q − 1, where a last reduction shows."""
        ring = self.ring
        for _ in range(count):
            result = self.session.random.choices((0, 1, ring.q - 1), k=ring.n)
            a = NttPoly(ring, result).intt() if function == "ntt" else Poly(ring, result).ntt()
            yield self.case(function, a=tuple(a))

    def aimed(self, function: str, count: int) -> Iterator[Case]:
        return (self.session.case(function, a=a) for a in self.aimed_values(function, count))

    def aimed_values(self, function: str, count: int) -> Iterator[Values]:
        """Yields inputs of a transform that drive its unreduced sums to their limits."""
        inverse, random = function == "intt", self.session.random
        for vector in islice(aligned(transform_of(self.ring), random, inverse=inverse), count):
            yield tuple(vector.tolist())

    def invalid(self, function: str) -> Iterator[Case]:
        """Yields a bad value in one place after another, where the function has any."""
        name, bad = self._bad_values(function)
        length, low, high = self._limits(function)[name]
        for position in self._positions() if bad else ():
            values = self.session.random.choices(range(low, high + 1), k=length)
            values[position] = self.session.random.choice(bad)
            yield self.case(function, **{name: values})
        if bad:  # two of them must not cancel
            values = self.session.random.choices(range(low, high + 1), k=length - 2)
            yield self.case(function, **{name: [bad[0], *values, bad[0]]})

    def _bad_values(self, function: str) -> tuple[str, Sequence[int]]:
        if function == "poly_mul_small":
            beyond = (self.small or 0) + 1
            return "s", [v for v in (beyond, -beyond, 127, -128) if beyond <= abs(v) and v < 128]
        if function == "pointwise_invert":
            return "a", (0,)
        q, top = self.ring.q, (1 << self.ring.bits) - 1
        return "in", (q, q, top, self.session.random.randint(q, top)) if q <= top else ()

    def _positions(self) -> Sequence[int]:
        n, random, effort = self.ring.n, self.session.random, self.session.effort
        if effort is not Effort.NORMAL:
            return range(n) if effort is Effort.EXHAUSTIVE else [random.choice((0, n - 1))]
        each = (random.randrange(i, n, _ALIGNMENTS) for i in range(min(n, _ALIGNMENTS)))
        return sorted({0, n - 1, *each})

    def _limits(self, function: str) -> dict[str, tuple[int, int, int]]:
        """Gives each input's length, and its least and greatest valid value."""
        n, half, small = self.ring.n, 1 << 8 * value_bytes(self.ring) - 1, self.small or 0
        own = {
            "values": (n, -half, half - 1),
            "s": (n, -small, small),
            "in": (n, 0, self.ring.q - 1),
        }
        if function == "pointwise_invert":
            own["a"] = (n, 1, self.ring.q - 1)
        return {
            name: own.get(name, (length or 0, 0, limit - 1))
            for name, (length, limit, _) in shapes(self.session.scheme, function).items()
        }

    def _stored(self, name: str, values: Sequence[int]) -> Values:
        size = {"values": value_bytes(self.ring), "s": 1}.get(name)
        return tuple(from_signed(values, size) if size else values)
