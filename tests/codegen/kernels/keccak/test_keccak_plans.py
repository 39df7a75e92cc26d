"""What the Keccak plans derive, apart from the code that they lead to."""

from operator import and_, or_, xor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.kernels import keccak
from codegen.kernels.keccak.candidates import CANDIDATES
from codegen.kernels.keccak.chi import chi_plan, input_name, output_name, overwritten_by
from codegen.kernels.keccak.layout import interleave
from codegen.kernels.keccak.standard import ROTATIONS, ROUND_CONSTANTS, row
from codegen.kernels.keccak.sweep import sweep
from codegen.profiles import Profile
from rlwe_ref.packing import unpack

STATES = st.binary(min_size=200, max_size=200)


def test_the_constants_are_the_published_ones():
    assert ROTATIONS[:10] == (0, 1, 62, 28, 27, 36, 44, 6, 55, 20)
    assert (ROUND_CONSTANTS[0], ROUND_CONSTANTS[1]) == (1, 0x8082)
    assert ROUND_CONSTANTS[23:] == (0x8000_0000_8000_8008,)


@pytest.mark.parametrize("y", range(5))
def test_a_row_of_chi_takes_ten_instructions_and_a_copy(y):
    chi, lanes = chi_plan(), row(y)
    b = [sum(1 << i for i in range(32) if i >> x & 1) for x in range(5)]  # every input at once
    held = {
        input_name(lane): b[x] ^ -(lane in chi.complemented_inputs) for x, lane in enumerate(lanes)
    }
    home = {output_name(lane): input_name(overwritten_by(lane)) for lane in lanes}
    held["r0"] = held[home[output_name(chi.first_of(y))]]
    lines = chi.row(y, "r0")
    assert len(lines) == 10
    for line in lines:
        target, source = (home.get(name, name) for name in line.operands)
        held[target] = {"and": and_, "or": or_, "eor": xor}[line.mnemonic](
            held[target], held[source]
        )
    for x, lane in enumerate(lanes):
        result = held[home[output_name(lane)]] ^ -(lane in chi.complemented)
        assert result == b[x] ^ ~b[(x + 1) % 5] & b[(x + 2) % 5]


@given(groups=st.lists(st.sets(st.integers(0, 199), min_size=1, max_size=25), max_size=4))
def test_a_sweep_serves_each_cell_once_and_within_reach(groups):
    for group, stops in zip(groups, sweep(groups), strict=True):
        assert sorted(cell for stop in stops for cell in stop.cells) == sorted(group)
        assert all(0 <= cell - stop.position < 64 for stop in stops for cell in stop.cells)


def test_a_sweep_stops_where_a_later_group_needs_it():
    stops = [stop for route in sweep([{100}, {120}, {60}]) for stop in route if stop.cells]
    assert len({stop.position for stop in stops}) == 1


@pytest.mark.parametrize("profile", [Profile.FAST, Profile.ME])
@given(state=STATES)
def test_a_layout_keeps_every_bit(profile, state):
    layout = keccak.layout(profile)
    assert len(layout.store(state)) == keccak.state_bytes(profile)
    assert layout.load(layout.store(state)) == state


@given(lane=st.integers(0, 2**64 - 1), distance=st.integers(0, 63))
def test_rho_moves_an_interleaved_byte_and_turns_it_within_itself(lane, distance):
    turned = interleave((lane << distance | lane >> 64 - distance) % 2**64)
    for z, byte in enumerate(interleave(lane)):
        bits, to = divmod(z + distance, 8)
        assert turned[to] == (byte * 0x101 >> bits % 8) & 0xFF


@given(stream=st.binary(min_size=24, max_size=24))
def test_three_lanes_hold_sixteen_candidates_in_order(stream):
    found = []
    for lane, candidates in enumerate(CANDIDATES):
        for candidate in candidates:
            word = int.from_bytes(stream[8 * lane + candidate.byte :][:2], "little")
            found.append(word & 0xFFF if candidate.is_first else word >> 4)
    assert found == list(unpack(stream, 12))


@pytest.mark.parametrize(("q", "etas", "cause"), [(7681, [2, 2], "12 bits"), (3329, [2, 5], "eta")])
def test_the_samplers_refuse_what_they_cannot_draw(q, etas, cause):
    with pytest.raises(ValueError, match=cause):
        keccak.sampler_part(Profile.FAST, q, *etas, 3)
