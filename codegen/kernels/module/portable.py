"""The same kernels in C, on the modular arithmetic and the transform of the portable profile."""

from dataclasses import dataclass, replace

from codegen.kernels.contract import WORD, Range
from codegen.kernels.module.contracts import Ranges, contracts_of
from codegen.kernels.module.sizes import Sizes
from codegen.kernels.parts import Part, Source
from codegen.kernels.portable import RADIX, PortablePlan, plan_of


@dataclass(frozen=True)
class PortableModulePlan:
    sizes: Sizes
    modular: PortablePlan
    offset: int  # a multiple of q that takes an unreduced value into an unsigned word
    radix: int  # modulo q
    split_twiddles: tuple[int, int]  # of the first layer, for each half, times 2^16
    compression_factors: dict[int, int]  # by width d: 2^d times 2^16, modulo q


def part(sizes: Sizes) -> Part:
    q, transform = sizes.q, sizes.transform
    inverse_scale = RADIX**2 * pow(transform.blocks, -1, q) % q
    modular = replace(plan_of(transform), inverse_scale=inverse_scale)
    plan = PortableModulePlan(
        sizes,
        modular,
        offset=RADIX // 2 // q * q,
        radix=RADIX % q,
        split_twiddles=(modular.twiddles[1], -modular.twiddles[1] % q),
        compression_factors={width: (RADIX << width) % q for width in sizes.widths},
    )
    # Each kernel starts by reducing, which works for whatever the offset makes unsigned.
    reduced, reducible = Range(0, q - 1), Range(-plan.offset, WORD.high)
    ranges = Ranges(
        whole=reducible,
        half=reduced,
        product=reduced,
        sums=Range(0, sizes.rank * (q - 1)),
        inverse=reducible,
        inverted=reduced,
        compressible=reducible,
    )
    source = Source("_portable.c", "kernels/module/portable.c.j2", plan)
    return Part((source,), contracts=contracts_of(sizes, ranges))
