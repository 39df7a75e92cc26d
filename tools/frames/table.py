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
_NOTHING = Frames(0, 0, 0)


def rows_in_use() -> set[Row]:
    rows = {FILLING, WIPING, ENTERING}
    for params, profile in (folder for scheme in SETS for folder in folders(scheme)):
        design = scheme_of(params).design(profile)
        for plan in filter(None, (design.assembly, design.portable)):
            assert isinstance(plan, StackPlan)
            rows |= {Row(plan.code_of(f), name) for f in plan.functions for name in (GUARD, f.name)}
    return rows


def fitted(measured: Iterable[Measured], kept: Mapping[Row, Frames]) -> dict[Row, Frames]:
    """Returns each measured row: as it is in `kept` where that is enough, and otherwise anew."""
    most: dict[Row, list[int]] = defaultdict(lambda: list(_NOTHING))
    for row, size, sample in measured:
        most[row][sample.column] = max(most[row][sample.column], size)
    return {row: Frames(*map(_covering, most[row], kept.get(row, _NOTHING))) for row in most}


def _covering(size: int, allowed: int) -> int:
    return allowed if size <= allowed else size + max(_SPARE_BYTES, size // _SPARE_SHARE)
