"""A generated folder as a program on this machine, under ASan and UBSan."""

import struct
import subprocess
from pathlib import Path

from codegen.api import open_folder
from codegen.sim import Run, SimulationError
from codegen.sim.arguments import Byte, Code, In, Long, Out, Struct, written
from codegen.sim.build import Objects
from codegen.sim.compiler import Toolchain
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
    is_steerable = has_stack_bounds = can_have_all_ram = False

    def __init__(self, folder):
        self.objects = Objects(open_folder(folder), SANITISED, extra_sources=[DRIVER])
        self.manifest, self.scheme = self.objects.folder.manifest, self.objects.folder.scheme
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        program = [self.objects.link_harness()]
        # The leak checker needs ptrace, which containers often forbid. The code has no heap.
        self._process = subprocess.Popen(program, env={"ASAN_OPTIONS": "detect_leaks=0"}, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def call(self, symbol, *arguments, conditions=PLAIN):
        members = [m for a in arguments if isinstance(a, Struct) for m in a.members]
        values, buffers = list(dict.fromkeys([*members, *arguments])), {}
        request = f"{symbol} {len(values)}\n{len(arguments)}\n".encode()

        def indices(some):
            return b"".join(b"%d\n" % values.index(value) for value in some)

        for value in values:
            if isinstance(value, int | Byte | Long):
                request += b"n %d\n" % getattr(value, "value", value)
            elif isinstance(value, Code):
                request += f"f {value.symbol}\n".encode()
            elif isinstance(value, Struct):
                request += b"s %d\n%s" % (len(value.members), indices(value.members))
            else:
                buffers[value] = b"\xa5" * value.size if isinstance(value, Out) else value.data
                request += b"b %d\n%s" % (len(buffers[value]), buffers[value])
        request += indices(arguments)
        self._process.stdin.write(request)
        self._process.stdin.flush()
        if not (answer := self._process.stdout.read(4)):
            raise SimulationError(self._process.stderr.read().decode())
        after = {buffer: self._process.stdout.read(len(data)) for buffer, data in buffers.items()}
        assert all(after[buffer] == buffer.data for buffer in after if isinstance(buffer, In))
        outputs = tuple(after[buffer] for buffer in written(arguments))
        return Run(*struct.unpack("=i", answer), outputs, cycles=0, stack_bytes=0)
