"""Times the drawing of a secret polynomial in the simulator, in the profiles hs and fast."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from codegen.chips.devices import DEFAULT_MCU
from codegen.emit.generator import write_folder
from codegen.errors import GeneratorError
from codegen.explain.exercise import STANDARD, Exercise
from codegen.explain.layout import page
from codegen.profiles import Profile
from codegen.schemes.ringlwe import RingLwe
from rlwe_ref import Gaussian, Params, Poly
from rlwe_ref.ntt import Vector
from rlwe_ref.streams import Stream

PROFILES = (Profile.HS, Profile.FAST)
_COEFFICIENTS = 1 << 17
_SEED_LIMITS = (200, 1000)
_MOST_ROWS = 20
_SLOW_SHARE, _LARGE_SHARE = 0.25, 0.1  # at most, of all seeds


@dataclass(frozen=True)
class Timings:
    """Holds an entry for each seed."""

    largest: Vector  # the largest magnitude in the secret polynomial
    cycles: dict[str, Vector]  # by profile

    @classmethod
    def of(cls, params: Params, exercise: Exercise = STANDARD) -> "Timings":
        generator, count = exercise.random(), int(np.clip(_COEFFICIENTS // params.n, *_SEED_LIMITS))
        seeds = [generator.randbytes(params.seed_bytes) for _ in range(count)]
        (secrets, in_hs), (again, in_fast) = (_drawn(params, name, seeds) for name in PROFILES)
        if secrets != again:
            raise GeneratorError("the profiles hs and fast draw different noise from one seed")
        largest = np.abs([secret.centred() for secret in secrets]).max(axis=1)
        return cls(largest, dict(zip(PROFILES, (in_hs, in_fast), strict=True)))

    def rows(self) -> Iterator[tuple[str | int, ...]]:
        """Yields a range of the largest magnitude, its seeds, and their cycles in each profile."""
        sizes = np.unique(self.largest)
        for group in np.array_split(sizes, min(len(sizes), _MOST_ROWS)):
            is_in = np.isin(self.largest, group)
            in_hs, in_fast = (cycles[is_in] for cycles in self.cycles.values())
            name = " to ".join(map(str, dict.fromkeys(group[[0, -1]])))
            figures = in_hs.min(), round(in_hs.mean()), in_hs.max(), in_fast.min(), in_fast.max()
            yield name, int(is_in.sum()), *map(int, figures)

    def counts(self, profile: str) -> int:
        """Returns how many different times there were."""
        return len(np.unique(self.cycles[profile]))

    def correlation(self, profile: str) -> float:
        if self.counts(profile) == 1 or np.ptp(self.largest) == 0:
            return 0.0
        return float(np.corrcoef(self.largest, self.cycles[profile])[0, 1])

    def guess(self) -> "Guess | None":
        """Returns what a slow run in hs gives away, unless times or secrets hardly vary."""
        cycles = self.cycles[Profile.HS]
        time, size = _passed_by(_SLOW_SHARE, cycles), _passed_by(_LARGE_SHARE, self.largest)
        is_slow, is_large = cycles > time, self.largest > size
        if not (is_slow.any() and is_large.any()):
            return None
        slow, others = ((int(is_large[s].sum()), int(s.sum())) for s in (is_slow, ~is_slow))
        return Guess(time, size, slow, others)


@dataclass(frozen=True)
class Guess:
    """Counts the secrets with a magnitude above `size`, in runs above `time` and in the others."""

    time: int
    size: int
    slow: tuple[int, int]  # so many, of so many
    others: tuple[int, int]


def lesson(params: Params, exercise: Exercise) -> str:
    facts = {"mcu": DEFAULT_MCU, "is_gaussian": isinstance(params.noise, Gaussian)}
    return page("ringlwe/timing", params=params, timings=Timings.of(params, exercise), **facts)


def _drawn(params: Params, profile: str, seeds: list[bytes]) -> tuple[list[Poly], Vector]:
    """Returns the secret key's polynomial r2 for each seed, and the cycles that each took."""
    from codegen.sim import build_library  # the other lessons start faster without it

    with tempfile.TemporaryDirectory(prefix="rlwe-avr-") as scratch:
        folder = write_folder(RingLwe(params).design(profile), Path(scratch), "rlwe")
        library = build_library(folder, unlimited_ram=True)
    calls = [library.invoke("sample", {"seed": seed, "stream": Stream.R2}) for seed in seeds]
    secrets = [Poly(params, np.array(call.outputs["a"])) for call in calls]
    return secrets, np.array([call.run.cycles for call in calls])


def _passed_by(share: float, values: Vector) -> int:
    return int(np.quantile(values, 1 - share, method="lower"))
