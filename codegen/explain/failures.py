"""Sends messages through the model, and sets their noise beside the predicted distribution."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from codegen.description.risks import Risks
from rlwe_ref import Poly
from rlwe_ref.distribution import Distribution
from rlwe_ref.ntt import Vector

_COEFFICIENTS = 1 << 16
_MESSAGE_LIMITS = (32, 512)
_PATIENCE = 4  # where a failure is due, up to so many times the messages are sent to find one
_BANDS = 5  # of one standard deviation each
_LEAST_SHOWN = 1e-100


@dataclass(frozen=True)
class Message:
    """Holds one message, sent under a key of its own."""

    sent: list[int]
    decoded: list[int]
    seen: Poly  # the coefficients that were decoded, less the noise's centre
    noise: Poly
    terms: Callable[[], Mapping[str, Poly]]  # works out the parts of the noise, from the seeds

    @property
    def wrong(self) -> list[int]:
        return wrong_places(self.sent, self.decoded)

    @property
    def worst(self) -> int:
        """The coefficient with the most noise, among the wrong ones if there are any."""
        noise = self.noise.centred()
        return max(self.wrong or range(len(noise)), key=lambda i: abs(noise[i]))


@dataclass(frozen=True)
class Study:
    predicted: Distribution  # the noise of a coefficient that is picked at random
    risks: Risks
    messages: list[Message]  # those that are counted
    shown: Message  # the first that failed, or else the one that came closest
    shown_number: int  # from 1. It lies beyond the counted ones if it took more to find
    searched: int

    @classmethod
    def of(
        cls, n: int, predicted: Distribution, risks: Risks, source: Iterator[Message]
    ) -> "Study":
        count = int(np.clip(_COEFFICIENTS // n, *_MESSAGE_LIMITS))
        sent = list(islice(source, count))
        is_due = _PATIENCE * count * n * risks.figures.failure_per_bit > 1
        failed = next((i for i, message in enumerate(sent) if message.wrong), None)
        while failed is None and is_due and len(sent) < _PATIENCE * count:
            sent.append(next(source))
            failed = len(sent) - 1 if sent[-1].wrong else None
        if failed is None:
            failed = int(np.argmax([max(map(abs, each.noise.centred())) for each in sent]))
        return cls(predicted, risks, sent[:count], sent[failed], failed + 1, len(sent))

    @property
    def q(self) -> int:
        return self.shown.noise.ring.q

    @cached_property
    def deviation(self) -> float:
        return math.sqrt(self.predicted.variance)

    @cached_property
    def sent(self) -> Vector:
        return np.array([message.sent for message in self.messages])

    @cached_property
    def seen(self) -> Vector:
        return np.array([list(message.seen) for message in self.messages])

    @cached_property
    def noise(self) -> Vector:
        return np.array([message.noise.centred() for message in self.messages])

    @property
    def wrong_bits(self) -> int:
        return sum(len(message.wrong) for message in self.messages)

    @property
    def wrong_messages(self) -> int:
        return sum(bool(message.wrong) for message in self.messages)

    @property
    def predicted_wrong_bits(self) -> str:
        return _expected(self.sent.size * self.risks.figures.failure_per_bit)

    def bands(self) -> Iterator[tuple[str, str, int]]:
        """Yields a range of the noise's size, and its predicted and observed coefficients."""
        step, threshold = math.ceil(self.deviation), self.q // 4 + 1
        edges = [*range(0, threshold, step)[: _BANDS + 1], threshold, self.q]
        sizes, observed = np.abs(self.predicted.values), np.abs(self.noise)
        for low, high in pairwise(edges):
            mass = self.predicted.masses[(low <= sizes) & (sizes < high)].sum()
            name = f"{low} or more" if low == threshold else f"{low} to {high - 1}"
            count = np.count_nonzero((low <= observed) & (observed < high))
            yield name, _expected(mass * observed.size), int(count)


def wrong_places(sent: Sequence[int], decoded: Sequence[int]) -> list[int]:
    return [i for i, (a, b) in enumerate(zip(sent, decoded, strict=True)) if a != b]


def _expected(count: float) -> str:
    if count < _LEAST_SHOWN:
        return f"under {_LEAST_SHOWN:.0e}" if count else "0"
    return f"{count:.1f}" if count >= 0.1 else f"{count:.1e}"
