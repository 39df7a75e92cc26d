"""What the gateway decides and keeps, against the model of a device."""

from contextlib import closing

import pytest

from codegen.errors import GeneratorError
from codegen.gateway import service
from codegen.gateway.service import DAY_SECONDS, HOUR_SECONDS, MOST_COMMANDS
from rlwe_ref.link import NoAnswerError, State
from rlwe_ref.link.cells import Cells
from rlwe_ref.link.frames import LONGEST_TEXT, Address, Frame, Kind, crc
from tests.gateway_rig import Node, Site, bytes_in, psk_of, texts


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path, {device: psk_of(device) for device in (1, 2)})) as opened:
        yield opened


def connected(site, number=1):
    device = Node(number, site.exchange).device(frame_bytes=250)
    device.send(b"first")
    assert names(site) == ["handshake", "connected", "reading"]
    return device


def names(site):
    return [event["event"] for event in site.take_events()]


def root_of(device):
    return Cells().read_root(device.board).hex().encode()


def test_a_command_outlives_restarts_and_its_outcome_names_it(site):
    device = connected(site)
    site.service.submit(1, b"led on")
    site.restart()
    assert device.send(b"second") == b"led on"
    queued, reading, delivered = site.take_events()
    assert (queued["event"], delivered["event"]) == ("command queued", "command delivered")
    assert texts([queued, reading, delivered]) == [b"led on", b"second", b"led on"]
    assert queued["number"] == queued["command"] == delivered["command"] == 4
    assert device.send(b"third") == b""


@pytest.mark.parametrize(
    ("device", "text", "reason"),
    [
        (1, b"17th", "16 commands"),
        (3, b"hello", "no usable PSK"),
        (2, b"", "1 to 32000"),
        pytest.param(2, bytes(LONGEST_TEXT + 1), "1 to 32000", id="long"),
    ],
)
def test_a_refusal_is_an_outcome_that_names_the_command(site, device, text, reason):
    for count in range(MOST_COMMANDS):
        site.service.submit(1, b"%d" % count)
    site.service.submit(device, text)
    *queued, refused = site.take_events()
    assert [event["event"] for event in queued] == ["command queued"] * MOST_COMMANDS
    assert (refused["device"], refused["event"]) == (device, "command refused")
    assert texts([refused]) == [text[:LONGEST_TEXT]]
    assert reason in refused["reason"]


def test_a_command_that_the_device_has_no_room_for_holds_up_no_other(site):
    device = connected(site)
    for text in (bytes(33), b"short"):
        site.service.submit(1, text)
    assert [device.send(b""), device.send(b"")] == [b"", b"short"]
    assert names(site).count("command too long") == 1


def test_a_command_to_a_device_that_falls_silent_ends_after_an_hour(site):
    device = connected(site)
    site.service.submit(1, b"led on")
    device.board.down = lambda _: []
    with pytest.raises(NoAnswerError):
        device.send(b"last")
    for seconds, expected in [
        (HOUR_SECONDS - 1, ["command queued", "reading"]),
        (2, ["command unconfirmed"]),
        (9, []),
    ]:
        site.now += seconds
        site.restart()
        list(site.service.review())
        assert names(site) == expected


def test_a_clock_that_is_set_back_puts_off_no_outcome(site):
    device = connected(site)
    site.service.submit(1, b"led on")
    device.board.down = lambda _: []
    with pytest.raises(NoAnswerError):
        device.send(b"last")
    site.now -= 365 * DAY_SECONDS
    list(site.service.review())
    assert names(site) == ["command queued", "reading", "command unconfirmed"]


def test_an_old_root_is_replaced_and_gone_and_one_that_is_not_is_reported_once(site):
    device, _silent = connected(site), connected(site, 2)
    former = root_of(device)
    assert former in bytes_in(site.folder)
    site.now += 30 * DAY_SECONDS + 1
    device.send(b"its answer asks for a handshake")
    device.send(b"under the new root")
    list(site.service.review())
    assert names(site) == ["reading", "handshake", "connected", "reading"]
    assert former not in bytes_in(site.folder)
    site.now += DAY_SECONDS
    for _ in range(2):
        list(site.service.review())
        site.restart()
    assert [(e["device"], e["event"]) for e in site.take_events()] == [(2, "handshake overdue")]


@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize("psks", [{}, {1: psk_of(9)}], ids=["removed", "changed"])
def test_withdrawing_a_psk_erases_that_device_alone(site, psks, is_running):
    device, other = connected(site), connected(site, 2)
    for text in (b"in flight", b"waiting"):
        site.service.submit(1, text)
    device.board.down = lambda _: []
    with pytest.raises(NoAnswerError):
        device.send(b"unanswered")
    session = State.from_bytes(site.service.store.state(1)).session.key.hex().encode()
    site.take_events()
    site.psks = {2: psk_of(2), **psks}
    site.service.enrol(site.psks) if is_running else site.restart()
    events = site.take_events()
    assert [e["event"] for e in events] == ["command unconfirmed", "command dropped", "erased"]
    assert texts(events) == [b"in flight", b"waiting", b""]
    held = bytes_in(site.folder)
    assert [secret for secret in (root_of(device), session, b"waiting") if secret in held] == []
    other.send(b"unaware")
    assert names(site) == ["reading"]


def test_a_device_in_doubt_is_not_served_and_loses_nothing(site):
    device = connected(site)
    site.service.submit(1, b"kept")
    site.service.enrol({1: None})
    with pytest.raises(NoAnswerError):
        device.send(b"unheard")
    site.service.enrol(site.psks)
    assert device.send(b"heard") == b"kept"
    assert "handshake" not in names(site)


@pytest.mark.parametrize(
    ("level", "psk", "name"),
    [("mlkem768", psk_of(1), "wrong level"), ("mlkem512", psk_of(9), "wrong psk")],
    ids=["level", "psk"],
)
def test_a_mismatch_is_named_once_an_hour(site, level, psk, name):
    site.service.enrol({1: psk})
    for seconds in (0, 1, HOUR_SECONDS):
        site.now += seconds
        with pytest.raises(NoAnswerError):
            Node(1, site.exchange, level).device().send(b"")
    assert names(site) == [name] * 2


def test_a_device_without_a_file_is_named_once(site, capsys):
    with pytest.raises(NoAnswerError):
        Node(3, site.exchange).device().send(b"")
    assert capsys.readouterr().err.count("3.psk") == 1
    assert names(site) == []


def test_a_device_with_version_1_is_named_once_an_hour(site, capsys):
    poll = bytes.fromhex("020001123400")
    assert site.service.receive([b"", b"\2", poll + b"no", b"No PSK.\r\n"]) == []
    assert capsys.readouterr().err == ""
    for seconds in (0, 1, HOUR_SECONDS):
        site.now += seconds
        assert site.exchange(poll + crc(poll)) == []
    assert capsys.readouterr().err.count("device 1 speaks version 1") == 2


def test_a_reading_that_cannot_be_stored_is_not_acknowledged(site):
    device = connected(site)
    site.service.store._db.execute("PRAGMA max_page_count = 1")  # as many as it has: a full disk
    with pytest.raises(GeneratorError, match="has room"):
        device.send(bytes(20_000))
    assert not device.board.inbox
    site.restart()
    assert names(site) == []


def test_a_damaged_state_is_named(site):
    device, store = connected(site), site.service.store
    store.save(1, store.psk_digests()[1], b"{noise", drops_root=False)
    with pytest.raises(GeneratorError, match=r"gateway\.sqlite, device 1: .*damaged.*move it away"):
        device.send(b"")


def test_a_flood_of_fragments_is_bounded_and_spoils_no_handshake(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "_MOST_ASSEMBLIES", 4)
    with closing(Site(tmp_path, {device: psk_of(device) for device in range(1, 12)})) as site:
        flood = [bytes(Frame(Address(Kind.READING, n, 1), 0, bytes(25))) for n in range(2, 12)]
        node = Node(1, site.exchange)
        node.up = lambda frame: [*flood, frame]
        node.device(frame_bytes=250).send(b"through")
        assert names(site) == ["handshake", "connected", "reading"]
        assert len(site.service._assemblies) == 4
