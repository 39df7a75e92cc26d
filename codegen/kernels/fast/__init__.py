"""The arithmetic of the `fast` profile.

The transforms are lazy wherever 16 bits leave room for it, which is to about q = 19,000, and
reduce every value above that. With a lazy transform down to blocks of one or two, and
q ≡ 1 (mod 256), the products are fused with the packing; otherwise they work on eight unpacked
coefficients at a time.
"""

import contextlib
from dataclasses import dataclass, replace
from functools import cache

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels.arithmetic import all_in
from codegen.kernels.contract import LEAST_PAIRED_N, Contract, Form, Layout, Ring
from codegen.kernels.fast.decoder import Decoder, decoder_of
from codegen.kernels.fast.finish import Output
from codegen.kernels.fast.lazy import LazyPlan, NoiseForm, lazy_plan
from codegen.kernels.fast.network import small_ratio
from codegen.kernels.fast.products import (
    TIGHT_FLASH_N,
    Montgomery,
    ProductPlan,
    can_fuse,
    fused,
    montgomery_of,
    product_plan,
    unmasked_range,
)
from codegen.kernels.fast.ranges import NoProofError, Range
from codegen.kernels.parts import Part, Source
from codegen.kernels.portable import RADIX
from rlwe_ref.ntt import Transform

# A transform saves every register and a table pointer. The decoder's frame comes on top.
KERNEL_STACK = RETURN_ADDRESS + len(CALL_SAVED) + 2
_PRECISION_IN_REACH = 3  # up to which a branch reaches back over two decoded coefficients
# What takes transformed noise, by the form in which the factor of the products waits.
_PACKED_FACTOR_STEPS = ("pack_twice", "mul_add", "mul_add_global", "public_key")
WORD_FACTOR_STEPS = ("store_key", "make_pk", "make_c1", "make_c2")


@dataclass(frozen=True)
class ExactPlan:
    transform: Transform
    montgomery: Montgomery
    twiddles: tuple[int, ...]  # times 2^16, like the next
    inverse_scale: int
    has_steps: bool = False  # of a scheme, which knows the transform by a second name

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)


@dataclass(frozen=True)
class FastPlan:
    transforms: LazyPlan | ExactPlan
    products: ProductPlan
    decoder: Decoder

    @property
    def ring(self) -> Ring:
        return self.products.ring

    @property
    def byte_noise(self) -> bool:
        lazy = self.transforms
        return isinstance(lazy, LazyPlan) and lazy.noise_form.byte_bound is not None

    @property
    def rounds_in_line(self) -> int:
        """The rounds of AES in one turn of the loop that draws the scheme's noise."""
        return 3 if self.ring.n > TIGHT_FLASH_N else 1

    @property
    def decoded_in_line(self) -> int:
        """The coefficients in one turn of the decoder's loop, which share their constants."""
        if self.ring.n > TIGHT_FLASH_N:
            return 8
        in_reach = self.decoder.precision <= _PRECISION_IN_REACH
        return min(2, self.ring.n // len(self.decoder.parts)) if in_reach else 1

    @property
    def noise_layout(self) -> Layout:
        return Layout.PAIRED_BYTES if self.byte_noise else Layout.WORDS

    @property
    def contracts(self) -> dict[str, Contract]:
        q, lazy, plain = self.ring.q, self.transforms, all_in(self.ring.canonical)
        if not isinstance(lazy, LazyPlan):
            return plain
        contracts = plain | lazy.contracts
        if self.byte_noise:
            noise = contracts["noise_transform"].takes
            assert noise
            fresh = replace(noise, values=Range(noise.values.low + 1, noise.values.high))
            contracts["add_message"] = Contract(fresh, noise)
        if self.products.is_fused:
            addend = Contract(Form(Range(0, RADIX - 1), (-RADIX % q,)), None)
            unmasked = Form(unmasked_range(q, lazy.transform.block_size), (pow(-RADIX, -1, q),))
            if self.products.word_factor:
                contracts |= dict.fromkeys(WORD_FACTOR_STEPS, addend)
            else:
                contracts |= dict.fromkeys(_PACKED_FACTOR_STEPS, addend)
                contracts["stash"] = Contract(Form(lazy.noise_ntt.outputs, (-RADIX % q,)), None)
            contracts["unmask"] = Contract(None, unmasked)
            contracts["decode"] = Contract(
                replace(unmasked, values=lazy.unscaled_intt.inputs), None
            )
        return contracts


def part(plan: FastPlan) -> Part:
    style = "lazy" if isinstance(plan.transforms, LazyPlan) else "exact"
    sources = [
        Source("_ntt.S", f"kernels/fast/{style}_ntt.S.j2", plan.transforms),
        Source("_products.S", "kernels/fast/products.S.j2", plan.products),
        Source("_message.S", "kernels/fast/message.S.j2", plan),
    ]
    if not plan.products.is_fused:
        sources.append(Source("_groups.c", "kernels/fast/groups.c.j2", plan.products))
    return Part(tuple(sources), KERNEL_STACK, plan.contracts)


@cache
def plan_of(transform: Transform, noise_bound: int, global_a: tuple[int, ...]) -> FastPlan:
    is_special = transform.q % 256 == 1
    # 2·(e + ⌊q/2⌋·bit) ≡ 2·e − bit, so doubled noise stays small with the message in it.
    doubled = 2 * noise_bound + 1
    in_bytes = is_special and doubled < 128 and transform.n >= LEAST_PAIRED_N
    byte_bound = doubled if in_bytes and small_ratio(transform) else None
    if can_fuse(transform):
        with contextlib.suppress(NoProofError):
            return _lazy(transform, global_a, byte_bound, is_fused=True)
    with contextlib.suppress(NoProofError):
        return _lazy(transform, global_a, byte_bound, is_fused=False)
    return _exact(transform, global_a)


def _lazy(
    transform: Transform, global_a: tuple[int, ...], byte_bound: int | None, *, is_fused: bool
) -> FastPlan:
    q = transform.q
    if is_fused:
        # Every product loses a factor −2^16: noise gets it first, and decoding makes up for it.
        scale, unmasked, output = (
            -RADIX % q,
            unmasked_range(q, transform.block_size),
            Output.UNSIGNED,
        )
    else:
        scale, unmasked, output = 1, Range(0, q - 1), Output.CANONICAL
    lazy = lazy_plan(transform, NoiseForm(byte_bound, scale, output), unmasked)
    products = product_plan(transform, global_a)
    if is_fused:
        products = fused(products, lazy.noise_ntt.outputs, byte_noise=byte_bound is not None)
    return FastPlan(
        lazy,
        products,
        decoder_of(q, lazy.unscaled_intt.outputs, [scale * w % q for w in lazy.owed]),
    )


def exact_plan(transform: Transform) -> ExactPlan:
    q = transform.q
    twiddles = tuple(RADIX * w % q for w in transform.twiddles)
    scale = RADIX * pow(transform.blocks, -1, q) % q
    return ExactPlan(transform, montgomery_of(transform), twiddles, scale)


def _exact(transform: Transform, global_a: tuple[int, ...]) -> FastPlan:
    q = transform.q
    decoder = decoder_of(q, Range(0, q - 1), [pow(transform.blocks, -1, q)])
    exact = replace(exact_plan(transform), has_steps=True)
    return FastPlan(exact, product_plan(transform, global_a), decoder)
