"""A ring Z_q[x]/(x^n + 1) by itself, and the parameter set that asks for its kernels."""

from dataclasses import dataclass, field

from rlwe_ref.errors import ParameterError, make_plain, quoted

RING_DEGREES = tuple(1 << e for e in range(2, 12))
MODULUS_LIMITS = (2, 1 << 23)
LARGEST_SMALL = 127
# Every command builds the presets as it starts, and importing sympy would double that time.
_PRESET_PRIMES = (3329, 7681, 12289, 8380417)


@dataclass(frozen=True)
class Ring:
    """The polynomials of n coefficients modulo q, in which x^n is −1.

    >>> from rlwe_ref import Poly
    >>> x = Poly(Ring(4, 10), [0, 1, 0, 0])
    >>> list(x * x * x * x * 3)
    [7, 0, 0, 0]
    """

    n: int
    q: int

    def __post_init__(self) -> None:
        make_plain(self)
        check_degree(self.n, RING_DEGREES)
        check_integer("q", self.q)
        low, high = MODULUS_LIMITS
        if not low <= self.q <= high:
            raise ParameterError(f"q = {self.q} is out of reach; use {low} to 2^23 = {high}")

    @property
    def bits(self) -> int:
        """The width of a packed coefficient."""
        return (self.q - 1).bit_length()

    @property
    def packed_bytes(self) -> int:
        return -(-self.n * self.bits // 8)

    @property
    def has_transform(self) -> bool:
        """Whether x^n + 1 splits into two or more factors x^d − root, with d at most 4."""
        return self.q % max(4, self.n // 2) == 1 and is_prime(self.q)

    def __str__(self) -> str:
        return f"Z_{self.q}[x]/(x^{self.n} + 1)"


@dataclass(frozen=True)
class RingParams:
    """Holds a ring with no noise, as a set to generate code for.

    With `small`, its folder also multiplies by values from −small to small. With `shake`, it has
    SHAKE128 and SHAKE256.
    """

    n: int
    q: int
    small: int | None = field(default=None, kw_only=True)
    shake: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        make_plain(self)
        Ring(self.n, self.q)
        small = self.small
        if small is not None and (type(small) is not int or not 1 <= small <= LARGEST_SMALL):
            raise ParameterError(
                f"small = {quoted(small)} does not bound a signed byte; use 1 to {LARGEST_SMALL}"
            )
        if type(self.shake) is not bool:
            raise ParameterError(f"shake must be True or False, not {quoted(self.shake)}")

    @property
    def ring(self) -> Ring:
        return Ring(self.n, self.q)

    def __str__(self) -> str:
        return f"n = {self.n}, q = {self.q}"


def is_prime(q: int) -> bool:
    if q in _PRESET_PRIMES:
        return True
    from sympy import isprime

    return bool(isprime(q))


def nearest(value: int, choices: tuple[int, ...] | list[int]) -> str:
    below = [choice for choice in choices if choice < value][-1:]
    above = [choice for choice in choices if choice > value][:1]
    return " or ".join(map(str, below + above))


def check_integer(name: str, value: int) -> None:
    if type(value) is not int:
        raise ParameterError(f"{name} must be an integer, not {quoted(value)}")
    if value.bit_length() > 64:
        raise ParameterError(f"{name} is far too large; n ends at 2048 and q at 2^23")


def check_degree(n: int, degrees: tuple[int, ...]) -> None:
    check_integer("n", n)
    if n not in degrees:
        raise ParameterError(
            f"n = {n} is not a power of two from {degrees[0]} to {degrees[-1]}; "
            f"use {nearest(n, degrees)}"
        )
