"""Random messages through either paper's scheme, for the lesson and the report on failures."""

from collections.abc import Iterator
from functools import partial
from itertools import repeat
from random import Random

import numpy as np

from codegen.description.risks import risks_of
from codegen.explain.exercise import STANDARD, Exercise
from codegen.explain.failures import Message, Study
from codegen.explain.layout import page
from codegen.schemes.lpr.example import usable_keys
from rlwe_ref import Params, Poly, encrypt_derand, sample
from rlwe_ref.distribution import Distribution
from rlwe_ref.failure import decryption_noise
from rlwe_ref.packing import unpack
from rlwe_ref.scheme import decode, encode, noise_centre, noisy_message
from rlwe_ref.streams import Stream


def lesson(params: Params, exercise: Exercise) -> str:
    return page("lpr/failures", params=params, study=study_of(params, exercise))


def study_of(params: Params, exercise: Exercise = STANDARD) -> Study:
    messages = _messages(params, exercise.random())
    return Study.of(params.n, _predicted(params), risks_of(params), messages)


def _predicted(params: Params) -> Distribution:
    """With binary noise each coefficient has a distribution of its own, so they are averaged."""
    if not params.is_binary:
        return decryption_noise(params)
    parts, q = [decryption_noise(params, k) for k in range(params.n)], params.q
    masses = sum(np.bincount(part.values + q // 2, part.masses, q) for part in parts)
    return Distribution(-(q // 2), np.asarray(masses) / len(parts))


def _messages(params: Params, generator: Random) -> Iterator[Message]:
    seeds = map(generator.randbytes, repeat(params.seed_bytes))
    centres = Poly(params, (noise_centre(params, k) for k in range(params.n)))
    while True:
        seed, public_key, secret_key = usable_keys(params, seeds)
        message, coins = map(generator.randbytes, (params.message_bytes, params.seed_bytes))
        x = noisy_message(params, encrypt_derand(params, message, public_key, coins), secret_key)
        yield Message(
            unpack(message, 1),
            unpack(decode(x), 1),
            x - centres,
            x - centres - encode(params, message),
            partial(_terms, params, seed, coins, centres),
        )


def _terms(params: Params, seed: bytes, coins: bytes, centres: Poly) -> dict[str, Poly]:
    r1, r2 = (sample(params, seed, stream) for stream in (Stream.R1, Stream.R2))
    e1, e2, e3 = (sample(params, coins, stream) for stream in (Stream.E1, Stream.E2, Stream.E3))
    terms = {"e1 * r1": e1 * r1, "e2 * r2": e2 * r2, "e3": e3}
    return terms | ({"-centre": -centres} if params.is_binary else {})
