"""Puts the page together from the sections that a scheme offers."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from codegen.bench.contract import Job
from codegen.chips.devices import DEFAULT_MCU
from codegen.description.contract import Description
from codegen.emit.render import render
from codegen.errors import MissingToolError
from codegen.explain.contract import Lessons
from codegen.profiles import DEFAULT_PROFILE
from codegen.report.contract import Report
from codegen.version import __version__

if TYPE_CHECKING:
    from codegen.report.drawing import Picture

# How every report begins. A later version must still recognise it.
OPENING = "<!DOCTYPE html>\n<!-- Written by rlwe-avr report, which may replace this file. -->\n"


class Page(NamedTuple):
    html: str
    warnings: list[str]  # about what it lacks
    pictures: Mapping[str, "Picture"] = {}  # by the name of a file, without its suffix


def report(part: Report, description: Description, lessons: Lessons, job: Job) -> Page:
    """Returns the page, with the cycles of the job's build. Call `require_matplotlib` first."""
    from codegen.report import sampler, speed
    from codegen.report.drawing import Picture

    scheme, profile, mcu, warnings = job.scheme, job.profile, job.mcu, job.warnings
    timings, sections = speed.section(job, part.for_scale), part.sections()
    options = [f"--profile {profile}"] * (profile != DEFAULT_PROFILE)
    options += [f"--mcu {mcu}"] * (mcu != DEFAULT_MCU)
    body = render(
        part.template,
        scheme=scheme,
        params=scheme.params,
        command=" ".join(["rlwe-avr report", scheme.arguments, *options]),
        version=__version__,
        risks=description.risks,
        lessons=lessons,
        samples=sampler.SAMPLES,
        speed=timings,
        plain_c=warnings,
        **sections,
    )
    pictures = {
        f"{title}-{name}": value
        for title, section in sections.items()
        for name, value in vars(section).items()
        if isinstance(value, Picture)
    }
    pictures |= {f"speed-{name}": picture for name, picture in timings.pictures()}
    lacks = [f"the report has no cycle counts: {timings.missing}"] if timings.missing else []
    return Page(OPENING + body, [*warnings, *lacks], pictures)


def require_matplotlib() -> None:
    # It would talk of its font cache, at length where there is no home folder to keep that in.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise MissingToolError(
            "the report needs matplotlib, which is not installed; pip install matplotlib"
        ) from None
