"""Runs a kernel on variables, and compares what it leaves with the model."""

from collections.abc import Mapping
from functools import cache, partial, reduce

import numpy as np

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.domain import Modular
from codegen.prove.arithmetic.outputs import Outputs
from codegen.prove.arithmetic.polynomials import symbol
from codegen.prove.arithmetic.search import hangs
from codegen.prove.arithmetic.specification import Input, Specification
from codegen.prove.arithmetic.storage import Moves
from codegen.prove.arithmetic.tables import table_of
from codegen.prove.arithmetic.variables import (
    Entries,
    Listed,
    Values,
    Variable,
    column_of,
    interval,
)
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.machine import Machine
from codegen.prove.symbolic.semantics import Op

# Instructions for each byte of its buffers. The simulator then finds an endless loop far sooner.
_LONG_RUN = 200


def prove_kernel(kernel: Specification, bench: Bench) -> None:
    table = kernel.any_table
    if table and (start := bench.program.image.flash.find(table.contents)) >= 0:
        _prove(table.specification, bench, {table.name: start}, kernel)
    else:
        _prove(kernel, bench, {}, kernel)


def run_kernel(
    kernel: Specification, bench: Bench, machine: Machine, simulated: Specification | None = None
) -> None:
    """Calls a kernel whose inputs are laid out. Raises NotProven if it changes what it must not.

    If it runs for long, the simulator is asked whether it hangs, with the inputs of `simulated`.
    """
    buffers, is_hanging = machine.buffers, cache(partial(hangs, simulated or kernel, bench))

    def on_tick() -> None:
        bench.on_tick()
        if machine.instructions > _LONG_RUN * sum(kernel.sizes.values()) and is_hanging():
            raise NotProven("it does not return", machine.pc)

    machine.in_flash, machine.on_tick = kernel.in_flash, on_tick
    before = {name: list(values) for name, values in buffers.items() if name not in kernel.wipes}
    arguments = (Address(a, 0) if isinstance(a, str) else a for a in kernel.arguments)
    machine.call(bench.program.entry(kernel.function), *arguments)
    for result in kernel.results:
        written = slice(result.offset, result.offset + result.storage.size)
        before[result.buffer][written] = buffers[result.buffer][written]
    for name, bytes_before in before.items():
        if any(now is not old for now, old in zip(buffers[name], bytes_before, strict=True)):
            raise NotProven(f"it changes bytes of {name} that are not its output")


def _prove(
    kernel: Specification, bench: Bench, tables: Mapping[str, int], claimed: Specification
) -> None:
    """Proves a kernel. `tables` has the address in flash of each input that is no argument."""
    domain = Modular(kernel.q)
    buffers = {name: [domain.junk(8) for _ in range(size)] for name, size in kernel.sizes.items()}
    machine = bench.machine(domain, buffers)
    for given in kernel.inputs:
        _lay_out(machine, given, kernel.first_numbers[given.name])
    for name, start in tables.items():
        machine.over_flash.update(enumerate(buffers[name], start))
    run_kernel(kernel, bench, machine, claimed)
    copies = [Outputs(result, machine, domain) for result in kernel.results]
    for index, wanted in enumerate(kernel.polynomials()):
        bench.on_tick()
        for outputs in copies:
            outputs.compare(index, wanted)


def _lay_out(machine: Machine, given: Input, first_number: int) -> None:
    held, buffer = given.possible, machine.buffers[given.home]
    decoded = given.decoded(held)
    is_interval = (np.diff(decoded) == 1).all()
    values: Values = interval(decoded.item(0), decoded.item(-1)) if is_interval else Listed(decoded)
    columns: dict[Moves, Entries] = {}
    for number, pieces in enumerate(given.storage.pieces, first_number):
        variable = Variable(values, symbol(number))
        for piece in pieces:
            if piece.moves not in columns:
                moved = ((held >> bit & 1) << position for bit, position in piece.moves)
                columns[piece.moves] = column_of(reduce(np.bitwise_or, moved))
            at, byte = given.offset + piece.byte, table_of(variable, columns[piece.moves])
            if piece.mask != 0xFF:
                others = machine.result(Op.AND, buffer[at], piece.mask ^ 0xFF)
                byte = machine.result(Op.EOR, others, byte)
            buffer[at] = byte
