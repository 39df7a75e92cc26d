import os
import subprocess
import sys

import pytest

from tests.command_line import ROOT

LOAD = "from codegen.sim.native import load_shim; load_shim()"


def start(cache):
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache)}
    return subprocess.Popen([sys.executable, "-c", LOAD], cwd=ROOT, env=environment)


@pytest.mark.slow
def test_two_first_uses_at_once_leave_one_file_which_the_next_reuses(tmp_path):
    assert [process.wait() for process in [start(tmp_path), start(tmp_path)]] == [0, 0]
    (shim,) = (tmp_path / "rlwe-avr").iterdir()
    identity = shim.stat().st_ino
    assert start(tmp_path).wait() == 0
    assert shim.stat().st_ino == identity


@pytest.mark.slow
def test_it_works_without_a_cache(tmp_path):
    (tmp_path / "a file").touch()
    assert start(tmp_path / "a file").wait() == 0
