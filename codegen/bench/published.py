"""Other people's figures, each tied to the nearest build of ours."""

from dataclasses import dataclass
from typing import NamedTuple

from codegen.chips.devices import DEFAULT_MCU, Device, device_named
from codegen.emit.scheme import ParameterSet
from codegen.profiles import DEFAULT_PROFILE


class Rival(NamedTuple):
    """Names the build of ours that is nearest to some published figures, on their device."""

    params: ParameterSet
    profile: str = DEFAULT_PROFILE
    mcu: str = DEFAULT_MCU

    @property
    def device(self) -> Device:
        return device_named(self.mcu)


@dataclass(frozen=True)
class Published:
    name: str
    source: str
    rival: Rival
    figures: dict[str, int]  # named as in Measurement.figures


class Comparison(NamedTuple):
    """Describes a table of the survey."""

    title: str
    entries: tuple[Published, ...]
    columns: str  # with spaces between


def figures(names: str, *values: int) -> dict[str, int]:
    return dict(zip(names.split(), values, strict=True))
