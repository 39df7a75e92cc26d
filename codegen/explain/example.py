"""The inputs that the lessons share, and their way to spell a product out."""

from collections.abc import Iterable
from itertools import count, cycle, islice

from rlwe_ref import NttPoly, Params, keypair_derand
from rlwe_ref.ntt import transform_of
from rlwe_ref.scheme import is_blank


def key_seed(params: Params) -> bytes:
    seeds = (bytes(range(first, first + params.seed_bytes)) for first in count())
    return usable_seed(params, seeds)


def usable_seed(params: Params, seeds: Iterable[bytes]) -> bytes:
    """In a tiny ring all the noise can be zero, and encryption refuses so blank a public key."""
    return next(seed for seed in seeds if not is_blank(keypair_derand(params, seed)[0]))


def encryption_seed(params: Params) -> bytes:
    return bytes(range(0x80, 0x80 + params.seed_bytes))


def message(params: Params) -> bytes:
    return bytes(islice(cycle(b"Ring-LWE "), params.message_bytes))


def products(pairs: Iterable[tuple[int, int]]) -> str:
    return " + ".join(f"{_factor(a)} * {_factor(b)}" for a, b in pairs)


def first_coefficient(left: NttPoly, right: NttPoly) -> str:
    """The formula for entry 0 of their product. A binary set's n − 1 wrapped terms are added up."""
    transform = transform_of(left.params)
    size = transform.block_size
    straight = products([(left[0], right[0])])
    wrapped = [(left[i], right[size - i]) for i in range(1, size)]
    if left.params.is_binary:
        return f"({straight} - {sum(a * b for a, b in wrapped)})"
    return f"({straight} + {transform.roots[0]} * ({products(wrapped)}))" if wrapped else straight


def _factor(value: int) -> str:
    return f"({value})" if value < 0 else str(value)
