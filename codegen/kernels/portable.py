"""The C arithmetic: the `portable` profile, and the fallback of all the others."""

from dataclasses import dataclass

from codegen.kernels import wide
from codegen.kernels.arithmetic import all_in
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source
from rlwe_ref.ntt import Transform

RADIX = 1 << 16
PUBLIC = ("ntt", "intt", "pointwise", "pointwise_add", "poly_add", "poly_sub", "poly_pack")


@dataclass(frozen=True)
class PortablePlan:
    """Constants are stored times the 2^16, or the 2^24, that a Montgomery product takes out."""

    transform: Transform
    q_inverse: int  # modulo 2^16, or for a wide q modulo 256
    radix_squared: int
    inverse_scale: int
    twiddles: tuple[int, ...]

    public = PUBLIC

    @property
    def ring(self) -> Ring:
        return Ring(self.transform.n, self.transform.q)


def plan_of(transform: Transform) -> PortablePlan:
    q, is_wide = transform.q, Ring(transform.n, transform.q).is_wide
    radix = wide.RADIX if is_wide else RADIX
    return PortablePlan(
        transform,
        q_inverse=pow(q, -1, 256 if is_wide else RADIX),
        radix_squared=radix**2 % q,
        inverse_scale=radix * pow(transform.blocks, -1, q) % q,
        twiddles=tuple(radix * w % q for w in transform.twiddles),
    )


def part(transform: Transform) -> Part:
    plan = plan_of(transform)
    source = Source("_portable.c", "kernels/portable/arithmetic.c.j2", plan)
    return Part((source,), contracts=all_in(plan.ring.canonical))
