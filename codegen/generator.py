"""From a parameter set to a folder of sources."""

import os
from pathlib import Path

from codegen.folder import update_folder
from codegen.manifest import Manifest, digest
from codegen.naming import checked_prefix, default_prefix
from codegen.profiles import DEFAULT_PROFILE, design_of
from codegen.render import render_sources
from rlwe_ref import Params


def generate(
    params: Params,
    out: str | os.PathLike[str],
    *,
    profile: str = DEFAULT_PROFILE,
    prefix: str | None = None,
    force: bool = False,
) -> list[Path]:
    """Writes the sources and their manifest into `out`, and returns the files' paths.

    Only unedited files of an earlier run are replaced, unless `force` is set.
    """
    prefix = default_prefix(params) if prefix is None else checked_prefix(prefix)
    texts = render_sources(design_of(params, profile), prefix)
    files = {name: text.encode() for name, text in texts.items()}
    hashes = {name: digest(data) for name, data in files.items()}
    return update_folder(Path(out), files, Manifest(params, profile, prefix, hashes), force=force)
