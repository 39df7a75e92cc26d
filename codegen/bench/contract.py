"""What `bench` asks of a scheme, and the job that it makes of that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from codegen.bench import papers, peers
from codegen.bench.calls import Call
from codegen.bench.published import Published
from codegen.chips.devices import DEFAULT_MCU, Device, device_named
from codegen.emit.generated import Generated
from codegen.emit.scheme import ParameterSet, Scheme
from codegen.kernels.parts import Techniques
from codegen.profiles import DEFAULT_PROFILE
from codegen.sim.compiler import USUAL, Compiler, Toolchain, toolchain_for

SEEDS = 100
FEW_SEEDS = 5  # where more would tell nothing new
SOFTWARE_AES = "-DRLWE_SOFTWARE_AES"
PUBLISHED = (
    *peers.KEMS,
    *peers.PERMUTATIONS,
    *peers.SIGNATURES,
    *papers.LIU,
    *papers.BUCHMANN,
    *papers.OTHERS,
    *papers.WIDE,
)


class Overview(NamedTuple):
    """Describes a table of many builds. Sets whose overviews are equal share it."""

    title: str
    columns: str  # named as in Measurement.figures, with spaces between


class Bundle(NamedTuple):
    """Names functions whose flash is measured together, as what they add to the `base` ones."""

    functions: tuple[str, ...]
    base: tuple[str, ...] = ()


class Benchmark(Protocol):
    @property
    def scheme(self) -> Scheme: ...

    def calls(self) -> Mapping[str, Call]:
        """Returns the rows, by name."""

    @property
    def main_calls(self) -> tuple[str, ...]:
        """The calls of one exchange, with its keys in RAM."""

    @property
    def bundles(self) -> Mapping[str, Bundle]:
        """The bundles, by their figures' names. "flash" is that of the main calls."""

    @property
    def overviews(self) -> tuple[Overview, ...]: ...

    def needs_all_seeds(self, profile: str) -> bool:
        """Says whether a survey would lose by taking only a few seeds."""

    def cause_of_variation(self, call: str, job: "Job") -> str | None:
        """Returns what the call's cycles vary with, as a noun, or None if they should not vary."""

    def compares_with(self, entry: Published) -> bool:
        """Says whether the entry's figures are for the same work."""

    def beside(self, entry: Published) -> "Benchmark":
        """Returns itself, or the variation of its preset that those figures are for."""

    def techniques(self, job: "Job") -> Mapping[str, bool | int]:
        """Returns the JSON's `techniques`, as far as the scheme has them."""


@dataclass(frozen=True)
class Job:
    """Names a build, and how thoroughly to measure it. Jobs are equal when their builds are."""

    benchmark: Benchmark
    profile: str = DEFAULT_PROFILE
    mcu: str = DEFAULT_MCU
    techniques: Techniques = field(default_factory=Techniques)
    compiler: Compiler = USUAL
    folder: Generated | None = None  # to be timed as it is on disk, in place of fresh sources
    seeds: int = field(default=SEEDS, compare=False)
    timed: tuple[str, ...] | None = field(default=None, compare=False)  # the rest get one seed
    by_function: bool = field(default=False, compare=False)
    sizes_kernels: bool = field(default=False, compare=False)  # their flash takes a link each

    @property
    def scheme(self) -> Scheme:
        return self.benchmark.scheme

    @property
    def params(self) -> ParameterSet:
        return self.scheme.params

    @property
    def device(self) -> Device:
        return device_named(self.mcu)

    @property
    def set_name(self) -> str:
        return self.scheme.arguments

    @property
    def toolchain(self) -> Toolchain:
        return toolchain_for(self.device, self.compiler)

    @property
    def may_use_engine(self) -> bool:
        return not any(flag.startswith(SOFTWARE_AES) for flag in self.compiler.flags)

    @property
    def can_run_assembly(self) -> bool:
        return self.device.runs_avr_code and self.device.has_multiplier

    @property
    def warnings(self) -> tuple[str, ...]:
        """The design's warnings, and one more if plain C would pass for the profile's assembly."""
        device, warnings = self.device, self.scheme.design(self.profile).warnings
        if self.profile == "portable" or self.can_run_assembly:
            return warnings
        lack = "has no multiplier" if device.runs_avr_code else "runs no AVR assembly"
        return (f"{self.mcu} {lack}, so every profile runs as portable C",)

    @property
    def cycles_are(self) -> str:
        return "modelled" if self.device.is_modelled else "simulated"

    @property
    def published(self) -> list[Published]:
        """The figures for the job's set, on its kind of processor."""
        return [
            entry
            for entry in PUBLISHED
            if self.benchmark.compares_with(entry)
            and entry.rival.device.runs_avr_code == self.device.runs_avr_code
        ]
