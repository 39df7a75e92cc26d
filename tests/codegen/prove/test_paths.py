"""Terms mean to the solver what the instructions compute, and no path is left out."""

import random
from functools import cache, partial

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.prove.findings import NotProven
from codegen.prove.folder import program_of
from codegen.prove.solver import Solver
from codegen.prove.symbolic.addresses import Address
from codegen.prove.verdicts.oracle import Oracle
from codegen.prove.verdicts.paths import Path, PathMachine, on_every_path
from codegen.sim import Library
from tests.probes import target_with
from tests.simulated import MEGA
from tests.straight_code import REGISTERS, cells, run_beside

LOAD = "movw r30, r24 $ ld r18, Z $ ldi r24, 0 $ ldi r25, 0 $ "
PROBES = {
    # It would return 3 for a byte that is below 10 and at least 20.
    "rlwe_classes": LOAD + "cpi r18, 10 $ brlo 1f $ inc r24 $ nop $ 1: "
    "cpi r18, 20 $ brlo 2f $ cpi r18, 10 $ brsh 3f $ ldi r24, 3 $ ret $ 3: inc r24 $ 2:",
    "rlwe_counts": LOAD + "1: dec r18 $ brne 1b",
    "rlwe_indexes": LOAD + "add r30, r18 $ ld r0, Z",
    "rlwe_overruns": LOAD + "std Z + 1, r18",
    "rlwe_reads_below_the_stack": "push r1 $ in r30, 0x3d $ in r31, 0x3e $ pop r0 $ ldd r0, Z + 1",
}


@cache
def program():
    return program_of(Library(target_with(PROBES, MEGA)))


def run(function, path):
    machine = PathMachine(program(), path, {"x": path.terms.inputs(1)})
    machine.call(program().entry(function), Address("x", 0))
    return machine


def new_path(steps=1_000_000):
    return Path(Solver("QF_BV", steps), [])


@settings(max_examples=40)
@given(st.integers(0, 1 << 30))
def test_each_term_has_the_value_that_the_instructions_compute(seed):
    chance, path = random.Random(seed), new_path()
    inputs = path.terms.inputs(len(REGISTERS))
    values = [chance.choice((0, 0x80, 0xFF, chance.randrange(256))) for _ in inputs]
    claimed, true = zip(*cells(*run_beside(chance, path.terms, inputs, values)), strict=True)
    example = path.example(z3.Not(path.differ(inputs, values)))
    assert tuple(example.value_of(path.vector(value)) for value in claimed) == true


def test_every_path_that_an_input_takes_is_followed_and_no_other():
    results = []
    on_every_path(lambda path: results.append(run("classes", path).registers[24]))
    assert sorted(results) == [0, 1, 2]


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        ("counts", "more than 64 paths"),
        ("indexes", "an address or a length cannot be followed"),
        ("overruns", "outside"),
        ("reads_below_the_stack", "outside the live stack"),
    ],
)
def test_what_cannot_be_followed_is_not_proven(function, reason):
    with pytest.raises(NotProven, match=reason):
        on_every_path(partial(run, function))


def test_a_question_that_is_too_hard_is_not_proven():
    path = new_path(steps=1000)
    a, b = (path.number(path.terms.inputs(4)) for _ in range(2))
    with pytest.raises(NotProven, match="no answer within 1,000 steps"):
        path.refute("a mistake", (a + 1) * b != (a | b) * (a & b) + (a & ~b) * (~a & b) + b)


def test_a_mistake_that_needs_no_input_is_one():
    path = new_path()
    with pytest.raises(NotProven, match="a mistake"):
        path.refute("a mistake", path.differ([0], [1]))


def test_the_oracle_answers_alike_only_what_is_the_same():
    path = new_path()
    oracle, (a, b) = Oracle(path), path.terms.inputs(2)
    first = oracle.answer("f", [a], 4)
    assert oracle.answer("f", [a], 2) == first[:2]
    others = [("f", [b]), ("g", [a]), ("f", [a, 0])]
    assert not any(set(oracle.answer(*question, 4)) & set(first) for question in others)
