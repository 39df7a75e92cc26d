"""Runs a kernel that may be written in assembly or in C."""

from collections.abc import Mapping

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.machine import Machine
from codegen.prove.symbolic.placed import PlacedMachine
from codegen.prove.symbolic.values import Domain, Value


class Runner:
    """Runs a function. Assembly's buffers may lie anywhere, and C's get fixed addresses."""

    def __init__(self, bench: Bench, domain: Domain, is_assembly: bool) -> None:
        self._bench, self._domain = bench, domain
        self._machine = Machine if is_assembly else PlacedMachine

    def output(
        self, function: str, buffers: Mapping[str, list[Value]], *arguments: str | int
    ) -> list[Value]:
        """Gives what the call leaves in its first argument. A name stands for that buffer.

        Of the others it may change only one that is called "mac".
        """
        after = {name: list(values) for name, values in buffers.items()}
        machine = self._machine(self._bench.program, self._domain, after)
        machine.on_tick = self._bench.on_tick
        passed = (Address(a, 0) if isinstance(a, str) else a for a in arguments)
        machine.call(self._bench.program.entry(function), *passed)
        for name in buffers:
            if name not in (arguments[0], "mac") and after[name] != buffers[name]:
                raise NotProven(f"it changes {name}, which is not its output")
        return after[str(arguments[0])]
