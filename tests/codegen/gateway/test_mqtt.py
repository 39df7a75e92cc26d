"""The gateway against Debian's mosquitto, which each test starts on loopback for itself."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import trustme
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from codegen.gateway import mqtt
from codegen.gateway.broker_url import parse_broker_url
from codegen.gateway.events import Event
from codegen.gateway.store import Outlet, Store
from tests.firmware_builds import run
from tests.gateway_rig import PATIENCE, eventually, texts

pytestmark = pytest.mark.slow
LOOPBACK = "127.0.0.1"


def free_port():
    with socket.create_server((LOOPBACK, 0)) as server:
        return server.getsockname()[1]


class Mosquitto:
    """Has an open listener for the test's own client, and one for the gateway."""

    def __init__(self, home):
        self.home, self.open_port, self.port = home, free_port(), free_port()
        self.url, self.process = f"mqtt://{LOOPBACK}:{self.port}", None

    def start(self, *settings):
        lines = [
            *(f"user {getpass.getuser()}", "per_listener_settings true", "log_type all"),
            *("persistence true", f"persistence_location {self.home}/"),
            *(f"listener {self.open_port} {LOOPBACK}", "allow_anonymous true"),
            *(f"listener {self.port} {LOOPBACK}", *(settings or ["allow_anonymous true"])),
        ]
        (self.home / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        with (self.home / "log").open("w") as log:
            self.process = subprocess.Popen(
                [program, "-c", self.home / "mosquitto.conf"], stderr=log
            )
        self.logs(" running")

    def logs(self, text, count=1):
        eventually(lambda: (self.home / "log").read_text().count(text) >= count)

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.send_signal(signal.SIGCONT)
            self.process.wait(PATIENCE)


class Application:
    """Subscribes to every event, in a session that outlasts the broker's restarts."""

    def __init__(self, broker):
        self.heard = []
        self.client = client = Client(CallbackAPIVersion.VERSION2, "application", protocol=MQTTv5)
        client.on_message = lambda _, __, m: self.heard.append((m.topic, json.loads(m.payload)))
        properties = Properties(PacketTypes.CONNECT)
        properties.SessionExpiryInterval = 3600
        client.reconnect_delay_set(1, 1)
        client.connect(LOOPBACK, broker.open_port, clean_start=False, properties=properties)
        client.subscribe([("+/+/event/#", 1), ("+/+/+/event/#", 1)])
        client.loop_start()
        broker.logs("SUBACK to application")

    def publish(self, topic, payload, **options):
        self.client.publish(topic, payload, 1, **options).wait_for_publish(PATIENCE)

    def awaits(self, name, count=1):
        def named():
            return list({e["number"]: e for _, e in self.heard if e["event"] == name}.values())

        eventually(lambda: len(named()) >= count)
        return named()


@pytest.fixture
def broker(tmp_path):
    (home := tmp_path / "broker").mkdir()
    mosquitto = Mosquitto(home)
    yield mosquitto
    mosquitto.stop()


@pytest.fixture
def subscribed(broker):
    with ExitStack() as stack:

        def start(*settings):
            broker.start(*settings)
            application = Application(broker)
            stack.callback(application.client.loop_stop)
            stack.callback(application.client.disconnect)
            return application

        yield start


def test_events_and_commands_have_their_topics(shop, broker, subscribed):
    application = subscribed()
    gateway, device = shop.start("--mqtt", f"{broker.url}/farm/%7B0%7D%20ö"), shop.cable.device(1)
    broker.logs("SUBACK to rlweavr")
    for level, command in [("1", b" \x00\xff\n"), ("one", b"x"), ("9", b"for nobody")]:
        application.publish(f"farm/{{0}} ö/{level}/command", command)
    assert texts(application.awaits("command refused")) == [b"for nobody"]
    assert device.send(b"21.5") == b" \x00\xff\n"
    application.awaits("command delivered")
    gateway.awaits("command delivered")
    assert [event for _, event in application.heard] == gateway.events
    assert [topic for topic, _ in application.heard[-2:]] == [
        "farm/{0} ö/1/event/reading",
        "farm/{0} ö/1/event/command-delivered",
    ]
    assert "one/command' is for no device" in gateway.err


def test_events_wait_through_an_outage_and_a_kill(shop, broker, subscribed):
    gateway, device = shop.start("--mqtt", broker.url, shell='exec "$@" >&-'), shop.cable.device(1)
    gateway.says("is out of reach")
    readings = [b"%d" % count for count in range(60)]
    gateway.process.send_signal(signal.SIGSTOP)  # so that the application is there first
    application = subscribed()
    gateway.process.send_signal(signal.SIGCONT)
    device.send(readings[0])
    application.awaits("reading")

    broker.process.send_signal(signal.SIGSTOP)  # it takes bytes, and acknowledges none
    device.send(readings[1])
    broker.stop()
    gateway.says("has ended the connection")
    device.send(readings[2])
    broker.start()
    application.awaits("reading", 3)

    broker.stop()
    for reading in readings[3:]:
        device.send(reading)
    gateway.end(signal.SIGKILL)
    without = shop.start()
    assert "wait for a broker" in without.err
    without.end(signal.SIGTERM)
    broker.start()
    shop.start("--mqtt", broker.url)
    assert texts(application.awaits("reading", len(readings))) == readings


def test_an_event_that_is_denied_waits_and_holds_up_no_other(shop, broker, subscribed):
    rules = broker.home / "acl"
    rules.write_text("topic readwrite rlwe-avr/2/#\n")
    application = subscribed("allow_anonymous true", f"acl_file {rules}")
    gateway = shop.start("--mqtt", broker.url)
    shop.cable.device(1).send(b"denied")
    shop.cable.device(2).send(b"allowed")
    assert texts(application.awaits("reading")) == [b"allowed"]
    rules.write_text("topic readwrite rlwe-avr/#\n")
    broker.process.send_signal(signal.SIGHUP)
    assert texts(application.awaits("reading", 2)) == [b"allowed", b"denied"]
    assert gateway.err.count("Not authorized") == 1


@pytest.mark.parametrize("limit", ["max_packet_size", "message_size_limit"])
def test_an_event_that_is_too_large_waits_and_holds_up_no_other(shop, broker, subscribed, limit):
    application = subscribed("allow_anonymous true", f"{limit} 1000")
    gateway = shop.start("--mqtt", broker.url)
    gateway.type(b"1 before\n1 " + b"x" * 600 + b"\n1 after\n")
    assert texts(application.awaits("command queued", 2)) == [b"before", b"after"]
    gateway.says("refuses rlwe-avr/1/event/command-queued")
    gateway.end(signal.SIGTERM)
    broker.stop()
    broker.start()
    shop.start("--mqtt", broker.url)
    assert texts(application.awaits("command queued", 3))[2] == b"x" * 600


def test_more_refused_events_than_a_delay_has_time_for_hold_up_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(mqtt, "_FIRST_RETRY_SECONDS", 0)
    crew, offered = SimpleNamespace(is_stopping=False), []

    def refuse(events):
        offered.extend(event.number for event in events)
        crew.is_stopping = len(offered) > 400
        return False

    with closing(Store(tmp_path, [Outlet.BROKER])) as store:
        for _ in range(100):
            store.report(Event(1, "reading"), 0)
        service = SimpleNamespace(store=store)
        publisher = mqtt.Broker(parse_broker_url(f"mqtt://{LOOPBACK}"), service, crew)
        publisher._publish = refuse
        publisher._publish_all()
    assert all(offered.count(number) > 1 for number in range(1, 101))


def test_no_command_runs_twice_and_none_is_missed_while_the_gateway_is_away(
    shop, broker, subscribed
):
    application = subscribed()
    application.publish("rlwe-avr/2/command", b"from long ago", retain=True)
    gateway = shop.start("--mqtt", broker.url)
    broker.logs("SUBACK to rlweavr")
    application.publish("rlwe-avr/1/command", b"retained", retain=True)
    application.awaits("command queued")
    gateway.end(signal.SIGTERM)
    application.publish("rlwe-avr/1/command", b"while away")

    # This one dies after it has stored a command, and before it has told the broker.
    (shop.home / "sitecustomize.py").write_text(
        "import os, paho.mqtt.client as c\nc.Client._send_puback = lambda *_: os._exit(9)\n"
    )
    dying = shop.start("--mqtt", broker.url, shell='PYTHONPATH=.:$PYTHONPATH exec "$@"')
    assert dying.process.wait(PATIENCE) == 9
    shop.start("--mqtt", broker.url)
    broker.logs("Received PUBACK from rlweavr", 2)
    application.publish("rlwe-avr/1/command", b"", retain=True)
    for text in (b"while away", b"last"):
        application.publish("rlwe-avr/1/command", text)
    eventually(lambda: b"last" in texts(application.awaits("command queued")))
    commands = [b"retained", b"while away", b"while away", b"last"]
    assert texts(application.awaits("command queued")) == commands
    assert {event["event"] for _, event in application.heard} == {"command queued"}


def test_a_password_and_tls_at_both_ends(shop, broker, subscribed):
    home, authority = broker.home, trustme.CA()
    authority.cert_pem.write_to_path(home / "ca.pem")
    for name in (LOOPBACK, "gateway"):
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(
            home / f"{name}.pem"
        )
    run("mosquitto_passwd", "-b", "-c", home / "passwords", "me", "p@ss/word")
    application = subscribed(
        *(f"{kind}file {home}/{LOOPBACK}.pem" for kind in ("cert", "key")),
        *(f"cafile {home}/ca.pem", "require_certificate true", f"password_file {home}/passwords"),
    )
    place, files = f"{LOOPBACK}:{broker.port}", f"cafile={home}/ca.pem&certfile={home}/gateway.pem"
    device = shop.cable.device(1)
    for url, complaint in [
        (f"mqtts://me:p%40ss%2Fword@{place}", "certificate verify failed"),
        (f"mqtts://me:wrong-word@{place}?{files}", "refuses the connection: Not authorized"),
    ]:
        gateway = shop.start("--mqtt", url)
        gateway.says(complaint)
        device.send(b"waits")
        gateway.end(signal.SIGTERM)
        assert "me:" not in gateway.err
    shop.start("--mqtt", f"mqtts://me:p%40ss%2Fword@{place}?{files}")
    assert texts(application.awaits("reading", 2)) == [b"waits"] * 2
