"""A device's board and a gateway, joined by a channel that a test may bend. Time is simulated."""

from collections import deque
from dataclasses import dataclass, field
from random import Random

from codegen.kernels.identity import Identity
from rlwe_ref.link import Device, Gateway, Scratch, State
from rlwe_ref.link.cells import Cells
from rlwe_ref.mlkem import LEVELS

IDENTITY = Identity(0x0107, bytes(range(64, 96)))


def provisioned():
    eeprom = bytearray(b"\xff" * 1024)
    eeprom[Cells.identity : Cells.identity + Identity.size] = IDENTITY.contents
    return eeprom


@dataclass
class Bench:
    """Is a `Board`. `up` and `down` turn each frame into those that arrive."""

    level: str = "mlkem512"
    eeprom: bytearray = field(default_factory=provisioned)
    up: object = lambda frame: [frame]
    down: object = lambda frame: [frame]

    def __post_init__(self):
        self.gateway = Gateway(LEVELS[self.level], Random(1).randbytes)
        self.random = Random(2).randbytes
        self.psk, self.state, self.scratch = IDENTITY.psk, State(), Scratch()
        self.now_ms, self.inbox, self.commands = 0, deque(), deque()
        self.events, self.air, self.writes = [], [], []

    def device(self, **options):
        return Device(LEVELS[self.level], self, **options)

    def deliver(self, frame):
        waiting = self.commands[0] if self.commands else None
        now = self.now_ms / 1000
        step = self.gateway.receive(frame, self.psk, self.state, self.scratch, now, waiting)
        self.state = State.from_bytes(step.state.to_bytes())
        self.events += step.events
        if step.takes_command:
            self.commands.popleft()
        self.air += step.frames
        return step.frames

    def named(self, name):
        return [event.data for event in self.events if event.name == name]

    def send(self, frame):
        self.air.append(frame)
        for arriving in self.up(frame):
            for answer in self.deliver(arriving):
                self.inbox += self.down(answer)

    def receive(self, milliseconds):
        self.now_ms += 0 if self.inbox else milliseconds
        return self.inbox.popleft() if self.inbox else b""

    def milliseconds(self):
        return self.now_ms % 2**32

    def read(self, cell):
        return self.eeprom[cell]

    def write(self, cell, value):
        self.writes.append(cell)
        self.eeprom[cell] = value
        return True
