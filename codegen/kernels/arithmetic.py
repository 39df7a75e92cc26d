"""The functions that an arithmetic gives to Ring-LWE, which its internal header describes."""

from codegen.kernels.contract import Contract, Form

_CLOSED = (
    "ntt",
    "intt",
    "pointwise",
    "pointwise_add",
    "poly_add",
    "poly_sub",
    "add_message",
    "noise_transform",
)
_ENDING = ("pack_twice", "stash", "mul_add", "mul_add_global", "poly_pack", "public_key", "decode")


def sums_in(form: Form) -> dict[str, Contract]:
    """Returns the contracts of the kernels that need no product."""
    return {
        **dict.fromkeys(("poly_add", "poly_sub"), Contract(form, form)),
        "poly_pack": Contract(form, None),
        "read_poly": Contract(None, form),
    }


def all_in(form: Form) -> dict[str, Contract]:
    """Returns the contracts of an arithmetic that keeps every polynomial in one form."""
    return {
        **dict.fromkeys(_CLOSED, Contract(form, form)),
        **dict.fromkeys(_ENDING, Contract(form, None)),
        **dict.fromkeys(("unmask", "read_poly"), Contract(None, form)),
    }
