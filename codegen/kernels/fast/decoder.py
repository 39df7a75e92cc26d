"""Decoding with neither a reduction nor a comparison.

A coefficient x that still lacks a factor w decodes to 1 when the fractional part of x·w/q + 1/4 is
at least 1/2. In fixed point that is the top bit of lo·A + hi·B + offset, and overflow is free.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codegen.kernels.fast.ranges import NoProofError, Range
from rlwe_ref.ntt import Vector


@dataclass(frozen=True)
class Decoder:
    precision: int  # bytes of A and B. The sum has one fewer: the lowest is never formed.
    is_signed: bool  # if so, 2^15 is added to x first
    parts: tuple[bytes, ...]  # A, B and the offset, for each equal part of the polynomial


def decoder_of(q: int, inputs: Range, owed: Sequence[int]) -> Decoder:
    """Finds the least precision that gives the right bit for every possible input."""
    is_signed = inputs.low < 0
    x = np.arange(inputs.low, inputs.high + 1, dtype=np.int64)
    for precision in (2, 3, 4):
        parts = [_constants(q, x, x + is_signed * (1 << 15), w, precision) for w in owed]
        if all(parts):
            return Decoder(precision, is_signed, tuple(parts))
    raise NoProofError


def _constants(q: int, x: Vector, held: Vector, w: int, precision: int) -> bytes:
    """Returns the decoder's constants, or nothing if no offset makes this precision exact."""
    one = 1 << (8 * precision)
    a, b = ((2 * weight * w * one + q) // (2 * q) % one for weight in (1, 256))
    whole = one >> 8
    fraction = ((held & 255) * a >> 8) + ((held >> 8) * b >> 8)
    true = x * w % q
    bit = 4 * np.minimum(true, q - true) > q
    # With the expected bit taken off, all sums must fit the lower half of the circle. The offset
    # that exact arithmetic would need comes first, so that they do not straddle its zero.
    ideal = (int(x[0] - held[0]) * w % q * whole) // q + whole // 4
    place = (fraction + ideal - bit * (whole // 2) + whole // 4) % whole - whole // 4
    if place.max() - place.min() >= whole // 2:
        return b""
    offset = (ideal - int(place.min())) % whole
    fields = ((a, precision), (b, precision), (offset, precision - 1))
    return b"".join(value.to_bytes(size, "little") for value, size in fields)
