"""What `params` asks of a scheme."""

from collections.abc import Iterator
from typing import Any, Protocol

from codegen.description.risks import Risks
from codegen.emit.scheme import Scheme
from rlwe_ref.failure import Trials

Json = dict[str, Any]
Line = tuple[str, str]  # a title and its text


class Description(Protocol):
    @property
    def scheme(self) -> Scheme: ...

    @property
    def risks(self) -> Risks | None:
        """The set's risks, or None if it neither encrypts nor can fail, like a ring by itself."""

    @property
    def noise_name(self) -> str:
        """The noise in a few words, for the list of presets."""

    @property
    def sizes(self) -> dict[str, int]:
        """The JSON's `sizes`."""

    @property
    def mathematics(self) -> Json:
        """Whichever of the JSON's `noise`, `transform`, `sams2` and `matrix` the set has."""

    def lines(self) -> Iterator[Line]:
        """Yields what the text says of the set before it judges it."""

    def trials(self, messages: int, seed: int) -> Trials:
        """Sends random messages through the model, each under a key of its own."""


def warnings_of(description: Description) -> list[str]:
    return description.risks.warnings if description.risks else []
