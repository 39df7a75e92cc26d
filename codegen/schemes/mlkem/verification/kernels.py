"""The kernels on their own, with inputs that no key or ciphertext could steer them to.

The ranges are those that the assembly's plan proves. The C is held to the same.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, cycle, islice

import numpy as np

from codegen.kernels.contract import Range
from codegen.kernels.module.assembly import ModulePlan
from codegen.kernels.module.sizes import PACKED_BITS
from codegen.kernels.portable import RADIX
from codegen.sim import Byte, Flash, In, InOut, Out, Run
from codegen.sim.arguments import Argument
from codegen.verify.aligned import aligned
from codegen.verify.differences import cancelling, flipped
from codegen.verify.effort import Effort
from codegen.verify.session import CheckFailed, Session, Skipped
from rlwe_ref.mlkem.auxiliary import compress, decompress
from rlwe_ref.ntt import Vector
from rlwe_ref.packing import pack, unpack

_UNROLLED = 4  # bytes in one turn of the comparison's loop


def _words(values: Iterable[int]) -> bytes:
    return np.array(list(values), dtype="<i2").tobytes()


def _values(run: Run) -> Vector:
    return np.frombuffer(run.outputs[0], dtype="<i2").astype(np.int64)


@dataclass(frozen=True)
class Kernels:
    session: Session
    plan: ModulePlan

    def compression(self) -> str:
        sizes, inputs = self.plan.sizes, self.plan.compression.inputs
        for width in sizes.widths:
            name = f"compress{width}"
            for poly in self._covering(range(inputs.low, inputs.high + 1)):
                run = self._call(name, Out(sizes.n * width // 8), In(_words(poly)))
                wanted = [compress(width, x % sizes.q) for x in poly]
                self._compare(name, unpack(run.outputs[0], width), wanted, poly)
        for verb, width in sizes.decompressions.items():
            sign, before = (-1 if "subtract" in verb else 1), self._uniform(Range(-255, 255))
            for fields in self._covering(range(1 << width)):
                run = self._call(f"{verb}{width}", InOut(_words(before)), In(pack(fields, width)))
                wanted = [sign * decompress(width, y) for y in fields]
                found = _values(run) - (0 if verb == "decompress" else before)
                self._compare(f"{verb}{width}", found, wanted, fields)
        count, widths = inputs.high - inputs.low + 1, ", ".join(map(str, sizes.widths))
        return f"all {count:,} unreduced values to {widths} bits, and every field back"

    def comparison(self) -> str:
        random, length = self.session.random, self.plan.sizes.n * self.plan.sizes.vector_width // 8
        data = random.randbytes(length)
        places = range(length) if self.session.effort is not Effort.QUICK else (0, length - 1)
        self._differs("nothing", data, data)
        for place in places:
            self._differs(f"byte {place}", data, flipped(data, place, bit=place % 8))
        for first, second in combinations((*range(_UNROLLED + 1), length - 1), 2):
            for other in cancelling(data, first, second):
                self._differs(f"bytes {first} and {second}", data, other)
        for other in (data, flipped(data, 0)):
            self._differs("an earlier row", data, other, earlier=1)
        kept, other = random.randbytes(32), random.randbytes(32)
        for difference in range(256):
            flag = In(bytes([difference]))
            run = self._call("copy_if", flag, InOut(kept), In(other), Byte(len(kept)))
            self._compare("copy_if", run.outputs[0], other if difference else kept)
        return f"a difference at {len(places)} places, two that cancel, and every choice after one"

    def _differs(self, where: str, ours: bytes, theirs: bytes, earlier: int = 0) -> None:
        run = self._call("compare", InOut(bytes([earlier])), In(ours), In(theirs), len(ours))
        if any(run.outputs[0]) != (ours != theirs or earlier != 0):
            raise CheckFailed(f"{self._symbol('compare')} is wrong about a difference in {where}")

    def worst_ranges(self) -> str:
        """Seeks overflows. The generated ranges are proven, so an edit gets the long search."""
        session, transform = self.session, self.plan.sizes.transform
        is_long = session.is_edited or session.effort is Effort.EXHAUSTIVE
        count = session.effort.count(64, 512) if is_long else session.effort.count(4, 32)
        forward, inverse = (aligned(transform, session.random, inverse=i) for i in (False, True))
        for done in range(count):
            session.advance(done, count)
            poly = next(forward)
            found = _values(self._call("ntt", InOut(_words(poly))))
            self._compare("ntt", found, transform.forward(poly))
            self._transform_noise()
            self._inverse(next(inverse))
            self._product()
        return f"{count} inputs each for the transforms and the product, aimed at large sums"

    def _transform_noise(self) -> None:
        sizes = self.plan.sizes
        noise = self._extremes(Range(-sizes.noise_bound, sizes.noise_bound))
        wanted = sizes.transform.forward(noise % sizes.q)
        self._compare("ntt", _values(self._call("ntt", InOut(_words(noise)))), wanted)
        (small,) = self._call("make_small", Out(sizes.small_bytes), In(_words(noise))).outputs
        for which, part in enumerate(np.split(wanted, 2)):
            (half,) = self._call("split_small", Out(sizes.n), Byte(which), In(small)).outputs
            self._compare(
                "ntt_half", _values(self._call("ntt_half", InOut(half), Byte(which))), part
            )

    def _inverse(self, reduced: Vector) -> None:
        """Checks both ways out of a sum, with each value moved to an end of the range of sums."""
        q, sums = self.plan.sizes.q, self.plan.products.sums
        lowest, highest = sums.low + (reduced - sums.low) % q, sums.high - (sums.high - reduced) % q
        total = (lowest, highest, np.where(self._uniform(Range(0, 1)), lowest, highest))[
            self.session.random.randrange(3)
        ]
        found = _values(self._call("intt", InOut(_words(total))))
        self._compare("intt", found % q, self.plan.sizes.transform.inverse(reduced) * RADIX % q)
        poly = self._extremes(Range(0, q - 1))
        found = _values(self._call("add_rescaled", InOut(_words(poly)), In(_words(total))))
        self._compare("add_rescaled", found, (poly + RADIX * total) % q)

    def _product(self) -> None:
        sizes, in_flash = self.plan.sizes, self.session.random.getrandbits(1)
        a, b = (
            self._extremes(Range(0, (1 << PACKED_BITS) - 1)),
            self._extremes(Range(0, sizes.q - 1)),
        )
        before, packed = self._uniform(self.plan.products.product), pack(a.tolist(), PACKED_BITS)
        factors = In(_words(b)), (Flash if in_flash else In)(packed), Byte(in_flash)
        found = _values(self._call("multiply", InOut(_words(before)), *factors, Byte(0), sizes.n))
        wanted = sizes.transform.multiply(a, b)
        self._compare("multiply", (found - before) * RADIX % sizes.q, wanted)

    def _covering(self, values: range) -> Iterator[list[int]]:
        """Yields polynomials with all the values, at each place in a byte unless run quickly."""
        n = self.plan.sizes.n
        for shift in range(1 if self.session.effort is Effort.QUICK else 8):
            stream = islice(cycle(values), shift, None)
            for _ in range(0, len(values), n):
                yield list(islice(stream, n))

    def _uniform(self, values: Range) -> Vector:
        draw = self.session.random.randint
        return np.array([draw(*values) for _ in range(self.plan.sizes.n)])

    def _extremes(self, values: Range) -> Vector:
        """Draws values, half of them at an end of the range or just below a multiple of 256."""
        special = np.array([values.low, values.high, max(values.low, (values.high & ~255) - 1)])
        picked = special[self._uniform(Range(0, len(special) - 1))]
        return np.where(self._uniform(Range(0, 1)), picked, self._uniform(values))

    def _symbol(self, name: str) -> str:
        return self.session.library.symbol(name)

    def _call(self, name: str, *arguments: Argument) -> Run:
        if self._symbol(name) not in self.session.library.target.image.symbols:
            raise Skipped(f"this build has no symbol for {name}")
        return self.session.library.call(name, *arguments)

    def _compare(
        self, name: str, found: Iterable[int], wanted: Iterable[int], given: Sequence[int] = ()
    ) -> None:
        for index, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
            if ours != theirs:
                cause = f" for {given[index]}" if given else ""
                raise CheckFailed(
                    f"{self._symbol(name)} gives {ours}{cause} at index {index}, "
                    f"and the model {theirs}"
                )
