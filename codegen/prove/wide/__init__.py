"""Follows machine code with exact integers, for numbers that are too wide for tables.

Every byte and flag is an exact linear *form* in some *atoms*, and has an interval:

- An input byte is an atom.
- A sum `a + b` makes one atom `c`, its carry. The byte that remains is `a + b - 256 c`.
- A product of two bytes is an atom, and its upper byte is another. By a constant it is just a form.
- Shifts and masks work on single bits, which are the remainders of halving a byte again and again.

When the bytes of a result are added up with their weights, each carry that the code has passed on
cancels. One that it has dropped stays, unless the intervals have shown that it is always zero. What
the intervals cannot settle goes to a solver for linear integer arithmetic. A claim reads like this:

    wide = Wide()
    a, b = wide.inputs(3), wide.inputs(3)  # three bytes each, lowest first
    ...  # run a machine on that domain, which leaves the bytes `product`
    require_multiple((number(product) << 24) - number(a) * number(b), q, "the product is wrong")
    require_within(number(product), 0, 2 * q, "the product")

`forms.py` has the algebra, `domain.py` the instructions, and `checks.py` the two requirements. The
other files prove the kernels of a wide modulus on top of these, starting from `kernels.py`.
"""

from codegen.prove.wide.checks import require_multiple, require_within
from codegen.prove.wide.domain import Wide, number
from codegen.prove.wide.forms import Form

__all__ = ["Form", "Wide", "number", "require_multiple", "require_within"]
