"""Shares the cases of a test out among `make test`, `make test-all` and `make sweep`."""

import itertools
from enum import Enum

import covertable
import pytest


def pairwise(factors, allowed=lambda *_: True):
    """Returns a few combinations, in which any two values that can meet do meet."""
    places = {f"factor{index}": list(range(len(values))) for index, values in enumerate(factors)}

    def combination(row):
        return tuple(values[row[name]] for name, values in zip(places, factors, strict=True))

    rule = {
        "operator": "fn",
        "requires": list(places),
        "evaluate": lambda row: allowed(*combination(row)),
    }
    return [combination(row) for row in covertable.make(places, constraints=[rule])]


def by_pairs(*factors, allowed=lambda *_: True, quick=()):
    """Returns every combination as a case. CI covers all pairs, and the sweep runs the rest."""
    cases = [case for case in itertools.product(*factors) if allowed(*case)]
    return tiered(cases, quick=quick, slow=pairwise(factors, allowed))


def tiered(cases, *, quick=(), slow=()):
    """Returns the cases with their marks. One that is neither quick nor slow is the sweep's."""
    assert all(case in cases for case in (*quick, *slow))
    return [
        pytest.param(
            *case,
            id=_name(case),
            marks=() if case in quick else pytest.mark.slow if case in slow else pytest.mark.sweep,
        )
        for case in cases
    ]


def _name(value):
    if isinstance(value, tuple):
        return "-".join(map(_name, value))
    return str(value.value if isinstance(value, Enum) else value)
