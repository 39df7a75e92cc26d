"""Random messages through the inner encryption, for the lesson and the report on failures."""

from collections.abc import Iterator
from functools import partial
from random import Random

from codegen.description.risks import risks_of
from codegen.explain.exercise import STANDARD, Exercise
from codegen.explain.failures import Message, Study
from codegen.schemes.mlkem.lessons.pages import page
from rlwe_ref import Poly
from rlwe_ref.failure import kem_noise
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.auxiliary import compress, decode_compressed, decode_vector, g
from rlwe_ref.packing import unpack


def lesson(params: KemParams, exercise: Exercise) -> str:
    return page("mlkem/failures", params, study=study_of(params, exercise))


def study_of(params: KemParams, exercise: Exercise = STANDARD) -> Study:
    messages = _messages(params, exercise.random())
    return Study.of(params.n, kem_noise(params), risks_of(params), messages)


def _messages(params: KemParams, generator: Random) -> Iterator[Message]:
    while True:
        d, m, coins = (generator.randbytes(params.encaps_seed_bytes) for _ in range(3))
        ek, dk = pke.keygen(params, d)
        w = pke.noisy_message(params, dk, pke.encrypt(params, ek, m, coins))
        noise = w - decode_compressed(1, m)[0]
        terms = partial(_terms, params, d, coins, dk, noise)
        yield Message(unpack(m, 1), [compress(1, value) for value in w], w, noise, terms)


def _terms(params: KemParams, d: bytes, coins: bytes, dk: bytes, noise: Poly) -> dict[str, Poly]:
    """What the sampled polynomials do not account for comes from compression."""
    k, (_, sigma) = params.k, g(d + bytes([params.k]))
    e = (pke.noise(params.eta1, sigma, k + i).ntt() for i in range(k))
    y = (pke.noise(params.eta1, coins, i).ntt() for i in range(k))
    e1 = (pke.noise(params.eta2, coins, k + i).ntt() for i in range(k))
    sampled = {
        "e * y": pke.dot(e, y).intt(),
        "-s * e1": -pke.dot(decode_vector(dk), e1).intt(),
        "e2": pke.noise(params.eta2, coins, 2 * k),
    }
    return sampled | {"compression": noise - sum(sampled.values())}
