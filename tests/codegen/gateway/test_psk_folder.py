"""The folder of PSKs, as people fill it and change it."""

import base64
import os
import random
import shutil
from codecs import BOM_UTF8

import pytest

from codegen.errors import GeneratorError
from codegen.gateway import psk_folder
from codegen.gateway.psk_folder import GRACE_SECONDS, PskFolder

ONE, TWO, THREE = (random.Random(seed).randbytes(32) for seed in range(3))


class Followed:
    def __init__(self, path, files, known=()):
        for name, contents in files.items():
            (path / name).write_bytes(contents)
        self.told, self.now = [], 0
        self.folder = PskFolder(path, self.told.append, known, lambda: self.now)

    def look(self, after=0):
        self.now += after
        list(self.folder.look())
        return self.told[-1]


@pytest.mark.parametrize(
    "saved",
    [
        TWO,
        TWO + b"\n",
        TWO + b"\r\n",
        BOM_UTF8 + TWO + b"\r\n",
        TWO.hex().encode(),
        f"{TWO[:30].hex()}\n{TWO[30:].hex()}\n".encode(),  # xxd -p
        f"{TWO.hex(' ').upper()}\r\n".encode("utf-16"),
        f"{TWO.hex()}\r\n".encode("utf-8-sig"),
        ", ".join(f"0x{byte:02x}" for byte in TWO).encode(),
    ],
    ids=lambda saved: str(len(saved)),
)
def test_a_psk_is_read_however_it_was_saved(tmp_path, capsys, saved):
    assert Followed(tmp_path, {"2.psk": saved}).told == [{2: TWO}]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("psk", [TWO[:31] + b"\n", BOM_UTF8 + TWO[:29]])
def test_a_psk_may_itself_look_edited(tmp_path, psk):
    assert Followed(tmp_path, {"1.psk": psk}).told == [{1: psk}]
    assert Followed(tmp_path, {"1.psk": psk + b"\n"}).told == [{1: psk}]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"correcthorsebatterystaplecorrect", "password"),
        (b"correcthorsebatterystaplecorrec\n", "password"),
        ("парольпарольпаро".encode(), "password"),
        ("sixteen letters!".encode("utf-16-le"), "password"),
        (TWO.hex()[:32].encode(), "password"),
        (TWO.hex()[:63].encode(), "spells no PSK"),
        (base64.b64encode(TWO), "spells no PSK"),
        (TWO[:31].hex().encode(), "holds 31 bytes"),
        (TWO[:31], "holds 31 bytes"),
        (TWO + b"\x81", "holds 33 bytes"),
        (b"", "holds 0 bytes"),
        (bytes(32), "one byte"),
        (b"ff" * 32, "one byte"),
        (TWO * 200, "over 4096 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_psk_is_named_and_the_others_are_served(tmp_path, capsys, saved, cause):
    followed = Followed(tmp_path, {"1.psk": ONE, "2.psk": saved})
    assert followed.look() == {1: ONE}
    (warning,) = capsys.readouterr().err.splitlines()
    assert "device 2 is not served" in warning
    assert "2.psk" in warning
    assert cause in warning


def test_names(tmp_path, capsys):
    named = [
        "4.psk.txt",
        "4.psk.old",
        "4 (1).psk",
        "0.psk",
        "65536.psk",
        "node.psk",
        "4.key",
        "٤.psk",
    ]
    quiet = ["._1.psk", ".DS_Store", ".1.psk.swp", "README", "gateway.sqlite", "gateway.sk"]
    files = {"1.psk": ONE, "2.PSK": TWO, "003.psk": THREE}
    (tmp_path / "5.psk").mkdir()
    os.mkfifo(tmp_path / "6.psk")
    followed = Followed(tmp_path, files | dict.fromkeys(named + quiet, ONE[::-1]))
    assert followed.look() == {1: ONE, 2: TWO, 3: THREE}
    warned = [line.split(" is passed over")[0] for line in capsys.readouterr().err.splitlines()]
    expected = [*named, "5.psk", "6.psk"]
    assert sorted(warned) == sorted(f"warning: {tmp_path / name}" for name in expected)


def test_files_come_change_and_go(tmp_path):
    followed = Followed(tmp_path, {"1.psk": ONE})
    (tmp_path / "2.psk").write_bytes(TWO)
    assert followed.look() == {1: ONE, 2: TWO}
    (tmp_path / "2.psk").write_bytes(THREE + b"\n")
    assert followed.look() == {1: ONE, 2: THREE}
    (tmp_path / "1.psk").unlink()
    assert followed.look() == {1: None, 2: THREE}
    assert followed.look(GRACE_SECONDS) == {2: THREE}
    followed.look(GRACE_SECONDS)
    assert len(followed.told) == 5


def test_the_target_of_a_link_is_followed(tmp_path):
    (tmp_path / ".vault").write_bytes(ONE)
    (tmp_path / "1.psk").symlink_to(".vault")
    followed = Followed(tmp_path, {})
    (tmp_path / ".vault").write_text(TWO.hex())
    assert followed.look() == {1: TWO}
    (tmp_path / ".vault").unlink()  # as if it were unmounted
    assert followed.look() == followed.look(GRACE_SECONDS) == {1: None}
    (tmp_path / "1.psk").unlink()
    followed.look()
    assert followed.look(GRACE_SECONDS) == {}


@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize("part", [None, b"", ONE[:16], ONE.hex()[:32].encode()], ids=range(4))
@pytest.mark.parametrize("is_finished", [True, False])
def test_a_slow_copy_erases_nothing_and_a_file_that_stays_spoiled_does(
    tmp_path, is_running, part, is_finished
):
    (file := tmp_path / "1.psk").write_bytes(ONE)
    followed = Followed(tmp_path, {})
    file.unlink() if part is None else file.write_bytes(part)
    if not is_running:
        followed = Followed(tmp_path, {}, known=[1])
    assert followed.look() == followed.look(GRACE_SECONDS - 1) == {1: None}
    if is_finished:
        file.write_bytes(ONE)
    assert followed.look(1) == ({1: ONE} if is_finished else {})
    assert all(1 in enrolment for enrolment in followed.told) == is_finished


@pytest.mark.parametrize("start_saving", [os.unlink, lambda path: os.truncate(path, 0)])
def test_a_file_that_is_being_saved_again_is_not_withdrawn(tmp_path, start_saving):
    followed = Followed(tmp_path, {"1.psk": ONE})
    steps = followed.folder.look()
    next(steps)
    start_saving(tmp_path / "1.psk")
    next(steps)
    (tmp_path / "1.psk").write_bytes(ONE)
    list(steps)
    followed.look()
    assert all(enrolment == {1: ONE} for enrolment in followed.told)


def test_a_copy_takes_nothing_from_the_original(tmp_path, capsys):
    followed = Followed(tmp_path, {"5.psk": ONE, "6.psk": TWO})
    os.utime(tmp_path / "5.psk", (1, 1))
    shutil.copy(tmp_path / "5.psk", tmp_path / "1.psk")
    (tmp_path / "06.psk").write_bytes(THREE)
    assert followed.look() == {1: None, 5: ONE, 6: None}
    warnings = capsys.readouterr().err
    assert "1.psk has the PSK of device 5" in warnings
    assert "device 6 is not served" in warnings


def test_a_file_that_cannot_be_read_is_in_doubt_until_it_can(tmp_path, monkeypatch):
    def denied(*_):
        raise GeneratorError("cannot read")

    with monkeypatch.context() as patch:  # root may read any file
        patch.setattr(psk_folder, "read_source", denied)
        followed = Followed(tmp_path, {"1.psk": ONE})
        assert followed.look() == {1: None}
    assert followed.look() == {1: ONE}


def test_an_empty_folder_says_how_to_enrol(tmp_path, capsys):
    assert Followed(tmp_path, {}).look() == {}
    assert capsys.readouterr().err.count("rlwe-avr provision --device 1") == 1


def test_a_look_at_unchanged_files_reads_none_and_pauses_between_slices(tmp_path, monkeypatch):
    files = {f"{n}.psk": random.Random(n).randbytes(32) for n in range(1, 1101)}
    followed = Followed(tmp_path, files)
    monkeypatch.delattr(psk_folder, "read_source")
    assert len(list(followed.folder.look())) == 3
    assert [len(enrolment) for enrolment in followed.told] == [1100]
