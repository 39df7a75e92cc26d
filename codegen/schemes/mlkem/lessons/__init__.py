"""The scheme's part in `explain`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from codegen.explain.contract import Lesson
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.lessons import arithmetic, attack, codings, exchange, failures, keccak

_TOPICS = {
    "scheme": exchange.lesson,
    "ntt": arithmetic.transform,
    "multiply": arithmetic.multiply,
    "sams2": arithmetic.sams2,
    "sampler": codings.sampler,
    "packing": codings.packing,
    "keccak": keccak.lesson,
    "compression": codings.compression,
    "attack": attack.lesson,
    "failures": failures.lesson,
}


@dataclass(frozen=True)
class MlKemLessons:
    scheme: MlKem

    @property
    def topics(self) -> Mapping[str, Lesson]:
        return {topic: partial(lesson, self.scheme.params) for topic, lesson in _TOPICS.items()}
