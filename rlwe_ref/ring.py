"""Ring elements. Transformed ones have their own type, so that the two cannot be mixed."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from rlwe_ref.errors import RlweError, WrongTypeError, check_length, quoted
from rlwe_ref.ntt import Vector, transform_of
from rlwe_ref.packing import pack, unpack_below
from rlwe_ref.params import Params, check_params
from rlwe_ref.rings import Ring

Self = TypeVar("Self", bound="_Element")


class _Element(ABC):
    """Holds n immutable coefficients in [0, q)."""

    __array_ufunc__ = None  # or a numpy integer on the left would turn the product into an array

    def __init__(self, params: Params | Ring, coefficients: Iterable[int] | Vector) -> None:
        _check_ring(params)
        reduced = _reduced(coefficients, params.q)
        if len(reduced) != params.n:
            raise RlweError(f"a polynomial has {params.n} coefficients, not {len(reduced)}")
        self.params = params
        self._values = reduced

    @classmethod
    def unpack(cls: type[Self], params: Params | Ring, data: bytes) -> Self:
        """Undoes `pack`. A value that is not below q is an error."""
        _check_ring(params)
        check_length("polynomial", data, Ring(params.n, params.q).packed_bytes, RlweError)
        values = unpack_below(params.q, "polynomial", data, params.bits, RlweError, params.n)
        return cls(params, values)

    @property
    def ring(self) -> Ring:
        return Ring(self.params.n, self.params.q)

    @property
    def scheme_params(self) -> Params:
        """The set that it belongs to, for the steps of a scheme. A ring by itself is an error."""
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
        yield from self._values.tolist()

    def __len__(self) -> int:
        return self.params.n

    def __getitem__(self, index: int) -> int:
        return int(self._values[index])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, type(self))
            and self.params == other.params
            and list(self) == list(other)
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"

    def __add__(self: Self, other: Self) -> Self:
        return type(self)(self.params, self._values + self._operand(other))

    def __sub__(self: Self, other: Self) -> Self:
        return type(self)(self.params, self._values - self._operand(other))

    def __neg__(self: Self) -> Self:
        return type(self)(self.params, -self._values)

    def __mul__(self: Self, other: Self | int) -> Self:
        if isinstance(other, _Element):
            self._operand(other)
            return self._product(other)
        return self.__rmul__(other)

    def __rmul__(self: Self, factor: int) -> Self:
        if not isinstance(factor, int | np.integer):
            raise WrongTypeError(f"cannot multiply {type(self).__name__} by {quoted(factor)}")
        return type(self)(self.params, self._values * (int(factor) % self.params.q))

    @abstractmethod
    def _product(self: Self, other: Self) -> Self: ...

    def _operand(self: Self, other: Self) -> Vector:
        if type(other) is not type(self):
            raise WrongTypeError(
                f"cannot combine {type(self).__name__} with {type(other).__name__}"
            )
        if other.params != self.params:
            raise RlweError("cannot combine polynomials of different parameter sets")
        return other._values


class Poly(_Element):
    """Represents an element of Z_q[x]/(x^n + 1), lowest degree first."""

    def ntt(self) -> "NttPoly":
        return NttPoly(self.params, transform_of(self.params).forward(self._values))

    def _product(self, other: "Poly") -> "Poly":
        return (self.ntt() * other.ntt()).intt()


class NttPoly(_Element):
    """Represents a transformed polynomial, which the papers write with a tilde."""

    def intt(self) -> Poly:
        return Poly(self.params, transform_of(self.params).inverse(self._values))

    def _product(self, other: "NttPoly") -> "NttPoly":
        product = transform_of(self.params).multiply(self._values, other._values)
        return NttPoly(self.params, product)


def _check_ring(params: Params | Ring) -> None:
    if not isinstance(params, Ring):
        check_params(params)


def _reduced(values: Iterable[int] | Vector, q: int) -> Vector:
    if type(values) is np.ndarray and (values.dtype, values.ndim) == (np.int64, 1):
        return values % q  # as every operation gives them
    try:
        return np.array([int(value) % q for value in values], dtype=np.int64)
    except (TypeError, ValueError, OverflowError):
        raise WrongTypeError("the coefficients must be a sequence of integers") from None
