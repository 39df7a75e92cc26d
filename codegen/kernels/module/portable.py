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
    split_twiddles: tuple[int, int]  # of the first layer, for each half, times 2^16

    def __post_init__(self) -> None:
        # `scaled` gives turned() any word, which is more than a transform does.
        assert self.modular.factors.are_exact and 2 * RADIX * self.sizes.q < RADIX**2

    @property
    def constants(self) -> dict[str, int]:
        """The powers of two that values are multiplied by, modulo q, under their names in C."""
        exponents = (*self.sizes.widths, RADIX.bit_length() - 1)
        return {"ONE": 1} | {f"POWER_{bits}": pow(2, bits, self.sizes.q) for bits in exponents}

    def times_radix(self, constant: int) -> int:
        return constant * RADIX % self.sizes.q


def part(sizes: Sizes) -> Part:
    q, transform = sizes.q, sizes.transform
    inverse_scale = RADIX**2 * pow(transform.blocks, -1, q) % q
    modular = replace(plan_of(transform), inverse_scale=inverse_scale)
    plan = PortableModulePlan(
        sizes,
        modular,
        offset=RADIX // 2 // q * q,
        split_twiddles=(modular.twiddles[1], -modular.twiddles[1] % q),
    )
    # Each kernel starts by reducing, which works for whatever the offset makes unsigned.
    reduced, reducible = Range(0, q - 1), Range(-plan.offset, WORD.high)
    ranges = Ranges(
        whole=reducible,
        half=reduced,
        product=Range(1 - q, q - 1),  # on wide words it is reduced only once
        sums=Range(sizes.rank * (1 - q), sizes.rank * (q - 1)),
        inverse=reducible,
        inverted=reduced,
        compressible=reducible,
    )
    source = Source("_portable.c", "kernels/module/portable.c.j2", plan)
    return Part((source,), contracts=contracts_of(sizes, ranges))
