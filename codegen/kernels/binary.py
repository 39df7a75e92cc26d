"""Products with a binary polynomial: the comb or helper primes, and paired coefficients in C."""

from dataclasses import dataclass

from codegen.kernels.comb import Comb
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source
from codegen.kernels.ring.crt import Cover, CrtPlan
from codegen.kernels.ring.derived import remainders_part
from codegen.kernels.ring.primes import with_transform
from codegen.profiles import Profile

COMB_MODULI = (128, 256)  # byte arithmetic reduces modulo these by itself
LEAST_N_FOR_PRIMES = 64  # below this, paired coefficients are as quick
_MANY_LANES, _FEW_LANES = 16, 4
_WORD_BITS = 32
UNROLLED_RUN = 16  # -O3 writes out a loop of this many rows, and then spills more


@dataclass(frozen=True)
class Decoder:
    """Bit k of the message is 1 when (x_k − k + offset) mod q is below `ones`."""

    centre: int  # of the noise in coefficient 0
    offset: int
    negated_offset: int  # the same holds for (−x_k + k + negated_offset) mod q
    ones: int

    @classmethod
    def of(cls, q: int, centre: int) -> "Decoder":
        first_one = q // 4 + 1
        return cls(
            centre,
            offset=(-centre - first_one) % q,
            negated_offset=(centre - first_one) % q,
            ones=q - 2 * first_one + 1,
        )


@dataclass(frozen=True)
class PairedPlan:
    ring: Ring
    decoder: Decoder
    run: int  # rows summed before the halves of a word are taken apart
    bias: int  # a multiple of q that makes any coefficient of a product positive


@dataclass(frozen=True)
class CombPlan:
    ring: Ring
    decoder: Decoder
    comb: Comb
    unrolled: bool  # whether the passes before and after the product handle a byte of bits in line


@dataclass(frozen=True)
class PrimesPlan:
    ring: Ring
    decoder: Decoder
    crt: CrtPlan

    @classmethod
    def of(cls, ring: Ring, decoder: Decoder, profile: Profile) -> "PrimesPlan":
        """Its primes are above q, so that a key needs no reducing."""
        cover = Cover.of(ring, 1, tuple(p for p in with_transform(ring.n) if p > ring.q))
        return cls(ring, decoder, CrtPlan("recombine", cover, profile))

    @property
    def buffer_bytes(self) -> int:
        """Counts the residues, the transform of the secret, and a copy of the secret or noise."""
        return 2 * self.ring.n * (len(self.crt.helpers) + 1) + self.ring.bit_bytes


def takes_primes(ring: Ring, profile: Profile) -> bool:
    """Helper primes are quicker than paired coefficients, but take more RAM and far more flash."""
    return profile.spends_flash and ring.n >= LEAST_N_FOR_PRIMES and ring.q not in COMB_MODULI


def primes_part(plan: PrimesPlan) -> Part:
    parts = [each.part for each in plan.crt.helpers]
    parts.append(remainders_part(plan.crt.remainders, plan.crt.profile))
    sources = [source for part in parts for source in part.sources]
    own = Source("_binary.c", "kernels/binary/primes.c.j2", plan)
    return Part((own, *sources), plan.buffer_bytes + max(part.stack_bytes for part in parts))


def comb_part(ring: Ring, decoder: Decoder, profile: Profile) -> Part:
    if ring.q not in COMB_MODULI:
        raise ValueError(f"the comb works modulo 256, which q = {ring.q} does not divide")
    lanes = _FEW_LANES if profile.saves_memory else _MANY_LANES
    comb = Comb(ring.n, min(lanes, ring.n // Comb.TEETH))
    plan = CombPlan(ring, decoder, comb, unrolled=profile.spends_flash)
    return Part((Source("_binary.S", "kernels/binary/kernels.S.j2", plan),), comb.stack_bytes)


def paired_part(ring: Ring, decoder: Decoder) -> Part:
    plan = PairedPlan(ring, decoder, run_of(ring), ring.n * ring.q)
    source = Source("_portable.c", "kernels/binary/portable.c.j2", plan)
    return Part((source,), window_bytes(ring))


def run_of(ring: Ring) -> int:
    return min(_WORD_BITS, ring.n // 2)


def window_bytes(ring: Ring) -> int:
    """Returns the arrays of a paired product: its window on the key, the secret and the noise."""
    return 4 * (ring.n // 2 + 4) + 2 * ring.bit_bytes
