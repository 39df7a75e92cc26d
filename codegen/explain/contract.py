"""What `explain` asks of a scheme."""

from collections.abc import Callable, Mapping
from typing import Protocol

from codegen.explain.exercise import Exercise

Lesson = Callable[[Exercise], str]


class Lessons(Protocol):
    @property
    def topics(self) -> Mapping[str, Lesson]:
        """The scheme's lessons, by their names in `ALL_TOPICS`."""
