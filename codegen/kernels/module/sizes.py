"""What a scheme tells these kernels about itself."""

from dataclasses import dataclass

from rlwe_ref.ntt import Transform

PACKED_BITS = 12  # of a coefficient that is stored exactly
_SMALL_BITS = range(3, 5)  # the widths at which the templates can keep noise for later


@dataclass(frozen=True)
class Sizes:
    transform: Transform
    rank: int  # how many products a sum may hold
    noise_bound: int  # of the noise that is transformed
    error_bound: int  # of the noise that is added after the inverse transform
    vector_width: int  # the bits that compression leaves of a coefficient: du
    scalar_width: int  # and dv

    def __post_init__(self) -> None:
        q = self.q
        if self.transform.block_size != 2 or q.bit_length() != PACKED_BITS or q % 256 != 1:
            raise ValueError(f"these kernels need blocks of two and 12-bit q ≡ 1 (mod 256): {q}")
        if self.small_bits not in _SMALL_BITS:
            raise ValueError(f"noise up to {self.noise_bound} does not fit {_SMALL_BITS[-1]} bits")
        if not all(0 < width < PACKED_BITS for width in self.widths):
            raise ValueError(f"compression cannot leave {self.widths} of {PACKED_BITS} bits")

    @property
    def n(self) -> int:
        return self.transform.n

    @property
    def q(self) -> int:
        return self.transform.q

    @property
    def widths(self) -> tuple[int, ...]:
        """The widths that are compressed to. A message has one bit for each coefficient."""
        return tuple(sorted({1, self.scalar_width, self.vector_width}))

    @property
    def decompressions(self) -> dict[str, int]:
        """The width that each kernel reads, by the name that says what it does with a value."""
        return {
            "decompress": self.vector_width,
            "subtract_decompressed": self.scalar_width,
            "add_decompressed": 1,
        }

    @property
    def small_bits(self) -> int:
        """A coefficient of noise takes so many bits while it is kept for later."""
        return max(_SMALL_BITS[0], (2 * self.noise_bound).bit_length())

    @property
    def small_bytes(self) -> int:
        return self.n * self.small_bits // 8
