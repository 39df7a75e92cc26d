"""A generated folder as a program on this machine, under ASan and UBSan."""

import struct
import subprocess
from pathlib import Path

from codegen.sim import Byte, In, InOut, Out, Run, SimulationError
from codegen.sim.build import Objects, Toolchain
from codegen.sim.target import PLAIN

SANITISED = Toolchain(
    "gcc",
    "gcc libc6-dev",
    ("-std=c99", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
    ("-rdynamic", "-Wl,--no-as-needed", "-ldl"),
)
DRIVER = Path(__file__).with_name("host_driver.c")


class HostTarget:
    """As much of a `Target` as comparing with the model needs."""

    mcu = "host"

    def __init__(self, folder):
        self.objects = Objects(folder, SANITISED, extra_sources=[DRIVER])
        self.manifest = self.objects.manifest
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        program = [self.objects.link_harness()]
        # The leak checker needs ptrace, which containers often forbid. The code has no heap.
        self._process = subprocess.Popen(program, env={"ASAN_OPTIONS": "detect_leaks=0"}, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def call(self, symbol, *arguments, conditions=PLAIN):
        request, buffers = f"{symbol} {len(arguments)}\n".encode(), {}
        for argument in arguments:
            if isinstance(argument, int | Byte):
                request += b"n %d\n" % getattr(argument, "value", argument)
            elif argument in buffers:
                request += b"s %d\n" % arguments.index(argument)
            else:
                data = b"\xa5" * argument.size if isinstance(argument, Out) else argument.data
                request += b"b %d\n%s" % (len(data), data)
                buffers[argument] = data
        self._process.stdin.write(request)
        self._process.stdin.flush()
        if not (answer := self._process.stdout.read(4)):
            raise SimulationError(self._process.stderr.read().decode())
        after = {buffer: self._process.stdout.read(len(data)) for buffer, data in buffers.items()}
        assert all(after[buffer] == buffer.data for buffer in after if isinstance(buffer, In))
        outputs = tuple(data for buffer, data in after.items() if isinstance(buffer, Out | InOut))
        return Run(*struct.unpack("=i", answer), outputs, cycles=0, stack_bytes=0)
