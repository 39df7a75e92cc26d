"""The samplers that a Ring-LWE folder exports beside its ring's kernels."""

from dataclasses import replace

from codegen.interface import PUBLIC, SECRET, Access, Buffer, Interface, Number
from codegen.schemes.lpr.interface import seed_bytes
from codegen.schemes.ring.interface import POLY, kernel
from rlwe_ref import Params


def samplers(params: Params) -> Interface:
    seed = Buffer("seed", Access.READ, seed_bytes(params), SECRET)
    stream = Number("stream", "uint8_t", PUBLIC)
    functions = (
        kernel(
            "sample",
            "Fills a with noise from one stream of a secret seed. The scheme uses streams 1 to 5.",
            *(POLY.written, seed, stream),
        ),
        kernel(
            "sample_uniform",
            "Fills a with uniform values from one stream of a seed. The time depends on the seed, "
            "so it must be public, and never the seed of any noise.",
            *(POLY.written, replace(seed, secret=PUBLIC), stream),
        ),
    )
    return Interface(constants=(), types=(), functions=functions)
