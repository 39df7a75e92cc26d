"""What came of a job."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from codegen.bench.contract import Job


@dataclass
class Cost:
    """Holds the cycles and memory that one call takes."""

    cycles: list[int] = field(default_factory=list)  # for each seed
    stack_bytes: int = 0
    buffer_bytes: int | None = None  # key, ciphertext, message and seed; None for a kernel
    flash_bytes: int | None = None  # linked by itself, and with its key if that is in flash
    function_cycles: Counter[str] = field(default_factory=Counter)  # summed over the seeds
    attempts: int = 0  # likewise, for a call that makes them

    @property
    def mean(self) -> int:
        return round(sum(self.cycles) / len(self.cycles))

    @property
    def per_attempt(self) -> int | None:
        return round(sum(self.cycles) / self.attempts) if self.attempts else None

    @property
    def ram_bytes(self) -> int | None:
        return None if self.buffer_bytes is None else self.stack_bytes + self.buffer_bytes

    @property
    def functions(self) -> dict[str, int]:
        """The mean cycles inside each function, callees apart, the dearest first."""
        ranked = sorted(self.function_cycles.items(), key=lambda item: (-item[1], item[0]))
        return {name: round(total / len(self.cycles)) for name, total in ranked}

    def add(self, other: "Cost") -> None:
        self.cycles += other.cycles
        self.stack_bytes = max(self.stack_bytes, other.stack_bytes)
        self.buffer_bytes = self.buffer_bytes or other.buffer_bytes
        self.flash_bytes = self.flash_bytes or other.flash_bytes
        self.function_cycles += other.function_cycles
        self.attempts += other.attempts


@dataclass
class Measurement:
    job: Job
    costs: dict[str, Cost] = field(default_factory=dict)  # by call
    flash: dict[str, int] = field(default_factory=dict)  # of the scheme's bundles of functions
    misfits: dict[str, str] = field(default_factory=dict)  # why a call, or "all", does not fit

    @property
    def figures(self) -> dict[str, int]:
        """The figures by name: a call's mean cycles, "CALL.stack", "CALL.ram" and "CALL.flash".

        A call that makes attempts also has "CALL.attempt", the mean cycles of one.
        For the whole build there are "stack", "ram", "flash" and the scheme's other bundles.
        """
        return {name: value for name, value in self._figures() if value is not None}

    def add(self, other: "Measurement") -> None:
        """Takes in the same job's results on other seeds."""
        self.flash |= other.flash
        self.misfits |= other.misfits
        for call, cost in other.costs.items():
            self.costs.setdefault(call, Cost()).add(cost)
        for call in self.misfits:
            self.costs.pop(call, None)

    def _figures(self) -> Iterator[tuple[str, int | None]]:
        for call, cost in self.costs.items():
            yield from ((call, cost.mean), (f"{call}.ram", cost.ram_bytes))
            yield from ((f"{call}.stack", cost.stack_bytes), (f"{call}.flash", cost.flash_bytes))
            yield f"{call}.attempt", cost.per_attempt
        yield from self.flash.items()
        if not self.misfits:  # or the deepest call may be the one that is missing
            stack = max(cost.stack_bytes for cost in self.costs.values())
            yield "stack", stack
            yield "ram", stack + max(cost.buffer_bytes or 0 for cost in self.costs.values())


Results = dict[Job, Measurement]
