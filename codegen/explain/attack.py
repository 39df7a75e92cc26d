"""The textbook search for a secret polynomial, by ciphertexts that are made to ask about it.

Such a ciphertext has a constant as its first part, so coefficient i of what is decrypted depends
only on that factor, on offset i of the second part, and on coefficient i of the secret. Each bit
that comes back then halves the candidates for one coefficient. The lessons run this on keys that
they make themselves.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rlwe_ref.ntt import Vector


@dataclass(frozen=True)
class Query:
    """Holds one chosen ciphertext, its answer, and what is known of the secret after it."""

    factor: int
    offsets: list[int]
    bits: list[int]
    lowest: list[int]
    highest: list[int]
    learned: float  # in bits: by how much log2 of the number of candidate secrets fell


@dataclass(frozen=True)
class Search:
    """Holds what the attacker knows of the scheme, which is nothing of the key."""

    n: int
    values: range  # that a coefficient of the secret can have
    factors: Sequence[int]  # that a ciphertext can carry, like the offsets
    offsets: Sequence[int]
    decoded: Callable[[int, Vector, Vector], Vector]  # the bit for a factor, offset and value

    @property
    def unknown_bits(self) -> float:
        return self.n * float(np.log2(len(self.values)))

    def queries(self, ask: Callable[[int, list[int]], list[int]]) -> Iterator[Query]:
        """Asks until no ciphertext can tell any two candidates apart."""
        values, offsets = np.array(self.values), np.array(self.offsets)
        tables = {f: self.decoded(f, offsets[:, None], values) for f in self.factors}
        possible = np.ones((self.n, len(values)), bool)
        while True:
            splits = {factor: _best_splits(possible, table) for factor, table in tables.items()}
            factor = min(splits, key=lambda factor: splits[factor][1].sum())
            choices, left = splits[factor]
            if left.sum() == possible.sum():
                return
            chosen, before = offsets[choices].tolist(), possible.sum(axis=1)
            bits = ask(factor, chosen)
            possible &= tables[factor][choices] == np.array(bits)[:, None]
            yield Query(
                *(factor, chosen, bits),
                lowest=values[possible.argmax(axis=1)].tolist(),
                highest=values[::-1][possible[:, ::-1].argmax(axis=1)].tolist(),
                learned=float(np.log2(before / possible.sum(axis=1)).sum()),
            )


@dataclass(frozen=True)
class Progress:
    """Holds how an attack on one scheme went, for the report's figure."""

    name: str
    unknown_bits: float  # at the start
    learned: list[float]  # from each answer


def _best_splits(possible: NDArray[np.bool_], table: Vector) -> tuple[Vector, Vector]:
    """Returns each coefficient's best offset, and the most candidates that its answer leaves."""
    ones = possible.astype(np.float32) @ table.T.astype(np.float32)  # BLAS takes no integers
    left = np.maximum(ones, possible.sum(axis=1)[:, None] - ones).astype(np.int64)
    return left.argmin(axis=1), left.min(axis=1)
