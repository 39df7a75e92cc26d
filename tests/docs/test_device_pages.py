"""The pages on devices and randomness say what the code does."""

import os
import shutil
import subprocess
import sys

import pytest

from codegen.chips.devices import DEVICES
from codegen.kernels.eeprom import Region
from tests.command_line import ROOT
from tests.docs.test_reference_pages import example, page


def test_the_table_of_chips():
    for name, device in DEVICES.items():
        kind = "modelled" if device.is_modelled else "simulated"
        sizes = (
            f"{device.flash_bytes // 1024} | {device.ram_bytes / 1024:g} | {device.eeprom_bytes}"
        )
        assert f"| `{name}` | {sizes} | {kind} |" in page("devices")


def test_the_table_of_regions():
    for region in (Region(), *Region().smaller.values()):
        assert f"| {region.slots} | {region.address} to {region.end - 1} |" in page("randomness")


@pytest.mark.slow
def test_the_example_of_run(tmp_path):
    shutil.copy(ROOT / "examples" / "cmake" / "self_test.c", tmp_path)
    script = example("run", "sh").replace("rlwe-avr ", '"$0" -m codegen ')
    printed = subprocess.check_output(
        ["sh", "-ec", script, sys.executable],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL,
    )
    assert printed.endswith(b"passed\n")
