"""The kernel on its own, with keys that ChaCha20 would never give it."""

from itertools import product

import pytest
from cryptography.hazmat.primitives.poly1305 import Poly1305
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.kernels.poly1305 import PRIME, StateLayout, WordLimbs
from codegen.profiles import Profile
from codegen.sim.arguments import In, InOut, Out
from rlwe_ref.mlkem import LEVELS
from tests.host_target import HostTarget, tools
from tests.simulated import MEGA, folder_of, library_of

each_profile = pytest.mark.parametrize("profile", [Profile.FAST, Profile.PORTABLE])
ONES, ZEROS = b"\xff" * 16, bytes(16)


def check(profile, r, s, pieces, library=None):
    library = library or library_of(LEVELS["mlkem768"], profile, MEGA)
    (state,) = library.call("poly1305_start", Out(StateLayout().size(profile)), In(r)).outputs
    for piece in pieces:
        (state,) = library.call("poly1305_absorb", InOut(state), In(piece), len(piece)).outputs
    tag, _ = library.call("poly1305_finish", Out(16), InOut(state), In(s)).outputs
    padded = b"".join(piece + bytes(-len(piece) % 16) for piece in pieces)
    assert tag == Poly1305.generate_tag(r + s, padded)


def block(value):
    return (value % 2**128).to_bytes(16, "little")


def check_extremes(profile, library=None):
    """With r = 1 or 2, h is a small sum of the blocks, and lands on each side of the prime."""
    messages = [ONES * 20, ZEROS * 20, ONES[:1]]
    messages += [ONES + block(-gap) + ZEROS for gap in range(1, 8)]
    messages += [block(-gap) for gap in range(1, 5)]
    for r, s, message in product((ONES, ZEROS, block(1), block(2)), (ONES, ZEROS), messages):
        check(profile, r, s, [message], library)
        if library:  # wide words split the sum into limbs again after each piece
            check(profile, r, s, [message, ONES[:5], message], library)


@each_profile
def test_extreme_keys_and_blocks(profile):
    check_extremes(profile)


@pytest.mark.slow
@pytest.mark.parametrize("bits", [32, 64])
def test_extreme_keys_and_blocks_on_wide_words(bits):
    built_by = tools("gcc", "-O0", f"-DRLWE_WORD_BITS={bits}")
    with HostTarget(folder_of(LEVELS["mlkem768"], "portable"), built_by) as target:
        check_extremes(Profile.PORTABLE, target.library)


def test_the_assembly_finishes_any_product_within_its_bounds():
    """No message can be chosen to leave these: a fold that is about to carry, and h near p."""
    library, size = library_of(LEVELS["mlkem768"], "fast", MEGA), StateLayout().size(Profile.FAST)
    for quarter in (
        0,
        *((2**bits - 1) // 5 for bits in (8, 16, 24)),
        WordLimbs().most_top // 4 - 1,
    ):
        for low in (min(PRIME - 5 * quarter + step, 2**130 - 1) for step in (-6, -1, 0, 1, 5)):
            h = quarter << 130 | low
            state = InOut(h.to_bytes(size, "little"))
            tag, _ = library.call("poly1305_finish", Out(16), state, In(ONES)).outputs
            assert tag == block(h % PRIME - 1)


def runs(least, most):
    return st.lists(st.sampled_from([0, 1, 0x7F, 0x80, 0xFB, 0xFF]), min_size=least, max_size=most)


@each_profile
@settings(max_examples=60, deadline=None)
@given(runs(16, 16), runs(16, 16), st.lists(runs(1, 50), max_size=3))
def test_any_pieces_of_bytes_that_carry(profile, r, s, pieces):
    check(profile, bytes(r), bytes(s), list(map(bytes, pieces)))
