"""The commands of docs/signatures.md print what the page shows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command_line import ROOT
from tests.docs.test_firmware_page import blocks


@pytest.mark.slow
def test_an_uno_checks_settings_and_a_mega_signs_a_reading(tmp_path):
    tools = 'rlwe-avr() { "$0" -m codegen "$@"; }\npython() { "$0" "$@"; }\n'
    cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # for the simulator
    environment = {"HOME": str(tmp_path), "PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": cache}
    shell = subprocess.run(
        ["bash", "-ec", tools + "".join(blocks("signatures", "sh")), sys.executable],
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert shell.returncode == 0, shell.stderr
    shown = "".join(blocks("signatures", "text")).splitlines()
    printed = [line for line in shell.stdout.splitlines() if line.startswith(("The ", "blink"))]
    assert printed == shown
    assert len(shown) == 5
