"""A set's estimates in words: the same ones in the header's banner, in warnings and in `params`."""

import math
from dataclasses import dataclass

from rlwe_ref import Estimate, Params, estimate
from rlwe_ref.failure import RESOLUTION
from rlwe_ref.mlkem import KemParams
from rlwe_ref.security import SMALLEST_BLOCK

TOLERATED_FAILURE = 2.0**-64
WANTED_BITS = 100
_REMEDY = "prefer ML-KEM (mlkem768)"


@dataclass(frozen=True)
class Risks:
    figures: Estimate

    @property
    def failure_per_bit(self) -> str:
        probability = self.figures.failure_per_bit
        if probability == 0:
            return "never"
        return f"{'below ' if probability <= RESOLUTION else ''}{power_of_two(probability)}"

    @property
    def failure_per_message(self) -> str:
        """The chance that a message is wrong, as text. It is a bound, so it is rounded up."""
        bound = self.figures.failure_per_message
        if bound == 0:
            return "never"
        if bound < 0.001:
            return f"at most 2^{_tenths_up(math.log2(bound)):g}"
        return f"at most {_tenths_up(100 * bound):g} %"

    @property
    def security(self) -> str:
        is_trivial = self.figures.block_size <= SMALLEST_BLOCK
        return f"{'at most' if is_trivial else 'about'} {self.figures.security_bits} bits"

    @property
    def failure_warning(self) -> str | None:
        if self.figures.failure_per_message <= TOLERATED_FAILURE:
            return None
        share = self.failure_per_message.replace("at most", "up to")
        return f"{share} of messages decrypt wrongly with this set, and with no error; {_REMEDY}"

    @property
    def security_warning(self) -> str | None:
        if self.figures.security_bits >= WANTED_BITS:
            return None
        return (
            f"this set has {self.security} of security (core-SVP), under {WANTED_BITS}; {_REMEDY}"
        )

    @property
    def warnings(self) -> list[str]:
        return [text for text in (self.failure_warning, self.security_warning) if text]


def risks_of(params: Params | KemParams) -> Risks:
    return Risks(estimate(params))


def power_of_two(probability: float) -> str:
    return f"2^{round(math.log2(probability), 1):g}"


def _tenths_up(value: float) -> float:
    """Rounds up to tenths, after dropping the last digits, which differ between processors."""
    return math.ceil(round(10 * value, 4)) / 10
