"""Runs a kernel on variables, and compares what it leaves with the model."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.domain import Modular
from codegen.prove.arithmetic.kernels import Input, Kernel, Result
from codegen.prove.arithmetic.lifting import meaning_of
from codegen.prove.arithmetic.polynomials import Polynomial, relation
from codegen.prove.arithmetic.storage import Piece
from codegen.prove.arithmetic.tables import (
    Entries,
    Table,
    Values,
    Variable,
    column_of,
    interval,
    table_of,
)
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.machine import Machine
from codegen.prove.symbolic.semantics import Op
from codegen.prove.symbolic.values import Unknown, Value
from rlwe_ref.ntt import Vector

_NO_VARIABLE = Variable(interval(0, 1), {})  # stands in under a constant


def prove_kernel(kernel: Kernel, bench: Bench) -> None:
    table = kernel.any_table
    if table and (start := bench.program.image.flash.find(table.contents)) >= 0:
        _prove(table.kernel, bench, {table.name: start})
    else:
        _prove(kernel, bench, {})


def _prove(kernel: Kernel, bench: Bench, tables: Mapping[str, int]) -> None:
    """`tables` has the address in flash of each input that is no argument."""
    domain = Modular(kernel.q)
    buffers = {name: [domain.junk(8) for _ in range(size)] for name, size in kernel.sizes.items()}
    machine = bench.machine(domain, buffers)
    machine.in_flash = kernel.in_flash
    for given in kernel.inputs:
        _lay_out(machine, given, kernel.first_numbers[given.name])
    for name, start in tables.items():
        machine.over_flash.update(enumerate(buffers[name], start))
    before = {name: list(values) for name, values in buffers.items() if name not in kernel.wipes}
    arguments = (Address(a, 0) if isinstance(a, str) else a for a in kernel.arguments)
    machine.call(bench.program.entry(kernel.function), *arguments)
    for result in kernel.results:
        written = slice(result.offset, result.offset + result.storage.size)
        before[result.buffer][written] = buffers[result.buffer][written]
    for name, bytes_before in before.items():
        if any(now is not old for now, old in zip(buffers[name], bytes_before, strict=True)):
            raise NotProven(f"it changes bytes of {name} that are not its output")
    for index, wanted in enumerate(kernel.polynomials()):
        bench.on_tick()
        for result in kernel.results:
            _compare(result, index, *_held(machine, domain, result, index), wanted, kernel.q)


def _lay_out(machine: Machine, given: Input, first_number: int) -> None:
    held = given.possible
    values, buffer = Values(given.decoded(held)), machine.buffers[given.home]
    columns: dict[tuple[tuple[int, int], ...], Entries] = {}
    for index in range(given.storage.count):
        variable = Variable(values, {(first_number + index,): 1})
        for piece in given.storage.pieces(index):
            if piece.moves not in columns:
                moved = ((held >> bit & 1) << position for bit, position in piece.moves)
                columns[piece.moves] = column_of(reduce(np.bitwise_or, moved))
            at = given.offset + piece.byte
            others = machine.result(Op.AND, buffer[at], piece.mask ^ 0xFF)
            buffer[at] = machine.result(Op.EOR, others, table_of(variable, columns[piece.moves]))


def _held(
    machine: Machine, domain: Modular, result: Result, index: int
) -> tuple[Variable, Vector, int | None]:
    """An output as a table over one variable, and the last instruction that made it."""
    buffer = machine.buffers[result.buffer]
    pieces = {
        piece: _masked(machine, domain, buffer[result.offset + piece.byte], piece)
        for piece in result.storage.pieces(index)
    }
    for value in pieces.values():
        if isinstance(value, Unknown):
            raise NotProven(value.reason, value.address)
    tables = [value for value in pieces.values() if isinstance(value, Table)]
    made_at = max((table.made_at or 0 for table in tables), default=0) or None
    variable = tables[0].variable if tables else _NO_VARIABLE
    total = np.zeros_like(variable.values.integers)
    for piece, value in pieces.items():
        if not isinstance(value, int) and getattr(value, "variable", None) is not variable:
            raise NotProven(f"the bits of output {index} come from different values", made_at)
        moved = sum((np.arange(256) >> position & 1) << bit for bit, position in piece.moves)
        total += np.take(moved, value if isinstance(value, int) else value.column.entries)
    return variable, result.signed(total), made_at


def _masked(machine: Machine, domain: Modular, byte: Value, piece: Piece) -> Value:
    whole = domain.tabled(byte)
    machine.pc = getattr(whole, "made_at", None) or machine.pc
    return whole if piece.mask == 0xFF else machine.result(Op.AND, whole, piece.mask)


def _compare(
    result: Result,
    index: int,
    variable: Variable,
    held: Vector,
    made_at: int | None,
    wanted: Polynomial,
    q: int,
) -> None:
    differs = NotProven(f"output {index} is not the model's", made_at)
    if result.encoded:
        if (found := relation(variable.meaning or {}, wanted, q)) is None:
            raise differs
        values = variable.values.integers
        wrong = values[result.encoded((found[0] * values + found[1]) % q) != held]
        if 0 < len(wrong) < len(values) // 2 and np.ptp(values) > 0xFFFF:
            raise NotProven(
                f"overflow: this sum may be anywhere in [{values.min()}, {values.max()}], and "
                f"output {index} is wrong for {len(wrong):,} of those values",
                variable.made_at,
            )
        if len(wrong):
            raise NotProven(
                f"output {index} is wrong for {len(wrong):,} of the values in [{values.min()}, "
                f"{values.max()}] that it is made from, the first {wrong[0]}",
                made_at,
            )
        return
    assert result.values
    if meaning_of(variable, held, q, made_at) != wanted:
        raise differs
    if held.min() < result.values.low or held.max() > result.values.high:
        raise NotProven(
            f"overflow: output {index} may be anywhere in [{held.min()}, {held.max()}], and must "
            f"stay in {list(result.values)}",
            made_at,
        )
