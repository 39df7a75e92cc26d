"""What an Arduino library asks of a scheme."""

from collections.abc import Mapping
from typing import Protocol


class Sketches(Protocol):
    @property
    def sentence(self) -> str:
        """One sentence that says what the library is."""

    @property
    def keywords(self) -> tuple[str, ...]:
        """What the library is for, and the name of its scheme."""

    @property
    def url(self) -> str: ...

    @property
    def examples(self) -> Mapping[str, tuple[str, ...]]:
        """Each sketch's files among the templates of arduino/. Provision comes besides."""

    @property
    def risks(self) -> str | None:
        """The template with the scheme's warnings, for the top of a sketch."""

    @property
    def needs_identity(self) -> bool:
        """Whether some sketch reads a device's number and PSK from the EEPROM."""
