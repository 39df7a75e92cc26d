"""What the calls of ML-KEM keep on the stack."""

from dataclasses import dataclass

from codegen.kernels.module.sizes import PACKED_BITS, Sizes
from codegen.kernels.stack import Counted

_SEED = 32
_ROW_FIELDS = 3  # the key's address, and where that is


@dataclass(frozen=True)
class Workspace:
    """Says how the calls with whole buffers trade RAM for time. Streamed ones have no choice."""

    sizes: Sizes
    chunk: int  # coefficients of the matrix that are sampled at a time
    keeps_transforms: bool  # of y, which is otherwise transformed again for each row

    def counted(self, sponge: int, kernels: int) -> dict[str, Counted]:
        """Counts by function, from the size of a sponge and the stack of the deepest kernel."""
        sizes = self.sizes
        poly, small = 2 * sizes.n, sizes.rank * sizes.small_bytes
        row = _ROW_FIELDS + sponge + _SEED + 2 * self.chunk + poly
        vector = sizes.rank * sizes.n * PACKED_BITS // 8 if self.keeps_transforms else poly + small
        stream = _SEED + small + max(poly // 2, sponge) + poly
        buffers = {
            "keypair_derand": row + poly,
            "encaps_stream_derand_P": stream,
            "decaps_stream_P": max(stream, 2 * poly) + sponge + 2 * _SEED + 1,
        }
        for where in ("", "_P"):
            buffers[f"encaps_derand{where}"] = row + vector
            buffers[f"decaps{where}"] = row + vector + _SEED + 1
            buffers[f"check_secret_key{where}"] = max(poly, sponge) + _SEED
        return {name: Counted(size, kernels) for name, size in buffers.items()}
