"""`rlwe-avr gateway` as a program: its port, its folder, its streams and its ends."""

import os
import signal
import socket
import subprocess
import termios
import threading
import tty
from contextlib import closing

import pytest

from codegen.gateway import slip
from codegen.gateway.port import Port, is_users_terminal
from codegen.run.lines import PseudoTerminal
from rlwe_ref.link.cells import Cells
from tests.command_line import refusal
from tests.gateway_rig import PATIENCE, Cable, Node, bytes_in, eventually, texts

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("level", "options", "cause"),
    [
        ("rlwe256", (), "use one of mlkem512"),
        ("mlkem512", ("--devices", "missing"), "missing is no folder"),
        ("mlkem512", ("--port", "missing"), "cannot open the port missing: No such file"),
        ("mlkem512", ("--port", "devices/1.psk"), "cannot open the port"),
        ("mlkem512", ("--port", "unknown://"), "cannot open the port"),
        ("mlkem512", ("--baud", "0"), "--baud"),
        ("mlkem512", ("--rekey-days", "0"), "--rekey-days"),
        ("mlkem512", ("--rekey-days", "nan"), "--rekey-days"),
        ("mlkem512", ("--mqtt", "broker"), "mqtt://"),
    ],
)
def test_bad_arguments(shop, monkeypatch, level, options, cause):
    monkeypatch.chdir(shop.home)
    assert cause in refusal("gateway", level, "--devices", "devices", "--port", "port", *options)


def test_slip_survives_any_cut_and_endless_noise():
    frames = [b"\xc0\xdb\xdc\xdd", b"\xdb" * 250]
    line, decoder = b"noise" * 1000 + b"".join(map(slip.encode, frames)), slip.Decoder()
    noise, *decoded = [frame for byte in line for frame in decoder.feed(bytes([byte]))]
    assert (len(noise), decoded) == (1024, frames)


def test_a_window_that_has_got_the_simulators_number_is_left_alone():
    near, far = os.openpty()
    assert is_users_terminal(os.ttyname(far))
    tty.setraw(far)
    assert not is_users_terminal(os.ttyname(far))
    os.close(near)
    os.close(far)


def test_a_silent_bridge_is_probed():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with closing(Port(url, 9600)) as port:
            option = port._line._socket.getsockopt
            assert option(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert option(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) <= 60


def test_readings_and_typed_commands(shop):
    gateway, device = shop.start(), shop.cable.device(1)
    gateway.type(b"\xef\xbb\xbf1  led on \r\n\nled off\n70000 x\n1\n1 " + b"x" * 200_000)
    gateway.type(b"\n01\t\xff two  words")
    gateway.process.stdin.close()
    assert texts(gateway.awaits("command queued", 2)) == [b"led on", b"\xff two  words"]
    assert [device.send(b"a"), device.send(b"b")] == [b"led on", b"\xff two  words"]
    assert gateway.end(signal.SIGTERM) == 143
    assert texts(gateway.awaits("reading")) == [b"a", b"b"]
    assert len(gateway.awaits("command refused")) == len(gateway.awaits("command delivered")) == 2
    assert [event["number"] for event in gateway.events] == list(range(1, 11))
    assert gateway.err.count("is no device's number") == gateway.err.count("\n") - 1 == 2


@slow
def test_the_folder_is_followed(shop):
    gateway, one, two = shop.start(), shop.cable.device(1), shop.cable.device(2)
    one.send(b"one")
    two.send(b"two")
    gateway.type(b"1 never\n")
    gateway.awaits("command queued")
    root = Cells().read_root(one.board).hex().encode()
    assert root in bytes_in(shop.devices)
    shop.enrol(3)
    (shop.devices / "1.psk").unlink()
    assert texts(gateway.awaits("command dropped")) == [b"never"]
    assert root not in bytes_in(shop.devices)
    two.send(b"unaware")
    shop.cable.device(3).send(b"three")
    assert texts(gateway.awaits("reading", 4)) == [b"one", b"two", b"unaware", b"three"]
    assert [event["device"] for event in gateway.awaits("connected")] == [1, 2, 3]
    shop.devices.rename(shop.home / "moved")
    assert gateway.process.wait(PATIENCE) == 2


@slow
def test_a_second_gateway_stops_with_a_message(shop):
    first, other = shop.start(), shop.home / "other"
    other.mkdir()
    with closing(Cable(shop.home / "port2")) as cable:
        on_folder = shop.start("--port", cable.path)
    on_port = shop.start("--devices", other)
    assert (on_folder.process.poll(), on_port.process.poll()) == (2, 2)
    assert f"another gateway is using {shop.devices}" in on_folder.err
    assert f"another gateway or program has {shop.cable.path} locked" in on_port.err
    shop.cable.device(1).send(b"still served")
    first.awaits("reading")


@slow
def test_commands_wait_through_a_vanished_port_and_a_sigterm(shop):
    gateway, device = shop.start(), shop.cable.device(1)
    device.send(b"before")
    gateway.type(b"1 first\n")
    shop.cable.close()
    gateway.says("lost the port")
    gateway.type(b"1 second\n")
    gateway.awaits("command queued", 2)
    shop.cable.plug()
    gateway.says("is back")
    assert device.send(b"back") == b"first"
    assert gateway.end(signal.SIGTERM) == 143
    later = shop.start()
    assert device.send(b"later") == b"second"
    later.awaits("command delivered")
    assert [event["event"] for event in later.events] == ["reading", "command delivered"]


@slow
def test_kill_9_at_any_moment_loses_no_acknowledged_reading(shop):
    gateways, device, acknowledged = [shop.start()], shop.cable.device(1), []

    def send():
        while len(acknowledged) < 100 * len(gateways) or len(gateways) < 5:
            device.send(reading := b"%d" % len(acknowledged))
            acknowledged.append(reading)

    (sender := threading.Thread(target=send, daemon=True)).start()
    for _ in range(4):
        count = len(acknowledged)
        eventually(lambda count=count: len(acknowledged) > count + 10)
        gateways[-1].end(signal.SIGKILL)
        gateways.append(shop.start())
    sender.join(PATIENCE)
    gateways[-1].end(signal.SIGTERM)
    by_number = {}
    for event in (event for gateway in gateways for event in gateway.events):
        assert by_number.setdefault(event["number"], event) == event
    events = list(by_number.values())
    assert [event["event"] for event in events[:2]] == ["handshake", "connected"]
    assert texts(events[2:]) == acknowledged


@slow
@pytest.mark.parametrize("shell", ['exec "$@" <&-', 'exec nohup "$@" 0>/dev/null'])
def test_it_serves_quietly_without_input(shop, shell):
    gateway = shop.start(shell=shell)
    if "nohup" in shell:
        gateway.process.send_signal(signal.SIGHUP)
    shop.cable.device(1).send(b"served")
    gateway.awaits("reading")
    assert gateway.end(signal.SIGTERM) == 143
    assert gateway.err.count("\n") == 1


@slow
def test_a_job_in_the_background_serves_and_takes_commands_after_fg(shop):
    with closing(PseudoTerminal()) as terminal, open(terminal.path, "r+b", 0) as keyboard:  # noqa: PTH123
        settings = termios.tcgetattr(keyboard)
        settings[3] |= termios.ICANON
        termios.tcsetattr(keyboard, termios.TCSANOW, settings)
        # Opening the terminal gives it to the new session, and job control looks at its fd 2.
        script = (
            f'exec 3>&2 <>{terminal.path} 2>&0; set -m; "$@" 2>&3 & echo $! >pid; '
            "until [ -e go ]; do sleep 0.1; done; fg >/dev/null"
        )
        gateway = shop.start(shell=script)
        try:
            terminal.write(b"1 typed\n")
            assert shop.cable.device(1).send(b"served") == b""
            (shop.home / "go").touch()
            assert texts(gateway.awaits("command queued")) == [b"typed"]
        finally:
            os.kill(int((shop.home / "pid").read_text()), signal.SIGKILL)


@slow
@pytest.mark.parametrize("output", [">&-", "<&- >&-", ">/dev/full", "a pipe without a reader"])
def test_what_cannot_be_printed_is_kept_for_the_next_run(shop, output):
    gateway, device = shop.start(), shop.cable.device(1)
    device.send(b"printed")
    gateway.end(signal.SIGTERM)
    if "pipe" in output:
        gateway = shop.start(stdout=subprocess.PIPE)
        gateway.process.stdout.close()
    else:
        gateway = shop.start(shell=f'exec "$@" {output}')
    device.send(b"kept")
    if "&-" in output:
        device.send(b"it goes on")
        assert gateway.end(signal.SIGTERM) == 143
        assert "standard output is closed" in gateway.err
    else:
        assert gateway.process.wait(PATIENCE) == 2
    assert "Traceback" not in gateway.err
    assert texts(shop.start().awaits("reading"))[0] == b"kept"


@slow
def test_a_file_that_fills_up_ends_in_a_whole_line(shop):
    (log := shop.home / "log").write_bytes(earlier := b"\n" * (2**20 - 10))
    gateway = shop.start(shell='ulimit -f 1024; exec "$@" >>log')
    gateway.type(b"1 led on\n")
    assert gateway.process.wait(PATIENCE) == 2
    assert "standard output: File too large" in gateway.err
    assert log.read_bytes() == earlier
    assert texts(shop.start().awaits("command queued")) == [b"led on"]


@slow
def test_events_are_not_lost_to_a_log_that_was_removed(shop):
    gateway = shop.start(shell='exec "$@" >>log')
    gateway.type(b"1 printed\n")
    eventually((shop.home / "log").read_bytes)
    (shop.home / "log").unlink()
    gateway.type(b"1 kept\n")
    assert gateway.process.wait(PATIENCE) == 2
    assert "standard output was removed" in gateway.err
    later = shop.start()
    eventually(lambda: b"kept" in texts(later.events))


@slow
def test_a_reader_that_stalls_holds_up_neither_the_devices_nor_the_end(shop):
    gateway, device = shop.start(stdout=subprocess.PIPE), shop.cable.device(1)
    for count in range(50):
        device.send(bytes([count]) * 1000)  # together more than a pipe holds
    assert gateway.end(signal.SIGTERM) == 143
    later = shop.start()
    eventually(lambda: bytes([49]) * 1000 in texts(later.events))


@slow
def test_a_port_that_is_a_url(shop):
    with socket.create_server(("127.0.0.1", 0)) as server:
        gateway = shop.start("--port", f"socket://127.0.0.1:{server.getsockname()[1]}")
        server.accept()[0].close()
        gateway.says("is back")
        line, decoder = server.accept()[0], slip.Decoder()
    line.settimeout(PATIENCE)

    def exchange(frame):
        line.sendall(slip.encode(frame))
        while not (answers := decoder.feed(line.recv(4096))):
            pass
        return answers

    with line:
        Node(1, exchange).device(frame_bytes=250).send(b"over TCP")
    assert texts(gateway.awaits("reading")) == [b"over TCP"]
