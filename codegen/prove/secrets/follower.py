"""The Python side of native/: a mark on every bit of the machine that depends on a secret."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from codegen.chips.decoder import Decoded, decode
from codegen.chips.instructions import Kind, Z
from codegen.prove.program import Program
from codegen.prove.secrets.marks import Mark
from codegen.sim.image import Symbol
from codegen.sim.native import Native, load_native

MOST_TURNS = 8
_BREACHES = {
    "NOT_FOLLOWED": "it runs an instruction that marks cannot be followed through",
    "IN_BRANCH": "a secret decides a branch",
    "IN_SKIP": "a secret decides a skip over more than one single-cycle register instruction",
    "IN_JUMP": "a secret decides where a jump, a call or a return leads",
    "IN_STACK_POINTER": "a secret reaches the stack pointer",
    "IN_LOAD_ADDRESS": "a secret decides the address of a load, outside any declared table",
    "IN_STORE_ADDRESS": "a secret decides the address of a store, outside any declared table",
    "OUTSIDE_TABLES": "a secret decides a flash address that is not confined to a declared table",
    "IN_PERIPHERAL": "a secret reaches a peripheral or the interrupt flag",
    "IN_CALLBACK_REGISTER": "a callback starts with a secret in a register or a flag, put there",
    "IN_CALLBACK_BUFFER": "the buffer that a callback is to fill still holds a secret, put there",
}


@cache
def _native() -> Native:
    return load_native(Path(__file__).parent / "native", "follow.h")


class Leak(NamedTuple):
    what: str
    address: int  # of the instruction to blame
    secrets: int  # a bit for each


class Follower:
    """Follows secrets. Marks of the kinds "writer" and "reader" stand at a callback's entry."""

    def __init__(
        self,
        program: Program,
        marks: Sequence[Mark],
        tables: Sequence[Symbol],
        linked: Sequence[Symbol] = (),
    ) -> None:
        self._ffi, self._native = ffi, native = _native()
        flash, device = program.image.flash, program.device
        self._marks, self._table_symbols = marks, (*tables, *linked)
        self._program = ffi.new("decoded[]", len(flash) // 2 + 2)
        for address in range(0, len(flash), 2):
            if found := decode(flash, address):
                self._program[address // 2] = self._described(found)
        for mark in marks:
            self._program[mark.address // 2].has_places = True
        places = [
            (mark.address, getattr(native, f"AT_{mark.kind.upper()}"), mark.register, mark.amount)
            for mark in marks
        ]
        self._places = ffi.new("place[]", places)
        spans = [
            {
                "start": table.address,
                "stop": table.address + table.size,
                "is_linked": table in linked,
            }
            for table in self._table_symbols
        ]
        self._tables = ffi.new("table[]", spans)
        self._settings = {
            "program": self._program,
            "places": self._places,
            "tables": self._tables,
            "program_words": len(self._program),
            "place_count": len(marks),
            "table_count": len(spans),
            "ram_start": device.ram_start,
            "ram_end": program.image.ram_ceiling,  # the proofs run with all the RAM there can be
            "mapped_flash_start": device.mapped_flash.start,
            "return_address_bytes": device.return_address_bytes,
        }
        self._true_calls = 0
        self.state = ffi.new("follower *", self._settings)

    def _described(self, found: Decoded) -> dict[str, int]:
        row = found.instruction
        is_flash_read = row.kind in (Kind.FLASH_READ, Kind.FAR_FLASH_READ)
        return {
            "operation": getattr(self._native, f"OP_{row.mnemonic.upper()}", 0),
            "d": found.d,
            "r": found.r,
            "has_constant": "K" in row.operands,
            "constant": found.K,
            "bit": found.b | found.s,
            "pointer": Z if is_flash_read else row.pointer or 0,
            "step": row.step,
            "offset": found.k if row.mnemonic in ("lds", "sts") else found.q | found.A,
            "is_plain": row.kind is Kind.PLAIN,
            "hops": row.mnemonic in ("brbs", "brbc") and found.k == 1,
        }

    def begin(self, request: Any, call: int, turns: Sequence[int] = ()) -> None:
        """Clears all marks, and attaches to a simulator's request. Calls count from 1."""
        self._true_calls = self._true_calls if turns else max(self._true_calls, call)
        steering = {"turns": list(turns), "turn_count": len(turns), "true_calls": self._true_calls}
        self.state = self._ffi.new("follower *", {**self._settings, **steering, "call": call})
        for place in self._places:
            place.bits = place.in_ram.start = place.in_ram.stop = 0
        request.observer = self.address_of(self._native.follow)
        request.observer_context = self.address_of(self.state)

    def address_of(self, pointer: Any) -> int:
        return int(self._ffi.cast("uintptr_t", pointer))

    def mark(self, cells: Any, addresses: Iterable[int], secrets: int) -> None:
        for address in addresses:
            cells[address].bits = 0xFF
            cells[address].secrets |= secrets

    def mark_flash(self, addresses: Iterable[int], secrets: int) -> None:
        self.state.secrets_in_flash |= secrets
        for address in addresses:
            self.state.flash_secrets[address] |= secrets

    @property
    def breach(self) -> Leak | None:
        state = self.state
        if not state.breach:
            return None
        name = self._ffi.string(self._ffi.cast("enum breach", state.breach))
        blamed = state.culprit.written_at if "CALLBACK" in name else state.pc
        return Leak(_BREACHES[name], blamed, state.culprit.secrets)

    @staticmethod
    def residue(cells: Any, addresses: Iterable[int]) -> list[int]:
        return [address for address in addresses if cells[address].bits]

    @property
    def declassified_bits(self) -> Mapping[Mark, int]:
        """The bits that each mark declassified in the last call."""
        return {mark: place.bits for mark, place in zip(self._marks, self._places, strict=True)}

    @property
    def indexed_tables(self) -> Iterator[str]:
        for symbol, table in zip(self._table_symbols, self._tables, strict=True):
            if table.accesses:
                yield f"{symbol.name}, in flash"
        for mark, place in zip(self._marks, self._places, strict=True):
            if place.in_ram.accesses:
                yield f"{mark.name}, {mark.amount} bytes of RAM"

    def first_call_at(self, address: int) -> int:
        """Returns the number of the first call that reached an instruction, or 0."""
        is_inside = 0 <= address // 2 < len(self._program)
        return int(self._program[address // 2].reached_in) if is_inside else 0
