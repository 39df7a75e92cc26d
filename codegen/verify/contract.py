"""What `verify` asks of a scheme.

A scheme brings the checks of its own functions. `verify` adds those that hold for any table of
functions: the header, failing randomness, guards, junk, interrupts, constant time and wiping.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Protocol

from codegen.interface import Function
from codegen.sim.binding import STATUS
from codegen.verify.cases import Case
from codegen.verify.effort import Effort
from codegen.verify.session import Check, Session
from codegen.verify.subject import Model


class Verification(Model, Protocol):
    @property
    def must_fit(self) -> tuple[str, ...]:
        """The functions without which the set is of no use on a device."""

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        """Returns the scheme's checks by name, in the order in which they run."""

    def examples(self, session: Session, function: str, count: int) -> Iterable[Case]:
        """Gives successful calls of a function with a symbol. Draw them from `session.random`."""

    def rare_paths(self, session: Session) -> Iterable[Case]:
        """Gives a few more calls that succeed, through code that a random call would miss."""

    def refused(self, session: Session) -> Iterable[Case]:
        """Gives a few calls that leave by each error path."""


def examples_of(
    part: Verification, session: Session, function: Function, count: int
) -> Iterator[Case]:
    """Yields calls that succeed, of an inline function too."""
    for case in part.examples(session, function.derandomised.name, count):
        yield replace(case, function=function.name).having({STATUS: 0} if function.draws else {})
