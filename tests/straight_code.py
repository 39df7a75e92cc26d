"""Runs random register instructions on a domain and on integers side by side."""

from codegen.chips.decoder import Decoded
from codegen.chips.instructions import FLAGS, INSTRUCTIONS, Kind
from codegen.prove.symbolic.core import Core

REGISTERS = (0, 1, 24, 25, 26, 27)  # so few that the instructions depend on one another
_ROWS = [row for row in INSTRUCTIONS if row.kind in (Kind.PLAIN, Kind.SLOW)]
_CHAINS = [row for row in _ROWS if row.mnemonic in ("add", "adc", "adc", "sub", "sbc", "sbci")]


def run_beside(chance, domain, inputs, values):
    """Gives two cores, which started with the inputs and with their values."""
    cores = Core(domain), Core(domain)
    for core, start in zip(cores, (inputs, values), strict=True):
        core.flags = [0] * len(FLAGS)
        for register, value in zip(REGISTERS, start, strict=True):
            core.registers[register] = value
    for row in chance.choices(chance.choice((_ROWS, _ROWS + 8 * _CHAINS)), k=12):
        is_pair = row.mnemonic in ("movw", "adiw", "sbiw")
        d, r = chance.choices(REGISTERS[:: 1 + is_pair], k=2)
        constant = chance.choice((0, 1, 16, 63, 63 if is_pair else chance.randrange(256)))
        operands = {"K": constant, "b": chance.randrange(8), "s": chance.randrange(7)}
        found = Decoded(row, d, r, **{k: v for k, v in operands.items() if k in row.operands})
        for core in cores:
            core.compute(found)
    return cores


def cells(symbolic, concrete):
    """Pairs each register and flag of the first core with the second's."""
    for register in REGISTERS:
        yield symbolic.registers[register], concrete.registers[register]
    for index in range(len(FLAGS)):
        yield symbolic.flag(index), concrete.flag(index)
