import errno
import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest

from codegen import GeneratorError
from codegen.emit.folder import update_folder
from codegen.emit.manifest import Manifest, digest, read_manifest

OLD = {"p.h": b"old h", "p.c": b"old c", "src/deep/stale.S": b"stale"}
NEW = {"p.h": b"new h", "p.c": b"new c", "fresh.S": b"fresh"}


def write(folder, files, force=False):
    hashes = {name: digest(data) for name, data in files.items()}
    return update_folder(folder, files, Manifest({}, "fast", "p", hashes), force=force)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def sources(folder):
    return {name: data for name, data in contents(folder).items() if name != "manifest.json"}


def before_each_rename(monkeypatch, action):
    """An old file leaves by a rename, and a new one arrives by a link."""
    rename, link, count = Path.replace, os.link, itertools.count()
    monkeypatch.setattr(Path, "replace", lambda *paths: (action(next(count)), rename(*paths))[1])
    monkeypatch.setattr(os, "link", lambda *paths: (action(next(count)), link(*paths))[1])


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "out", OLD)
    return tmp_path / "out"


def test_our_files_are_replaced_and_others_left(folder):
    (folder / "notes.txt").write_bytes(b"mine")
    (folder / "p.c").unlink()
    write(folder, NEW)
    assert sources(folder) == {**NEW, "notes.txt": b"mine"}
    assert set(read_manifest(folder).files) == set(NEW)
    assert not any(path.is_dir() for path in folder.iterdir())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("p.c", "has been edited"),
        ("src/deep/stale.S", "has been edited"),
        ("fresh.S", "no manifest lists it"),
        ("manifest.json", "not a valid manifest"),
    ],
)
def test_what_is_not_ours_needs_force(folder, name, cause):
    (folder / name).write_bytes(b"my work")
    before = contents(folder)
    with pytest.raises(GeneratorError, match=f"{name}.*{cause}.*--force"):
        write(folder, NEW)
    assert contents(folder) == before
    write(folder, NEW, force=True)
    assert sources(folder).items() >= NEW.items()


@pytest.mark.parametrize("name", ["p.c", "fresh.S", "manifest.json"])
@pytest.mark.parametrize("dangling", [False, True])
def test_a_link_needs_force_and_is_never_written_through(folder, name, dangling):
    target = folder.parent / "elsewhere"
    if not dangling:
        target.write_bytes(contents(folder).get(name, b"mine"))
    outside = target.exists() and target.read_bytes()
    (folder / name).unlink(missing_ok=True)
    (folder / name).symlink_to(target)
    with pytest.raises(GeneratorError, match="--force"):
        write(folder, NEW)
    write(folder, NEW, force=True)
    assert not (folder / name).is_symlink()
    assert (target.exists() and target.read_bytes()) == outside


def test_even_force_spares_folders(folder):
    (folder / "fresh.S").mkdir()
    with pytest.raises(GeneratorError, match="is in the way"):
        write(folder, NEW, force=True)
    (folder / "src").rename(folder.parent / "moved")
    (folder / "src").symlink_to(folder.parent / "moved")
    with pytest.raises(GeneratorError, match="not a plain folder"):
        write(folder, OLD, force=True)


@pytest.mark.parametrize("name", ["../victim", "/victim", "src/../../victim", ".git/config"])
def test_a_manifest_cannot_reach_outside(folder, name):
    victim = folder.parent / "victim"
    victim.write_bytes(b"mine")
    listing = Manifest({}, "fast", "p", {name: digest(b"mine")})
    (folder / "manifest.json").write_bytes(listing.to_bytes())
    with pytest.raises(GeneratorError, match="not a name inside the folder"):
        write(folder, NEW)
    write(folder, NEW, force=True)
    assert victim.exists()


@pytest.mark.parametrize("failing", range(8))
def test_a_failed_rename_leaves_the_old_contents(folder, monkeypatch, failing):
    def fail(step):
        if step == failing:
            raise OSError(errno.EIO, "Input/output error")

    before = contents(folder)
    before_each_rename(monkeypatch, fail)
    with pytest.raises(GeneratorError, match="Input/output error"):
        write(folder, NEW)
    assert contents(folder) == before


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EACCES])
def test_a_failed_write_leaves_the_old_contents(folder, monkeypatch, number):
    def fail(*_, **__):
        raise OSError(number, "the cause")

    before = contents(folder)
    monkeypatch.setattr("codegen.files.staging.open", fail, raising=False)
    with pytest.raises(GeneratorError, match=r"cannot write to .*the cause; choose"):
        write(folder, NEW)
    assert contents(folder) == before


def test_an_interrupt_waits_until_the_folder_is_whole(folder, monkeypatch):
    before_each_rename(monkeypatch, lambda step: step == 3 and signal.raise_signal(signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write(folder, NEW)
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    assert sources(folder) == NEW


@pytest.mark.parametrize("then", [OLD, NEW], ids=["back", "again"])
def test_after_a_kill_nothing_is_lost_and_the_next_run_recovers(folder, monkeypatch, then):
    """A copy taken between two renames is what a kill at that moment would leave."""
    remains = []
    with monkeypatch.context() as patch:
        before_each_rename(
            patch, lambda step: remains.append(shutil.copytree(folder, folder.parent / str(step)))
        )
        write(folder, NEW)
    assert len(remains) == 8
    for killed in remains:
        assert set(OLD.values()) <= set(contents(killed).values())
        write(killed, then)
        assert sources(killed) == then


def test_a_file_is_no_folder(folder):
    with pytest.raises(GeneratorError, match="is a file"):
        write(folder / "p.c", NEW, force=True)
    with pytest.raises(GeneratorError, match="cannot write"):
        write(folder / "p.c" / "below", NEW, force=True)


def test_a_checkout_with_crlf_is_not_an_edit(folder):
    write(folder, {"p.h": b"one\ntwo\n"})
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write(folder, NEW)
    assert sources(folder) == NEW
