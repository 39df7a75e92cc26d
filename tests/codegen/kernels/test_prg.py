import ctypes
import subprocess
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen import generate
from codegen.kernels import prg
from codegen.kernels.aes import Aes
from codegen.kernels.aes_registers import state_registers
from codegen.sim import Byte, Conditions, In, InOut, Out
from rlwe_ref import Binomial, Params
from rlwe_ref.streams import key_stream
from tests.noise_rig import MEGA, XMEGA, rig

SETS = {bits: Params(8, 17, Binomial(1), aes_bits=bits) for bits in (128, 256)}
VARIANTS = [
    *((bits, profile, MEGA) for bits in SETS for profile in ("fast", "me", "portable")),
    (128, "fast", XMEGA),
    (128, "me", XMEGA),
]
SEEDS = st.binary(min_size=32, max_size=32)


def expected(seed, stream, skipped):
    return bytes(islice(key_stream(seed, stream), 16 * skipped, 16 * (skipped + 3)))


def three_blocks(library, seed, stream, skipped=0):
    """Its outputs are the blocks and the state after prg_end, which started as zeros."""
    manifest = library.target.manifest
    state = InOut(bytes(prg.state_bytes(library.scheme.params.seed_bytes, manifest.profile)))
    return library.call("rig_blocks", Out(48), state, In(seed), Byte(stream), skipped)


def test_the_derived_sbox_is_that_of_fips_197():
    aes = Aes(16)
    assert (aes.sbox[0x00], aes.sbox[0x53], aes.sbox[0xFF]) == (0x63, 0xED, 0x16)
    assert sorted(aes.sbox) == list(range(256))


def test_shift_rows_overwrites_no_byte_before_it_is_read():
    state = state_registers(Aes(16))
    held = {register: byte for byte, register in enumerate(state.mixed)}
    for byte in state.order:
        held[state.shifted[state.target[byte]]] = held[state.mixed[byte]]
    assert tuple(held[register] for register in state.shifted) == Aes(16).shift_rows


@pytest.mark.parametrize(("bits", "profile", "mcu"), VARIANTS)
@given(seed=SEEDS, stream=st.integers(0, 255), junk=st.integers(1, 9999))
def test_streams_are_aes_ctr_and_leave_nothing(bits, profile, mcu, seed, stream, junk):
    seed = seed[: bits // 8]
    library = rig(SETS[bits], profile, mcu).under(Conditions(junk=junk))
    run = three_blocks(library, seed, stream)
    blocks, state = run.outputs
    assert blocks == expected(seed, stream, 0)
    assert not any(state)
    assert mcu == MEGA or not any(run.engine)


@pytest.mark.parametrize(("bits", "profile", "mcu"), VARIANTS)
@pytest.mark.parametrize("skipped", [255, 511])
def test_the_counter_carries(bits, profile, mcu, skipped):
    seed = bytes(range(bits // 8))
    library = rig(SETS[bits], profile, mcu).under(Conditions(max_cycles=20_000_000))
    assert three_blocks(library, seed, 3, skipped).outputs[0] == expected(seed, 3, skipped)


@pytest.mark.parametrize(("bits", "profile", "mcu"), VARIANTS)
def test_time_and_path_do_not_depend_on_the_seed(bits, profile, mcu):
    library = rig(SETS[bits], profile, mcu)
    runs = [three_blocks(library, bytes([fill]) * (bits // 8), 1) for fill in (0, 0x5A, 0xFF)]
    assert len({(run.cycles, run.path) for run in runs}) == 1
    assert profile == "portable" or len({run.dead_stack for run in runs}) == 1


@pytest.mark.parametrize(("bits", "ceiling"), [(128, 1700), (256, 2450)])
def test_cycles_of_a_fast_block(bits, ceiling):
    library, seed = rig(SETS[bits], "fast", MEGA), bytes(bits // 8)
    few, many = (three_blocks(library, seed, 1, skipped).cycles for skipped in (0, 100))
    assert (many - few) / 100 <= ceiling


@pytest.mark.parametrize("profile", ["fast", "me"])
def test_software_can_be_forced_on_xmega(profile):
    forced = rig(SETS[128], profile, XMEGA, flags=("-DRLWE_SOFTWARE_AES",))
    assert "x_aes_sbox" in forced.target.image.symbols
    assert "x_aes_sbox" not in rig(SETS[128], profile, XMEGA).target.image.symbols
    assert three_blocks(forced, bytes(16), 2).outputs[0] == expected(bytes(16), 2, 0)


@pytest.mark.parametrize("mcu", ["atmega128rfa1", "atxmega64d3", "avrxmega3"])
def test_devices_without_that_engine_get_software(tmp_path, mcu):
    generate(SETS[128], tmp_path, profile="me", prefix="x")
    source, output = tmp_path / "x_noise_aes.S", tmp_path / "aes.o"
    subprocess.run(["avr-gcc", f"-mmcu={mcu}", "-Werror", "-c", source, "-o", output], check=True)
    assert b"x_aes_sbox" in output.read_bytes()


@pytest.mark.parametrize("bits", SETS)
def test_the_host_computes_the_sbox_without_a_table(tmp_path, bits):
    generate(SETS[bits], tmp_path, profile="portable", prefix="x")
    source, output = tmp_path / "x_portable_aes.c", tmp_path / "aes.so"
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["gcc", *strict, "-O2", "-shared", "-fPIC", source, "-o", output], check=True)
    assert Aes(16).sbox[:16] not in output.read_bytes()

    library, seed = ctypes.CDLL(str(output)), bytes(range(bits // 8))
    state = ctypes.create_string_buffer(512)  # off AVR it also has the round keys
    library.x_prg_init(state, seed)
    library.x_prg_start(state, 4)
    stream = key_stream(seed, 4)
    for _ in range(300):
        library.x_prg_block(state)
        assert state.raw[:16] == bytes(islice(stream, 16))
