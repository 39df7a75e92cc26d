"""What `verify` and `bench` ask of a simulated processor."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from codegen.chips.devices import Device
from codegen.emit.manifest import Manifest
from codegen.emit.scheme import Scheme
from codegen.errors import GeneratorError
from codegen.sim.arguments import Argument
from codegen.sim.build import Objects
from codegen.sim.image import Image, read_image

# Without the first macro, any AVR runs the C. <avr/io.h> would bring it back from the second.
WITHOUT_ASSEMBLY = ("-U__AVR_HAVE_MUL__", "-U__AVR_ENHANCED__")


@dataclass(frozen=True)
class Conditions:
    """Sets a call's circumstances. Only `streams` and `stack_room` may change its result."""

    junk: int = 0  # seeds what RAM and free registers hold, and where buffers and the stack lie
    interrupts: bool = False  # one strikes between every two instructions, where it can
    streams: Mapping[int, bytes] | None = None  # the key streams by number; zeros follow
    profile: bool = False  # fills Run.profile and Run.cycles_at
    trace: bool = False  # fills Run.jumps
    stack_room: int | None = None  # the stack begins this many bytes above the variables
    all_ram: bool = False  # the device has all the RAM that it can address
    max_cycles: int | None = None  # beyond this it is a hang; the default grows with n


PLAIN = Conditions()


@dataclass(frozen=True)
class Run:
    """Holds what came of a call."""

    result: int  # as a signed `int`; a uint8_t is `result & 0xff`
    outputs: tuple[bytes, ...]  # the Out and InOut buffers, in order
    cycles: int  # from the call instruction to the return, both included
    stack_bytes: int  # at the deepest, with the return address
    path: int = 0  # a hash of the jumps taken and their times, balanced skips aside
    dead_stack: bytes = b""  # the stack that the call used, lowest address first
    engine: bytes = b""  # the AES engine's key and state, where there is one
    registers: bytes = b""
    profile: Mapping[str, int] = field(default_factory=dict)  # cycles by function, callees apart
    cycles_at: Mapping[int, int] = field(default_factory=dict)  # cycles by address
    jumps: tuple[tuple[int, int, int], ...] = ()  # from, to and when
    long_result: int | None = None  # as a uint32_t, where that is wider than an `int`

    @property
    def uint32(self) -> int:
        return self.result & 0xFFFFFFFF if self.long_result is None else self.long_result


class Target(ABC):
    """Calls a generated folder and its harness, which are built for one processor."""

    device: Device
    mcu: str
    modelled: bool  # whether cycles come from a model of the timing, and not from simavr
    is_steerable = False  # whether it heeds the conditions `interrupts` and `streams`
    can_have_all_ram = False  # whether `all_ram` gives it most of 64 KiB
    has_stack_bounds = False  # whether the header's bounds are for this processor
    objects: Objects
    image: Image
    max_cycles: int  # of a call, beyond which it is a hang

    @property
    def manifest(self) -> Manifest:
        return self.objects.folder.manifest

    @property
    def scheme(self) -> Scheme:
        return self.objects.folder.scheme

    @property
    def runs_assembly(self) -> bool:
        can_run_it = self.device.runs_avr_code and self.device.has_multiplier
        is_switched_off = set(WITHOUT_ASSEMBLY) <= set(self.objects.toolchain.user_flags)
        return bool(self.objects.folder.design.assembly) and can_run_it and not is_switched_off

    @abstractmethod
    def call(self, symbol: str, *arguments: Argument, conditions: Conditions = PLAIN) -> Run:
        """Raises SimulationError when the code hangs, crashes, strays or breaks the ABI."""

    def linked_with(self, text: str) -> "Target":
        """Returns the same code in a program that also has this C."""
        raise NotImplementedError

    def flash_bytes(self, names: Sequence[str]) -> int:
        """Returns what a call of each of these public functions adds to an empty program."""
        for name in names:
            self._symbol(f"{self.manifest.prefix}_{name}")
        return read_image(self.objects.link_callers(names)).flash_used - self._empty_program_bytes

    def locate(self, address: int) -> str:
        """Returns a code address as function+offset."""
        return self.image.locate(address)

    @cached_property
    def _empty_program_bytes(self) -> int:
        return read_image(self.objects.link_only([])).flash_used

    def _symbol(self, name: str) -> str:
        if name not in self.image.symbols:
            raise GeneratorError(f"the folder has no function {name}; generate it again")
        return name
