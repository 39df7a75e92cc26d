"""The kernels of a ring. A Ring-LWE folder with a transform has the same table."""

from dataclasses import replace

from codegen.interface import (
    PUBLIC,
    SECRET,
    Access,
    Arg,
    Array,
    Buffer,
    Constant,
    Function,
    Interface,
    Number,
    Packed,
    Result,
    SizeOf,
)
from rlwe_ref import Ring
from rlwe_ref.ntt import transform_of

POLY = Buffer("a", Access.READ, SizeOf("poly"), SECRET, c_type="poly")
_A, _B = POLY, replace(POLY, name="b")
_R = replace(POLY.written, name="r", may_be=("a", "b"))
_R_OF_ONE = replace(_R, may_be=("a",))


def kernel(name: str, comment: str, *args: Arg) -> Function:
    return Function(name, args, returns=None, comment=comment)


def value_bytes(ring: Ring) -> int:
    """Returns the size of the header's types `value` and `signed`."""
    return 4 if ring.bits > 16 else 2


def kernels(ring: Ring, small: int | None = None) -> Interface:
    size = Constant("POLYBYTES", ring.packed_bytes)
    packed = Buffer("in", Access.READ, size, SECRET, packs=Packed(ring.n, ring.bits))
    functions = [*_of_any_ring(ring, packed)]
    if ring.has_transform:
        functions += _of_transform(ring, replace(packed, name="packed", in_flash=True))
    functions += _whole_products(ring, small)  # last, so that a check blames what they call first
    return Interface(
        constants=(size, *([Constant("SMALL", small)] if small else [])),
        types=("poly", "value", "signed"),
        functions=tuple(functions),
        arrays=(Array("poly", ring.n, ring.q, "poly_set", "poly_get"),),
    )


def _of_any_ring(ring: Ring, packed: Buffer) -> list[Function]:
    i = Number("i", "uint16_t", PUBLIC, limit=ring.n)
    c = Number("c", "uint32_t" if value_bytes(ring) > 2 else "uint16_t", SECRET)
    value = replace(c, name="value", limit=ring.q)
    size = Constant("SIGNEDBYTES", ring.n * value_bytes(ring))
    values = Buffer("values", Access.READ, size, SECRET, c_type=f"int{8 * value_bytes(ring)}_t")
    return [
        kernel("poly_set", "Sets coefficient i of a, where i is below N.", _A.updated, i, value),
        Function("poly_get", (_A, i), returns=value, comment="Returns coefficient i of a."),
        kernel("poly_load", "Sets a to N values of any size, modulo q.", _A.written, values),
        kernel("poly_store", "Writes a as N values in [-q/2, q/2).", values.written, _A),
        kernel("poly_add", "Sets r to a + b.", _R, _A, _B),
        kernel("poly_sub", "Sets r to a - b.", _R, _A, _B),
        kernel("poly_scale", "Sets r to a times any number c.", _R_OF_ONE, _A, c),
        kernel(
            "poly_pack",
            f"Writes a into out as one little-endian string, with {ring.bits} bits for each value.",
            *(replace(packed.written, name="out"), _A),
        ),
        Function(
            "poly_unpack",
            (_A.written, packed),
            comment="Reads a from the bytes at in, as poly_pack wrote them.",
            errors=((Result.ERR_KEY, "a value is not below q"),),
        ),
    ]


def _of_transform(ring: Ring, packed: Buffer) -> list[Function]:
    functions = [
        kernel("ntt", "Replaces a by its transform.", _A.updated),
        kernel("intt", "Replaces a by its inverse transform.", _A.updated),
        kernel("pointwise", "Sets r to the product of the transforms a and b.", _R, _A, _B),
        kernel(
            "pointwise_add", "Adds the product of the transforms a and b to r.", _R.updated, _A, _B
        ),
        kernel(
            "pointwise_P",
            "Sets r to the product of the transform a and one that is packed, in flash. On AVR "
            "it calls abort if that is NULL, or ends above 64 KiB.",
            *(_R_OF_ONE, _A, packed),
        ),
    ]
    if transform_of(ring).block_size == 1:
        functions.append(
            Function(
                "pointwise_invert",
                (_R_OF_ONE, _A),
                comment="Sets r to the inverse of the transform a.",
                errors=((Result.ERR_USAGE, "a value of a is 0, so that it has none"),),
            )
        )
    return functions


def _whole_products(ring: Ring, small: int | None) -> list[Function]:
    whole = kernel(
        "poly_mul",
        "Sets r to the product of a and b, modulo x^N + 1. It has no result, so on AVR it calls "
        "abort if the stack has no room for it.",
        *(_R, _A, _B),
    )
    whole = replace(whole, stops_without_stack=True)
    with_small = Function(
        "poly_mul_small",
        (_R_OF_ONE, _A, Buffer("s", Access.READ, Constant("N", ring.n), SECRET, c_type="int8_t")),
        comment="Sets r to the product of a and the N values at s.",
        errors=((Result.ERR_USAGE, "one of them is not from -SMALL to SMALL"),),
    )
    return [whole, with_small] if small else [whole]
