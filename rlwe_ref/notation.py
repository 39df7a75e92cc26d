"""Writes coefficients as a polynomial in x, lowest degree first."""

from collections.abc import Sequence

_MOST_TERMS = 16  # of a longer polynomial, the first eight and the last are shown


def as_text(coefficients: Sequence[int]) -> str:
    return _sum(coefficients, "x^{}", "...")


def as_latex(coefficients: Sequence[int], q: int) -> str:
    terms = _sum(coefficients, "x^{{{}}}", r"\cdots")
    return rf"${terms} \pmod{{{q},\ x^{{{len(coefficients)}}} + 1}}$"


def _sum(coefficients: Sequence[int], power: str, dots: str) -> str:
    terms = []
    for degree, value in enumerate(coefficients):
        monomial = power.format(degree) if degree > 1 else "x" * degree
        size = "" if abs(value) == 1 and monomial else abs(value)
        terms += [f"{'-' if value < 0 else '+'} {size}{monomial}"] if value else []
    if len(terms) > _MOST_TERMS:
        terms[_MOST_TERMS // 2 : -1] = [f"+ {dots}"]
    sign, _, rest = " ".join(terms).partition(" ")
    return sign.strip("+") + rest or "0"
