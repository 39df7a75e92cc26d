"""From measurements to the rows of the table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from codegen.kernels.eeprom import ENTERING, FILLING, WIPING
from codegen.kernels.stack import GUARD, Frames, Row, StackPlan
from codegen.schemes import scheme_of
from tools.frames.measure import Measured
from tools.frames.samples import SETS, folders

# A row that is set gets this much to spare, for the sets and the compilers that were not measured.
_SPARE_BYTES, _SPARE_SHARE = 4, 16


def rows_in_use() -> set[Row]:
    rows = {FILLING, WIPING, ENTERING}
    for params, profile in (folder for scheme in SETS for folder in folders(scheme)):
        design = scheme_of(params).design(profile)
        for plan in filter(None, (design.assembly, design.portable)):
            assert isinstance(plan, StackPlan)
            rows |= {Row(plan.code, name) for name in (GUARD, *(f.name for f in plan.functions))}
    return rows


def fitted(measured: Iterable[Measured], kept: Mapping[Row, Frames]) -> dict[Row, Frames]:
    """Returns each measured row: as it is in `kept` where that is enough, and otherwise anew."""
    most: dict[Row, list[int]] = defaultdict(lambda: [0, 0])
    for found in measured:
        column = found.sample.is_unoptimised
        most[found.row][column] = max(most[found.row][column], found.size)
    rows = {}
    for row, (optimised, unoptimised) in most.items():
        old = kept.get(row, Frames(0, 0))
        least = _covering(optimised, old.optimised)
        rows[row] = Frames(least, _covering(unoptimised, max(least, old.unoptimised)))
    return rows


def _covering(size: int, allowed: int) -> int:
    return allowed if size <= allowed else size + max(_SPARE_BYTES, size // _SPARE_SHARE)
