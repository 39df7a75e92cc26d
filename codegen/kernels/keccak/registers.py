"""Which register holds each lane's byte of a slice."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from codegen.kernels.keccak.chi import chi_plan, input_name, output_name, overwritten_by
from codegen.kernels.keccak.standard import LANES, SIDE


@dataclass(frozen=True)
class SliceRegisters:
    numbers: Mapping[str, int]  # of each input and result of chi, by name
    rows: tuple[int, ...]  # in the order of chi: two pairs, whose copies are a movw each, and one
    pair: tuple[int, int]  # two more results that a movw can copy


def allocate(
    pool: Iterable[int],
    *,
    last_row: int,
    pair: tuple[int, int],
    reused: Mapping[int, int] = MappingProxyType({}),
    highest: Iterable[int] = (),
) -> SliceRegisters:
    """Gives out a pool that starts with three pairs.

    `reused` has results that take over the register of an earlier one. Those in `highest` get the
    last registers that are left, from the top down.
    """
    rows = (*(y for y in range(SIDE) if y != last_row), last_row)
    paired = [*map(chi_plan().first_of, rows[:-1]), *pair]
    singles = [lane for lane in dict.fromkeys([*highest, *range(LANES)]) if lane not in paired]
    order = [*paired, *(lane for lane in reversed(singles) if lane not in reused)]
    registers = dict(zip(order, pool, strict=True))
    registers |= {lane: registers[earlier] for lane, earlier in reused.items()}
    inputs = {input_name(overwritten_by(lane)): registers[lane] for lane in range(LANES)}
    outputs = {output_name(lane): registers[lane] for lane in range(LANES)}
    return SliceRegisters(dict(sorted(inputs.items())) | outputs, rows, pair)
