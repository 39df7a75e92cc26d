"""What one linked build asks of each row of the table, on the deepest path of any input."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from codegen import generate
from codegen.api import open_folder
from codegen.chips.devices import device_named
from codegen.emit.generated import Generated
from codegen.kernels.eeprom import ENTERING, FILLING, WIPING, Region
from codegen.kernels.stack import GUARD, Row, StackPlan, frames_of
from codegen.prove.program import Program
from codegen.prove.stack.walker import Walker
from codegen.sim.build import Objects
from codegen.sim.compiler import toolchain_for
from codegen.sim.image import read_image
from tools.frames.samples import EEPROM_HOST, Sample


class Measured(NamedTuple):
    row: Row
    size: int
    sample: Sample

    @property
    def allowed(self) -> int:
        return frames_of(*self.row)[self.sample.column]

    def __str__(self) -> str:
        return f"{': '.join(self.row)} takes {self.size} of {self.allowed} bytes in {self.sample}"


def measure(samples: Iterable[Sample]) -> list[Measured]:
    """Measures the samples. Neighbours that differ only in compilation share their folder."""
    found: list[Measured] = []
    with tempfile.TemporaryDirectory() as path:
        written = None
        for sample in samples:
            is_host = sample.params == EEPROM_HOST
            if written != (written := (sample.params, sample.profile)):
                generate(sample.params, path, profile=sample.profile, eeprom_random=is_host)
            sizes = (_eeprom_sizes if is_host else _sizes)(open_folder(Path(path)), sample)
            found += (Measured(row, size, sample) for row, size in sizes)
    return found


def _sizes(folder: Generated, sample: Sample) -> Iterator[tuple[Row, int]]:
    device, design = device_named(sample.mcu), folder.scheme.design(sample.profile)
    plan = (device.has_multiplier and design.assembly) or design.portable
    assert isinstance(plan, StackPlan)
    objects = Objects(folder, toolchain_for(device, sample.compiler))
    walker = Walker(Program(read_image(objects.link_harness()), device, folder.manifest.prefix))
    for function in plan.functions:
        depths, code = walker.depths_of(function, folder.manifest), plan.code_of(function)
        # With as much room as its bound, a call must not be refused by a check further down.
        whole = device.return_address_bytes + max([depths.deepest, *depths.checked])
        if function.draws:
            taken = whole
        elif depths.guarded_at:
            # Its wipe goes as deep as the table says, so only the rest is a measurement.
            taken = depths.used - min(depths.guarded_at)
            yield Row(code, GUARD), device.return_address_bytes + max(depths.guarded_at)
        else:  # it leaves the check to a public function that it calls
            taken = whole - plan.guard_bytes(function)
        yield Row(code, function.name), max(0, taken - plan.counted_bytes(function))


def _eeprom_sizes(folder: Generated, sample: Sample) -> Iterator[tuple[Row, int]]:
    device, prefix = device_named(sample.mcu), folder.manifest.prefix
    source = folder.source_path / f"{prefix}_randombytes.c"
    objects = Objects(folder, toolchain_for(device, sample.compiler), [source])
    image = read_image(objects.link_only([ENTERING.function]))
    entry = image.symbols[ENTERING.function].address
    depths = Walker(Program(image, device, prefix)).depths(entry, {1: 0})
    own = max(depths.guarded_at)
    yield ENTERING, device.return_address_bytes + own
    yield FILLING, depths.used - own
    yield WIPING, max(depths.wiped) - own - Region.frame_bytes
