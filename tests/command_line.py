"""Runs `rlwe-avr` in this process, which is far quicker than starting Python for each case."""

import contextlib
import io
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from codegen.cli import main

ROOT = Path(__file__).parent.parent


class Result(NamedTuple):
    status: int
    data: bytes  # standard output
    err: str

    @property
    def out(self):
        return self.data.decode()


def run_cli(*arguments, stdin=b""):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with (
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main([str(argument) for argument in arguments])
    out.flush()
    return Result(stop.value.code, out.buffer.getvalue(), err.getvalue())


def refusal(*arguments, stdin=b""):
    """The message of a command that must be refused as bad input."""
    result = run_cli(*arguments, stdin=stdin)
    assert (result.status, result.data) == (2, b""), result
    assert result.err.startswith("error: ")
    assert result.err.count("\n") <= 2
    return result.err


def run_python(*arguments, **options):
    """A process of its own, for what cannot be seen from inside this one."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=ROOT, **options)
