"""The engines, called with a parameter set or a path in place of a scheme's parts."""

from codegen.checking import provable
from codegen.chips.devices import DEFAULT_MCU
from codegen.description.contract import Description
from codegen.explain import topics
from codegen.explain.contract import Lessons
from codegen.prove import folder as prover
from codegen.prove.contract import Proofs, Provable
from codegen.report import page
from codegen.report.contract import Report
from codegen.schemes import part_of, scheme_of
from codegen.sim.compiler import USUAL
from codegen.survey.jobs import job_of
from codegen.verify.contract import Verification


def part(params, contract):
    return part_of(scheme_of(params), contract)


def explain(topic, params, *exercise):
    return topics.explain(topic, part(params, Lessons), *exercise)


def report(params, *build):
    page.require_matplotlib()
    parts = (part(params, contract) for contract in (Report, Description, Lessons))
    return page.report(*parts, job_of(params, *build))


def provable_on(target):
    """Returns a library for a target that a test has built in its own way."""
    model, proofs = (part_of(target.scheme, contract) for contract in (Verification, Proofs))
    return Provable(target, model=model, proofs=proofs)


def prove(folder, mcu=DEFAULT_MCU, *arguments, compiler=USUAL, **options):
    return prover.prove(provable(folder, mcu, compiler), *arguments, **options)
