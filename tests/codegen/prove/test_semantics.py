"""The prover's idea of each instruction, and of how marks pass through it, against simavr."""

import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.chips.decoder import decode, fixed_bits
from codegen.chips.instructions import INSTRUCTIONS, Kind
from codegen.prove.secrets.follower import Follower
from codegen.prove.symbolic.addresses import Address, High, Low
from codegen.prove.symbolic.core import Core, SavedFlags
from codegen.prove.symbolic.machine import Machine
from codegen.prove.symbolic.semantics import Op, computed
from codegen.prove.symbolic.values import Opaque, Unknown
from codegen.sim import InOut, Library
from tests.probes import target_with
from tests.proofs import program_with
from tests.simulated import MEGA
from tools.mutants.machine_code import NOP, patched

SLOT_WORDS, STATE = 8, 33  # the 32 registers and SREG
SAVED = ", ".join(map(str, (*range(2, 18), 28, 29, 24, 25)))
# Loads the whole state from a buffer, runs the slot, and stores the state.
PROBE = f"""
    .irp n, {SAVED} $ push r\\n $ .endr
    in r0, 0x3f $ push r0
    movw r30, r24 $ ldd r0, Z + 32 $ out 0x3f, r0
    .irp n, {", ".join(map(str, range(30)))} $ ldd r\\n, Z + \\n $ .endr
    push r0 $ ldd r0, Z + 30 $ ldd r31, Z + 31 $ mov r30, r0 $ pop r0
slot:
    .rept {SLOT_WORDS + 1} $ nop $ .endr
    push r31 $ push r30 $ push r29 $ push r28 $ in r28, 0x3f $ push r28
    in r28, 0x3d $ in r29, 0x3e $ ldd r31, Y + 7 $ ldd r30, Y + 8
    .irp n, {", ".join(map(str, range(28)))} $ std Z + \\n, r\\n $ .endr
    .irp n, 32, 28, 29, 30, 31 $ pop r0 $ std Z + \\n, r0 $ .endr
    pop r0 $ out 0x3f, r0
    .irp n, {", ".join(SAVED.split(", ")[::-1])} $ pop r\\n $ .endr
    ldi r24, 0 $ mov r1, r24
""".replace("$", "\n")
REGISTER_ROWS = [row for row in INSTRUCTIONS if row.kind in (Kind.PLAIN, Kind.SLOW)]
DECIDING_ROWS = [
    row for row in INSTRUCTIONS if row.kind is Kind.SKIP or row.mnemonic in ("brbs", "brbc")
]
INC_R2, INTERRUPTS = bytes.fromhex("2394"), 0x80
EDGES = (0, 1, 0x0F, 0x10, 0x7F, 0x80, 0x81, 0xFE, 0xFF)


@cache
def library():
    return Library(target_with({"rlwe_probe": PROBE}, MEGA))


def encoded(row, operands):
    mask, value = fixed_bits(row)
    if row.kind is Kind.BRANCH:  # over one word
        operands = operands & 7 | 1 << 3
    return (value | operands & ~mask).to_bytes(2, "little")


def some_bytes(chance, count=STATE):
    return bytes(chance.choice((*EDGES, *chance.randbytes(9))) for _ in range(count))


def in_slot(code):
    return patched(library(), library().target.image.symbols["slot"].address, code)


def simulated(state, **options):
    return library().target.call("rlwe_probe", InOut(state), **options).outputs[0]


@pytest.mark.parametrize("row", REGISTER_ROWS + DECIDING_ROWS, ids=lambda row: row.mnemonic)
@given(operands=st.integers(0, 0xFFFF), seed=st.integers(0, 1 << 30))
def test_an_instruction_does_what_it_does_in_simavr(row, operands, seed):
    chance = random.Random(seed)
    code = encoded(row, operands ^ chance.getrandbits(16)) + INC_R2 * (row in DECIDING_ROWS)
    state = some_bytes(chance)
    with in_slot(code) as program:
        machine = Machine(program, Opaque(), {"state": list(state)})
        machine.call(program.entry("probe"), Address("state", 0))
        *registers, flags = machine.buffers["state"]
        assert isinstance(flags, SavedFlags)
        sreg = sum(machine.forced(flag, index) << index for index, flag in enumerate(flags))
        assert bytes([*registers, sreg]) == simulated(state), decode(code)


@pytest.mark.parametrize("op", Op)
def test_a_table_gives_what_each_of_its_entries_does(op):
    a, b = np.random.default_rng(0).integers(0, 256, (2, 64), dtype=np.int32)
    b, c = b % 8 if op in (Op.BIT, Op.PUT_BIT) else b, a[::-1] & 1
    for output in ("result", "high", "c", "z", "n", "v", "s", "h"):
        each = [computed(op, output, *map(int, row)) for row in zip(a, b, c, strict=True)]
        assert computed(op, output, a, b, c).tolist() == each


POINTER_ROWS = (
    "subi",
    "sbci",
    "add",
    "adc",
    "sub",
    "sbc",
    "cp",
    "cpc",
    "inc",
    "dec",
    "adiw",
    "sbiw",
)


def pointer_steps(chance):
    """Mostly the usual pairs, on the pointers in r25:r24 and r27:r26 and the number in r19:r18."""
    for _ in range(chance.randrange(1, 4)):
        first, second = chance.choice(
            [("subi", "sbci"), ("add", "adc"), ("sub", "sbc"), ("cp", "cpc")]
        )
        d, r = chance.choice((24, 26)), chance.choice((18, 24, 26))
        for half, usual in enumerate((first, second)):
            name = usual if chance.random() < 0.8 else chance.choice(POINTER_ROWS)
            row = next(row for row in INSTRUCTIONS if row.mnemonic == name)
            low = d if name.endswith("iw") else d + half
            yield type(decode(NOP))(row, d=low, r=r + half, K=chance.choice((0, 1, 63)))


@settings(max_examples=400)
@given(st.integers(0, 1 << 30))
def test_what_is_claimed_of_a_pointer_holds_for_any_base(seed):
    chance = random.Random(seed)
    base, distance = chance.randrange(0x4000, 0xA000), chance.choice((0, 1, 255, 256, 700))
    symbolic, concrete = Core(Opaque()), Core(Opaque())
    symbolic.registers[24:28] = *Address("a", 0).pair, *Address("a", distance).pair
    concrete.registers[24:28] = (base | base + distance << 16).to_bytes(4, "little")
    for core in (symbolic, concrete):
        core.registers[18:20], core.flags = (distance % 251, 2), [0] * 8
    for step in pointer_steps(chance):
        symbolic.compute(step), concrete.compute(step)
        if any(isinstance(v, High) and abs(v.offset) > 0x3000 for v in symbolic.registers):
            return  # no buffer is that long
    cells = [[*core.registers, *map(core.flag, range(8))] for core in (symbolic, concrete)]
    for claimed, true in zip(*cells, strict=True):
        if isinstance(claimed, Low | High):
            assert (base + claimed.offset >> 8 * isinstance(claimed, High)) & 0xFF == true
        elif isinstance(claimed, int) and not isinstance(true, Unknown):
            assert claimed == true


def few_registers(chance, row):
    """On so few registers, and flags but for I, that the instructions depend on one another."""
    while True:
        code = encoded(row, chance.getrandbits(16))
        found = decode(code)
        if {found.d, found.r} <= {0, 16, 17, 18, 24} and found.s != 7:
            return code


@pytest.mark.parametrize("row", REGISTER_ROWS + DECIDING_ROWS, ids=lambda row: row.mnemonic)
@pytest.mark.slow
def test_an_unmarked_bit_is_the_same_for_all_secrets(row):
    chance, target = random.Random(row.pattern), library().target
    plain = [other for other in REGISTER_ROWS if other.kind is Kind.PLAIN]
    for attempt in range(3):
        rows = [row, *chance.choices(plain, k=max(attempt, row in DECIDING_ROWS))]
        code = b"".join(few_registers(chance, each) for each in rows)
        with in_slot(code) as program:
            probe = program.image.symbols["rlwe_probe"]
            only_probe = bytes(probe.address) + program.image.flash[probe.address :][: probe.size]
            follower = Follower(program_with(target, only_probe), [], [])
            for _ in range(12):
                check_marks(follower, chance, code)


def check_marks(follower, chance, code):
    state, where = some_bytes(chance), []
    secret = [mask * (chance.random() < 0.6) for mask in some_bytes(chance)]
    secret[32] &= ~INTERRUPTS

    def attach(prepared):
        follower.begin(prepared.request, 1)
        where.extend(
            address for memory, address in prepared.addresses.items() if memory.data == state
        )
        for offset, bits in enumerate(secret):
            cell = follower.state.data[where[0] + offset]
            cell.bits, cell.secrets = bits, bool(bits)

    first = simulated(state, before=attach)
    marks = [follower.state.data[where[0] + offset].bits for offset in range(STATE)]
    for _ in range(6):
        noise = some_bytes(chance)
        other = simulated(
            bytes(x ^ y & bits for x, y, bits in zip(state, noise, secret, strict=True))
        )
        unmarked = [(x ^ y) & ~bits for x, y, bits in zip(first, other, marks, strict=True)]
        assert not any(unmarked), (code.hex(), state.hex(), secret)
