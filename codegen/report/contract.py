"""What `report` asks of a scheme."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from codegen.bench.published import Published


class Report(Protocol):
    @property
    def template(self) -> str:
        """The page's template, which extends report/page.html.j2."""

    def sections(self) -> Mapping[str, object]:
        """Returns dataclasses, by the template's names for them. Their pictures can be saved."""

    @property
    def for_scale(self) -> Sequence[Published]:
        """Figures for sets of the same size, to be shown if there are none for this one."""
