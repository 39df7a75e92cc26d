"""The kernels that a Ring-LWE folder exports, for people who build something else."""

from dataclasses import replace

from codegen.interface import (
    PUBLIC,
    SECRET,
    Access,
    Array,
    Buffer,
    Constant,
    Function,
    Interface,
    Number,
    Packed,
    SizeOf,
)
from codegen.schemes.lpr.interface import seed_bytes
from rlwe_ref import Params


def kernels(params: Params) -> Interface:
    a = Buffer("a", Access.READ, SizeOf("poly"), SECRET, c_type="poly")
    b, r = replace(a, name="b"), replace(a.written, name="r", may_be=("a", "b"))
    i = Number("i", "uint16_t", PUBLIC, limit=params.n)
    value = Number("value", "uint16_t", SECRET, limit=params.q)
    seed = Buffer("seed", Access.READ, seed_bytes(params), SECRET)
    stream = Number("stream", "uint8_t", PUBLIC)
    poly_bytes = Constant("POLYBYTES", params.public_key_bytes)
    packed = Buffer("in", Access.READ, poly_bytes, SECRET, packs=Packed(params.n, params.bits))
    functions = (
        Function("poly_set", (a.updated, i, value), returns=None),
        Function("poly_get", (a, i), returns=value),
        Function("ntt", (a.updated,), returns=None),
        Function("intt", (a.updated,), returns=None),
        Function("pointwise", (r, a, b), returns=None),
        Function("poly_add", (r, a, b), returns=None),
        Function("poly_sub", (r, a, b), returns=None),
        Function(
            "pointwise_add", (r.updated, a, b), returns=None, comment="Adds the product to r."
        ),
        Function(
            "poly_pack",
            (replace(packed.written, name="out"), a),
            returns=None,
            comment="To and from POLYBYTES bytes, as in a key. "
            "A value >= q gives RLWE_ERR_KEY and a polynomial of zeros.",
        ),
        Function("poly_unpack", (a.written, packed)),
        Function(
            "sample",
            (a.written, seed, stream),
            returns=None,
            comment="The noise of one stream of a seed. The scheme uses streams 1 to 5.",
        ),
        Function(
            "sample_uniform",
            (a.written, replace(seed, secret=PUBLIC), stream),
            returns=None,
            comment="Uniform values, from a seed that is public: the time depends on it. "
            "Never draw noise from the same seed.",
        ),
    )
    poly = Array("poly", params.n, params.q, "poly_set", "poly_get")
    return Interface(constants=(poly_bytes,), types=("poly",), functions=functions, arrays=(poly,))
