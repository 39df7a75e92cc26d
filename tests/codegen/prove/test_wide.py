"""The domain of exact forms agrees with the instructions, and proves a wide product."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.prove.findings import NotProven
from codegen.prove.folder import program_of
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.machine import Machine
from codegen.prove.symbolic.values import Unknown
from codegen.prove.wide import Form, Wide, number, require_multiple, require_within
from codegen.prove.wide.forms import Atom, Product, Quotient
from codegen.sim import Library
from tests.probes import target_with
from tests.simulated import MEGA
from tests.straight_code import REGISTERS, cells, run_beside

Q = 8380417  # it is 1 modulo 256, so a Montgomery step subtracts q times the lowest byte
SUM = [f"r{n}" for n in range(18, 24)]


def value_of(form, values):
    """`values` has those of the inputs, and gains those of the other atoms."""
    for atom in form.weights:
        if atom in values:
            continue
        if isinstance(atom, Quotient):
            values[atom] = value_of(atom.dividend, values) // atom.divisor
        else:
            assert isinstance(atom, Product)
            values[atom] = value_of(atom.left, values) * value_of(atom.right, values)
        assert atom.low <= values[atom] <= atom.high
    total = form.constant + sum(values[atom] * weight for atom, weight in form.weights.items())
    assert form.low <= total <= form.high
    return total


@settings(max_examples=200)
@given(st.integers(0, 1 << 30))
def test_each_form_has_the_value_that_the_instructions_compute(seed):
    chance, wide = random.Random(seed), Wide()
    tops = [chance.choice((1, 15, 100, 255, 255)) for _ in REGISTERS]
    inputs = [wide.inputs(1, top)[0] for top in tops]
    given_values = [chance.choice((0, top, chance.randint(0, top))) for top in tops]
    values = {next(iter(x.form.weights)): v for x, v in zip(inputs, given_values, strict=True)}
    for claimed, true in cells(*run_beside(chance, wide, inputs, given_values)):
        if not isinstance(claimed, Unknown):
            form = number([claimed])
            assert value_of(form, values) == true
            expanded = form.expanded().items()
            assert true == sum(w * product_of(monomial, values) for monomial, w in expanded)


def product_of(monomial, values):
    return (
        value_of(Form.of(monomial[0]), values) * product_of(monomial[1:], values) if monomial else 1
    )


def accumulate(operation, at):
    """Adds or subtracts r1:r0 at this byte of the sum. r26 is zero."""
    first, rest = {"+": ("add", "adc"), "-": ("sub", "sbc")}[operation]
    operands = zip(SUM[at:], ("r0", "r1", *["r26"] * 4), strict=False)
    return [f"{rest if i else first} {to}, {other}" for i, (to, other) in enumerate(operands)]


def montgomery_product():
    """Computes x[6:9] = x[0:3] * x[3:6] / 2^24 modulo q, below 2q."""
    lines = ["movw r30, r24", "clr r26", *(f"clr {register}" for register in SUM)]
    for i in range(3):
        for j in range(3):
            lines += [f"ldd r24, Z + {i}", f"ldd r25, Z + {3 + j}", "mul r24, r25"]
            lines += accumulate("+", i + j)
    for i in range(3):
        lines += [f"mov r24, {SUM[i]}"]
        for j, byte in enumerate(Q.to_bytes(3, "little")):
            lines += [f"ldi r25, {byte}", "mul r24, r25", *accumulate("-", i + j)]
    for i, byte in enumerate(Q.to_bytes(3, "little")):
        lines += [f"ldi r25, {byte}", f"{'adc' if i else 'add'} {SUM[3 + i]}, r25"]
    return [*lines, *(f"std Z + {6 + i}, {SUM[3 + i]}" for i in range(3)), "clr r1"]


@cache
def program():
    lines = montgomery_product()
    dropped = list(lines)
    dropped[lines.index("adc r22, r1")] = "add r22, r1"
    probes = {"rlwe_right": "\n".join(lines), "rlwe_dropped": "\n".join(dropped)}
    return program_of(Library(target_with(probes, MEGA)))


def product_by(function, top):
    wide = Wide()
    a, b = wide.inputs(3), wide.inputs(3, top)
    machine = Machine(program(), wide, {"x": [*a, *b, 0, 0, 0]})
    machine.call(program().entry(function), Address("x", 0))
    return number(a) * number(b), number(machine.buffers["x"][6:])


def test_a_montgomery_product_of_three_bytes_is_proven_with_its_range():
    wanted, result = product_by("right", 0x7E)
    require_multiple((result << 24) - wanted, Q, "wrong")
    require_within(result, 0, 2 * Q, "the result")
    with pytest.raises(NotProven, match="overflow: the result"):
        require_within(result, 0, Q, "the result")


@pytest.mark.parametrize(("function", "top"), [("dropped", 0x7E), ("right", 0xFF)])
def test_a_dropped_carry_and_an_overflow_are_refused(function, top):
    wanted, result = product_by(function, top)
    with pytest.raises(NotProven, match="wrong: what is carried") as caught:
        require_multiple((result << 24) - wanted, Q, "wrong")
    assert program().image.function_at(caught.value.address).name == f"rlwe_{function}"


def test_the_solver_settles_what_intervals_cannot():
    x = Form.of(Atom(0, 2**130))
    halves = x.divided(2)[0] + (x + 1).divided(2)[0]
    require_multiple(halves - x, 2**200, "wrong")
    with pytest.raises(NotProven):
        require_multiple(x.divided(2)[0] * 2 - x, 2**200, "wrong")
