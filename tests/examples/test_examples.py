"""The projects in examples/, run from a copy outside the checkout."""

import os
import shutil
import sys

import pytest

from codegen.sim.firmware import Firmware, Stop
from rlwe_ref import PRESETS
from tests.command_line import run_cli
from tests.firmware_builds import ROOT, eeprom_of, run

ENVIRONMENT = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)}
# Keeps what avrdude would have written.
PROGRAMMER = """
for word; do
    case $word in *:w:*:i) path=${word#*:w:}; cp "${path%:i}" "${word%%:*}.hex";; esac
done
"""


def test_the_script_on_the_model(tmp_path):
    lines = run(sys.executable, ROOT / "examples" / "model.py", env=ENVIRONMENT, cwd=tmp_path)
    rows = {line.split()[0]: line for line in lines.splitlines() if line}
    assert set(PRESETS) <= set(rows)
    assert rows["cbd512"].endswith("b'hello'")
    assert rows["ML-KEM-768:"].endswith("True")
    assert "[0, -1, 0, 0]" in rows["x^200"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "mcu", "settings"),
    [
        ("mlkem768", "atmega328p", []),
        pytest.param(
            "mlkem1024",
            "atmega1284p",
            ["SET=mlkem1024", "PROFILE=fast", "MCU=atmega1284p"],
            marks=pytest.mark.sweep,
        ),
    ],
)
def test_the_avr_gcc_project(tmp_path, name, mcu, settings):
    for file in ("Makefile", "sensor.c"):
        shutil.copy(ROOT / "examples" / "avr-gcc" / file, tmp_path)
    (tmp_path / "programmer.sh").write_text(PROGRAMMER)

    def make(*targets):
        tools = (f"RLWE_AVR='{sys.executable}' -m codegen", "AVRDUDE=sh programmer.sh")
        return run("make", *targets, *settings, *tools, cwd=tmp_path, env=ENVIRONMENT)

    def lines(eeprom, count):
        firmware = Firmware(next(tmp_path.glob("build/*/sensor.elf")), mcu, eeprom=eeprom)
        assert all(firmware.run(until=b"\n") is Stop.OUTPUT for _ in range(count))
        return firmware.output.splitlines()

    assert "sensor.c:" not in make()
    assert b"provision" in lines(b"", 1)[0]
    ciphertexts = []
    for _ in range(2):
        make("upload")
        assert not list(tmp_path.glob("build/*/secret.hex"))
        ciphertexts += lines(eeprom_of(tmp_path / "eeprom.hex"), 2)
    assert len(set(ciphertexts)) == 4

    make("clean")
    command = ("open", name, "--secret", tmp_path / f"{name}.sk", "--in", "-", "--out", "-")
    for line in ciphertexts:
        assert run_cli(*command, stdin=line).data == b"port B: 0"
