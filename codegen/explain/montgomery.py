"""The step of Montgomery reduction that the lessons work through."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clearing:
    """Describes one byte of Montgomery reduction: (z − digit·q)/256, which leaves no remainder."""

    z: int
    digit: int
    result: int

    @classmethod
    def of(cls, z: int, q: int) -> "Clearing":
        digit = z * pow(q, -1, 256) % 256
        return cls(z, digit, (z - digit * q) // 256)
