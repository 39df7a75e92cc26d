"""The inputs that the lessons and the report share."""

from collections.abc import Iterable
from itertools import count

from codegen.explain.exercise import STANDARD, Exercise
from rlwe_ref import Params, Poly, keypair_derand
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.sampling import sample
from rlwe_ref.scheme import global_polynomial
from rlwe_ref.streams import Stream


def key_seed(params: Params, exercise: Exercise = STANDARD) -> bytes:
    return usable_seed(params, (exercise.secret(first, params.seed_bytes) for first in count()))


def usable_seed(params: Params, seeds: Iterable[bytes]) -> bytes:
    """Returns the first seed whose public key is not blank, as it can be in a tiny ring."""
    return next(seed for seed in seeds if not is_blank(keypair_derand(params, seed)[0]))


def factors(params: Params, exercise: Exercise = STANDARD) -> tuple[Poly, Poly]:
    """Returns the factors of key generation: the global polynomial and the secret."""
    return global_polynomial(params).intt(), sample(params, key_seed(params, exercise), Stream.R2)


def coefficients(params: Params, exercise: Exercise) -> list[int]:
    """Returns the exercise's coefficients, which by default are the global polynomial's."""
    return exercise.values(global_polynomial(params), params.q)
