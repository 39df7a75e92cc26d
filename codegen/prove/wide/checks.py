"""Checks what a claim requires of a form: by intervals, and by a solver where they fail."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

import z3

from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula, Solver
from codegen.prove.wide.forms import Atom, Form, Polynomial, Quotient, number_of

_STEPS = 2_000_000  # about eight times what Poly1305 needs
_MOST_WEIGHTS = 5000  # in one question to the solver. Wrong code often leaves far more


def require_within(form: Form, low: int, high: int, what: str) -> None:
    """Raises NotProven unless the form always lies in the interval."""
    form = form.tightened()
    if low <= form.low and form.high <= high:
        return
    if not _is_impossible(form, lambda x: z3.Or(x <= low - 1, x >= high + 1)):
        raise NotProven(
            f"overflow: {what} may be anywhere in [{form.low}, {form.high}], and must stay in "
            f"[{low}, {high}]"
        )


def require_multiple(form: Form, modulus: int, mistake: str) -> None:
    """Raises NotProven unless the form is always a multiple of the modulus.

    It is if nothing remains once each weight has been reduced, or if what remains is always zero.
    """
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
        if _is_impossible(left, lambda x: z3.Or(x <= -1, x >= 1)):
            return
    if (address := _blamed(rest)) is None:
        raise NotProven(mistake)
    raise NotProven(f"{mistake}: what is carried or cut off here does not cancel", address)


def _blamed(rest: Polynomial) -> int | None:
    """Finds the first instruction whose carry remains. That is a guess, and decides nothing."""
    newest = sorted({monomial[-1] for monomial in rest if monomial}, key=number_of)
    if any(type(monomial[-1]) is Atom for monomial in rest if len(monomial) > 1):
        return None  # a product of inputs has the wrong weight, which no carry explains
    quotients = [atom for atom in newest if isinstance(atom, Quotient)]
    if any(type(atom) is Atom for atom in newest):
        quotients = [atom for atom in quotients if atom.divisor == 256]
    return next((atom.address for atom in quotients if atom.address), None)


def _is_impossible(form: Form, wrong: Callable[[Formula], Formula]) -> bool:
    """Asks the solver, first with fractions allowed, which is much quicker and mostly enough."""
    atoms = _atoms_behind(form)
    size = sum(len(atom.dividend.weights) for atom in atoms if isinstance(atom, Quotient))
    if size > _MOST_WEIGHTS:
        return False
    for sort in (z3.Real, z3.Int):
        solver = Solver("QF_LIRA" if sort is z3.Real else "QF_LIA", _STEPS)
        unknowns = {atom: sort(f"atom {i}", solver.context) for i, atom in enumerate(atoms)}
        question = wrong(_spelt(form, unknowns, solver))
        with suppress(NotProven):
            if not solver.example(question, *_facts(form, unknowns, solver)):
                return True
    return False


def _atoms_behind(form: Form) -> list[Atom]:
    atoms, waiting = set(), list(form.weights)
    while waiting:
        if (atom := waiting.pop()) not in atoms:
            atoms.add(atom)
            waiting += atom.dividend.weights if isinstance(atom, Quotient) else ()
    return sorted(atoms, key=number_of)


def _facts(form: Form, unknowns: Mapping[Atom, Formula], solver: Solver) -> Iterator[Formula]:
    """Yields what the solver learns: each quotient's meaning, but only a product's interval."""
    for atom, unknown in unknowns.items():
        yield z3.And(atom.low <= unknown, unknown <= atom.high)
        if isinstance(atom, Quotient):
            remainder = _spelt(atom.dividend, unknowns, solver) - unknown * atom.divisor
            yield z3.And(remainder >= 0, remainder <= atom.divisor - 1)
    # The carries out of the top all weigh the same. Even among fractions their sum must be whole.
    heaviest = max(map(abs, form.weights.values()), default=1)
    for unit in {heaviest, 1 << (form.high - form.low).bit_length()}:
        top = (unknowns[a] * (w // unit) for a, w in form.weights.items() if abs(w) == unit)
        yield z3.Int(f"carries of {unit}", solver.context) == sum(top)


def _spelt(form: Form, unknowns: Mapping[Atom, Formula], solver: Solver) -> Formula:
    terms = (unknowns[atom] * weight for atom, weight in form.weights.items())
    return sum(terms, z3.IntVal(form.constant, solver.context))
