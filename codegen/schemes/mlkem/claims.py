"""These claims tell `prove` what each kernel of an ML-KEM folder must compute."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from codegen.emit.scheme import Design
from codegen.kernels import keccak
from codegen.kernels.contract import Range
from codegen.kernels.module.assembly import ModulePlan
from codegen.kernels.module.sizes import PACKED_BITS
from codegen.kernels.parts import plan_among
from codegen.prove.arithmetic.bench import Claim
from codegen.prove.arithmetic.keccak import PermutationClaim
from codegen.prove.arithmetic.kernels import ASSUMPTIONS, Kernel, Variants
from codegen.prove.arithmetic.specification import Factors, Input, Result
from codegen.prove.arithmetic.storage import Storage, packed, words
from codegen.prove.ciphers import cipher_claims
from codegen.prove.contract import Reach
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.placed import PLACES
from codegen.prove.symbolic.semantics import PROCESSOR
from codegen.schemes.mlkem.design import MlKemDesign
from codegen.schemes.mlkem.stack import RUN
from codegen.sim.arguments import Byte
from rlwe_ref.mlkem.auxiliary import compress, decompress
from rlwe_ref.ntt import Vector

_OTHERS = (
    "all other code: the sponge around Keccak-f, the samplers, clear, the checks of keys and of "
    "ranges, and the C between kernels"
)
_SIGNS = {"subtract_decompressed": -1, "add_decompressed": 1}


def reach_of(design: Design, runs_assembly: bool) -> Reach:
    assert isinstance(design, MlKemDesign)
    sources = design.sources if runs_assembly else ()
    ciphers = cipher_claims(is_assembly=runs_assembly) if design.messages else []
    if not (plan := plan_among(sources, ModulePlan)):
        return Reach(
            ciphers,
            ["the rest of the portable C" if ciphers else "the portable C"],
            (PLACES, PROCESSOR),
        )
    claims = _Claims(plan)
    chunk = design.workspace.chunk
    kernels = [*claims.transforms(), *claims.products(chunk), *claims.encodings(chunk)]
    permutation = PermutationClaim(keccak.layout(design.profile))
    return Reach([permutation, *kernels, *ciphers], [_OTHERS], ASSUMPTIONS)


@dataclass(frozen=True)
class _Claims:
    plan: ModulePlan

    def transforms(self) -> Iterator[Claim]:
        sizes, transform = self.plan.sizes, self.plan.sizes.transform
        n, half, bound = sizes.n, sizes.n // 2, sizes.noise_bound
        yield self._in_place("ntt", "NTT(a)", lambda a: transform.forward(a))
        yield self._in_place("intt", "INTT(a)", lambda a: transform.inverse(a))

        # Noise i and noise i + n/2 share a code.
        base, codes = 1 << sizes.small_bits, _codes(half, 2 * sizes.small_bits)
        digits = range(2 * bound + 1)
        valid = tuple(a + base * b for b in digits for a in digits)
        any_code = Range(0, valid[-1])
        yield Kernel(
            "make_small",
            "a code for each pair of a",
            sizes.q,
            ("small", "a"),
            (self._taken("make_small"),),
            (Result("small", codes, any_code),),
            lambda a: a[:half] + bound + base * (a[half:] + bound),
        )

        def first_layer(which: int, code: Vector) -> Vector:
            a, b = code % base - bound, code // base - bound
            return a + (1, -1)[which] * transform.twiddles[1] * b

        def other_layers(which: int, a: Vector) -> Vector:
            whole = np.roll(np.pad(a, (0, half)), which * half)
            for layer in range(1, transform.layers):
                whole = transform.forward_layer(whole, layer)
            return whole[which * half :][:half]

        yield Variants.of(
            Kernel(
                "split_small",
                "either half of the NTT's first layer, from make_small's codes",
                sizes.q,
                ("half", Byte(which), "small"),
                (Input("small", codes, any_code, decoded=partial(first_layer, which), only=valid),),
                (self._given("split_small", "half", half),),
                lambda small: small,
            )
            for which in (0, 1)
        )
        yield Variants.of(
            replace(
                self._in_place(
                    "ntt_half",
                    "the other layers, on either half a",
                    partial(other_layers, which),
                    n // 2,
                ),
                arguments=("a", Byte(which)),
            )
            for which in (0, 1)
        )

    def products(self, chunk: int) -> Iterator[Claim]:
        """`multiply` is proven with each choice of its numbers that the scheme makes."""
        n = self.plan.sizes.n
        parts = [(False, 0, n), (True, 0, n), (True, 0, n // 2), (True, n // 2, n // 2)]
        parts += [(False, first, chunk) for first in range(0, n, chunk)]
        sizes, one = self.plan.sizes, self.plan.products.product
        earlier = Range((sizes.rank - 1) * one.low, (sizes.rank - 1) * one.high)
        variants = [self._multiply(*part, earlier, self.plan.products.sums) for part in parts]
        reduced = Range(0, sizes.q - 1)  # as a sum is that was kept packed
        variants += [
            self._multiply(False, first, RUN, reduced, reduced.plus(one))
            for first in range(0, n, RUN)
        ]
        yield Variants.of(variants)
        yield Kernel(
            "add_rescaled",
            "a + sum",
            self.plan.sizes.q,
            ("a", "sum"),
            (self._taken("encode"), self._taken("add_rescaled", "sum")),
            (self._given("add_rescaled"),),
            lambda a, sum: a + sum,
        )

    def _multiply(
        self, in_flash: bool, first: int, count: int, before: Range, after: Range
    ) -> Kernel:
        sizes = self.plan.sizes
        result = replace(self._given("multiply", "sum", count), values=after)
        inputs = (
            Input("sum", words(count), before, result.scales[0]),
            self._taken("multiply", "a", count),
            _fields("b", count, PACKED_BITS),
        )

        def model(sum: Vector, a: Vector, b: Vector) -> Vector:
            left, right = (np.pad(factor, (first, sizes.n - first - count)) for factor in (a, b))
            return sum + sizes.transform.multiply(left, right)[first : first + count]

        arguments = ("sum", "a", "b", Byte(int(in_flash)), Byte(first), count)
        factors, flash = Factors("a", "b", sizes.transform.block_size), ("b",) * in_flash
        return Kernel(
            "multiply", "sum + a * b", sizes.q, arguments, inputs, (result,), model, factors, flash
        )

    def encodings(self, chunk: int) -> Iterator[Claim]:
        sizes = self.plan.sizes
        n, q = sizes.n, sizes.q
        yield self._encoding("encode", "ByteEncode_12(a)", PACKED_BITS, np.arange(q))
        yield Variants.of(
            Kernel(
                "encode_run",
                "ByteEncode_12(a mod q)",
                q,
                (output, "a", Byte(count)),
                (self._taken("encode_run", count=count),),
                (Result(output, packed(count, PACKED_BITS), encoded=np.arange(q).take),),
                lambda a: a,
            )
            for output, count in (("bytes", RUN), ("a", n // 2))
        )
        for d in sizes.widths:
            table = np.array([compress(d, x) for x in range(q)])
            yield self._encoding(f"compress{d}", f"ByteEncode_{d}(Compress_{d}(a))", d, table)
        yield Variants.of(
            Kernel(
                "decode",
                "ByteDecode_12(b)",
                q,
                ("a", "b", Byte(in_flash), count),
                (replace(_fields("b", count, PACKED_BITS), values=Range(0, q - 1)),),
                (Result("a", words(count), Range(0, q - 1)),),
                lambda b: b,
                in_flash=("b",) * in_flash,
            )
            for in_flash in (0, 1)
            for count in (n, chunk, RUN)
        )
        for name, d in sizes.decompressions.items():
            yield self._decompression(name, d)

    def _encoding(self, function: str, formula: str, bits: int, table: Vector) -> Claim:
        sizes = self.plan.sizes
        return Variants.of(
            Kernel(
                function,
                formula,
                sizes.q,
                (output, "a"),
                (self._taken(function),),
                (Result(output, packed(sizes.n, bits), encoded=table.take),),
                lambda a: a,
            )
            for output in ("bytes", "a")
        )

    def _decompression(self, name: str, d: int) -> Claim:
        sizes, function = self.plan.sizes, f"{name}{d}"
        table = np.array([decompress(d, y) for y in range(1 << d)])
        fields = replace(_fields("b", sizes.n, d), decoded=table.take)
        formula = f"Decompress_{d}(ByteDecode_{d}(b))"
        if name in _SIGNS:
            sign, taken = _SIGNS[name], self.plan.compression.inputs
            added = sorted((0, sign * int(table.max())))
            before = Range(taken.low - added[0], taken.high - added[1])
            return Kernel(
                function,
                f"a {'+' if sign > 0 else '-'} {formula}",
                sizes.q,
                ("a", "b"),
                (Input("a", words(sizes.n), before), fields),
                (Result("a", words(sizes.n), taken),),
                lambda a, b: a + sign * b,
            )
        result = Result("a", words(sizes.n), Range(0, sizes.q - 1))
        apart = Kernel(function, formula, sizes.q, ("a", "b"), (fields,), (result,), lambda b: b)
        at_end = replace(fields, buffer="a", offset=result.storage.size - fields.storage.size)
        overlapping = replace(apart, arguments=("a", Address("a", at_end.offset)), inputs=(at_end,))
        return Variants.of([apart, overlapping])

    def _in_place(
        self, function: str, formula: str, model: Callable[..., Vector], count: int | None = None
    ) -> Kernel:
        taken, given = self._taken(function, count=count), self._given(function, count=count)
        return Kernel(function, formula, self.plan.sizes.q, ("a",), (taken,), (given,), model)

    def _taken(self, function: str, name: str = "a", count: int | None = None) -> Input:
        form = self.plan.contracts[function].takes
        assert form
        return Input(name, words(count or self.plan.sizes.n), form.values, form.scales[0])

    def _given(self, function: str, buffer: str = "a", count: int | None = None) -> Result:
        form = self.plan.contracts[function].gives
        assert form
        return Result(buffer, words(count or self.plan.sizes.n), form.values, form.scales)


def _fields(name: str, count: int, bits: int) -> Input:
    return Input(name, packed(count, bits), Range(0, (1 << bits) - 1))


def _codes(count: int, bits: int) -> Storage:
    """Places codes: three bytes have one each at the top, and two bits each of a fourth below.

    A code of eight bits simply has its own byte.
    """
    if bits == 8:
        return packed(count, bits)
    own = [[8 * byte + 2 + bit for bit in range(6)] for byte in range(3)]
    group = np.array([*own, [8 * (bit // 2) + bit % 2 for bit in range(6)]])
    return Storage(np.concatenate([group + 24 * g for g in range(count // 4)]), 3 * count // 4)
