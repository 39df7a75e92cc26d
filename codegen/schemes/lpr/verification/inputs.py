"""The cases that both papers' schemes are tried on: seeded, extreme and invalid ones."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice, product

from codegen.schemes.lpr.verification.model import streams_read
from codegen.schemes.lpr.verification.noises import further_bytes, steering_of
from codegen.verify.cases import Case, Values, shapes
from codegen.verify.effort import Effort
from codegen.verify.patterns import extremes
from codegen.verify.session import Session
from rlwe_ref import NttPoly, Params, Poly
from rlwe_ref.mistaken_keys import tells_keys_apart, text_bytes
from rlwe_ref.ntt import transform_of
from rlwe_ref.packing import unpack
from rlwe_ref.scheme import noise_centre
from rlwe_ref.streams import Stream

_POLYNOMIALS = ("a", "b", "pk", "sk", "ct")
_ALIGNMENTS = 16  # a coefficient's place within bytes, blocks and packed groups repeats after this
_DRAWS_FOR_A_SUM = 16


class Inputs:
    def __init__(self, session: Session) -> None:
        assert isinstance(session.scheme.params, Params)
        self.session, self.params = session, session.scheme.params
        self.effort, self.random = session.effort, session.random

    def uniform(self, length: int, limit: int) -> Values:
        return tuple(self.random.choices(range(limit), k=length))

    def case(self, function: str, **chosen: Values) -> Case:
        """Returns a valid call, with random inputs apart from those that are chosen."""
        inputs = {
            name: self.uniform(*shape) for name, shape in self._valid_shapes(function).items()
        }
        if "stream" in inputs:
            inputs["stream"] = (int(self.random.choice(list(Stream))),)
        return self.session.case(function, **(inputs | chosen))

    def extremes(self, length: int, low: int, high: int) -> Iterator[Values]:
        return extremes(self.random, length, low, high)

    def valid(self, function: str, count: int) -> Iterator[Case]:
        """Yields random inputs, in turn with inputs that are all at their limits."""
        limits = self._valid_shapes(function)
        patterns = {
            name: self.extremes(length, 0, limit - 1)
            for name, (length, limit) in limits.items()
            if name in (*_POLYNOMIALS, "seed", "msg")
        }
        for index in range(count):
            chosen = {name: next(values) for name, values in patterns.items() if index % 2}
            if "pk" in chosen:  # a key of equal bytes would be refused
                chosen["pk"] = (1, *chosen["pk"][1:])
            yield self.case(function, **chosen)

    def _valid_shapes(self, function: str) -> dict[str, tuple[int, int]]:
        return {
            name: (length or 0, min(limit, self.params.q) if name in _POLYNOMIALS else limit)
            for name, (length, limit, _) in shapes(self.session.scheme, function).items()
        }

    def thresholds(self, function: str, count: int) -> Iterator[Case]:
        """Yields ciphertexts whose noise lies on either side of a threshold, and then takes any
        value.

        Decoding hides a small error in the arithmetic, except there.
        """
        params, q = self.params, self.params.q
        edges = (q // 4, q // 4 + 1, q - q // 4 - 1, q - q // 4)
        everything = cycle(self.random.sample(range(q), min(q, 1 << 16)))
        centres = Poly(params, (noise_centre(params, k) for k in range(params.n)))
        for index, case in enumerate(self.valid(function, count)):
            near = self.random.choices(edges, k=params.n)
            x = centres + Poly(params, near if index % 3 < 2 else islice(everything, params.n))
            c1, sk = NttPoly(params, case.inputs["ct"][: params.n]), case.inputs["sk"]
            c2 = x.ntt() - c1 * NttPoly(params, sk)
            yield case.having({"ct": (*c1, *c2)})

    def blank_keys(self) -> Iterator[Case]:
        """Yields public keys of equal bytes, and keys that differ from one in a single byte."""
        size = self.params.public_key_bytes
        for function in ("encrypt_derand", "encrypt_derand_P"):
            # A short key lies across the end of a page in only some calls.
            keys = [bytes([byte]) * size for byte in (0x00, 0xFF, 0x01)] * self.effort.count(1, 4)
            places = (size - 1, 0, size - 2, 1, size // 2)[: self.effort.count(1, 5)]
            keys += [bytes(at) + b"\1" + bytes(size - 1 - at) for at in places]
            keys.append((b"\0\1" * size)[:size])
            for key in keys:
                yield self.case(function, pk=tuple(unpack(key, self.params.bits)))

    def out_of_range(self) -> Iterator[Case]:
        """Puts a coefficient of q or more in a key, in either half of a ciphertext, or in both."""
        n, q, top = self.params.n, self.params.q, (1 << self.params.bits) - 1
        if q > top:
            return
        places = [("encrypt_derand", "pk", 0), ("decrypt", "ct", 0), ("decrypt", "ct", n)]
        has_bad_secrets = shapes(self.session.scheme, "decrypt")["sk"].limit > q
        if has_bad_secrets:
            places.append(("decrypt", "sk", 0))
        for (function, name, start), where in product(places, ("", "_P")):
            yield from self.one_too_large(function + where, name, start)
        for function in ("decrypt", "decrypt_P") if has_bad_secrets else ():
            for key_at, ct_at in ((0, 2 * n - 1), (n - 1, 0)):
                yield _with_value(_with_value(self.case(function), "sk", key_at, q), "ct", ct_at, q)

    def one_too_large(self, function: str, name: str, start: int = 0) -> Iterator[Case]:
        """Puts a coefficient of q or more in one place after another of a packed polynomial."""
        q, top = self.params.q, (1 << self.params.bits) - 1
        for position in self._positions():
            value = self.random.choice((q, q, top, self.random.randint(q, top)))
            yield _with_value(self.case(function), name, start + position, value)

    def mistaken_keys(self) -> Iterator[Case]:
        """Yields text and secret keys in place of a key, and keys that only just differ."""
        params = self.params
        for function, name in (("encrypt_derand", "pk"), ("decrypt", "sk")):
            length, limit, _ = shapes(self.session.scheme, function)[name]
            bits = (limit - 1).bit_length()
            size, telling = (length or 0) * bits // 8, text_bytes(params, secret=name == "sk")
            text = bytes(self.random.choices(b"\t\n 0123456789abcdef", k=size))
            keys = [text, b"Key!".ljust(size, b"\0")[:size], b"Key".ljust(size, b"\0")[:size]]
            for at in {0, max(0, telling - 1), min(telling, size - 1)}:
                keys.append(text[:at] + b"\x80" + text[at + 1 :])
            for key, where in zip(keys, cycle(("", "_P"))):
                yield self.case(function + where, **{name: tuple(unpack(key, bits))})
        for pattern in islice(self.extremes(params.n, 0, params.q - 1), self.effort.count(3, 20)):
            yield self.case("encrypt_derand", pk=pattern)  # some of these have small witnesses
        low, high = steering_of(params.noise).extremes
        for index in range(self.effort.count(2, 6) * tells_keys_apart(params)):
            noise = self.random.choices(
                range(low, high + 1) if index % 3 else (low, high), k=params.n
            )
            function = "encrypt_derand" + "_P" * (index % 2)
            yield self.case(function, pk=tuple(Poly(params, noise).ntt()))
            # A public key may begin like noise, and is then let go at a later witness.
            begins_small = Poly(params, [noise[0], *self.uniform(params.n - 1, params.q)])
            yield self.case(function, pk=tuple(begins_small.ntt()))
            yield self.case(function, pk=tuple(Poly(params, [high] + [0] * (params.n - 1)).ntt()))

    def nearly_secret_keys(self) -> Iterator[Case]:
        """Yields noise at each end of its range, and then with one coefficient just beyond it.

        Around zero a witness wraps modulo q, so noise begins with those values too.
        """
        params = self.params
        if not tells_keys_apart(params):
            return
        bound, step = params.noise.bound, max(1, params.n // self.effort.count(1, _ALIGNMENTS))
        for value, beyond in ((bound, bound + 1), (-bound, -bound - 1)):
            for at in (None, *range(0, params.n, step)):
                noise = Poly(params, (beyond if i == at else value for i in range(params.n)))
                yield self.case("encrypt_derand", pk=tuple(noise.ntt()))
        for first in (-1, 0, 1):
            noise = Poly(params, (first, *self.random.choices((-1, 0, 1), k=params.n - 1)))
            yield self.case("encrypt_derand", pk=tuple(noise.ntt()))

    def secret_keys_by_sum(self) -> Iterator[Case]:
        """Yields secret keys whose values add up to each of the likeliest multiples of q.

        The device halves that sum modulo q, and the multiple decides which of its steps carry.
        """
        params, count = self.params, self.effort.count(2, 8)
        if not tells_keys_apart(params):
            return
        keys, d = {}, transform_of(params).block_size
        for _ in range(_DRAWS_FOR_A_SUM * count):
            key = tuple(Poly(params, self.random.choices((-1, 0, 1), k=params.n)).ntt())
            keys[round(sum(key[::d]) / params.q)] = key
        for multiple in sorted(keys, key=lambda k: abs(2 * d * k - params.n))[:count]:
            yield self.case("encrypt_derand", pk=keys[multiple])

    def _positions(self) -> Sequence[int]:
        n = self.params.n
        if self.effort is not Effort.NORMAL:
            return (
                range(n) if self.effort is Effort.EXHAUSTIVE else [self.random.choice((0, n - 1))]
            )
        each = (self.random.randrange(i, n, _ALIGNMENTS) for i in range(min(n, _ALIGNMENTS)))
        return sorted({0, n - 1, *each})

    def extreme_noise(self, function: str, count: int) -> Iterator[Case]:
        """Yields streams whose every sample is as large as the sampler can make it."""
        steering = steering_of(self.params.noise, further_bytes(self.session.library))
        patterns = self.extremes(self.params.n, *steering.extremes)
        for case in self.valid(function, count):
            streams = {f"stream{s:d}": next(patterns) for s in streams_read(case)}
            yield case.having({s: steering.stream_giving(v) for s, v in streams.items()})


def _with_value(case: Case, name: str, index: int, value: int) -> Case:
    values = case.inputs[name]
    return case.having({name: (*values[:index], value, *values[index + 1 :])})
