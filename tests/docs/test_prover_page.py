"""The worked example of docs/prover.md ends as the page says."""

import re

from codegen.prove.arithmetic.domain import Modular
from codegen.prove.arithmetic.polynomials import symbol
from codegen.prove.arithmetic.tables import table_of
from codegen.prove.arithmetic.variables import Variable, interval
from codegen.prove.symbolic.machine import Machine
from tests.command_line import ROOT
from tests.probes import target_with
from tests.proofs import program_with
from tests.simulated import MEGA

Q = 7681
PAGE = (ROOT / "docs" / "prover.md").read_text("utf-8")


def settled(listing):
    """Gives the variable that r27 and r18 end as, or what stands in for it."""
    target = target_with({"rlwe_probe": listing}, MEGA)
    program, domain = program_with(target, target.image.flash), Modular(Q)
    a, b, c = (
        Variable(interval(0, high), symbol(number))
        for number, high in enumerate((Q - 1, 255, Q - 1))
    )
    arguments = ([table_of(v, v.values.byte(index)) for index in range(2)] for v in (a, b, c))
    machine = Machine(program, domain, {})
    machine.call(program.entry("probe"), *arguments)
    return domain.tabled(machine.registers[18])


def test_the_example_settles_with_the_range_and_meaning_shown():
    (listing,) = re.findall(r"(?s)```asm\n(.*?)```", PAGE)
    variable = settled(listing).variable
    assert f"[{variable.values.low}, {variable.values.high}]" in PAGE
    assert dict(variable.meaning.items()) == {(2,): 1, (0, 1): pow(256, -1, Q)}
    wrong = settled(listing.replace("r23, 30", "r23, 31")).variable
    assert any(monomial[0] < 0 for monomial, _ in wrong.meaning.items())
