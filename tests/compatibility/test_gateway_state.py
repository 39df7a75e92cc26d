"""A folder that an earlier gateway left when it was killed. Never regenerate the sample."""

import json
import shutil
from contextlib import closing
from pathlib import Path

from codegen.gateway.store import Outlet
from tests.gateway_rig import Node, Site, psk_of, texts

SAMPLE = Path(__file__).with_name("gateway_1")


def test_its_session_root_commands_and_events_are_still_there(tmp_path):
    for file in SAMPLE.glob("gateway.sqlite*"):
        shutil.copy(file, tmp_path)
    remembered = json.loads((SAMPLE / "device.json").read_text())
    with closing(Site(tmp_path, {1: psk_of(1)})) as site:
        node = Node(1, site.exchange)
        node.eeprom[:] = bytes.fromhex(remembered["eeprom"])
        unprinted = site.take_events()
        assert [event["number"] for event in unprinted] == [1, 2, 3, 4, 5, 6]
        assert texts(unprinted[2:]) == [b"first", b"in flight", b"waiting", b"second"]
        assert len(site.service.store.events(Outlet.BROKER, 9)) == 6
        assert site.service.store.has_receipt(7, b"digest")

        request, answer = (bytes.fromhex(remembered[name]) for name in ("request", "answer"))
        assert site.exchange(request) == [answer]
        assert node.device().send(b"third") == b"waiting"
        site.now += 32 * 86_400
        list(site.service.review())
        assert [(event["event"], event.get("command")) for event in site.take_events()] == [
            *(("command unconfirmed", 4), ("connected", None), ("reading", None)),
            *(("command delivered", 5), ("handshake overdue", None)),
        ]
