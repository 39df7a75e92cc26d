"""Commands that run at once, fail midway or are killed lose nothing and mix nothing."""

import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from codegen import GeneratorError
from codegen.files import staging
from codegen.files.outputs import Output, write_new, write_result


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def pair(data):
    return Output("s", data, is_secret=True), Output("c", data)


@pytest.mark.parametrize(("before", "force"), [(None, False), (b"", False), (b"old", True)])
def test_of_three_at_once_one_whole_pair_stays(before, force, monkeypatch):
    def attempt(number):
        start.wait(60)
        try:
            write_result(*pair(b"%d" % number), force=force)
        except GeneratorError as error:
            assert "exists" in str(error)
            return None
        return b"%d" % number

    for name in "sc" if before is not None else "":
        Path(name).write_bytes(before)
    start = threading.Barrier(3)
    monkeypatch.setattr(os, "fsync", lambda _: time.sleep(0.02))  # so that the others get a turn
    with ThreadPoolExecutor(3) as pool:
        winners = list(filter(None, pool.map(attempt, range(3))))
    assert len(winners) == (3 if force else 1)
    assert contents() in [{"s": winner, "c": winner} for winner in winners]


def test_a_key_that_another_program_makes_meanwhile_stays(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: Path("c").write_bytes(b"theirs"))
    with pytest.raises(GeneratorError, match="File exists"):
        write_result(*pair(b"ours"))
    assert contents() == {"c": b"theirs"}


def test_a_failed_stream_brings_the_replaced_file_back():
    Path("s").write_bytes(b"old")
    with pytest.raises(GeneratorError, match="No space left"):
        write_result(Output("s", b"new"), Output("/dev/full", b"new"), force=True)
    assert contents() == {"s": b"old"}


def test_a_lock_that_is_never_released_ends_the_wait(monkeypatch):
    monkeypatch.setattr(staging, "_LOCK_SECONDS", 0.02)
    with staging.locked([Path()]), pytest.raises(GeneratorError, match="locked"):
        write_new(pair(b"key"))
    assert contents() == {}


def test_what_a_kill_leaves_is_private_and_named_by_any_later_output(monkeypatch, capsys):
    """A copy taken midway is what a kill at that moment would leave."""
    Path("work").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: shutil.copytree("work", "killed"))
        write_result(Output("work/message", b"plain", is_secret=True))
    (leftover,) = Path("killed").iterdir()
    assert [path.stat().st_mode & 0o077 for path in (leftover, *leftover.rglob("message"))] == [
        0,
        0,
    ]
    write_result(Output("killed/other", b"public"))
    assert leftover.name in capsys.readouterr().err
