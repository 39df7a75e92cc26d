"""The wide arithmetic on runs and on parts of a polynomial, which no public function reaches."""

import random

import numpy as np
import pytest

from codegen.kernels import wide
from codegen.kernels.contract import Ring
from codegen.sim import Byte, In, InOut, Long, Out
from rlwe_ref import Binomial, Params
from rlwe_ref.ntt import transform_of
from rlwe_ref.packing import pack, unpack
from tests.simulated import MEGA, library_of

SET = Params(16, 8380417, Binomial(2))
Q, RADIX = SET.q, 1 << 24
each_profile = pytest.mark.parametrize("profile", ["fast", "me"])


def values(count, seed):
    source = random.Random(seed)
    edges = (0, 1, 255, 0xFFFF, Q - 2, Q - 1)
    return np.array([source.choice((source.randrange(Q), *edges)) for _ in range(count)])


def stored(run):
    return pack(run.tolist(), 24)


@each_profile
@pytest.mark.parametrize("count", [1, 3, 256, 257])
def test_products_are_added_to_a_run(profile, count):
    library, (r, a, b) = library_of(SET, profile, MEGA), (values(count, seed) for seed in range(3))
    unscaled = a * pow(RADIX, -1, Q) % Q
    run = library.call("add_products", InOut(stored(r)), In(stored(a)), In(stored(b)), count)
    assert run.outputs == (stored((r + unscaled * b) % Q),)
    run = library.call("add_multiples", InOut(stored(r)), In(stored(a)), Long(Q - 2), count)
    assert run.outputs == (stored((r - 2 * unscaled) % Q),)


@each_profile
@pytest.mark.parametrize("node", range(1, 8))
def test_a_part_is_transformed_by_itself(profile, node):
    transform, depth = transform_of(SET), node.bit_length() - 1
    above = whole = values(SET.n, node)
    for layer in range(depth):
        above = transform.forward_layer(above, layer)
    given, wanted = (
        np.split(each, 1 << depth)[node - (1 << depth)]
        for each in (above, transform.forward(whole))
    )
    run = library_of(SET, profile, MEGA).call("ntt_below", InOut(stored(given)), Byte(node))
    assert run.outputs == (stored(wanted),)


@pytest.mark.parametrize("count", range(1, 9))
def test_a_packed_run_ends_with_zero_bits(count):
    library, run = library_of(SET, "fast", MEGA), values(count, count)
    size = -(-count * SET.bits // 8)
    (packed,) = library.call("pack_run", Out(size), In(stored(run)), count).outputs
    assert packed == pack([*run.tolist(), *[0] * 7], SET.bits)[:size]
    back = library.call("unpack_run", Out(3 * count), In(packed), count)
    assert (back.result & 0xFF, unpack(back.outputs[0], 24)) == (0, run.tolist())


@pytest.mark.parametrize("q", [1 << 16, (1 << 23) + 1])
def test_a_modulus_that_does_not_suit_three_bytes_has_no_plan(q):
    with pytest.raises(ValueError, match="three bytes"):
        wide.SumsPlan(Ring(8, q))
