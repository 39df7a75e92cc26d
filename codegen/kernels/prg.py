"""The AES-CTR streams that all noise is drawn from."""

import math
from dataclasses import dataclass

from codegen.chips.abi import RETURN_ADDRESS, SAVED_BELOW_Y
from codegen.kernels.aes import Aes
from codegen.kernels.aes_circuit import Circuit, sbox_circuit
from codegen.kernels.aes_registers import StateRegisters, state_registers
from codegen.kernels.parts import Part, Source
from codegen.profiles import Profile
from rlwe_ref.streams import BLOCK_BYTES

SAMPLER_CALL_BYTES = RETURN_ADDRESS + 3  # a block costs one more call, or three saved registers

_PORTABLE_COUNTER = 3
_HEADER = {"BLOCK": BLOCK_BYTES, "SENTINEL": 1, "STREAM": 1, "COUNTER_HIGH": 1, "COUNTER_LOW": 1}
_SEED_POINTER = {"SEED": 2}
ROOM_TO_BORROW = 2 * 256 - 1  # which holds a whole page wherever it starts
_EARLY_KEYS = 3  # round keys 0 to 2 serve only to fill the cache
_ENGINE_KEY_BYTES = 16


@dataclass(frozen=True)
class PrgPlan:
    aes: Aes
    registers: StateRegisters | None  # None if the state stays in RAM, for the least flash
    fields: dict[str, int]  # of the C type `prg` with AES in software: their sizes, in order
    engine_fields: dict[str, int] | None  # None if the engine cannot take the key
    rounds_in_ram: int = 0  # to a turn of the loop for an S-box in RAM; 0 if it has no such loop

    @property
    def borrows(self) -> bool:
        """Whether it has prg_borrow, and prg_block_bare_ram, which reads that S-box."""
        return self.rounds_in_ram > 0

    @property
    def wipe_step(self) -> int:
        """How far the loop that wipes the round keys is unrolled."""
        return math.gcd(sum(self.fields.values()), 8)


@dataclass(frozen=True)
class PortablePlan:
    aes: Aes

    @property
    def circuit(self) -> Circuit:
        return sbox_circuit()


def plan_of(key_bytes: int, profile: Profile, *, rounds_in_ram: int = 0) -> PrgPlan:
    aes = Aes(key_bytes)
    engine_fields = _HEADER | _SEED_POINTER if aes.key_bytes == _ENGINE_KEY_BYTES else None
    if profile.saves_memory:
        return PrgPlan(aes, None, _HEADER | _SEED_POINTER | {"KEY": aes.key_bytes}, engine_fields)
    schedule = {
        "EARLY_KEYS": _EARLY_KEYS * BLOCK_BYTES,
        "CACHED_COLUMN": 4,
        "CACHED_STATE": BLOCK_BYTES,
        "LATE_KEYS": (aes.rounds + 1 - _EARLY_KEYS) * BLOCK_BYTES,
    }
    # Only the paper's sampler has a sentinel, and it never borrows.
    renamed = {"SENTINEL": "SBOX_PAGE"} if rounds_in_ram else {}
    fields = {renamed.get(name, name): size for name, size in _HEADER.items()} | schedule
    return PrgPlan(aes, state_registers(aes), fields, engine_fields, rounds_in_ram)


def part(
    key_bytes: int, profile: Profile, *, called_from_c: bool = False, rounds_in_ram: int = 0
) -> Part:
    """Returns the AES. A sampler in assembly spares the fast one the registers that C saves."""
    if not profile.has_assembly:
        source = Source(
            "_portable_aes.c", "kernels/aes/portable.c.j2", PortablePlan(Aes(key_bytes))
        )
        return Part((source,), key_bytes)
    plan = plan_of(key_bytes, profile, rounds_in_ram=rounds_in_ram)
    wrapper = RETURN_ADDRESS + len(SAVED_BELOW_Y) if plan.registers and called_from_c else 0
    # The name sorts next to the sampler's, so their page-aligned tables need padding only once.
    source = Source("_noise_aes.S", "kernels/aes/streams.S.j2", plan)
    return Part((source,), SAMPLER_CALL_BYTES + wrapper)


def state_bytes(key_bytes: int, profile: Profile, *, rounds_in_ram: int = 0) -> int:
    """Returns the size of the C type `prg`."""
    if not profile.has_assembly:
        return BLOCK_BYTES + _PORTABLE_COUNTER + key_bytes
    return sum(plan_of(key_bytes, profile, rounds_in_ram=rounds_in_ram).fields.values())
