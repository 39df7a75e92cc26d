"""Slow definitions that share no code with `ntt`, to check it against."""

from collections.abc import Sequence


def algorithm_1(coefficients: Sequence[int], omega: int, q: int) -> list[int]:
    """Runs Liu et al.'s Algorithm 1: the cyclic transform, whose entry j is a(omega^j).

    The ring needs the negacyclic one (Section 3.2): multiply coefficient i by psi^i first.
    """
    n = len(coefficients)
    width = n.bit_length() - 1
    a = [coefficients[int(f"{index:0{width}b}"[::-1], 2)] for index in range(n)]
    i = 2
    while i <= n:
        omega_i, w = pow(omega, n // i, q), 1
        for j in range(i // 2):
            for k in range(0, n, i):
                u, v = a[k + j], w * a[k + j + i // 2]
                a[k + j], a[k + j + i // 2] = (u + v) % q, (u - v) % q
            w = w * omega_i % q
        i *= 2
    return a


def schoolbook_product(a: Sequence[int], b: Sequence[int], q: int) -> list[int]:
    """Returns a·b in Z_q[x]/(x^n + 1), where a term that passes x^n comes back negated."""
    n = len(a)
    product = [0] * n
    for i, left in enumerate(a):
        for j, right in enumerate(b):
            product[(i + j) % n] += left * right if i + j < n else -left * right
    return [value % q for value in product]
