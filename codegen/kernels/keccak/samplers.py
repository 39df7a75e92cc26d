"""The samplers that read a sponge: FIPS 203's SampleNTT and SamplePolyCBD."""

from dataclasses import dataclass

from codegen.kernels import binomial
from codegen.kernels.keccak.candidates import CANDIDATE_BITS, CANDIDATES, MOST_CANDIDATES
from codegen.kernels.keccak.sponge import SpongePlan

_COEFFICIENTS = 256
_ETAS = (1, 2, 3, 4)


@dataclass(frozen=True)
class SamplerPlan:
    q: int
    noise_eta: int  # of the noise that is written
    error_eta: int  # of the noise that is added to a sum
    small_bits: int  # of a coefficient of noise that is kept, as kernels.module lays it out
    sponge: SpongePlan | None  # None in C
    length = _COEFFICIENTS  # of a polynomial of noise
    lanes = CANDIDATES
    most_candidates = MOST_CANDIDATES

    def __post_init__(self) -> None:
        if self.q.bit_length() != CANDIDATE_BITS:
            raise ValueError(f"SampleNTT draws {CANDIDATE_BITS} bits, which do not suit {self.q}")
        if not set(etas := (self.noise_eta, self.error_eta)) <= set(_ETAS):
            raise ValueError(f"the noise is for eta in {_ETAS}, not {etas}")

    def period(self, eta: int) -> tuple[tuple[binomial.Field, ...], ...]:
        """Returns the bits of the fewest coefficients that end on a whole byte."""
        return binomial.plan_of(eta, with_table=False).period
