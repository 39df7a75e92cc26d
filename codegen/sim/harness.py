"""The C that is linked with a folder, so that Python can call all of its table of functions."""

import struct
from typing import NamedTuple

from codegen.emit.generated import Generated
from codegen.emit.manifest import Manifest
from codegen.emit.render import render
from codegen.interface import Callback, Hook


class Channel(NamedTuple):
    """Precedes the bytes in a callback's `io`."""

    size: int
    fail_at: int  # counts pieces from 1, so 0 is never
    flip_at: int = 0  # a callback that seeks flips the low bit of the byte at this offset,
    flip_from: int = 0  # from this reading of it on, counted from 1
    pieces: int = 0
    passed: int = 0
    longest: int = 0


CHANNEL = struct.Struct(f"<{len(Channel._fields)}H")


def harness_symbol(manifest: Manifest, name: str) -> str:
    """Returns a symbol that none of the folder's can equal, whatever its prefix."""
    return f"harness_of_{manifest.prefix}_{name}"


def other_end(callback: Callback | Hook) -> str:
    """Names the function of the harness that is passed for a callback."""
    if isinstance(callback, Hook):
        return f"hook_{callback.name}"
    return f"second_{callback.verb}" if callback.shares_io else callback.kind


def harness_source(folder: Generated, template: str = "sim/harness.c.j2") -> str:
    manifest = folder.manifest
    return render(
        template,
        scheme=folder.scheme,
        p=manifest.prefix,
        P=manifest.prefix.upper(),
        own=harness_symbol(manifest, ""),
        channel_fields=Channel._fields,
    )
