"""Worked examples. Each module computes one topic's numbers, and its template tells the story."""

import importlib

from codegen.errors import GeneratorError
from rlwe_ref import Gaussian, Params
from rlwe_ref.errors import quoted

TOPICS = ("scheme", "ntt", "multiply", "sams2", "sampler", "packing")
_ABOUT_BYTES = ("multiply", "sams2")


def check_topic(topic: str) -> None:
    if topic not in TOPICS:
        raise GeneratorError(f"there is no topic {quoted(topic)}; use one of {', '.join(TOPICS)}")


def toy_set(topic: str) -> Params:
    """Small enough to check by hand. Byte arithmetic only shows with a modulus of two bytes."""
    return Params(8, 769 if topic in _ABOUT_BYTES else 97, Gaussian(sigma="1"))


def explain(topic: str, params: Params) -> str:
    check_topic(topic)
    text: str = importlib.import_module(f"{__name__}.{topic}").lesson(params)
    return text
