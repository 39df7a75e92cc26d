"""How much `verify` tries."""

from enum import Enum


class Effort(Enum):
    QUICK = "quick"  # a few inputs for each check
    NORMAL = "normal"
    EXHAUSTIVE = "exhaustive"  # also every pair of factors, and every position of a bad coefficient

    def count(self, quick: int, normal: int) -> int:
        return {Effort.QUICK: quick, Effort.NORMAL: normal, Effort.EXHAUSTIVE: 8 * normal}[self]
