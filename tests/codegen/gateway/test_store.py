"""The SQLite file: who may read it, what stays in it, and what opens it."""

import random
import re
import sqlite3
import stat
from contextlib import closing

import pytest

from codegen.errors import GeneratorError
from codegen.gateway.events import Event
from codegen.gateway.store import FILE_NAME, RECEIPTS, Outlet, Store

DIGEST = bytes(32)


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path, tuple(Outlet))) as opened:
        yield opened


def test_only_the_owner_may_read_its_files(tmp_path):
    Store(tmp_path).close()
    (tmp_path / FILE_NAME).chmod(0o664)
    with closing(Store(tmp_path)) as store:
        store.save(1, DIGEST, b"state", drops_root=False)
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert modes == {FILE_NAME: 0o600, f"{FILE_NAME}-wal": 0o600}


@pytest.mark.parametrize("sizes", [(0, 30, 60, 100), (0, 420, 490, 491, 998, 999)])
def test_no_former_root_stays_in_any_file_as_rows_grow_shrink_and_move(store, tmp_path, sizes):
    """With the small sizes, secure_delete alone leaves some behind."""
    draw, live = random.Random(1), {}
    for batch in range(12):
        with store.transaction():
            for count in range(500):
                device, root = draw.randrange(600), b"ROOT%06d" % (500 * batch + count)
                if draw.random() < 0.2:
                    store.erase(device)
                    live.pop(device, None)
                else:
                    live[device] = root + bytes(draw.choice(sizes))
                    store.save(device, DIGEST, live[device], drops_root=True)
        held = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        assert sorted(re.findall(rb"ROOT\d{6}", held)) == sorted(s[:10] for s in live.values())
    assert {device: store.state(device) for device in store.psk_digests()} == live


def test_a_transaction_that_fails_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.transaction():
        store.save(1, DIGEST, b"state", drops_root=False)
        store.report(Event(1, "reading"), 0)
        raise ZeroDivisionError
    assert (store.state(1), store.events(Outlet.OUTPUT, 9), store.next_number) == (None, [], 1)


def test_each_outlet_takes_its_own_events_and_no_number_is_used_again(tmp_path):
    with closing(Store(tmp_path, tuple(Outlet))) as store:
        store.report(Event(7, "reading", b"\x01"), 86_400.5)
        store.release(Outlet.OUTPUT, store.events(Outlet.OUTPUT, 9))
    with closing(Store(tmp_path)) as store:
        store.report(Event(7, "connected"), 0)
        assert [event.number for event in store.events(Outlet.OUTPUT, 9)] == [2]
        assert [event.line for event in store.events(Outlet.BROKER, 9)] == [
            '{"device": 7, "event": "reading", "hex": "01", '
            '"time": "1970-01-02T00:00:00.500Z", "number": 1}'
        ]


def test_only_the_latest_receipts_are_kept(store):
    for packet in range(RECEIPTS + 1):
        store.add_receipt(packet, b"a")
    asked = [(0, b"a"), (1, b"a"), (1, b"b")]
    assert [store.has_receipt(*receipt) for receipt in asked] == [False, True, False]


@pytest.mark.parametrize(
    ("change", "cause"),
    [("user_version = 2", "later release"), ("application_id = 1", "no gateway's state")],
)
def test_a_file_that_is_not_ours_to_change_is_left_as_it_is(tmp_path, change, cause):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.execute(f"PRAGMA {change}")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(GeneratorError, match=cause):
        Store(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"noise" * 200)
    with pytest.raises(GeneratorError, match=r"gateway\.sqlite.*move it away"):
        Store(tmp_path)


@pytest.mark.parametrize("name", [FILE_NAME, f"{FILE_NAME}-wal"])
def test_nothing_is_stored_in_a_file_that_was_removed(store, tmp_path, name):
    (tmp_path / name).unlink()
    with pytest.raises(GeneratorError, match="was removed"):
        store.report(Event(1, "reading"), 0)


def test_a_second_gateway_is_kept_out_of_a_file_that_is_only_open(tmp_path):
    Store(tmp_path).close()
    with closing(Store(tmp_path)), pytest.raises(GeneratorError, match="another gateway"):
        Store(tmp_path)
