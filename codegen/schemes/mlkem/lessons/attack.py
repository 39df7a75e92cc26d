"""Chosen ciphertexts against the inner encryption and the whole KEM, on the lesson's own key."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from codegen.explain.attack import Progress, Query, Search
from codegen.explain.exercise import STANDARD, Exercise
from codegen.schemes.mlkem.lessons.exchange import Exchange
from codegen.schemes.mlkem.lessons.pages import page
from rlwe_ref import Poly, mlkem
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.auxiliary import compress, decompress, encode_compressed, j
from rlwe_ref.mlkem.keys import split_secret_key
from rlwe_ref.packing import unpack

_FACTOR_SHIFTS = (4, 3, 2, 1)  # q/16 spreads nine values over half the circle
_MOST_OFFSET_BITS = 5
_bits = np.vectorize(partial(compress, 1))


@dataclass(frozen=True)
class KemAttack:
    params: KemParams
    search: Search
    queries: list[list[Query]]  # for each polynomial of the secret
    secret: list[Poly]
    answers: list[bytes]  # what decapsulation gives for each of those ciphertexts
    rejections: list[bytes]  # J(z, ct) of each
    twins: list[bytes]  # what it gives under a key with another secret and the same z

    @classmethod
    def of(cls, params: KemParams, exercise: Exercise = STANDARD) -> "KemAttack":
        run, search = Exchange.of(params, Exercise(exercise.seed)), _search(params)
        key, ciphertexts = split_secret_key(params, run.keys[1]), []

        def ask(index: int, factor: int, offsets: list[int]) -> list[int]:
            constant = factor * (np.arange(params.n) == 0)
            u = [Poly(params, constant * (i == index)) for i in range(params.k)]
            v = [Poly(params, offsets)]
            ciphertexts.append(encode_compressed(params.du, u) + encode_compressed(params.dv, v))
            return unpack(pke.decrypt(params, key.dk_pke, ciphertexts[-1]), 1)

        queries = [list(search.queries(partial(ask, index))) for index in range(params.k)]
        _, twin = mlkem.keypair_derand(params, j(run.seed) + key.z)
        return cls(
            *(params, search, queries, [s.intt() for s in run.s_hat]),
            answers=[mlkem.decaps(params, ct, run.keys[1]) for ct in ciphertexts],
            rejections=[j(key.z + ct) for ct in ciphertexts],
            twins=[mlkem.decaps(params, ct, twin) for ct in ciphertexts],
        )

    @property
    def found(self) -> int:
        """The coefficients whose one remaining candidate is the true value."""
        return sum(
            low == value == high
            for (*_, last), s in zip(self.queries, self.secret, strict=True)
            for low, value, high in zip(last.lowest, s.centred(), last.highest, strict=True)
        )

    @property
    def is_rejected(self) -> list[bool]:
        """Whether each answer is free of the secret polynomials."""
        triples = zip(self.answers, self.rejections, self.twins, strict=True)
        return [answer == rejection == twin for answer, rejection, twin in triples]

    @property
    def progress(self) -> list[Progress]:
        name = str(self.params) if self.params.is_level else "this KEM"
        unknown = self.params.k * self.search.unknown_bits
        inner = [query.learned for queries in self.queries for query in queries]
        whole = [0.0 if no else bits for no, bits in zip(self.is_rejected, inner, strict=True)]
        return [
            Progress(f"the encryption inside {name}", unknown, inner),
            Progress(name, unknown, whole),
        ]


def lesson(params: KemParams, exercise: Exercise) -> str:
    return page("mlkem/attack", params, attack=KemAttack.of(params, exercise))


def _search(params: KemParams) -> Search:
    """A ciphertext carries only the values that survive its compression."""
    q, du, dv = params.q, params.du, min(params.dv, _MOST_OFFSET_BITS)
    return Search(
        params.n,
        range(-params.eta1, params.eta1 + 1),
        factors=[decompress(du, compress(du, q >> shift)) for shift in _FACTOR_SHIFTS],
        offsets=[decompress(dv, field) for field in range(1 << dv)],
        decoded=lambda factor, offset, value: _bits((offset - factor * value) % q),
    )
