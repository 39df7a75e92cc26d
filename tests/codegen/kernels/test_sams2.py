"""The SAMS2 plan against brute force, and its assembly against the plan."""

import random
import struct

import numpy as np
import pytest

from codegen import generate
from codegen.checking import load
from codegen.emit.render import render
from codegen.kernels.sams2 import candidates, cheapest_reduction, sams2_plan, worst_input
from codegen.sim import In, Out
from rlwe_ref import Binomial, ParameterError, Params
from tests.tiers import tiered

EDGES = sorted({q for e in range(2, 17) for q in (2**e - 1, 2**e, 2**e + 1) if q < 65536})
KNOWN = [17, 3329, 7681, 12289, 18433, 40961, 61441, 65521]


def widest_input(q):
    return min(4 ** (q - 1).bit_length(), q << 16) - 1


def remainders(z, q, shifts):
    return z - q * sum(z >> s for s in shifts)


def test_the_papers_modulus():
    plan = sams2_plan(7681)
    assert (plan.shifts, plan.max_remainder, plan.subtractions) == ((13, 17, 21), 29734, 3)
    assert plan.corrections == (2 * 7681, 7681)
    loose = sams2_plan(7681, largest=8191**2)
    assert (loose.shifts, loose.max_remainder, loose.subtractions) == ((13, 17, 21), 30451, 3)


def test_the_range_is_that_of_every_single_input():
    for q in [*range(3, 200), 255, 256, 257, 509, 1000]:
        for largest in ((q - 1) ** 2, widest_input(q)):
            z = np.arange(largest + 1)
            for reduction in candidates(q, largest):
                found = remainders(z, q, reduction.shifts)
                assert (found.min(), found.max()) == (0, reduction.max_remainder), q


def check_by_runs(q):
    """The quotient is constant on runs of 2^(first shift) inputs, so their ends are enough."""
    plan = sams2_plan(q)
    run = 1 << plan.shifts[0]
    starts = np.arange(0, plan.largest + 1, run)
    ends = np.minimum(starts + run - 1, plan.largest)
    assert remainders(starts, q, plan.shifts).min() == 0
    assert remainders(ends, q, plan.shifts).max() == plan.max_remainder
    assert plan.worst_input <= plan.largest
    assert remainders(plan.worst_input, q, plan.shifts) == plan.max_remainder
    left = np.arange(plan.subtractions + 1) * q
    for amount in plan.corrections:
        left[left >= amount] -= amount
    assert not left.any()


def test_the_range_of_large_moduli():
    for q in EDGES + KNOWN + random.Random(0).sample(range(3, 65536), 200):
        check_by_runs(q)


@pytest.mark.parametrize("step", tiered([(1,), (17,)], slow=[(17,)]))
def test_the_range_of_every_modulus(step):
    for q in range(3, 65536, step):
        check_by_runs(q)


def test_a_shift_is_left_out_when_it_costs_more_than_it_saves():
    options, plan = candidates(3329), sams2_plan(3329)
    assert plan.cycles == min(option.cycles for option in options)
    assert len(options[0].shifts) < len(plan.shifts) < len(options[-1].shifts)


@pytest.mark.parametrize("q", [2, 0, -7, 65536, 10**5000, 17.0, "17", True, None], ids=type)
def test_bad_moduli_are_refused(q):
    with pytest.raises(ParameterError, match="3 to 65535"):
        sams2_plan(q)


@pytest.mark.parametrize("largest", [0, 255, 1024, 300.0])
def test_bad_bounds_are_refused(largest):
    with pytest.raises(ParameterError, match="256 to 1023"):
        sams2_plan(17, largest=largest)


# Probes around the macros: with their body, or empty, to count the loop's own cycles.
PROBE = """
    .section .text
    .global {name}
{name}: /* (uint32_t *out, const uint32_t *in, uint16_t count) */
    .irp saved, 2, 16, 17, 28, 29
    push r\\saved
    .endr
    clr zero
    movw r26, r24
    movw r30, r22
    movw r28, r20
1:  .irp byte, {inputs}
    ld \\byte, Z+
    .endr
    {body}
    .irp byte, z0, z1, z2, z3
    st X+, \\byte
    .endr
    sbiw r28, 1
    breq 2f
    rjmp 1b
2:  .irp saved, 29, 28, 17, 16, 2
    pop r\\saved
    .endr
    clr r1
    ret
"""


def listing(show, reduction=None):
    return render("kernels/liu/listing.j2", show=show, reduction=reduction)


class Probes:
    """`sams2_<i>` for each of some reductions, and `multiply`, in the simulator."""

    def __init__(self, folder, reductions):
        z, factors = "z0, z1, z2, z3", "operand, operand+1, factor, factor+1"
        text = [listing("registers"), listing("move_and_add")]
        text.append(PROBE.format(name="nothing", inputs=z, body=""))
        text.append(PROBE.format(name="multiply", inputs=factors, body="move_and_add"))
        for i, reduction in enumerate(reductions):
            text.append(listing("sams2", reduction))
            text.append(PROBE.format(name=f"sams2_{i}", inputs=z, body="sams2") + ".purgem sams2")
        (folder / "probes.S").write_text("\n".join(text) + "\n")
        generate(Params(8, 17, Binomial(1)), folder / "host", profile="portable")
        names = ["nothing", "multiply", *(f"sams2_{i}" for i in range(len(reductions)))]
        flags = [f"-Wl,--undefined={name}" for name in names]
        self.target = load(folder / "host", flags=flags, extra_sources=[folder / "probes.S"]).target

    def run(self, name, inputs):
        """The outputs, and the cycles of the body for each."""
        words = struct.Struct(f"<{len(inputs)}I")
        arguments = Out(words.size), In(words.pack(*inputs)), len(inputs)
        run, empty = (self.target.call(symbol, *arguments) for symbol in (name, "nothing"))
        return list(words.unpack(run.outputs[0])), (run.cycles - empty.cycles) / len(inputs)


def hard_inputs(reduction, rng):
    """The worst inputs under many bounds, and inputs on either side of each correction."""
    q, largest = reduction.q, reduction.largest
    bounds = [largest, *(rng.randint(0, largest) for _ in range(40))]
    worst = [worst_input(q, bound, reduction.shifts) for bound in bounds]
    multiples = [(worst[0] // q - k) * q for k in range(40)] + [z // q * q for z in bounds]
    inputs = [0, 1, *bounds, *worst, *multiples, *(z - 1 for z in multiples)]
    return [z for z in inputs if z >= 0]


def check_assembly(folder, reductions):
    probes, rng = Probes(folder, reductions), random.Random(0)
    for i, reduction in enumerate(reductions):
        inputs = hard_inputs(reduction, rng)
        outputs, cycles = probes.run(f"sams2_{i}", inputs)
        assert [z & 0xFFFF for z in outputs] == [z % reduction.q for z in inputs], reduction
        assert cycles == reduction.cycles, reduction


def test_move_and_add_takes_16_cycles(tmp_path):
    edges = [0, 1, 0xFF, 0x100, 0x1FF, 0x7FFF, 0x8000, 0xFF00, 0xFFFF, 7680, 12288, 0xA5C3]
    pairs = [(a, b) for a in edges for b in edges]
    outputs, cycles = Probes(tmp_path, []).run("multiply", [a | b << 16 for a, b in pairs])
    assert outputs == [a * b for a, b in pairs]
    assert cycles == 16


def test_the_assembly_on_the_worst_cases(tmp_path):
    moduli = EDGES + KNOWN + random.Random(1).sample(range(3, 65536), 40)
    chosen = [cheapest_reduction(q, bound) for q in moduli for bound in (None, widest_input(q))]
    # The plan's choice is only sound if the cycles of what it turns down are right too.
    check_assembly(tmp_path, chosen + candidates(7681) + candidates(12289))


@pytest.mark.parametrize("start", tiered([(n,) for n in range(0, 64, 8)], slow=[(0,), (40,)]))
def test_the_assembly_of_many_moduli(tmp_path, start):
    moduli = [*range(3 + start * 8, 67 + start * 8), *range(515 + start, 65536, 251)]
    check_assembly(tmp_path, [cheapest_reduction(q) for q in moduli])
