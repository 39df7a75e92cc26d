"""The C arithmetic: the `portable` profile, and the fallback of all the others."""

from dataclasses import dataclass

from codegen.kernels import wide
from codegen.kernels.arithmetic import all_in
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source
from rlwe_ref.ntt import Transform

RADIX = 1 << 16
_WORD = 1 << 32
_OPERAND_SPREADS, _RESULT_SPREADS = 8, 3  # the largest sums inside a pass, and after it
PUBLIC = ("ntt", "intt", "pointwise", "pointwise_add", "poly_add", "poly_sub", "poly_pack")


@dataclass(frozen=True)
class Factors:
    """Plans products with constants for machines of 32 bits, in paired_layers.c.j2."""

    ring: Ring

    def __post_init__(self) -> None:
        if not self.are_exact:  # the estimate in roughly() fits, and loses less than 1 unrounded
            q, most = self.ring.q, _OPERAND_SPREADS * self.spread >> self.dropped_bits
            assert most * self.reciprocal < _WORD
            assert most * q + (RADIX << self.dropped_bits) < RADIX * q

    @property
    def are_exact(self) -> bool:
        """Whether a fraction of 32 bits tells the remainder of every product with an operand."""
        q = self.ring.q
        return (_OPERAND_SPREADS * q + RADIX) * q < _WORD

    @property
    def spread(self) -> int:
        """Bounds a product. Shoup's quotient may be one short, and two more in halves of words."""
        return self.ring.q * (1 if self.are_exact else 4)

    @property
    def fit_between_passes(self) -> bool:
        return _RESULT_SPREADS * self.spread <= (_WORD if self.ring.is_wide else RADIX)

    @property
    def dropped_bits(self) -> int:
        """roughly() estimates a quotient without these, from the four highest bits of q."""
        return self.ring.bits - 4

    @property
    def reciprocal(self) -> int:
        return (RADIX << self.dropped_bits) // self.ring.q

    def of(self, value: int) -> str:
        """Returns the initialiser of the C type `factor`."""
        share = value * _WORD // self.ring.q
        return f"0x{share + 1:08x}u" if self.are_exact else f"{{{value:7}, 0x{share:08x}u}}"


@dataclass(frozen=True)
class PortablePlan:
    """Constants are stored times the 2^16, or the 2^24, that a Montgomery product takes out."""

    transform: Transform
    q_inverse: int  # modulo that radix
    radix_squared: int
    inverse_scale: int
    twiddles: tuple[int, ...]

    public = PUBLIC

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)

    @property
    def factors(self) -> Factors:
        return Factors(self.ring)

    @property
    def last_factor(self) -> int:
        """What the inverse transform multiplies by in the end."""
        q = self.ring.q
        return self.inverse_scale * pow(_radix_of(self.ring), -1, q) % q


def _radix_of(ring: Ring) -> int:
    return wide.RADIX if ring.is_wide else RADIX


def plan_of(transform: Transform) -> PortablePlan:
    q, radix = transform.q, _radix_of(Ring(transform.n, transform.q))
    return PortablePlan(
        transform,
        q_inverse=pow(q, -1, radix),
        radix_squared=radix**2 % q,
        inverse_scale=radix * pow(transform.blocks, -1, q) % q,
        twiddles=tuple(radix * w % q for w in transform.twiddles),
    )


def part(transform: Transform) -> Part:
    plan = plan_of(transform)
    source = Source("_portable.c", "kernels/portable/arithmetic.c.j2", plan)
    return Part((source,), contracts=all_in(plan.ring.canonical))
