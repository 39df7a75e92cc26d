"""What the calls of ML-KEM keep on the stack."""

from dataclasses import dataclass

from codegen.kernels.module.sizes import PACKED_BITS, Sizes
from codegen.kernels.portable import RADIX
from codegen.kernels.stack import Counted

_SEED = 32
RUN = 16  # two runs of words fit beside half a polynomial, once that is packed
_KEY_READER = 11
_ROW_FIELDS = 3  # the key's address, and where that is


@dataclass(frozen=True)
class Workspace:
    """Says how the calls with whole buffers trade RAM for time. Streamed ones have no choice."""

    sizes: Sizes
    chunk: int  # coefficients of the matrix that are sampled at a time
    keeps_transforms: bool  # of y, which is otherwise transformed again for each row

    run = RUN

    @property
    def radix_squared(self) -> int:
        return RADIX**2 % self.sizes.q

    def product_bytes(self, sponge: int) -> int:
        """Returns the size of `product_space`."""
        return max(self.sizes.n, sponge) + self.sizes.small_bytes + sponge

    def counted(self, sponge: int, kernels: int) -> dict[str, Counted]:
        """Counts by function, from the size of a sponge and the stack of the deepest kernel."""
        sizes = self.sizes
        poly, small = 2 * sizes.n, sizes.rank * sizes.small_bytes
        row = _ROW_FIELDS + sponge + _SEED + 2 * self.chunk + poly
        packed = sizes.n * PACKED_BITS // 8
        vector = max(poly, sizes.rank * packed) if self.keeps_transforms else poly + small
        stream = _SEED + small + max(poly // 2, sponge) + poly
        sums = max(self.product_bytes(sponge), poly) + max(packed, sponge)
        other = max(packed, sponge + sizes.n * sizes.scalar_width // 8)
        buffers = {
            "keypair_stream_derand": sums + 2 * _SEED,
            "summarize_stream": sums + _KEY_READER,
            "encaps_stream_derand": sums + _KEY_READER + _SEED,
            "decaps_stream": sums + other + 5 * _SEED + 1,
            "keypair_derand": row + poly,
            "encaps_stream_derand_P": stream,
            "decaps_stream_P": max(stream, 2 * poly) + sponge + 2 * _SEED + 1,
        }
        for where in ("", "_P"):
            buffers[f"encaps_derand{where}"] = row + vector
            buffers[f"decaps{where}"] = row + vector + _SEED + 1
            buffers[f"check_secret_key{where}"] = max(poly, sponge) + _SEED
        return {name: Counted(size, kernels) for name, size in buffers.items()}
