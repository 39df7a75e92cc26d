"""Measures `rlwe-avr gateway` as a program, with a pseudo-terminal in place of its radio."""

import os
import select
import subprocess
import sys
import tempfile
import time
import tty
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from typing import IO

from codegen.bench.table import Cell, Table
from codegen.gateway import slip
from codegen.gateway.service import psk_digest
from codegen.gateway.store import Store
from codegen.kernels.identity import Identity
from rlwe_ref.link.frames import Address, Kind, frames_of
from rlwe_ref.link.secrecy import KEY_BYTES, Flags, Message, seal
from rlwe_ref.link.state import Root, Session, State

COUNTS = (300, 3_000, 30_000)
_READINGS, _READING_BYTES, _FRAME_BYTES = 6_000, 20, 64
_AT_ONCE = 30  # readings that are unanswered at any moment
_IDLE_SECONDS, _PATIENCE_SECONDS = 10, 60
_HEADER = (
    "Devices",
    "Start, s",
    "Memory, MB",
    "State, MB",
    "Idle, % of a core",
    "Readings a second",
)


def table(counts: Sequence[int] = COUNTS, idle_seconds: float = _IDLE_SECONDS) -> Table:
    return Table("The gateway", _HEADER, [_row(count, idle_seconds) for count in counts], 0)


def _row(count: int, idle_seconds: float) -> tuple[Cell, ...]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        requests = _readings(_enrol(folder, count))
        state_bytes = sum(path.stat().st_size for path in folder.glob("*.sqlite"))
        near, far = (stack.enter_context(os.fdopen(end, "r+b", 0)) for end in os.openpty())
        tty.setraw(far.fileno())
        command = [sys.executable, "-m", "codegen", "gateway", "mlkem768", "--devices", str(folder)]
        began = time.monotonic()
        process = stack.enter_context(
            subprocess.Popen(
                [*command, "--port", os.ttyname(far.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context((folder / "events").open("wb")),
                stderr=subprocess.PIPE,
            )
        )
        stack.callback(process.terminate)
        if not process.stderr or b"serving" not in (said := process.stderr.readline()):
            raise RuntimeError(f"the gateway did not start: {said!r}")
        start, used = time.monotonic() - began, _processor_seconds(process.pid)
        time.sleep(idle_seconds)
        idle = (_processor_seconds(process.pid) - used) / idle_seconds
        rate = len(requests) / _seconds_to_answer(near, requests)
        memory = _peak_bytes(process.pid)
    sizes = f"{memory / 1e6:.0f}", f"{state_bytes / 1e6:.1f}"
    return count, f"{start:.1f}", *sizes, f"{100 * idle:.1f}", round(rate)


def _enrol(folder: Path, count: int) -> dict[int, bytes]:
    """Gives each device a PSK, and a session as if it had connected. Returns the sessions' keys."""
    random, keys = Random(0).randbytes, {}
    with closing(Store(folder)) as store, store.transaction():
        for device in range(1, count + 1):
            psk, keys[device] = random(Identity.psk_bytes), random(KEY_BYTES)
            (folder / f"{device}.psk").write_bytes(psk)
            session = Session(keys[device], _FRAME_BYTES, _READING_BYTES)
            state = State(root=Root(random(KEY_BYTES), time.time()), session=session)
            store.save(device, psk_digest(psk), state.to_bytes(), drops_root=False)
    return keys


def _readings(keys: dict[int, bytes]) -> list[bytes]:
    requests: list[bytes] = []
    for number, device in enumerate(Random(1).choices(list(keys), k=_READINGS), 1):
        address = Address(Kind.READING, device, number)
        sealed = seal(keys[device], address, Message(Flags.NONE, bytes(_READING_BYTES)))
        requests += map(slip.encode, frames_of(address, sealed, _FRAME_BYTES))
    return requests


def _seconds_to_answer(line: IO[bytes], requests: list[bytes]) -> float:
    decoder, began, sent, answered = slip.Decoder(), time.monotonic(), 0, 0
    while answered < len(requests):
        line.write(b"".join(requests[sent : answered + _AT_ONCE]))
        sent = answered + _AT_ONCE
        if not select.select([line], [], [], _PATIENCE_SECONDS)[0]:
            raise RuntimeError("the gateway stopped answering")
        answered += len(decoder.feed(line.read(1 << 16)))
    return time.monotonic() - began


def _processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _peak_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
