"""Coefficients as bytes: in keys and ciphertexts, and in the RAM of the `me` profile."""

from codegen.explain import excerpts
from codegen.explain.layout import SHOWN, page
from rlwe_ref import Params
from rlwe_ref.packing import pack
from rlwe_ref.scheme import global_polynomial
from rlwe_ref.storage import GROUP, PackedStorage


def lesson(params: Params) -> str:
    values, bits = list(global_polynomial(params)), params.bits
    data = pack(values[:SHOWN], bits)
    start, shift = divmod(bits, 8)  # of coefficient 1
    storage, group = PackedStorage(bits), values[:GROUP]
    return page(
        "packing",
        params=params,
        values=values,
        data=data,
        owners=[_owners(byte, bits) for byte in range(len(data))],
        spanned=data[start : (2 * bits + 7) // 8],
        shift=shift,
        storage=storage,
        group=group,
        stored=storage.store(group),
        load=None if params.is_binary else excerpts.packed_load(params),
    )


def _owners(byte: int, bits: int) -> list[tuple[int, int, int]]:
    """From the top of a byte down: a coefficient, and its highest and lowest bit there."""
    low, high = 8 * byte, 8 * byte + 7
    return [
        (i, min(high - bits * i, bits - 1), max(low - bits * i, 0))
        for i in range(high // bits, low // bits - 1, -1)
    ]
