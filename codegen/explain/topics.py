"""The topics of `explain`, and the set that each takes by default."""

from codegen.emit.scheme import ParameterSet
from codegen.errors import GeneratorError
from codegen.explain.contract import Lessons
from codegen.explain.exercise import STANDARD, Exercise
from rlwe_ref import Gaussian, Params
from rlwe_ref.errors import quoted
from rlwe_ref.mlkem import LEVELS

TOPICS = ("scheme", "ntt", "multiply", "sams2", "sampler", "packing")  # a toy ring can show these
_ABOUT_BYTES = Params(8, 769, Gaussian(sigma="1"))  # byte arithmetic needs a modulus of two bytes
_TOY = Params(8, 97, Gaussian(sigma="1"))
_DEFAULTS: dict[str, ParameterSet] = {
    **dict.fromkeys(TOPICS, _TOY),
    "multiply": _ABOUT_BYTES,
    "sams2": _ABOUT_BYTES,
    "keccak": LEVELS["mlkem768"],
    "compression": LEVELS["mlkem768"],
    "attack": _TOY,
    "failures": Params(8, 97, Gaussian(sigma="1.5")),  # about one bit in a hundred flips
    "timing": Params(8, 7681, Gaussian(s="11.31")),  # the paper's own noise
}
ALL_TOPICS = tuple(_DEFAULTS)


def check_topic(topic: str) -> None:
    if topic not in ALL_TOPICS:
        choices = ", ".join(ALL_TOPICS)
        raise GeneratorError(f"there is no topic {quoted(topic)}; use one of {choices}")


def toy_set(topic: str) -> ParameterSet:
    """Returns a set to check by hand, unless the topic needs a module."""
    return _DEFAULTS[topic]


def explain(topic: str, lessons: Lessons, exercise: Exercise = STANDARD) -> str:
    check_topic(topic)
    topics = lessons.topics
    if topic not in topics:
        owner = "this set" if topic == "scheme" else "this set's scheme"
        raise GeneratorError(
            f"{owner} has no {topic}; leave the set out, or use {', '.join(topics)}"
        )
    return topics[topic](exercise)
