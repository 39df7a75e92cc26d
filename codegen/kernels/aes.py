"""The constants of AES, derived from their definitions in FIPS 197."""

from dataclasses import dataclass
from functools import cache

_MODULUS = 0x11B  # x^8 + x^4 + x^3 + x + 1
_AFFINE_CONSTANT = 0x63


@dataclass(frozen=True)
class Aes:
    key_bytes: int

    @property
    def rounds(self) -> int:
        return self.key_bytes // 4 + 6

    @property
    def sbox(self) -> bytes:
        return _sbox()

    @property
    def vanishing_byte(self) -> int:
        """The byte that the S-box turns into zero."""
        return self.sbox.index(0)

    @property
    def shift_rows(self) -> tuple[int, ...]:
        """Where each byte of the state comes from. Byte 4c + r is in column c and row r."""
        return tuple((byte + 4 * (byte % 4)) % 16 for byte in range(16))

    @property
    def shift_cycles(self) -> tuple[tuple[int, ...], ...]:
        """ShiftRows as cycles, in which each byte is replaced by the next."""
        cycles: list[tuple[int, ...]] = []
        for first in range(16):
            if not any(first in cycle for cycle in cycles):
                cycle = [first]
                while self.shift_rows[cycle[-1]] != first:
                    cycle.append(self.shift_rows[cycle[-1]])
                cycles.append(tuple(cycle))
        return tuple(cycles)

    @property
    def reduction(self) -> int:
        """What doubling adds to a byte whose top bit falls out."""
        return _MODULUS & 0xFF


def doubled(byte: int) -> int:
    return byte << 1 ^ (_MODULUS if byte & 0x80 else 0)


@cache
def generator_powers() -> bytes:
    """Returns the powers of x + 1, which are all of GF(2^8) but zero."""
    powers = [1]
    for _ in range(254):
        powers.append(doubled(powers[-1]) ^ powers[-1])
    return bytes(powers)


@cache
def _sbox() -> bytes:
    """Derives the S-box from the inverse in GF(2^8) and the affine map (Section 5.1.1)."""
    powers = generator_powers()
    inverses = {0: 0} | {power: powers[-exponent] for exponent, power in enumerate(powers)}
    return bytes(_affine(inverses[byte]) for byte in range(256))


def _affine(byte: int) -> int:
    spread = byte ^ byte << 1 ^ byte << 2 ^ byte << 3 ^ byte << 4
    return (spread ^ spread >> 8 ^ _AFFINE_CONSTANT) & 0xFF
