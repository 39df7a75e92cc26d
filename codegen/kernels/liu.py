"""The arithmetic of Liu et al.: the `hs` profile on words, and `me` on packed coefficients."""

from dataclasses import dataclass

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels.arithmetic import all_in
from codegen.kernels.contract import Form, Layout, Ring
from codegen.kernels.parts import Part, Source, Techniques
from codegen.kernels.reduction import Correction, Reduction
from codegen.kernels.sams2 import cheapest_reduction
from rlwe_ref.ntt import Transform
from rlwe_ref.storage import PackedStorage

_FEWEST_TWIDDLES_TO_SPLIT = 64  # below this, multiplying them out takes more flash than it saves


@dataclass(frozen=True)
class LiuPlan:
    """Every value is in [0, q), but for those inside an incomplete forward transform.

    There they are below 2^b. A product p is always below q, so a + p < 2^b + q and a − p > −q,
    and one step of q brings either back. The last layer starts by correcting a.
    """

    transform: Transform
    packing: PackedStorage | None  # None for one word a coefficient
    splits_twiddles: bool  # into two small tables, at the price of a product for each
    reduction: Reduction  # covers every product of a value and a factor below q
    sum_correction: Correction | None  # None if the sum of two values needs 17 bits
    final_correction: Correction | None  # None if reduction is complete throughout
    inverse_scale: int  # 1/blocks
    scaled_twiddle: int  # that of the inverse transform's last layer, times inverse_scale
    poly_bytes: int
    has_steps: bool = True  # of the scheme, beside the public kernels

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)

    @property
    def key_columns(self) -> tuple[tuple[int, int], ...]:
        """For each block of eight packed coefficients, its three bytes and its bit in them."""
        bits = self.ring.bits
        starts = range(0, 8 * bits, self.transform.block_size * bits)
        return tuple((first := min(start // 8, bits - 3), start - 8 * first) for start in starts)

    @property
    def block_frame_bytes(self) -> int:
        """The stack of a block product: both factors, and one of them times the block's root."""
        size = self.transform.block_size
        return 3 * 2 * size if size > 1 else 0

    @property
    def stack_bytes(self) -> int:
        """The deepest chain is a kernel, then load_twiddle, then multiply."""
        chain = 3 * RETURN_ADDRESS + len(CALL_SAVED)
        in_block_product = self.block_frame_bytes + RETURN_ADDRESS
        in_decode = RETURN_ADDRESS + 4  # it calls intt with its own two arguments put aside
        in_mul_add = RETURN_ADDRESS + 3  # and accumulate likewise
        return chain + max(in_block_product + in_mul_add, in_decode)


def plan_of(transform: Transform, techniques: Techniques, *, packed: bool) -> LiuPlan:
    q, ring = transform.q, Ring(transform.n, transform.q)
    incomplete = techniques.incomplete_reduction
    largest_value = (1 << ring.bits if incomplete else q) - 1
    inverse_scale = pow(transform.blocks, -1, q)
    return LiuPlan(
        transform,
        packing=PackedStorage(ring.bits) if packed else None,
        splits_twiddles=packed and transform.blocks >= _FEWEST_TWIDDLES_TO_SPLIT,
        reduction=cheapest_reduction(q, largest_value * (q - 1)),
        sum_correction=Correction(q, 2 * (q - 1)) if ring.bits < 16 else None,
        final_correction=Correction(q, largest_value) if incomplete else None,
        inverse_scale=inverse_scale,
        scaled_twiddle=transform.twiddles[1] * inverse_scale % q,
        poly_bytes=2 * (PackedStorage(ring.bits).rows(ring.n) if packed else ring.n),
    )


def part(plan: LiuPlan) -> Part:
    form = Form(plan.ring.canonical.values, layout=Layout.ROWS if plan.packing else Layout.WORDS)
    source = Source("_arithmetic.S", "kernels/liu/arithmetic.S.j2", plan)
    return Part((source,), plan.stack_bytes, all_in(form))
