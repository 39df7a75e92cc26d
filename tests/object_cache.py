"""Shares object files between the tests of one run, in whichever process they are.

Most tests build a copy of a folder that differs from another in one file, or in none. An object is
kept under a hash of the compiler, its flags, the source and the folder's headers that it includes.
Whatever may depend on more than those is compiled every time. The store ends with the run, so the
compiler and the system's headers cannot change under it.
"""

import hashlib
import os
import re
import shutil
from pathlib import Path

# Flags that make the compiler read no other file, and write none but the object.
_PLAIN_FLAG = re.compile(
    r"-[mODU].*|-W[\w=-]+|-Wl,.*|-std=.*|-gdwarf-2"
    r"|-f(function-sections|data-sections|lto|(no-)?sanitize.*)"
)
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<[^>\n]+>)', re.MULTILINE)
_OTHER_INPUT = re.compile(
    rb"#\s*(include|import|embed)|\.(include|incbin)|__has_include|__(\w*FILE\w*|DATE|TIME\w*)__"
)


def with_store(run, store):
    """Returns `Toolchain.run`, which now takes the objects that it can from the folder `store`."""

    def run_or_copy(toolchain, *arguments):
        match arguments:
            case ("-iquote", home, "-c", source, "-o", built):
                key = _key(toolchain, Path(home), Path(source))
            case _:
                key = None
        if key and (store / key).exists():
            shutil.copyfile(store / key, built)
            return ""
        warnings = run(toolchain, *arguments)
        if key and not warnings:  # they name the folder
            # Workers may race, so each renames a whole file into place.
            shutil.copyfile(built, store / f"{key}-{os.getpid()}").replace(store / key)
        return warnings

    return run_or_copy


def _key(toolchain, home, source):
    flags, compiler = toolchain.all_flags, shutil.which(toolchain.compiler)
    texts = _texts(source, home) if compiler and all(map(_PLAIN_FLAG.fullmatch, flags)) else None
    if texts is None:
        return None
    # Debugging information and the sanitisers' messages hold the paths.
    has_paths = any(flag.startswith(("-g", "-fsanitize")) for flag in flags)
    place = (source, home, Path.cwd()) if has_paths else source.name
    version = Path(compiler).stat().st_mtime_ns  # a test may write a compiler of its own
    return hashlib.sha256(repr((compiler, version, flags, place, texts)).encode()).hexdigest()


def _texts(source, home):
    """Returns the source and what it includes, or None if it is not certain what that is."""
    files, texts = [source], []
    for path in files:
        if not path.is_file():
            return None
        texts.append(path.read_bytes())
        if _OTHER_INPUT.search(_INCLUDE.sub(b"", texts[-1])):
            return None
        for name in map(os.fsdecode, filter(None, _INCLUDE.findall(texts[-1]))):
            header = path.parent / name if (path.parent / name).exists() else home / name
            if header not in files:
                files.append(header)
    return texts
