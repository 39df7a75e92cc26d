"""The kernels in assembly. Each plan starts from the range that the one before it proves."""

from dataclasses import dataclass
from functools import cache

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels.contract import Contract, Range
from codegen.kernels.fast.ranges import Barrett, barrett_of, centred, hull
from codegen.kernels.module.compression import CompressionPlan, compression_plan
from codegen.kernels.module.contracts import Ranges, contracts_of
from codegen.kernels.module.looped import LoopedPlan, looped_plan
from codegen.kernels.module.products import ProductPlan, product_plan
from codegen.kernels.module.sizes import Sizes
from codegen.kernels.module.transforms import Inputs, MergedPlan, merged_plan
from codegen.kernels.parts import Part, Source

_STACK = RETURN_ADDRESS + len(CALL_SAVED) + 2  # a pass also saves its table pointer


@dataclass(frozen=True)
class ModulePlan:
    sizes: Sizes
    q_inverse: int  # modulo 256
    barrett: Barrett
    split_twiddle: int  # that of the first layer, centred
    inputs: Inputs
    transforms: MergedPlan | LoopedPlan
    products: ProductPlan
    compression: CompressionPlan
    is_compact: bool  # loops and subroutines, where it could unroll

    @property
    def contracts(self) -> dict[str, Contract]:
        ranges = Ranges(
            whole=self.inputs.whole,
            half=self.inputs.half,
            product=self.products.product,
            sums=self.products.sums,
            inverse=self.inputs.inverse,
            inverted=self.transforms.inverse_outputs,
            compressible=self.compression.inputs,
        )
        return contracts_of(self.sizes, ranges)


@cache
def module_plan(sizes: Sizes, *, is_compact: bool) -> ModulePlan:
    q = sizes.q
    products = product_plan(sizes)
    twiddle = centred(sizes.transform.twiddles[1], q)
    split = sizes.noise_bound * (1 + abs(twiddle))  # the first layer of noise needs no reduction
    inputs = Inputs(
        whole=Range(-sizes.noise_bound, q - 1),
        half=Range(-split, split),
        inverse=hull([products.sums, Range(0, q - 1)]),
    )
    transforms = (looped_plan if is_compact else merged_plan)(sizes.transform, inputs)
    # Encryption adds an error and a message. Decryption takes off a decompressed value.
    added = Range(-(q - 1), sizes.error_bound + (q + 1) // 2)
    compressed = transforms.inverse_outputs.plus(added)
    compression = compression_plan(sizes, compressed)
    return ModulePlan(
        sizes,
        pow(q, -1, 256),
        barrett_of(q),
        twiddle,
        inputs,
        transforms,
        products,
        compression,
        is_compact,
    )


def part(plan: ModulePlan) -> Part:
    sources = (
        Source("_ntt.S", "kernels/module/ntt.S.j2", plan),
        Source("_products.S", "kernels/module/products.S.j2", plan),
        Source("_compression.S", "kernels/module/compression.S.j2", plan.compression),
        Source("_bytes.S", "kernels/module/bytes.S.j2", plan.sizes),
    )
    return Part(sources, _STACK, plan.contracts)
