"""Generated folders, built once for all the tests of a process."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from codegen import Simulator, generate
from codegen.checking import load
from codegen.verify.session import Status

MEGA, XMEGA = "atmega1284p", "atxmega128a1"
LEFT_OUT_WHEN_QUICK = {"C fallback"}


@cache
def folder_of(params, profile):
    folder = Path(tempfile.mkdtemp(prefix="rlwe-avr-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    generate(params, folder, profile=profile)
    return folder


@cache
def library_of(params, profile, mcu):
    """With all the RAM that can be addressed, so that the largest sets run too."""
    return load(folder_of(params, profile), mcu, unlimited_ram=True)


@cache
def simulator_of(params, profile="fast", mcu=MEGA):
    return Simulator(folder_of(params, profile), mcu)


def failures(findings, may_skip=()):
    """Returns the detail of each check that failed, or that was skipped without leave."""
    findings = list(findings)
    if not findings:
        return {"every check": "none was run"}
    return {
        f.check: f.detail
        for f in findings
        if f.status is Status.FAILED or (f.status is Status.SKIPPED and f.check not in may_skip)
    }
