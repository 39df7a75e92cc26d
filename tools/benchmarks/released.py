"""Holds today's figures to those that release 0.2.0's benchmarks page has."""

import json
from collections.abc import Iterator
from pathlib import Path

from codegen.bench.contract import Job
from codegen.bench.measurement import Results
from codegen.chips.devices import CORTEX_M0

FIGURES: dict[str, dict[str, int]] = json.loads(
    Path(__file__).with_name("release_0.2.0.json").read_text("utf-8")
)
_SPARE_PERCENT = 1
_SPARE_FLASH = 200
_HPKE_CALLS = 248  # a call of each of HPKE's functions, which that release did not count
_SIZES = ("stack", "ram", "flash")
# That release's Gaussian sampler took a time that varied, and these figures pay for fixing it.
_FIXED_TIME = {(name, p) for name in ("rlwe256", "rlwe512") for p in ("fast", "portable")}
_WITH_SAMPLER = ("sample", "keypair", "encrypt", *_SIZES)
# On Cortex-M0, memory pays for code on whole words, and for an AES that no cache can betray.
_FOR_WIDE_WORDS = (*_SIZES, "encrypt_P.flash", "decrypt_P.flash")


def build_name(job: Job) -> str:
    return f"{job.set_name}, {job.profile}, {job.mcu}"


def ceilings_of(job: Job) -> dict[str, int]:
    """Returns the release's figures with what they have to spare, or none for a new build."""
    is_plain = job == Job(job.benchmark, job.profile, job.mcu)
    exempt: tuple[str, ...] = _WITH_SAMPLER if (job.set_name, job.profile) in _FIXED_TIME else ()
    if job.mcu == CORTEX_M0:
        exempt += _FOR_WIDE_WORDS
    return {
        name: value + _spare(name, value)
        for name, value in FIGURES.get(build_name(job), {}).items()
        if is_plain and name not in exempt
    }


def _spare(name: str, value: int) -> int:
    if name.endswith("flash"):
        return _SPARE_FLASH + _HPKE_CALLS * (name == "hpke_flash")
    return value * _SPARE_PERCENT // 100


def regressions(results: Results, *, sizes_only: bool = False) -> Iterator[str]:
    """Yields a line for each figure that is worse. Cycles compare only on the page's seeds."""
    for job, result in results.items():
        measured = result.figures
        for name, ceiling in ceilings_of(job).items():
            if sizes_only and not name.endswith(_SIZES):
                continue
            if name not in measured:
                yield f"{build_name(job)}: {name} could not be measured"
            elif measured[name] > ceiling:
                figure = f"{build_name(job)}: {name} is {measured[name]:,}"
                yield f"{figure}, and release 0.2.0 allows {ceiling:,}"
