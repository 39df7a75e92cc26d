"""The kernels that a Ring-LWE folder exports, for people who build something else."""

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
from codegen.schemes.lpr.interface import seed_bytes
from rlwe_ref import Params


def kernels(params: Params) -> Interface:
    a = Buffer("a", Access.READ, SizeOf("poly"), SECRET, c_type="poly")
    b, r = replace(a, name="b"), replace(a.written, name="r", may_be=("a", "b"))
    i = Number("i", "uint16_t", PUBLIC, limit=params.n)
    value = Number("value", "uint32_t" if params.is_wide else "uint16_t", SECRET, limit=params.q)
    seed = Buffer("seed", Access.READ, seed_bytes(params), SECRET)
    stream = Number("stream", "uint8_t", PUBLIC)
    poly_bytes = Constant("POLYBYTES", params.public_key_bytes)
    packed = Buffer("in", Access.READ, poly_bytes, SECRET, packs=Packed(params.n, params.bits))

    def kernel(name: str, comment: str, *args: Arg) -> Function:
        return Function(name, args, returns=None, comment=comment)

    functions = (
        kernel("poly_set", "Sets coefficient i of a, where i is below N.", a.updated, i, value),
        Function("poly_get", (a, i), returns=value, comment="Returns coefficient i of a."),
        kernel("ntt", "Replaces a by its transform.", a.updated),
        kernel("intt", "Replaces a by its inverse transform.", a.updated),
        kernel("pointwise", "Sets r to the product of the transforms a and b.", r, a, b),
        kernel("poly_add", "Sets r to a + b.", r, a, b),
        kernel("poly_sub", "Sets r to a - b.", r, a, b),
        kernel(
            "pointwise_add", "Adds the product of the transforms a and b to r.", r.updated, a, b
        ),
        kernel(
            "poly_pack", "Writes a into out, as in a key.", replace(packed.written, name="out"), a
        ),
        Function(
            "poly_unpack",
            (a.written, packed),
            comment="Reads a from the bytes at in, as poly_pack wrote them.",
            errors=((Result.ERR_KEY, "a value is not below q"),),
        ),
        kernel(
            "sample",
            "Fills a with noise from one stream of a secret seed. The scheme uses streams 1 to 5.",
            *(a.written, seed, stream),
        ),
        kernel(
            "sample_uniform",
            "Fills a with uniform values from one stream of a seed. The time depends on the seed, "
            "so it must be public, and never the seed of any noise.",
            *(a.written, replace(seed, secret=PUBLIC), stream),
        ),
    )
    poly = Array("poly", params.n, params.q, "poly_set", "poly_get")
    return Interface(constants=(poly_bytes,), types=("poly",), functions=functions, arrays=(poly,))
