"""A generated folder as a process, which makes the calls that driver.c is sent."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from codegen.chips.devices import CORTEX_M0_DEVICE
from codegen.emit.generated import Generated
from codegen.sim import Run, SimulationError
from codegen.sim.arguments import Argument, Byte, Code, Flash, In, InOut, Long, Out, Struct, written
from codegen.sim.build import Objects
from codegen.sim.compiler import Toolchain
from codegen.sim.target import PLAIN, Conditions, Target
from codegen.sim.tools import missing

DRIVER = Path(__file__).with_name("driver.c")
FOR_VALGRIND = "-DUNDER_VALGRIND"
# The driver finds functions by name. Binding a symbol late would use the stack of a call.
_LINKING = ("-rdynamic", "-Wl,--no-as-needed,-z,now", "-ldl")
# The leak checker needs ptrace, which containers often forbid. The code has no heap.
_ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0"}
_Program = TypeVar("_Program", bound="Program")


def toolchain(compiler: str, packages: str, *flags: str) -> Toolchain:
    return Toolchain(compiler, packages, (), _LINKING, flags)


@dataclass
class Placing:
    """Says what the bytes of an argument do not."""

    misalignment: int = 0
    secrets: list[range] = field(default_factory=list)  # of its bytes, for memcheck
    integers: list[range] = field(default_factory=list)  # little-endian, each as long as the step


class Program(Target):
    """Runs under `runner`, a command from the Debian package `package`, or else by itself."""

    mcu = "host"
    device = CORTEX_M0_DEVICE  # the nearest: verify's rules ask only whether it is an AVR
    modelled = False

    def __init__(
        self,
        folder: Generated,
        tools: Toolchain,
        runner: Sequence[str] = (),
        package: str = "",
        *,
        is_big_endian: bool = False,
    ) -> None:
        if runner and not shutil.which(runner[0]):
            raise missing(runner[0], package)
        self.objects = Objects(folder, tools, extra_sources=[DRIVER])
        self.placings: WeakKeyDictionary[Argument, Placing] = WeakKeyDictionary()
        self.is_big_endian = is_big_endian
        self._directory = tempfile.TemporaryDirectory(prefix="rlwe-avr-")
        self.home = Path(self._directory.name)
        command = [*runner, str(self.objects.link_harness())]
        with (self.home / "errors").open("wb") as errors:
            self._process = subprocess.Popen(
                [shutil.which(command[0]) or command[0], *command[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=_ENVIRONMENT,
                cwd=self.home,
            )

    def __enter__(self: _Program) -> _Program:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._directory.cleanup()

    def call(self, symbol: str, *arguments: Argument, conditions: Conditions = PLAIN) -> Run:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        members = [m for a in arguments if isinstance(a, Struct) for m in a.members]
        values = list(dict.fromkeys([*members, *arguments]))
        before = {
            memory: b"\xa5" * memory.size if isinstance(memory, Out) else memory.data
            for memory in values
            if isinstance(memory, In | InOut | Out | Flash)
        }
        request = f"{symbol}\n".encode() + _lines([len(values)])
        for value in values:
            if isinstance(value, int | Byte | Long):
                request += b"n %d\n" % (value if isinstance(value, int) else value.value)
            elif isinstance(value, Code):
                request += f"f {value.symbol}\n".encode()
            elif isinstance(value, Struct):
                request += b"s " + _lines([len(value.members), *map(values.index, value.members)])
            else:
                request += b"b " + _lines([self._placing(value).misalignment, len(before[value])])
                request += self._turned(value, before[value])
        request += _lines([len(arguments), *map(values.index, arguments)])
        secrets = [
            _lines([index, span.start, len(span)])
            for index, value in enumerate(values)
            for span in self._placing(value).secrets
        ]
        requests.write(request + _lines([len(secrets)]) + b"".join(secrets))
        requests.flush()

        if not (answer := answers.readline()):
            raise SimulationError(f"{symbol} crashes: {self._complaints()}")
        result, errors, depth = map(int, answer.split())
        stack = answers.read(depth)
        after = {key: self._turned(key, answers.read(len(data))) for key, data in before.items()}
        if errors:
            raise SimulationError(f"memcheck objects to {symbol}: {self._complaints()}")
        if any(isinstance(key, In) and data != key.data for key, data in after.items()):
            raise SimulationError(f"{symbol} writes to an input")
        outputs = tuple(after[memory] for memory in written(arguments))
        return Run(result, outputs, cycles=0, stack_bytes=depth, dead_stack=stack)

    def _placing(self, value: Argument) -> Placing:
        return self.placings.get(value, Placing()) if not isinstance(value, int) else Placing()

    def _turned(self, value: Argument, data: bytes) -> bytes:
        """Returns the bytes in the machine's order, or from that in the simulators'."""
        turned = bytearray(data)
        for span in self._placing(value).integers * self.is_big_endian:
            for start in span:
                turned[start : start + span.step] = data[start : start + span.step][::-1]
        return bytes(turned)

    def _complaints(self) -> str:
        return (self.home / "errors").read_text(errors="replace")


def _lines(numbers: Iterable[int]) -> bytes:
    return b"".join(b"%d\n" % number for number in numbers)
