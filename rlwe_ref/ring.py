"""Ring elements. Transformed ones have their own type, so that the two cannot be mixed."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sized
from typing import Any, Protocol, SupportsIndex, TypeVar, overload

import numpy as np

from rlwe_ref.errors import (
    RlweError,
    WrongTypeError,
    as_integer,
    as_integers,
    check_length,
    plain,
    quoted,
)
from rlwe_ref.notation import as_latex, as_text
from rlwe_ref.ntt import Transform, Vector, transform_of
from rlwe_ref.packing import pack, unpack_below
from rlwe_ref.params import Params, check_params
from rlwe_ref.rings import Ring

Self = TypeVar("Self", bound="_Element")


class HasRing(Protocol):
    """Every kind of parameter set is one of these."""

    @property
    def ring(self) -> Ring: ...


class _Element(ABC):
    """Holds n immutable coefficients in [0, q). In arithmetic, an integer is a constant."""

    __array_ufunc__ = None  # or a numpy integer on the left would turn the product into an array

    def __init__(self, params: HasRing | Ring, coefficients: Iterable[SupportsIndex]) -> None:
        self.params = _home(params)
        self._values = _reduced(coefficients, self.params)

    @classmethod
    def unpack(cls: type[Self], params: HasRing | Ring, data: bytes) -> Self:
        """Undoes `pack`. A value that is not below q is an error."""
        home = _home(params)
        check_length("polynomial", data, Ring(home.n, home.q).packed_bytes, RlweError)
        return cls(home, unpack_below(home.q, "polynomial", data, home.bits, RlweError, home.n))

    @property
    def ring(self) -> Ring:
        return Ring(self.params.n, self.params.q)

    @property
    def scheme_params(self) -> Params:
        """The set that it was made with, for the steps of a scheme. A bare ring is an error."""
        check_params(self.params)
        assert isinstance(self.params, Params)
        return self.params

    def pack(self) -> bytes:
        """Returns the coefficients at `params.bits` each, as in a key."""
        return pack(self, self.params.bits)

    def centred(self) -> list[int]:
        """Returns the coefficients as their representatives nearest to zero."""
        q = self.params.q
        return [value - q if 2 * value > q else value for value in self]

    def __iter__(self) -> Iterator[int]:
        values: list[int] = self._values.tolist()
        return iter(values)

    def __len__(self) -> int:
        return self.params.n

    @overload
    def __getitem__(self, index: SupportsIndex) -> int: ...

    @overload
    def __getitem__(self, index: slice) -> list[int]: ...

    def __getitem__(self, index: SupportsIndex | slice) -> int | list[int]:
        if isinstance(index, slice):
            return list(self)[index]
        place = as_integer("the index", index)
        if not -len(self) <= place < len(self):
            raise IndexError(f"there are {len(self)} coefficients, and no number {quoted(place)}")
        return int(self._values[place])

    def __eq__(self, other: object) -> bool:
        try:
            return np.array_equal(self._values, self._operand(other)._values)
        except RlweError:
            return False

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"

    def __add__(self: Self, other: Self | SupportsIndex) -> Self:
        return self._with(self._values + self._operand(other)._values)

    def __radd__(self: Self, other: SupportsIndex) -> Self:
        return self + other

    def __sub__(self: Self, other: Self | SupportsIndex) -> Self:
        return self._with(self._values - self._operand(other)._values)

    def __rsub__(self: Self, other: SupportsIndex) -> Self:
        return -self + other

    def __neg__(self: Self) -> Self:
        return self._with(-self._values)

    def __mul__(self: Self, other: Self | SupportsIndex) -> Self:
        if isinstance(other, _Element):
            return self._product(self._operand(other))
        return self.__rmul__(other)

    def __rmul__(self: Self, factor: SupportsIndex) -> Self:
        return self._with(self._values * self._residue(factor))

    def __truediv__(self: Self, other: Self | SupportsIndex) -> Self:
        return self * self._operand(other)._inverse()

    def __rtruediv__(self: Self, other: SupportsIndex) -> Self:
        return self._operand(other) / self

    def __pow__(self: Self, exponent: SupportsIndex) -> Self:
        """Squares and multiplies. A negative exponent needs an inverse."""
        count = as_integer("the exponent", exponent)
        base, result = self._inverse() if count < 0 else self, self._operand(1)
        for digit in f"{abs(count):b}":
            result = result * result * base if digit == "1" else result * result
        return result

    @abstractmethod
    def _product(self: Self, other: Self) -> Self: ...

    @abstractmethod
    def _inverse(self: Self) -> Self: ...

    @abstractmethod
    def _constant(self: Self, value: int) -> Self: ...

    def _with(self: Self, values: Vector) -> Self:
        return type(self)(self.params, values)

    def _residue(self, value: object) -> int:
        if not isinstance(number := plain(value), int):
            raise WrongTypeError(f"cannot combine {type(self).__name__} with {quoted(value)}")
        return number % self.params.q

    def _operand(self: Self, other: object) -> Self:
        """Returns the other side of an operator, as an element of the same ring."""
        if not isinstance(other, _Element):
            return self._constant(self._residue(other))
        if not isinstance(other, type(self)):
            raise WrongTypeError(
                f"cannot combine {type(self).__name__} with {type(other).__name__}"
            )
        if (other.params.n, other.params.q) != (self.params.n, self.params.q):
            raise RlweError(f"cannot combine elements of {self.ring} and {other.ring}")
        return other


class Poly(_Element):
    """Represents an element of Z_q[x]/(x^n + 1), lowest degree first.

    >>> x = Poly(Ring(4, 17), [0, 1, 0, 0])
    >>> print((x + 2) ** 4)
    -2 - 2x + 7x^2 + 8x^3
    >>> print(1 / x)
    -x^3
    """

    def ntt(self) -> "NttPoly":
        return NttPoly(self.params, transform_of(self.params).forward(self._values))

    def __str__(self) -> str:
        return as_text(self.centred())

    def _repr_latex_(self) -> str:
        """Jupyter shows this."""
        return as_latex(self.centred(), self.params.q)

    def _product(self, other: "Poly") -> "Poly":
        return (self.ntt() * self._with(other._values).ntt()).intt()

    def _constant(self, value: int) -> "Poly":
        return self._with(value * (np.arange(len(self)) == 0))

    def _inverse(self) -> "Poly":
        """Works for any q: a(x)·a(−x) has only even powers, and repeating that leaves a number."""
        rest, cofactor, degrees = self, self._constant(1), np.arange(len(self))
        for bit in range(len(self).bit_length() - 1):
            conjugate = self._with(np.where(degrees >> bit & 1, -rest._values, rest._values))
            rest, cofactor = rest * conjugate, cofactor * conjugate
        try:
            return cofactor * pow(rest[0], -1, self.params.q)
        except ValueError:
            raise RlweError(f"{self} has no inverse in {self.ring}") from None


class NttPoly(_Element):
    """Represents a transformed polynomial, which the papers write with a tilde."""

    def intt(self) -> Poly:
        return Poly(self.params, self._transform.inverse(self._values))

    @property
    def _transform(self) -> Transform:
        return transform_of(self.params)

    def _product(self, other: "NttPoly") -> "NttPoly":
        return self._with(self._transform.multiply(self._values, other._values))

    def _constant(self, value: int) -> "NttPoly":
        return self._with(value * (np.arange(len(self)) % self._transform.block_size == 0))

    def _inverse(self) -> "NttPoly":
        return self.intt()._inverse().ntt()

    def _operand(self, other: object) -> "NttPoly":
        operand = super()._operand(other)
        if operand._transform != self._transform:
            raise RlweError("binary noise has no transform; combine the two after intt()")
        return operand


def _home(params: object) -> Params | Ring:
    """Keeps a `Params`, since it decides the transform and the steps of its scheme need it."""
    if isinstance(params, Params | Ring):
        return params
    if not isinstance(ring := getattr(params, "ring", None), Ring):
        raise WrongTypeError(f"the ring must be a Ring or a parameter set, not {quoted(params)}")
    return ring


def _reduced(values: Any, ring: Params | Ring) -> Vector:
    if isinstance(values, Sized) and getattr(values, "ndim", 1) == 1 and len(values) != ring.n:
        raise RlweError(f"a polynomial has {ring.n} coefficients, not {len(values)}")
    if type(values) is np.ndarray and (values.dtype, values.ndim) == (np.int64, 1):
        return values % ring.q  # as every operation gives them
    integers = as_integers("the coefficients", values, most=ring.n)
    if len(integers) != ring.n:
        found = len(integers) if len(integers) < ring.n else "more"
        raise RlweError(f"a polynomial has {ring.n} coefficients, not {found}")
    return np.array([value % ring.q for value in integers], dtype=np.int64)
