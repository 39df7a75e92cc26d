"""Generated folders, built once for all the tests of a process."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from codegen import generate
from codegen.checking import load
from codegen.verify.session import Status

MEGA, XMEGA = "atmega1284p", "atxmega128a1"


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


def failures(findings):
    return {f.check: f.detail for f in findings if f.status is Status.FAILED}
