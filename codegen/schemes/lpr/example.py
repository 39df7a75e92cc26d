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
    return usable_keys(params, (exercise.secret(first, params.seed_bytes) for first in count()))[0]


def usable_keys(params: Params, seeds: Iterable[bytes]) -> tuple[bytes, bytes, bytes]:
    """Returns a seed and its keys. It passes over blank public keys, which a tiny ring can give."""
    drawn = ((seed, *keypair_derand(params, seed)) for seed in seeds)
    return next(each for each in drawn if not is_blank(each[1]))


def factors(params: Params, exercise: Exercise = STANDARD) -> tuple[Poly, Poly]:
    """Returns the factors of key generation: the global polynomial and the secret."""
    return global_polynomial(params).intt(), sample(params, key_seed(params, exercise), Stream.R2)


def coefficients(params: Params, exercise: Exercise) -> list[int]:
    """Returns the exercise's coefficients, which by default are the global polynomial's."""
    return exercise.values(global_polynomial(params), params.q)
