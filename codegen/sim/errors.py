"""How a simulated call can go wrong."""

from codegen.errors import GeneratorError


class SimulationError(GeneratorError):
    """The code hung, crashed, or broke a rule that every call must keep."""


class HangError(SimulationError):
    """The code did not return within its limit of cycles."""


class BuildError(GeneratorError):
    """The sources do not compile or link."""


class DoesNotFitError(GeneratorError):
    """The device has too little RAM or flash."""

    def __init__(self, what: str, memory: str, needed: int, mcu: str, available: int) -> None:
        self.needed = needed
        self.summary = f"{what} needs {needed:,} bytes of {memory}, and {mcu} has {available:,}"
        super().__init__(
            f"{self.summary}; use a larger device or a smaller set (see `rlwe-avr params`)"
        )
