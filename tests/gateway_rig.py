"""The gateway with its real store: in this process, or as a program on a pseudo-terminal."""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

from codegen.gateway import slip
from codegen.gateway.service import Service
from codegen.gateway.store import Outlet, Store
from codegen.kernels.identity import Identity
from codegen.run.lines import PseudoTerminal
from rlwe_ref.link import Gateway
from rlwe_ref.link.cells import Cells
from rlwe_ref.mlkem import LEVELS
from tests.command_line import ROOT
from tests.link_rig import Bench

LEVEL = "mlkem512"
INSTALLED = Path(sys.executable).with_name("rlwe-avr")
PATIENCE = 120  # seconds; only a test that fails waits so long


def psk_of(device):
    return Random(device).randbytes(Identity.psk_bytes)


def eventually(condition):
    """Returns the condition's value, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.glob("gateway.sqlite*"))


class Site:
    """A gateway in this process, whose clock the test moves."""

    def __init__(self, folder, psks, level=LEVEL):
        self.folder, self.psks, self.now = folder, psks, 1e9
        self.gateway = Gateway(LEVELS[level], Random(1).randbytes)
        self._open()

    def _open(self):
        self.service = Service(self.gateway, Store(self.folder), lambda: self.now)
        self.service.enrol(self.psks)

    def close(self):
        self.service.store.close()

    def restart(self):
        self.close()
        self._open()

    def exchange(self, frame):
        return self.service.receive([frame])

    def take_events(self):
        store = self.service.store
        store.release(Outlet.OUTPUT, waiting := store.events(Outlet.OUTPUT, 10_000))
        return [json.loads(event.line) for event in waiting]


class Node(Bench):
    """The board of one enrolled device. `exchange` turns a frame into the gateway's answers."""

    def __init__(self, number, exchange, level=LEVEL):
        super().__init__(level)
        identity = Identity(number, psk_of(number)).contents
        self.eeprom[Cells.identity : Cells.identity + Identity.size] = identity
        self.deliver = exchange


class Cable:
    """A serial adapter, whose name stays when it is pulled out and plugged in again."""

    def __init__(self, path):
        self.path = path
        self.plug()

    def plug(self):
        self.terminal, self._decoder = PseudoTerminal(), slip.Decoder()
        self.path.symlink_to(self.terminal.path)

    def close(self):
        if self.path.is_symlink():
            self.path.unlink()
            self.terminal.close()

    def device(self, number, level=LEVEL, **options):
        """Returns a device on this cable. It waits for long, so a busy machine loses no frame."""
        node = Node(number, None, level)
        node.send = lambda frame: self.terminal.write(slip.encode(frame))
        node.milliseconds = lambda: round(time.monotonic() * 1000) % 2**32

        def receive(_):
            if not node.inbox and select.select([self.terminal._near], [], [], 0.05)[0]:
                node.inbox += self._decoder.feed(self.terminal.read())
            return node.inbox.popleft() if node.inbox else b""

        node.receive = receive
        return node.device(frame_bytes=250, frame_ms=1000, **options)


class Workshop:
    """A folder with devices 1 and 2, a cable, and the gateways that a test has started on them."""

    def __init__(self, home):
        self.home, self.devices, self._started = home, home / "devices", []
        self.devices.mkdir()
        self.cable = Cable(home / "port")
        for device in (1, 2):
            self.enrol(device)

    def enrol(self, device):
        (self.devices / f"{device}.psk").write_bytes(psk_of(device))

    def start(self, *options, shell='exec "$@"', level=LEVEL, **streams):
        """Returns a gateway that is serving, or has ended. Later options replace earlier ones."""
        command = [INSTALLED, "gateway", level]
        command += ["--devices", self.devices, "--port", self.cable.path, *options]
        running = Running(
            ["bash", "-c", shell, "bash", *command], self.home, len(self._started), streams
        )
        self._started.append(running)
        eventually(lambda: "serving" in running.err or running.process.poll() is not None)
        return running

    def close(self):
        for running in self._started:
            with running.process, suppress(ProcessLookupError):
                running.process.kill()
        self.cable.close()


class Running:
    def __init__(self, command, home, count, streams):
        self._out, self._err = home / f"out{count}", home / f"err{count}"
        with self._out.open("wb") as out, self._err.open("wb") as err:
            streams = {"stdin": subprocess.PIPE, "stdout": out, "stderr": err, **streams}
            environment = {**os.environ, "PYTHONPATH": str(ROOT)}
            self.process = subprocess.Popen(
                command, cwd=home, env=environment, bufsize=0, start_new_session=True, **streams
            )

    @property
    def err(self):
        return self._err.read_text()

    @property
    def events(self):
        return [json.loads(line) for line in self._out.read_text().split("\n")[:-1]]

    def awaits(self, name, count=1):
        """Returns the events of a name, once there are so many."""

        def named():
            return [event for event in self.events if event["event"] == name]

        eventually(lambda: len(named()) >= count)
        return named()

    def says(self, text, count=1):
        eventually(lambda: self.err.count(text) >= count)

    def type(self, text):
        self.process.stdin.write(text)

    def end(self, signal):
        self.process.send_signal(signal)
        return self.process.wait(PATIENCE)


def texts(events):
    return [bytes.fromhex(event["hex"]) for event in events]
