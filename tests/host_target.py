"""A generated folder as a program on this machine, or on a big-endian one in qemu."""

from dataclasses import asdict, replace
from pathlib import Path

from codegen.api import open_folder
from codegen.interface import Access, Buffer, Callback, Number
from codegen.schemes import part_of
from codegen.schemes.mlkem.messages.context import OFFSETS
from codegen.sim.arguments import Long, Memory, size_of
from codegen.sim.compiler import Toolchain
from codegen.sim.harness import CHANNEL
from codegen.verify.contract import Verification
from codegen.verify.subject import Subject
from tools.host.program import FOR_VALGRIND, Placing, Program, toolchain

SANITISERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_MARKED = (FOR_VALGRIND, "-include", str(Path(__file__).with_name("declassified.h")))
_COMPILERS = {
    "gcc": ("gcc libc6-dev g++",),
    "clang": ("clang libclang-rt-dev g++", "-Wno-unknown-attributes"),  # of the harness
    "powerpc-linux-gnu-gcc": ("gcc-powerpc-linux-gnu libc6-dev-powerpc-cross",),
}
_INTEGER_BYTES = {"int16_t": 2, "uint16_t": 2, "int32_t": 4, "uint32_t": 4}
_WORD_BYTES = 8


class ForUsers(Toolchain):
    """Compiles the folder's own files in the chosen language, and the rest as they are."""

    language = ("-std=c99", "-pedantic")

    def run(self, *arguments):
        match arguments:
            case ("-iquote", home, "-c", source, *_) if source.parent == home:
                if source.suffix == ".c":
                    return super().run(*self.language, *arguments)
        return super().run(*arguments)


class ForUsersOfCpp(ForUsers):
    language = ("-x", "c++", "-std=c++11", "-pedantic")


def tools(compiler, *flags, kind=ForUsers):
    return kind(**asdict(toolchain(compiler, *_COMPILERS[compiler], *flags)))


class HostTarget(Program):
    """By default it runs under ASan and UBSan."""

    def __init__(self, folder, built_by=None, *runner, **options):
        built_by = built_by or tools("gcc", *SANITISERS)
        super().__init__(open_folder(folder), built_by, *runner, **options)

    def call(self, *arguments, **options):
        run = super().call(*arguments, **options)
        # The sanitisers pad every array, so frames reach far below the wipe.
        is_padded = SANITISERS[0] in self.objects.toolchain.user_flags
        return replace(run, dead_stack=b"") if is_padded else run

    @property
    def library(self):
        return _Placed(self, model=part_of(self.scheme, Verification))


def under_memcheck(folder, compiler, *flags):
    valgrind = ("valgrind", "--quiet")
    return HostTarget(folder, tools(compiler, *flags, *_MARKED), valgrind, "valgrind")


def big_endian(folder, *flags):
    qemu = ("qemu-ppc", "-L", "/usr/powerpc-linux-gnu")
    built_by = tools("powerpc-linux-gnu-gcc", *flags)
    return HostTarget(folder, built_by, qemu, "qemu-user", is_big_endian=True)


class _Placed(Subject):
    """Tells the target what the table knows: secrets, integers, and what may lie anywhere."""

    def bind(self, name, inputs, same=()):
        function, bound = self.interface[name], super().bind(name, inputs, same)
        channels = 0
        for arg in sorted(function.callbacks, key=lambda callback: callback.shares_io):
            placing = self._placing(bound.named[arg.name])
            channels *= arg.shares_io
            placing.integers.append(range(channels, channels + CHANNEL.size, 2))
            placing.secrets += _secrets(arg, channels + CHANNEL.size, arg.size.value)
            channels += CHANNEL.size + arg.size.value
        for arg in function.flat_args:
            if isinstance(arg, Buffer | Number):
                self._place(arg, bound.named.get(arg.name), bound.sizes.get(arg.name))
        if function.draws:
            self._place(function.draws.buffer, bound.arguments[-2], None)
        arguments = list(bound.arguments)
        for index, arg in enumerate(function.args):
            if isinstance(arg, Number) and arg.secret and not arg.by_reference:
                arguments[index] = Long(getattr(arguments[index], "value", arguments[index]))
                self._placing(arguments[index]).secrets.append(range(_WORD_BYTES))
        return replace(bound, arguments=tuple(arguments))

    def _place(self, arg, memory, size):
        if not isinstance(memory, Memory):
            return
        placing, size = self._placing(memory), size_of(memory, 0) if size is None else size
        if width := _INTEGER_BYTES.get(arg.c_type):
            placing.integers.append(range(0, size, width))
        elif arg.c_type in ("sender", "receiver"):  # which count in the machine's own order
            placing.integers.append(range(OFFSETS["NEXT"], OFFSETS["STATE"], 4))
        elif not arg.c_type:
            placing.misalignment = self.conditions.junk % _WORD_BYTES
        placing.secrets += _secrets(arg, 0, min(size, size_of(memory, 0)))

    def _aside(self, name, *arguments):
        direction, _, c_type = name.partition("_")
        (array,) = (array for array in self.interface.arrays if array.c_type == c_type)
        values = arguments[direction == "fill"]
        self._placing(values).integers.append(range(0, size_of(values, 0), array.value_bits // 8))
        return super()._aside(name, *arguments)

    def _placing(self, argument):
        return self.target.placings.setdefault(argument, Placing())


def _secrets(arg, start, size):
    is_read = isinstance(arg, Buffer | Callback) and arg.access is not Access.WRITE
    return [range(start, start + size)[span.start : span.stop] for span in arg.secret if is_read]
