"""The kernels of `hs` and `me` against the model, in the simulator."""

import random
import struct

import pytest

from codegen import generate
from codegen.checking import load
from codegen.emit.render import render_sources
from codegen.kernels import liu
from codegen.kernels.parts import Techniques
from codegen.schemes import scheme_of
from codegen.sim import Conditions, Flash, In, InOut, Out
from rlwe_ref import Binomial, NttPoly, Params, Poly, preset
from rlwe_ref.ntt import transform_of
from rlwe_ref.packing import pack
from rlwe_ref.params import DEGREES, supported_primes
from rlwe_ref.scheme import decode, encode, global_polynomial
from rlwe_ref.storage import PackedStorage
from tests.calls import coefficients, laid_out
from tests.tiers import tiered

BAD_KEY, BAD_CIPHERTEXT = 1, 2

# Every width from 5 to 16 bits in `me`, and blocks of 1, 2 and 4 in both profiles.
QUICK = [
    ("me", 8, 17),
    ("me", 16, 41),
    ("me", 32, 97),
    ("me", 64, 193),
    ("me", 128, 257),
    ("me", 8, 1021),
    ("me", 64, 1153),
    ("me", 512, 3329),
    ("me", 256, 7681),
    ("me", 512, 12289),
    ("me", 32, 18433),
    ("me", 64, 65089),
    ("hs", 8, 29),
    ("hs", 256, 3329),
    ("hs", 512, 12289),
    ("hs", 32, 32609),
    ("hs", 32, 65521),
]


def build(folder, params, profile, *, incomplete=True, mcu="atmega1284p"):
    generate(params, folder, profile=profile, prefix="p")
    if not incomplete:
        design = scheme_of(params).design(profile, Techniques(incomplete_reduction=False))
        (folder / "p_arithmetic.S").write_text(render_sources(design, "p")["p_arithmetic.S"])
    return load(folder, mcu, unlimited_ram=True)


class Checker:
    """Calls each kernel on extreme and random values, and keeps what no secret may change."""

    def __init__(self, library, profile):
        self.library, self.params = library, library.scheme.params
        self.plan = liu.plan_of(transform_of(self.params), Techniques(), packed=profile == "me")
        self.traces = {}

    def samples(self):
        n, q = self.params.n, self.params.q
        rng = random.Random(n * q)
        extremes = [0, 1, q // 4, q // 4 + 1, q // 2, q - q // 4 - 1, q - q // 4, q - 2, q - 1]
        for pool in ([q - 1], [0], extremes, range(q), range(q)):
            yield [NttPoly(self.params, rng.choices(pool, k=n)) for _ in range(3)]

    def call(self, name, *arguments):
        run = self.library.call(name, *arguments)
        trace = run.cycles, run.path, run.dead_stack
        assert self.traces.setdefault(name, trace) == trace, name
        assert run.stack_bytes <= self.plan.stack_bytes, name
        return run

    def poly(self, values):
        return laid_out(self.library, values)

    def values(self, run):
        return coefficients(self.library, run.outputs[0])

    def string(self, *polys):
        return b"".join(pack(poly, self.params.bits) for poly in polys)

    def check(self):
        for a, b, c in self.samples():
            self.check_transforms(a, b)
            self.check_strings(a, b, c)
            self.check_messages(Poly(self.params, a), pack((x & 1 for x in b), 1))
        self.check_flags(a)

    def check_transforms(self, a, b):
        forward = list(Poly(self.params, a).ntt())
        assert self.values(self.call("ntt", InOut(self.poly(a)))) == forward
        assert self.values(self.call("intt", InOut(self.poly(a)))) == list(a.intt())
        for into in ("r", "a", "b"):
            same = () if into == "r" else ("r", *into)
            product = self.library.invoke("pointwise", {"a": tuple(a), "b": tuple(b)}, same)
            assert product.outputs["r"] == tuple(a * b)

    def check_strings(self, a, b, c):
        size, poly, key = self.params.public_key_bytes, In(self.poly(a)), self.string(b)
        assert self.call("pack_twice", Out(size), Out(size), poly).outputs == (self.string(a),) * 2
        run = self.call("public_key", InOut(key), poly)
        assert run.outputs == (self.string(a - global_polynomial(self.params) * b),)
        for suffix, place in (("", In), ("_P", Flash)):
            run = self.call("mul_add" + suffix, InOut(self.string(c)), place(key), poly)
            total = sum(list(b)[:: self.plan.transform.block_size])  # its upper half is in r25:r24
            assert (run.outputs, run.result) == ((self.string(b * c + a),), total >> 16)
            x = Out(self.plan.poly_bytes)
            run = self.call("unmask" + suffix, x, In(self.string(a, c)), place(key))
            assert (self.values(run), run.result & 0xFF) == (list(a * b + c), 0)

    def check_messages(self, a, message):
        run = self.call("add_message", InOut(self.poly(a)), In(message))
        assert self.values(run) == list(a + encode(self.params, message))
        run = self.call("decode", Out(len(message)), InOut(self.poly(a.ntt())))
        assert run.outputs == (decode(a), bytes(self.plan.poly_bytes))

    def check_flags(self, a):
        n, q = self.params.n, self.params.q
        good, x, poly = self.string(a), Out(self.plan.poly_bytes), In(self.poly(a))
        for index, value in ((0, q), (n - 1, q), (n // 2 + 1, (1 << self.params.bits) - 1)):
            bad = self.string([value if i == index else a[i] for i in range(n)])
            assert self.call("mul_add", InOut(good), In(bad), poly).result < 0
            for ct, sk, flags in (
                (good + good, bad, BAD_KEY),
                (bad + good, good, BAD_CIPHERTEXT),
                (good + bad, good, BAD_CIPHERTEXT),
                (bad + good, bad, BAD_KEY | BAD_CIPHERTEXT),
            ):
                assert self.call("unmask", x, In(ct), In(sk)).result & 0xFF == flags


def check_set(folder, profile, n, q, **options):
    params = Params(n, q, Binomial(1))
    library = build(folder, params, profile, **options)
    Checker(library, profile).check()
    if profile == "me" and n > 8:  # with n = 8 some spare bits keep what they held
        values = random.Random(q).choices(range(q), k=n)
        rows = PackedStorage(params.bits).store(values)
        assert laid_out(library, values) == struct.pack(f"<{len(rows)}H", *rows)


@pytest.mark.parametrize(("profile", "n", "q"), QUICK)
@pytest.mark.slow
def test_kernels(tmp_path, profile, n, q):
    check_set(tmp_path, profile, n, q)


@pytest.mark.parametrize(("profile", "n", "q"), [("hs", 256, 7681), ("me", 32, 40961)])
def test_complete_reduction_gives_the_same(tmp_path, profile, n, q):
    check_set(tmp_path, profile, n, q, incomplete=False)


def test_a_three_byte_return_address_under_interrupts(tmp_path):
    library = build(tmp_path, Params(16, 41, Binomial(1)), "me", mcu="atmega2560")
    Checker(library, "me").check()
    a = NttPoly(library.scheme.params, range(16))
    struck = library.under(Conditions(junk=1, interrupts=True))
    assert struck.invoke("pointwise", {"a": tuple(a), "b": tuple(a)}).outputs["r"] == tuple(a * a)


def spread():
    """At each degree: the ends of the range of primes, and some between."""
    rng = random.Random(0)
    for n in DEGREES:
        primes = supported_primes(n)
        for q in sorted({primes[0], primes[-1], *rng.sample(primes, 3)}):
            yield from ((profile, n, q, rng.random() < 0.8) for profile in ("hs", "me"))


SPREAD = list(spread())


@pytest.mark.parametrize(("profile", "n", "q", "incomplete"), tiered(SPREAD, slow=SPREAD[::3]))
def test_a_spread_of_sets(tmp_path, profile, n, q, incomplete):
    check_set(tmp_path, profile, n, q, incomplete=incomplete)


def test_packed_polynomials_have_no_bit_to_spare():
    for name, size in (("rlwe256", 416), ("rlwe512", 896)):
        assert liu.plan_of(transform_of(preset(name)), Techniques(), packed=True).poly_bytes == size
