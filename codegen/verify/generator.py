"""Checks the EEPROM generator against a model, on cells that are sound, damaged and worn."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from codegen.interface import Result
from codegen.kernels.eeprom import Region, advanced
from codegen.sim import SimulationError
from codegen.sim.randomness import UNTOUCHED, Generator, PowerUp, Setting

Trial = Callable[[Generator], object]

_MOST_POWER_UPS = 8
_STUCK = 0xFF  # the mask of a cell that takes no writes
_SECRET, _OTHER_SECRET = (random.Random(seed).randbytes(Region.secret_bytes) for seed in (1, 2))


def check_generator(generator: Generator) -> str:
    """Says what was run, or raises SimulationError."""
    for trial in trials(generator):
        trial(generator)
    handler = ", and beside a handler" if generator.can_have_handler else ""
    return (
        f"{_power_ups(generator.region)} power-ups match the model; so it does on erased, damaged "
        f"and worn cells, short of stack, beside EEMEM variables{handler}"
    )


def trials(generator: Generator) -> Iterator[Trial]:
    yield from (_erased, _damaged, _no_trace, _in_turn, _worn, _remnants, _variables)
    yield partial(_beside, Setting(leaves_bits=True))
    if generator.can_have_handler:
        yield partial(_beside, Setting(has_handler=True))


@dataclass
class _Cells:
    """Models an EEPROM. A cell in `worn` no longer changes the bits of its mask."""

    region: Region
    held: bytearray
    worn: Mapping[int, int]
    writes: list[tuple[int, int]] = field(default_factory=list)

    def start(self) -> bytes | None:
        """Moves the stored secret on, and returns the one that is gone, unless that fails."""
        slots = range(self.region.slots)
        if (old := next(filter(self._is_valid, slots), None)) is None:
            return None
        secret = self._bytes(old)[: Region.secret_bytes]
        successor = self._filled(advanced(secret)[0])
        following = (*slots[old + 1 :], *slots[:old])
        if (new := next((s for s in following if self._store(s, successor)), None)) is None:
            return None
        remnants = [self._erase(slot) for slot in slots if slot != new]
        return secret if max(remnants) <= Region.most_remnants else None

    def _bytes(self, slot: int) -> bytes:
        return bytes(self.held[cell] for cell in _cells(self.region, slot))

    def _filled(self, secret: bytes) -> bytes:
        return self.region.contents(secret)[: Region.slot_bytes]

    def _is_valid(self, slot: int) -> bool:
        return self._bytes(slot) == self._filled(self._bytes(slot)[: Region.secret_bytes])

    def _store(self, slot: int, values: bytes) -> bool:
        return all(map(self._write, _cells(self.region, slot), values))

    def _erase(self, slot: int) -> int:
        """Returns how many cells can be neither erased nor zeroed."""
        return sum(
            not any(self.held[cell] == v or self._write(cell, v) for v in (Region.erased, 0))
            for cell in _cells(self.region, slot)
        )

    def _write(self, cell: int, value: int) -> bool:
        stuck = self.worn.get(cell, 0)
        self.held[cell] = self.held[cell] & stuck | value & ~stuck
        self.writes.append((cell, value))
        return self.held[cell] == value


def _cells(region: Region, slot: int) -> range:
    first = region.address + slot * Region.slot_bytes
    return range(first, first + Region.slot_bytes)


def _provisioned(generator: Generator, secret: bytes = _SECRET) -> bytearray:
    region, others = generator.region, random.Random(0).randbytes(generator.device.eeprom_bytes)
    return bytearray(others[: region.address] + region.contents(secret) + others[region.end :])


def _expect(
    generator: Generator,
    when: str,
    eeprom: bytes | bytearray,
    worn: Mapping[int, int] | None = None,
    setting: Setting | None = None,
) -> PowerUp:
    """The order of the writes counts, since it is what makes a power cut harmless."""
    region, setting = generator.region, setting or Setting()
    found = generator.power_up(bytes(eeprom), setting, worn or {})
    cells = _Cells(region, bytearray(eeprom), worn or {})
    is_shared = any(cell in setting.variables for cell in range(region.address, region.end))
    in_ram, drawn = None, b""
    for length, result in zip(generator.lengths, found.results, strict=True):
        if in_ram is None and not is_shared and (gone := cells.start()):
            in_ram = advanced(gone)[1]
        if result != (Result.OK if in_ram else Result.ERR_RANDOM):
            raise SimulationError(
                f"rlwe_randombytes {'fails' if in_ram else 'does not fail'} {when}"
            )
        end = len(drawn) + length
        while in_ram and len(drawn) < end:
            in_ram, more = advanced(in_ram)
            drawn += more
        drawn = drawn[:end].ljust(end, b"\0") + bytes([UNTOUCHED])
    if found.drawn != drawn:
        raise SimulationError(f"the bytes of rlwe_randombytes differ from the model {when}")
    if found.writes != cells.writes:
        raise SimulationError(f"what is written to the EEPROM differs from the model {when}")
    return found


def _erased(generator: Generator) -> None:
    """A valid slot lies just beyond the region, if there is room for one."""
    region, eeprom = generator.region, _provisioned(generator)
    slot = region.contents(_SECRET)[: Region.slot_bytes]
    eeprom[region.address : region.end + len(slot)] = bytes([Region.erased]) * region.size + slot
    _expect(generator, "with an erased EEPROM", eeprom[: generator.device.eeprom_bytes])


def _damaged(generator: Generator) -> None:
    """Damages each end of the secret and its check, and two bytes alike so that a sum cancels."""
    check, last = Region.secret_bytes, Region.slot_bytes - 1
    for places in ((0,), (check - 1,), (check,), (last,), (check, last)):
        eeprom = _provisioned(generator)
        for place in places:
            eeprom[generator.region.address + place] ^= 1
        _expect(generator, "with a damaged secret", eeprom)


def _power_ups(region: Region) -> int:
    return min(region.slots + 1, _MOST_POWER_UPS)


def _in_turn(generator: Generator) -> None:
    eeprom = bytes(_provisioned(generator))
    for number in range(1, _power_ups(generator.region) + 1):
        eeprom = _expect(generator, f"at power-up {number}", eeprom).eeprom


def _stuck(cells: Iterable[int]) -> dict[int, int]:
    return dict.fromkeys(cells, _STUCK)


def _worn(generator: Generator) -> None:
    region, eeprom = generator.region, _provisioned(generator)
    ends = [_cells(region, slot)[-1] for slot in range(1, region.slots)]
    _expect(generator, "with a worn slot", eeprom, _stuck(ends[:1]))
    firsts = (_cells(region, slot)[0] for slot in range(1, region.slots))
    _expect(generator, "with one slot left", eeprom, _stuck(firsts))
    frozen = _stuck(range(len(eeprom)))
    _expect(generator, "with an EEPROM that takes no writes", eeprom, frozen)


def _remnants(generator: Generator) -> None:
    """One cell of the old slot can only be zeroed, and some keep their bytes, a 0 among them."""
    for count in (Region.most_remnants, Region.most_remnants + 1):
        secret = bytes([0, 2, *range(3, Region.secret_bytes + 1)])
        zero, half_worn, *others = _cells(generator.region, 0)
        worn = {half_worn: 1} | _stuck([zero, *others[:count]])
        when = f"with {count} cells that keep the old secret"
        _expect(generator, when, _provisioned(generator, secret), worn)


def _no_trace(generator: Generator) -> None:
    """Two secrets must leave the same stack and registers, and after a failure the same RAM."""
    both = [_provisioned(generator, secret) for secret in (_SECRET, _OTHER_SECRET)]
    ours, theirs = (_expect(generator, "at power-up 1", eeprom) for eeprom in both)
    if ours.dead_stack != theirs.dead_stack:
        raise SimulationError("rlwe_randombytes leaves secret-dependent bytes in dead stack")
    if ours.registers != theirs.registers:
        raise SimulationError("rlwe_randombytes leaves secret-dependent bytes in registers")
    frozen, when = _stuck(range(len(both[0]))), "with an EEPROM that takes no writes"
    ours, theirs = (_expect(generator, when, eeprom, frozen) for eeprom in both)
    if ours.ram != theirs.ram:
        raise SimulationError("rlwe_randombytes leaves secret-dependent bytes in RAM as it fails")


def _variables(generator: Generator) -> None:
    """They touch the region from each side, take one cell of it, or are an empty section in it."""
    region, size = generator.region, generator.device.eeprom_bytes
    below = [range(region.address + step) for step in (0, 1)]
    above = [range(region.end - step, size) for step in (0, 1)]
    inside = [range(region.end - 2, region.end - step) for step in (1, 2)]
    for cells in (*filter(None, below + above), *inside):
        when = f"with {len(cells)} bytes of EEMEM variables from cell {cells.start} on"
        _expect(generator, when, _provisioned(generator), setting=Setting(variables=cells))


def _beside(setting: Setting, generator: Generator) -> None:
    _expect(generator, "beside other uses of the EEPROM", _provisioned(generator), setting=setting)
