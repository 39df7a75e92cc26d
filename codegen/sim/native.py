"""C that runs on this computer: compiled on first use, cached, and loaded through cffi.

simavr's structures change between versions, so the shim is built against the installed headers.
"""

import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cffi import FFI
from platformdirs import user_cache_path

from codegen.errors import GeneratorError, MissingToolError
from codegen.sim.errors import BuildError
from codegen.sim.tools import missing, run_tool

_PREFIXES = ("/usr", "/usr/local", "/opt/homebrew")
_FLAGS = ("-std=gnu99", "-O2", "-flto", "-shared", "-fPIC", "-fno-semantic-interposition")


class Native(NamedTuple):
    ffi: Any  # an FFI, whose structures have fields that no checker knows
    lib: Any  # the header's functions and constants


@cache
def load_shim() -> Native:
    flags = simavr_flags()
    folders = (Path(flag.removeprefix("-I")) for flag in flags if flag.startswith("-I"))
    headers = sorted(path for folder in folders for path in folder.glob("sim_*.h"))
    # The loader knows nothing of a prefix of the user's own, unless the library records it.
    paths = [f"-Wl,-rpath,{flag.removeprefix('-L')}" for flag in flags if flag.startswith("-L")]
    return load_native(Path(__file__).parent / "shim", "api.h", [*flags, *paths], headers)


def simavr_flags() -> list[str]:
    """Asks pkg-config how to compile and link with simavr. The usual prefixes work without it."""
    if shutil.which("pkg-config"):
        command = ["pkg-config", "--cflags", "--libs", "simavr"]
        answer = subprocess.run(command, capture_output=True, check=False)
        if answer.returncode == 0:
            return shlex.split(os.fsdecode(answer.stdout))
    for prefix in map(Path, _PREFIXES):
        if (prefix / "include/simavr/sim_avr.h").is_file():
            return [f"-I{prefix}/include/simavr", f"-L{prefix}/lib", "-lsimavr", "-lelf"]
    raise MissingToolError(
        f"{missing('libsimavr', 'libsimavr-dev libelf-dev')}; or, if it is under a prefix of your "
        "own, install pkg-config and add the folder of simavr.pc to PKG_CONFIG_PATH"
    )


def load_native(
    folder: Path,
    header: str,
    flags: Sequence[str] = (),
    other_inputs: Sequence[Path] = (),
) -> Native:
    """Loads the folder's C files as one library. cffi reads `header`, which has no `#include`."""
    inputs = [*sorted(folder.glob("*.[ch]")), *other_inputs]
    recipe = [*(path.read_bytes() for path in inputs), *map(os.fsencode, flags)]
    key = hashlib.sha256(b"".join(recipe)).hexdigest()[:16]
    name = f"{folder.name}-{platform.machine()}-{key}.so"
    arguments: list[str | Path] = [*sorted(folder.glob("*.c")), *flags]
    ffi = FFI()
    ffi.cdef((folder / header).read_text(encoding="utf-8"))
    try:
        library = ffi.dlopen(_built(user_cache_path("rlwe-avr") / name, arguments))
    except (OSError, RuntimeError):  # no home, or one that cannot be written to
        with tempfile.TemporaryDirectory() as passing:
            built = _built(Path(passing) / name, arguments)
            try:
                library = ffi.dlopen(built)
            except OSError as error:
                raise GeneratorError(f"the simulator does not load: {error}") from None
    return Native(ffi, library)


def _built(path: Path, arguments: Sequence[str | Path]) -> str:
    """Builds a missing library. Processes may race, so each renames its own whole file in."""
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as staging:
            built = Path(staging) / path.name
            try:
                run_tool(["cc", *_FLAGS, *arguments, "-o", built], "gcc libc6-dev")
            except BuildError as error:  # which would blame the user's sources
                raise GeneratorError(f"the simulator does not build: {error}") from None
            built.replace(path)
    return str(path)
