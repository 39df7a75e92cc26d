"""The topics of `explain`, and the set that each takes by default."""

from codegen.emit.scheme import ParameterSet
from codegen.errors import GeneratorError
from codegen.explain.contract import Lessons
from codegen.explain.exercise import STANDARD, Exercise
from rlwe_ref import Gaussian, Params
from rlwe_ref.errors import quoted
from rlwe_ref.mlkem import LEVELS

TOPICS = ("scheme", "ntt", "multiply", "sams2", "sampler", "packing")  # a toy ring can show these
ALL_TOPICS = (*TOPICS, "keccak", "compression")
_ABOUT_BYTES = ("multiply", "sams2")


def check_topic(topic: str) -> None:
    if topic not in ALL_TOPICS:
        choices = ", ".join(ALL_TOPICS)
        raise GeneratorError(f"there is no topic {quoted(topic)}; use one of {choices}")


def toy_set(topic: str) -> ParameterSet:
    """Returns a set to check by hand. Byte arithmetic only shows with a modulus of two bytes."""
    if topic not in TOPICS:
        return LEVELS["mlkem768"]
    return Params(8, 769 if topic in _ABOUT_BYTES else 97, Gaussian(sigma="1"))


def explain(topic: str, lessons: Lessons, exercise: Exercise = STANDARD) -> str:
    check_topic(topic)
    topics = lessons.topics
    if topic not in topics:
        owner = "this set" if topic == "scheme" else "this set's scheme"
        raise GeneratorError(
            f"{owner} has no {topic}; leave the set out, or use {', '.join(topics)}"
        )
    return topics[topic](exercise)
