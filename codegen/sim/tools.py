"""Runs compilers."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from codegen.errors import MissingToolError
from codegen.sim.errors import BuildError

_ERROR = re.compile(
    r"error:|undefined (ref|sym)|multiple definition|cannot find|truncated to|overflowed|not fit",
    re.IGNORECASE,
)


def run_tool(command: Sequence[str | Path], packages: str) -> str:
    """Returns the tool's warnings. `packages` are the Debian packages that provide it."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env={**os.environ, "LC_ALL": "C"},
            check=False,
        )
    except FileNotFoundError:
        raise missing(str(command[0]), packages) from None
    if done.returncode:
        raise BuildError(f"{command[0]} failed: {_first_error(done.stderr)}")
    return done.stderr


def missing(what: str, packages: str) -> MissingToolError:
    return MissingToolError(f"{what} is missing; on Debian or Ubuntu: apt-get install {packages}")


def _first_error(log: str) -> str:
    lines = log.strip().splitlines() or ["no message"]
    # A warning may have the same words, and so may the indented source that it quotes.
    serious = (line for line in lines if "warning:" not in line and not line.startswith(" "))
    return next(filter(_ERROR.search, serious), lines[0])[:300]
