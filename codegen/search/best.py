"""Picks the sets that no other beats in bytes, RAM and cycles at once."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from codegen.description.fit import RamNeeds
from codegen.description.risks import power_of_two
from codegen.schemes import scheme_of
from codegen.search.bounds import Bounds, Encrypting
from codegen.search.modules import smallest_module
from codegen.search.space import FAMILIES, Family
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.noise import Noise

PROFILES = ("fast", "me")  # in the order of preference
_WORTH_LISTING = 0.97  # of the cycles of a set that is otherwise better
Report = Callable[[str, int, int], None]  # what is being done, and how much of how much


@dataclass(frozen=True)
class Found:
    params: Encrypting
    profile: str  # the first in which most calls fit
    needs: RamNeeds
    fitting: list[str]
    cycles: int | None = None  # estimated, of encryption in `fast`
    caveat: str | None = None

    @property
    def ram_bytes(self) -> int:
        """What the calls that fit need, or all of them if none does."""
        return max(self.needs.by_call[call] for call in self.fitting or self.needs.by_call)

    @property
    def fits(self) -> bool:
        return len(self.fitting) == len(self.needs.by_call)

    @property
    def costs(self) -> tuple[int, ...]:
        slow = PROFILES.index(self.profile)
        return self.params.ciphertext_bytes, slow, self.ram_bytes, self.cycles or 0

    def beats(self, other: "Found") -> bool:
        *sizes, cycles = self.costs
        ours = (*sizes, cycles * (_WORTH_LISTING if other.caveat != self.caveat else 1))
        is_no_worse = all(a <= b for a, b in zip(ours, other.costs, strict=True))
        return is_no_worse and self.caveat in (None, other.caveat) and self is not other


@dataclass(frozen=True)
class Outcome:
    sets: list[Found]
    level: Found | None  # the least of ML-KEM that meets the bounds on security and failure
    module: Found | None  # another module that does, if its ciphertext is shorter
    obstacle: str | None  # why there are no sets


def search(bounds: Bounds, report: Report = lambda *_: None) -> Outcome:
    found = [entry for family in FAMILIES for entry in _front(family, bounds, report)]
    fitting = [entry for entry in found if entry.fits]
    best = [entry for entry in fitting if not any(other.beats(entry) for other in fitting)]
    level = next((_placed(p, bounds) for p in LEVELS.values() if bounds.hold_for(p)), None)
    report("modules", 0, 0)
    module = _shorter_module(bounds, level)
    obstacle = None if best else _too_large(found, bounds) if found else _out_of_reach(bounds)
    return Outcome(sorted(best, key=lambda entry: entry.costs), level, module, obstacle)


def _shorter_module(bounds: Bounds, level: Found | None) -> Found | None:
    module = smallest_module(bounds)
    if not module or (level and level.params.ciphertext_bytes <= module.ciphertext_bytes):
        return None
    return _placed(module, bounds)


def _front(family: Family, bounds: Bounds, report: Report) -> Iterator[Found]:
    """Yields ever larger and ever faster sets, up to the first that does not fit."""
    report(f"{family.name} noise", FAMILIES.index(family), len(FAMILIES))
    candidates = family.candidates(bounds.bits, bounds.failure)
    costed = ((params.ciphertext_bytes, family.cycles(params), params) for params in candidates)
    to_beat, last_size = float("inf"), 0
    too_small: dict[tuple[int, Noise], int] = {}  # the largest modulus that has failed
    # Of equal sets, that with the largest modulus is the likeliest to pass.
    for size, cycles, params in sorted(costed, key=lambda row: (*row[:2], -row[2].q)):
        kind = params.n, params.noise
        if size == last_size or cycles >= to_beat or params.q <= too_small.get(kind, 0):
            continue
        report(f"{family.name} noise, n = {params.n}, q = {params.q}", 0, 0)
        if not bounds.hold_for(params):
            too_small[kind] = params.q
            continue
        yield (entry := _placed(params, bounds, cycles, family.caveat))
        if not entry.fits:
            return
        to_beat, last_size = _WORTH_LISTING * cycles, size


def _placed(
    params: Encrypting, bounds: Bounds, cycles: int | None = None, caveat: str | None = None
) -> Found:
    options = []
    for profile in PROFILES:
        needs = bounds.needs(params, profile)
        options.append(Found(params, profile, needs, bounds.fitting(needs), cycles, caveat))
        if options[-1].fits:
            break
    return max(options, key=lambda option: len(option.fitting))


def _too_large(found: list[Found], bounds: Bounds) -> str:
    needs = {entry.params: bounds.needs(entry.params, PROFILES[-1]).by_call for entry in found}
    params, by_call = min(needs.items(), key=lambda item: max(item[1].values()))
    in_flash = max(need for call, need in by_call.items() if call.endswith("_P"))
    return (
        f"RAM is in the way: the smallest set that meets the other bounds, "
        f"{scheme_of(params).arguments}, needs {max(by_call.values()):,} bytes in {PROFILES[-1]} "
        f"({in_flash:,} with its keys made elsewhere and kept in flash), and there are "
        f"{bounds.ram_bytes:,}"
    )


def _out_of_reach(bounds: Bounds) -> str:
    most = _most_bits(bounds.bits, 0.5)
    if most < bounds.bits:
        return f"--bits is in the way: no set that decrypts at all has more than about {most} bits"
    failure, most = power_of_two(bounds.failure), _most_bits(bounds.bits, bounds.failure)
    if most < bounds.bits:
        return (
            f"--failure is in the way, together with --bits: sets that fail as rarely as "
            f"{failure} have at most about {most} bits"
        )
    return f"--failure is in the way: no set with {bounds.bits} bits fails as rarely as {failure}"


def _most_bits(limit: int, failure: float) -> int:
    def is_empty(bits: int) -> bool:
        return not any(any(family.candidates(bits, failure)) for family in FAMILIES)

    return bisect_left(range(1, limit + 1), True, key=is_empty)
