"""States what each assembly kernel of a Ring-LWE folder computes, as claims for `prove`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from codegen.emit.scheme import Design
from codegen.kernels import liu
from codegen.kernels.arithmetic import all_in
from codegen.kernels.contract import Form, Range, Ring
from codegen.kernels.fast import FastPlan
from codegen.kernels.parts import plan_among
from codegen.kernels.wide import WidePlan
from codegen.prove.arithmetic.bench import Claim
from codegen.prove.arithmetic.kernels import ASSUMPTIONS, Kernel
from codegen.prove.arithmetic.specification import AnyTable, Factors, Input, Result
from codegen.prove.arithmetic.storage import packed, words
from codegen.prove.contract import Reach
from codegen.prove.symbolic.addresses import Address
from codegen.schemes.ring.kernel_claims import KernelClaims, remainder_claims
from rlwe_ref import Params
from rlwe_ref.ntt import Vector, transform_of
from rlwe_ref.packing import pack
from rlwe_ref.scheme import decoded_bits, global_polynomial

_OTHERS = (
    "all other code: the AES streams, the samplers, adding the message, copying and wiping, the "
    "checks of keys and of ranges, and the C between kernels"
)


def reach_of(params: Params, design: Design, runs_assembly: bool) -> Reach:
    sources, transform = design.sources if runs_assembly else (), transform_of(params)
    remainders = remainder_claims(sources)
    if fast := plan_among(sources, FastPlan):
        claims = _Claims(transform, fast.contracts, params=params, is_fused=fast.products.is_fused)
        in_words = fast.products.word_factor
        packing = claims.key_packing() if in_words else claims.stashing()
        steps = claims.word_factor() if in_words else claims.packed_factor()
        kernels = [*claims.transforms(), *claims.decoding(), *packing, *claims.elementwise()]
        kernels += [*claims.products(), *claims.unmasking()]
        return Reach([*kernels, *steps, *remainders], [_OTHERS], ASSUMPTIONS)
    if plan := plan_among(sources, liu.LiuPlan):
        claims = _Claims(transform, liu.part(plan).contracts, params=params, is_fused=False)
        products = "the products: pointwise, public_key, mul_add, unmask and their like"
        kernels = [
            *claims.transforms(),
            *claims.decoding(),
            *claims.stashing(),
            *claims.elementwise(),
        ]
        return Reach([*kernels, *remainders], [products, _OTHERS], ASSUMPTIONS)
    if plan_among(sources, WidePlan):
        contracts = all_in(Ring(params.n, params.q).canonical)
        claims = _Claims(transform, contracts, params=params, is_fused=False)
        kernels = [*claims.transforms(), *claims.decoding(), *claims.stashing()]
        kernels += [*claims.elementwise(), *claims.products(), *claims.unmasking()]
        return Reach([*kernels, *claims.packed_factor(), *remainders], [_OTHERS], ASSUMPTIONS)
    return Reach([], ["the portable C"])


@dataclass(frozen=True, kw_only=True)
class _Claims(KernelClaims):
    params: Params
    is_fused: bool  # if so, a stashed factor keeps its scale and only has to fit its bits

    def decoding(self) -> Iterator[Claim]:
        transform = self.transform
        message = Result(
            "msg", packed(self.params.n, 1), encoded=partial(decoded_bits, self.params.q)
        )
        inputs = [self._taken("decode")]
        decoding = self._kernel(
            "decode", "decode(INTT(a))", "msg a", inputs, [message], transform.inverse
        )
        yield replace(decoding, wipes=("a",))

    def stashing(self) -> Iterator[Claim]:
        yield self._packing("pack_twice", "first second")
        yield self._packing("stash", "first second", self._stashed)

    def key_packing(self) -> Iterator[Claim]:
        yield self._packing("store_key", "sk")

    def unmasking(self) -> Iterator[Claim]:
        multiply, block = self.transform.multiply, self.transform.block_size
        c1, c2 = (replace(self._packed(name), buffer="ct") for name in ("c1", "c2"))
        inputs = [c1, replace(c2, offset=c2.storage.size), self._packed("key")]
        sums = [self._given("unmask", "x")]
        kernel = self._kernel(
            "unmask",
            "c1 * key + c2",
            "x ct key",
            inputs,
            sums,
            lambda c1, c2, key: multiply(c1, key) + c2,
        )
        yield from _with_flash_twin(replace(kernel, factors=Factors("key", "c1", block)))

    def packed_factor(self) -> Iterator[Claim]:
        for name, formula, form, sign in (
            ("public_key", "a - global_a * e", None, -1),
            ("mul_add_global", "a + global_a * e", self._stashed, 1),
        ):
            inputs, result = [self._packed("e", form), self._taken(name)], self._packed_result("e")
            model = partial(self._plus_times_a, sign=sign)
            kernel = self._kernel(name, formula, "e a", inputs, [result], model)
            yield (
                kernel
                if self.is_fused or self.params.is_wide
                else self._for_any_table(kernel, sign)
            )
        inputs = [self._packed("e", self._stashed), self._packed("key"), self._taken("mul_add")]
        kernel = self._with_key("mul_add", "e key a", inputs, self._packed_result("e"))
        yield from _with_flash_twin(kernel)

    def word_factor(self) -> Iterator[Claim]:
        """Yields claims with each addend where word_factor.j2 puts it, partly under the result."""
        n, size = self.params.n, self._ring.packed_bytes
        e, a = self._taken("make_pk", "e"), self._taken("make_pk")
        head = replace(a, storage=words(size // 2), buffer="pk")
        rest = replace(a, name="rest", storage=words(n - size // 2))
        yield self._kernel(
            "make_pk",
            "(a, then rest) - global_a * e",
            "pk rest e",
            [e, head, rest],
            [self._packed_result("pk")],
            lambda e, head, rest: np.concatenate([head, rest]) - self._times_a(e),
        )

        e, a = self._taken("make_c1", "e"), replace(self._taken("make_c1"), buffer="ct")
        c1 = self._packed_result("ct")
        kernel = self._kernel("make_c1", "a + global_a * e", "", [e, a], [c1], self._plus_times_a)
        yield replace(kernel, arguments=("ct", Address("ct", size), "e"))

        e, a = self._taken("make_c2", "e"), replace(self._taken("make_c2"), buffer="ct", offset=n)
        inputs = [e, self._packed("key"), a]
        kernel = self._with_key("make_c2", "ct key e", inputs, replace(c1, offset=size))
        yield from _with_flash_twin(kernel)

    def _for_any_table(self, kernel: Kernel, sign: int) -> Kernel:
        """Allows any table, since a wide sum is followed only if both factors are variables."""
        (e, a), (result,) = kernel.inputs, kernel.results
        general = self._with_key(kernel.function, "e a", [e, self._packed("key"), a], result)
        table = [sign * value % self.params.q for value in global_polynomial(self.params)]
        return replace(kernel, any_table=AnyTable(pack(table, self.params.bits), "key", general))

    def _with_key(self, name: str, arguments: str, inputs: list[Input], result: Result) -> Kernel:
        transform = transform_of(self.params)
        kernel = self._kernel(
            name,
            "key * e + a",
            arguments,
            inputs,
            [result],
            lambda e, key, a: transform.multiply(key, e) + a,
        )
        return replace(kernel, factors=Factors("key", "e", transform.block_size))

    @cached_property
    def _times_a(self) -> Callable[[Vector], Vector]:
        global_a = np.array(list(global_polynomial(self.params)))
        return partial(transform_of(self.params).multiply, global_a)

    def _plus_times_a(self, e: Vector, a: Vector, sign: int = 1) -> Vector:
        return a + sign * self._times_a(e)

    @property
    def _stashed(self) -> Form:
        taken = self.contracts["stash"].takes
        assert taken
        fitting = Range(0, (1 << self.params.bits) - 1)
        return Form(fitting, taken.scales) if self.is_fused else self._ring.canonical


def _with_flash_twin(kernel: Kernel) -> Iterator[Kernel]:
    yield kernel
    yield replace(kernel, function=f"{kernel.function}_P", in_flash=("key",))
