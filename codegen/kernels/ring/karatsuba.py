"""A whole product modulo a power of two, for which 16-bit words reduce by themselves.

With y = x², a polynomial is even(y) + x·odd(y), and both halves lie in the ring of half the
degree. Three products there make one here, down to eight coefficients.
"""

from dataclasses import dataclass

from codegen.chips.abi import CALL_SAVED, RETURN_ADDRESS
from codegen.kernels.contract import Ring
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile

BASE = 8  # one factor of so many words fills half of the registers
_KEPT_POINTERS = 4  # bytes, of r and b in the base product
_TASK_BYTES = 9  # three pointers, a stride and a step


@dataclass(frozen=True)
class KaratsubaPlan:
    ring: Ring

    base = BASE

    @staticmethod
    def suits(ring: Ring) -> bool:
        return ring.q.bit_count() == 1 and not ring.is_wide and ring.n > BASE

    @property
    def levels(self) -> int:
        return (self.ring.n // BASE).bit_length() - 1

    @property
    def room_words(self) -> int:
        """Each level keeps three halves."""
        return 3 * (self.ring.n - BASE)

    @property
    def buffer_bytes(self) -> int:
        return 2 * self.room_words + _TASK_BYTES * self.levels

    def part(self, profile: Profile) -> Part:
        if not profile.has_assembly:
            return Part((Source("_portable_halves.c", "kernels/ring/halves.c.j2", self),))
        source = Source("_halves.S", "kernels/ring/halves.S.j2", self)
        return Part((source,), RETURN_ADDRESS + len(CALL_SAVED) + _KEPT_POINTERS)
