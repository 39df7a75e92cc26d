"""A claim is a named statement about one function, and a bench is what it is checked with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from codegen.prove.program import Program
from codegen.prove.symbolic.machine import Machine
from codegen.prove.symbolic.values import Domain, Value
from codegen.sim import Library


@dataclass(frozen=True)
class Bench:
    program: Program
    library: Library  # the same program in the simulator, to try inputs on
    on_tick: Callable[[], None] = lambda: None

    def machine(self, domain: Domain, buffers: Mapping[str, list[Value]]) -> Machine:
        machine = Machine(self.program, domain, buffers)
        machine.on_tick = self.on_tick
        return machine


class Claim(Protocol):
    @property
    def subject(self) -> str:
        """It names the function, without the prefix."""

    @property
    def statement(self) -> str:
        """It says what the function computes, and from which inputs."""

    def check(self, bench: Bench) -> None:
        """Raises NotProven unless the statement holds."""
