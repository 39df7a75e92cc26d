"""What a claim may require of a form. Intervals answer first, and a solver where they cannot."""

from collections.abc import Callable

import z3

from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula, Solver
from codegen.prove.wide.forms import Atom, Form, Quotient, number_of

_MOST_WEIGHTS = 5000  # in one question to the solver. Wrong code often leaves far more


def require_within(form: Form, low: int, high: int, what: str) -> None:
    """Raises NotProven unless the form always lies in the interval."""
    form = form.tightened()
    if low <= form.low and form.high <= high:
        return
    if not _is_impossible(form, lambda x: z3.Or(x < low, x > high)):
        raise NotProven(
            f"overflow: {what} may be anywhere in [{form.low}, {form.high}], and must stay in "
            f"[{low}, {high}]"
        )


def require_multiple(form: Form, modulus: int, mistake: str) -> None:
    """Raises NotProven unless the form is always a multiple of the modulus."""
    half = modulus // 2
    centred = ((m, (weight + half) % modulus - half) for m, weight in form.expanded().items())
    rest = {monomial: weight for monomial, weight in centred if weight}
    if not rest:
        return
    linear = {monomial[0]: weight for monomial, weight in rest.items() if len(monomial) == 1}
    is_linear = len(linear) + (() in rest) == len(rest)
    if is_linear:
        terms = (Form.of(atom) * weight for atom, weight in linear.items())
        left = sum(terms, Form.of(rest.get((), 0)))
        is_small = -modulus < left.low and left.high < modulus
        if _is_impossible(left, lambda x: x != 0 if is_small else x % modulus != 0):
            return
    newest = {monomial[-1] for monomial in rest if monomial}
    carries = [atom for atom in newest if isinstance(atom, Quotient) and atom.address]
    if not carries or any(type(atom) is Atom for atom in newest):  # an input counts wrongly
        raise NotProven(mistake)
    first = min(carries, key=number_of)
    raise NotProven(f"{mistake}: what is carried or cut off here does not cancel", first.address)


def _is_impossible(form: Form, wrong: Callable[[Formula], Formula]) -> bool:
    """The solver knows what each quotient is, but of a product only its interval."""
    atoms, waiting, size = set(), list(form.weights), len(form.weights)
    while waiting:
        if (atom := waiting.pop()) not in atoms:
            atoms.add(atom)
            if isinstance(atom, Quotient):
                waiting += atom.dividend.weights
                size += len(atom.dividend.weights)
    if size > _MOST_WEIGHTS:
        return False
    solver = Solver("QF_LIA")
    ordered = sorted(atoms, key=number_of)
    unknowns = {atom: z3.Int(f"atom {i}", solver.context) for i, atom in enumerate(ordered)}

    def integer(form: Form) -> Formula:
        terms = (unknowns[atom] * weight for atom, weight in form.weights.items())
        return z3.Sum(z3.IntVal(form.constant, solver.context), *terms)

    facts = []
    for atom, unknown in unknowns.items():
        facts += [atom.low <= unknown, unknown <= atom.high]
        if isinstance(atom, Quotient):
            remainder = integer(atom.dividend) - unknown * atom.divisor
            facts += [remainder >= 0, remainder < atom.divisor]
    try:
        return solver.example(*facts, wrong(integer(form))) is None
    except NotProven:
        return False
