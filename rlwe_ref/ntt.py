"""The negacyclic number-theoretic transform, complete or stopping at blocks of 2 or 4."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from rlwe_ref.params import Params
from rlwe_ref.rings import Ring

Vector = NDArray[np.int64]


def bit_reverse(index: int, bits: int) -> int:
    return sum((index >> bit & 1) << (bits - 1 - bit) for bit in range(bits))


@dataclass(frozen=True)
class Transform:
    """Splits x^n + 1 into `blocks` factors x^d − root, by x^2h − w² = (x^h − w)(x^h + w)."""

    n: int
    q: int
    blocks: int
    psi: int  # the smallest positive integer with psi^blocks = −1

    @property
    def layers(self) -> int:
        return self.blocks.bit_length() - 1

    @property
    def block_size(self) -> int:
        return self.n // self.blocks

    @cached_property
    def twiddles(self) -> tuple[int, ...]:
        """The factors form a binary tree: node k (the root is 1) splits by `twiddles[k]`."""
        return tuple(pow(self.psi, bit_reverse(k, self.layers), self.q) for k in range(self.blocks))

    @cached_property
    def inverse_twiddles(self) -> tuple[int, ...]:
        return tuple(pow(w, -1, self.q) for w in self.twiddles)

    @cached_property
    def roots(self) -> tuple[int, ...]:
        """Block i is a remainder modulo x^d − `roots[i]`."""
        exponents = (2 * bit_reverse(i, self.layers) + 1 for i in range(self.blocks))
        return tuple(pow(self.psi, exponent, self.q) for exponent in exponents)

    def forward_layer(self, values: Vector, layer: int) -> Vector:
        """Applies Cooley-Tukey butterflies: (a, b) becomes (a + w·b, a − w·b)."""
        a, b, w = self._halves(values, layer, self.twiddles)
        return self._joined(a + w * b, a - w * b)

    def inverse_layer(self, values: Vector, layer: int) -> Vector:
        """Applies Gentleman-Sande butterflies, which undo `forward_layer` but for a factor of 2."""
        a, b, w = self._halves(values, layer, self.inverse_twiddles)
        return self._joined(a + b, (a - b) * w)

    def forward(self, values: Vector) -> Vector:
        for layer in range(self.layers):
            values = self.forward_layer(values, layer)
        return values

    def inverse(self, values: Vector) -> Vector:
        for layer in reversed(range(self.layers)):
            values = self.inverse_layer(values, layer)
        return values * pow(self.blocks, -1, self.q) % self.q

    def multiply(self, left: Vector, right: Vector) -> Vector:
        """Returns the product of two transformed polynomials, block by block."""
        d = self.block_size
        a, b = left.reshape(-1, d), right.reshape(-1, d)
        wide = np.zeros((self.blocks, 2 * d), dtype=np.int64)
        if self.blocks == 1:  # floats are several times as fast, where they hold every sum
            kind = np.float64 if d * self.q**2 < 1 << 53 else np.int64
            wide[0, :-1] = np.convolve(left.astype(kind), right.astype(kind))
        else:
            for i in range(d):
                wide[:, i : i + d] += a[:, i : i + 1] * b
        root = np.array(self.roots)[:, None]
        product: Vector = (wide[:, :d] + root * (wide[:, d:] % self.q)).ravel() % self.q
        return product

    def _joined(self, left: Vector, right: Vector) -> Vector:
        values: Vector = np.concatenate([left, right], axis=1).ravel() % self.q
        return values

    @staticmethod
    def _halves(values: Vector, layer: int, tree: tuple[int, ...]) -> tuple[Vector, Vector, Vector]:
        count = 1 << layer
        a, b = values.reshape(count, 2, -1).swapaxes(0, 1)
        return a, b, np.array(tree[count : 2 * count])[:, None]


@cache
def transform_of(params: Params | Ring) -> Transform:
    """Returns the transform. Where there is none, as with binary noise, that is the identity."""
    n, q = params.n, params.q
    has_one = params.has_transform if isinstance(params, Ring) else not params.is_binary
    return transform_over(n, q) if has_one else Transform(n, q, 1, q - 1)


@cache
def transform_over(n: int, q: int) -> Transform:
    """Returns the transform with as many blocks as the odd prime q allows."""
    blocks = n
    while q % (2 * blocks) != 1:
        blocks //= 2
    # Any one solution of x^blocks = −1 gives all the others as its odd powers.
    powers = (pow(x, (q - 1) // (2 * blocks), q) for x in range(2, q))
    root = next(x for x in powers if pow(x, blocks, q) == q - 1)
    psi = min(pow(root, exponent, q) for exponent in range(1, 2 * blocks, 2))
    return Transform(n, q, blocks, psi)
