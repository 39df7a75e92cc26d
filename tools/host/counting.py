"""Counts the instructions of each call, by callgrind."""

from collections import Counter
from dataclasses import replace

from codegen.emit.generated import Generated
from codegen.sim import Run
from codegen.sim.arguments import Argument
from codegen.sim.target import PLAIN, Conditions
from tools.host.program import FOR_VALGRIND, Program, toolchain

_CALLGRIND = (
    *("valgrind", "--quiet", "--tool=callgrind", "--collect-atstart=no"),
    *("--compress-strings=no", "--callgrind-out-file=counts"),
)


class Counting(Program):
    """Gives instructions in the place of cycles. Those of the C library are left out."""

    def __init__(self, folder: Generated, *flags: str) -> None:
        gcc = toolchain("gcc", "gcc libc6-dev", "-O2", FOR_VALGRIND, *flags)
        super().__init__(folder, gcc, _CALLGRIND, "valgrind")

    def call(self, symbol: str, *arguments: Argument, conditions: Conditions = PLAIN) -> Run:
        run = super().call(symbol, *arguments)
        (dump,) = self.home.glob("counts.*")
        profile = own_costs(dump.read_text())
        dump.unlink()
        del profile["call"]  # the driver's
        return replace(run, cycles=profile.total(), profile=profile)


def own_costs(dump: str) -> Counter[str]:
    """Reads callgrind's format, in which the line after `calls=` repeats what a callee took."""
    costs, function, is_ours, lines = Counter[str](), "", False, iter(dump.splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        if key == "ob":
            is_ours = value.endswith(".elf")
        elif key == "fn":
            function = value
        elif key == "calls":
            next(lines)
        elif is_ours and line[:1] in tuple("0123456789+-*"):
            costs[function] += int(line.split()[1])
    return costs
