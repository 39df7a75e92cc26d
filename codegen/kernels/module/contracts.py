"""What these kernels take and give, in assembly and in C alike."""

from typing import NamedTuple

from codegen.kernels.contract import Contract, Form, Range, Ring
from codegen.kernels.module.sizes import Sizes
from codegen.kernels.portable import RADIX


class Ranges(NamedTuple):
    """Holds the ranges in which the implementations differ."""

    whole: Range  # what the transform takes
    half: Range  # what the first layer of noise gives, and the other layers take
    product: Range  # what one product adds to a sum
    sums: Range
    inverse: Range  # what the inverse transform takes
    inverted: Range  # and gives
    compressible: Range


def contracts_of(sizes: Sizes, ranges: Ranges) -> dict[str, Contract]:
    """A sum's scale counts from the true sum of products."""
    q, reduced = sizes.q, Ring(sizes.n, sizes.q).canonical
    scales = (pow(RADIX, -1, q),)
    sums, noise = Form(ranges.sums, scales), Form(Range(-sizes.noise_bound, sizes.noise_bound))
    inverted = Form(ranges.inverted)
    noisy = Form(ranges.inverted.plus(Range(-sizes.error_bound, sizes.error_bound)))
    with_message = Form(noisy.values.plus(Range(0, (q + 1) // 2)))
    return {
        "sample_noise": Contract(None, noise),
        **dict.fromkeys(("sample_uniform", "decompress"), Contract(None, reduced)),
        "ntt": Contract(Form(ranges.whole), reduced),
        "make_small": Contract(noise, None),
        "split_small": Contract(None, Form(ranges.half)),
        "ntt_half": Contract(Form(ranges.half), reduced),
        "multiply": Contract(reduced, sums),
        "intt": Contract(Form(ranges.inverse, scales), inverted),
        "add_rescaled": Contract(sums, reduced),
        "encode": Contract(reduced, None),
        "multiply_onto_reduced": Contract(reduced, Form(ranges.product.plus(reduced.values))),
        "encode_run": Contract(Form(Range(-q, 2 * q - 1)), None),
        "add_noise": Contract(inverted, noisy),
        "add_decompressed": Contract(noisy, with_message),
        "subtract_decompressed": Contract(inverted, Form(ranges.inverted.minus(reduced.values))),
        **{f"compress{w}": Contract(Form(ranges.compressible), None) for w in sizes.widths},
    }
