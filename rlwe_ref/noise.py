"""The three noise distributions, as parameters. `sampling` draws from them."""

import math
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property

import mpmath

from rlwe_ref.errors import ParameterError, make_plain, quoted

SIGMA_LIMITS = (Fraction(1, 2), Fraction(20))
BINOMIAL_LIMITS = (1, 16)
TAIL_CUT = 12  # magnitudes stop at 12σ (Liu et al., Section 2.5)
MAX_DIGITS = 60
WIDTH_HINT = "the paper's 11.31 is s = sigma*sqrt(2*pi), not sigma"
WORKING_BITS = 400  # far beyond both the digits of a width and the 109 places of the matrix


@dataclass(frozen=True, init=False)
class Gaussian:
    """This noise is Gaussian, of width `sigma` or `s` = σ·√(2π), given as exact decimal text."""

    sigma: Decimal | None
    s: Decimal | None

    def __init__(
        self, *, sigma: str | float | Decimal | None = None, s: str | float | Decimal | None = None
    ) -> None:
        if (sigma is None) == (s is None):
            raise ParameterError("Gaussian noise takes exactly one of sigma and s")
        object.__setattr__(self, "sigma", None if sigma is None else _exact("sigma", sigma))
        object.__setattr__(self, "s", None if s is None else _exact("s", s))
        if not SIGMA_LIMITS[0] <= self.deviation <= SIGMA_LIMITS[1]:
            given = self.sigma or self.s
            raise _width_error("s" if sigma is None else "sigma", str(given))

    @cached_property
    def deviation(self) -> Fraction:
        """The width σ: exact if it was given, and otherwise to `WORKING_BITS` binary places."""
        if self.sigma is not None:
            return Fraction(self.sigma)
        with mpmath.workprec(2 * WORKING_BITS):
            sigma = mpmath.mpf(str(self.s)) / mpmath.sqrt(2 * mpmath.pi)
            return Fraction(int(mpmath.ldexp(sigma, WORKING_BITS)), 1 << WORKING_BITS)

    @property
    def bound(self) -> int:
        """No sample has a larger magnitude."""
        return math.floor(TAIL_CUT * self.deviation)

    def __str__(self) -> str:
        return f"Gaussian, s = {self.s}" if self.s else f"Gaussian, sigma = {self.sigma}"


@dataclass(frozen=True)
class Binomial:
    """This noise is centred binomial: the ones among k bits, less the ones among k more."""

    k: int

    def __post_init__(self) -> None:
        make_plain(self)
        low, high = BINOMIAL_LIMITS
        if type(self.k) is not int or not low <= self.k <= high:
            raise ParameterError(
                f"binomial k = {quoted(self.k)} is not supported; use {low} to {high}"
            )

    @property
    def bound(self) -> int:
        """No sample has a larger magnitude."""
        return self.k

    def __str__(self) -> str:
        return f"binomial, k = {self.k}"


@dataclass(frozen=True)
class Binary:
    """This noise is uniform bits (Buchmann et al.)."""

    @property
    def bound(self) -> int:
        """No sample has a larger magnitude."""
        return 1

    def __str__(self) -> str:
        return "binary"


Noise = Gaussian | Binomial | Binary


def _exact(name: str, value: str | float | Decimal) -> Decimal:
    """Returns the number less its trailing zeros, so that equal widths compare and print alike."""
    try:
        number = Decimal(value if type(value) is int else str(value))
    except InvalidOperation:
        raise ParameterError(
            f"{name} = {quoted(value)} is not a number; write it like 3.2, with a decimal point"
        ) from None
    # A rough check first: the exact one would expand an exponent like 1e999999999.
    if not number.is_finite() or not Decimal("0.01") < number < 1000:
        raise _width_error(name, f"{number!s:.40}")
    text = f"{number:f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    if len(text) > MAX_DIGITS:
        raise ParameterError(f"{name} has too many digits; give at most {MAX_DIGITS - 2}")
    return Decimal(text)


def _width_error(name: str, given: str) -> ParameterError:
    low, high = (float(limit) for limit in SIGMA_LIMITS)
    remedy = f"use sigma from {low:g} to {high:g}"
    if name == "s":
        root = math.sqrt(2 * math.pi)
        remedy += f", which is s from {math.ceil(low * root * 100) / 100} to {high * root:.2f}"
    elif Decimal(given).is_finite() and Decimal(given) > high:
        remedy += f" ({WIDTH_HINT})"
    return ParameterError(f"{name} = {given} is out of range; {remedy}")
