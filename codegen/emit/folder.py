"""Updates a generated folder without losing anything that is not ours.

If the process is killed outright, the manifests in its staging folder tell the next run which
files are ours.
"""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from codegen.emit.manifest import MANIFEST_NAME, Manifest, digest, read_manifest
from codegen.errors import GeneratorError
from codegen.files.staging import (
    HIDDEN_PREFIX,
    Change,
    change_all,
    check_folder_writable,
    explained,
    locked,
)

_STAGING = "staging"
_LARGEST_SOURCE = 64 << 20  # bytes; a larger file is not read, since it cannot be one of ours


def update_folder(
    folder: Path, sources: Mapping[str, bytes], manifest: Manifest, *, force: bool
) -> list[Path]:
    """Makes `sources` and the manifest the folder's generated contents."""
    files = {**sources, MANIFEST_NAME: manifest.to_bytes()}  # the manifest changes last
    check_folder(folder)
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with explained(folder), locked([folder]):
        abandoned = list(folder.glob(f"{HIDDEN_PREFIX}{_STAGING}-*"))
        ours = _listed_hashes(folder, abandoned, force)
        stale = set(ours) - set(files)
        changes = []
        for name in (*sorted(stale), *files):
            changes.append(Change(folder, name, files.get(name), os.path.lexists(folder / name)))
            if name != MANIFEST_NAME or not _is_plain_file(folder / name):
                _check_replaceable(folder, name, ours.get(name, set()), force)
        change_all(changes, _STAGING, sync=False)  # sources can be generated again
        for staging in abandoned:
            shutil.rmtree(staging, ignore_errors=True)
        _remove_emptied_folders(folder, stale)
    return [folder / name for name in files]


def check_folder(folder: Path) -> None:
    """Refuses a folder that cannot be written to, or made. It is quick, and leaves nothing."""
    with explained(folder):
        if folder.exists() and not folder.is_dir():
            raise GeneratorError(f"{folder} is a file, not a folder; choose another --out")
        check_folder_writable(next(path for path in (folder, *folder.parents) if path.exists()))


def _remove_emptied_folders(folder: Path, removed: set[str]) -> None:
    parents = {parent for name in removed for parent in Path(name).parents[:-1]}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):  # it still holds something
            (folder / parent).rmdir()


def _listed_hashes(folder: Path, abandoned: list[Path], force: bool) -> dict[str, set[str]]:
    manifests = []
    if (folder / MANIFEST_NAME).is_file():
        try:
            manifests.append(read_manifest(folder))
        except GeneratorError:
            if not force:
                raise
    for staging in abandoned:
        for side in ("old", "new"):
            with suppress(GeneratorError):
                manifests.append(read_manifest(staging / side))
    hashes: dict[str, set[str]] = {}
    for manifest in manifests:
        for name, expected in manifest.files.items():
            hashes.setdefault(name, set()).add(expected)
    return hashes


def _check_replaceable(folder: Path, name: str, expected: set[str], force: bool) -> None:
    path = folder / name
    for parent in Path(name).parents[:-1]:
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            raise GeneratorError(f"{folder / parent} is not a plain folder; move it away")
    if path.is_dir() and not path.is_symlink():
        raise GeneratorError(f"the folder {path} is in the way; move it, or choose another --out")
    if force or not os.path.lexists(path):
        return
    is_comparable = _is_plain_file(path) and path.stat().st_size <= _LARGEST_SOURCE
    if not is_comparable or digest(path.read_bytes()) not in expected:
        cause = "has been edited" if expected else "is in the way, and no manifest lists it"
        raise GeneratorError(f"{path} {cause}; move it away, or pass --force to lose it")


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
