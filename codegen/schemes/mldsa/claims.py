"""These claims tell `prove` what each kernel of an ML-DSA folder must compute."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import z3

from codegen.emit.scheme import Design
from codegen.kernels import keccak
from codegen.kernels.contract import Range
from codegen.kernels.signature import ENTRY_BIAS, SignaturePlan
from codegen.kernels.wide import RADIX, WORD_BYTES
from codegen.prove.arithmetic.bench import Claim
from codegen.prove.arithmetic.keccak import PermutationClaim
from codegen.prove.arithmetic.kernels import ASSUMPTIONS, Kernel, Variants
from codegen.prove.arithmetic.specification import Factors, Input, Result
from codegen.prove.arithmetic.storage import packed
from codegen.prove.ciphers.poly1305 import mac_claims
from codegen.prove.contract import Reach
from codegen.prove.solved import RESULT, Piece, Solved, span
from codegen.prove.solver import Formula
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.placed import PLACES
from codegen.prove.symbolic.semantics import PROCESSOR
from codegen.prove.wide.kernels import PairedKernel, WideKernel
from codegen.schemes.mldsa.challenge_claims import ProductClaim, TermsClaim
from codegen.schemes.mldsa.design import MlDsaDesign
from codegen.schemes.mldsa.workspace import Workspace
from codegen.sim.arguments import Byte
from rlwe_ref.mldsa.params import RING, D, N, Q, packed_bytes
from rlwe_ref.ntt import Vector, transform_of

_OTHERS = (
    "all other code: the sponge around Keccak-f, the samplers, and the C between kernels, which "
    "packs and makes hints"
)
_IN_FIRST_PAGE = "where a kernel reads a table with elpm, RAMPZ selects that table's page"
_ONE_PLACE = "challenge_product does the same for any buffers as for those that were tried"
_VALUES = Range(0, Q - 1)
_WORD_BITS = 8 * WORD_BYTES
_QUARTER = N // 4


def reach_of(design: Design, runs_assembly: bool) -> Reach:
    assert isinstance(design, MlDsaDesign)
    mac = mac_claims(runs_assembly)
    if not runs_assembly:
        return Reach([*mac], ["the rest of the portable C"], (PLACES, PROCESSOR))
    fields = _Fields(design.workspace)
    claims = [
        PermutationClaim(keccak.layout(design.profile)),
        *chain(_transforms(design.profile.spends_flash), _runs(design.workspace)),
        *([_paired(design.workspace)] if design.workspace.pairs_columns(design.profile) else []),
        *chain(fields.masks(), fields.small(), fields.bounds(), fields.rounding()),
        TermsClaim(),
        ProductClaim(design.signature),
        *mac,
    ]
    return Reach(claims, [_OTHERS], (*ASSUMPTIONS, _IN_FIRST_PAGE, _ONE_PLACE))


def _on_words(
    function: str,
    formula: str,
    arguments: tuple[str | Byte | int, ...],
    inputs: str,
    count: int,
    model: Callable[..., Vector],
) -> Kernel:
    """Its result takes the place of its first argument."""
    storage = packed(count, _WORD_BITS)
    given = tuple(Input(name, storage, _VALUES) for name in inputs)
    result = Result(str(arguments[0]), storage, _VALUES)
    return WideKernel(function, formula, Q, arguments, given, (result,), model)


def _transforms(has_looped_inverse: bool) -> Iterator[Claim]:
    transform = transform_of(RING)

    def below(quarter: int, a: Vector) -> Vector:
        whole = np.roll(np.pad(a, (0, N - _QUARTER)), quarter * _QUARTER)
        for layer in range(2, transform.layers):
            whole = transform.forward_layer(whole, layer)
        return whole[quarter * _QUARTER :][:_QUARTER]

    yield _on_words("forward", "NTT(a)", ("a",), "a", N, transform.forward)
    for name in ("inverse", "looped_inverse") if has_looped_inverse else ("inverse",):
        yield _on_words(
            name, "2^24 INTT(a)", ("a",), "a", N, lambda a: transform.inverse(a) * RADIX
        )
    formula = "the NTT's last six layers, on a quarter a"
    yield Variants.of(
        _on_words("ntt_below", formula, ("a", Byte(4 + i)), "a", _QUARTER, partial(below, i))
        for i in range(4)
    )


def _runs(workspace: Workspace) -> Iterator[Claim]:
    chunk, group, unit = workspace.chunk, SignaturePlan.group, pow(RADIX, -1, Q)

    def multiples(factor: int, count: int) -> Kernel:
        arguments = ("r", "a", *divmod(factor, 1 << 16), count)  # a uint32_t takes two pairs
        return _on_words(
            "add_multiples",
            "r + a * factor / 2^24",
            arguments,
            "ra",
            count,
            lambda r, a: r + a * (factor * unit % Q),
        )

    yield _on_words("add_run", "a + b", ("a", "a", "b", group), "ab", group, np.add)
    products = _on_words(
        "add_products",
        "r + a * b / 2^24",
        ("r", "a", "b", chunk),
        "rab",
        chunk,
        lambda r, a, b: r + a * b % Q * unit,
    )
    yield replace(products, factors=Factors("a", "b", 1))
    folding = (multiples(factor, chunk) for factor in chain(*workspace.root_powers))
    scaling = (multiples(workspace.factor(value), group) for value in (1, -1, 1 << D))
    yield Variants.of(chain(folding, scaling))


def _paired(workspace: Workspace) -> Claim:
    storage, unit = packed(workspace.chunk, _WORD_BITS), pow(RADIX, -1, Q)
    inputs = (
        *(Input(name, storage, _VALUES) for name in "rab"),
        Input("a'", storage, _VALUES, buffer="a", offset=storage.size),
        Input("b'", storage, _VALUES, buffer="b", offset=WORD_BYTES * N),
    )
    return PairedKernel(
        "add_paired_products",
        "r + (a * b + a' * b') / 2^24",
        Q,
        ("r", "a", "b"),
        inputs,
        (Result("r", storage, _VALUES),),
        lambda r, a, b, c, d: r + (a * b + c * d) % Q * unit,
        Factors("a", "b", 1),
        other_factors=Factors("a'", "b'", 1),
    )


@dataclass(frozen=True)
class _Fields:
    """States the claims of kernels.signature, in the ways that the scheme's C calls them."""

    workspace: Workspace

    def masks(self) -> Iterator[Claim]:
        params, chunk = self.workspace.params, self.workspace.chunk
        bits = params.z_bits

        def holds(given: Formula, made: Formula) -> Formula:
            pairs = zip(_split(given, bits), _split(made, _WORD_BITS), strict=True)
            return z3.And([value == _lifted(params.gamma1 - field) for field, value in pairs])

        for count, source, where in (
            (N, "out", "in place"),
            (chunk, "out", "in place"),
            (chunk, "chunk", "from another buffer"),
        ):
            size = WORD_BYTES * count
            start = size - count * bits // 8
            yield Solved(
                "unpack_mask",
                f"gamma1 minus each of {count} fields, modulo q, {where}",
                {"out": size, source: size},
                (Address("out", 0), Address(source, start), count),
                _eights(count, source, start, bits, WORD_BYTES),
                holds,
            )

    def small(self) -> Iterator[Claim]:
        params = self.workspace.params

        def holds(bits: int, bias: int, given: Formula, made: Formula) -> Formula:
            pairs = zip(_split(given, bits), _split(made, 16), strict=True)
            return z3.And([entry == ENTRY_BIAS + bias - field for field, entry in pairs])

        for bits, bias in ((params.s_bits, params.eta), (params.t1_bits, 0), (D, 1 << D - 1)):
            start = 2 * N - packed_bytes(bits)
            yield Solved(
                "unpack_small",
                f"2^15 + {bias} minus each field of {bits} bits, in place",
                {"out": 2 * (N + SignaturePlan.block - 1)},
                (Address("out", 0), Address("out", start), Byte(bits), bias),
                _eights(N, "out", start, bits, 2),
                partial(holds, bits, bias),
            )

    def bounds(self) -> Iterator[Claim]:
        params, group = self.workspace.params, SignaturePlan.group

        def holds(bound: int, given: Formula, made: Formula) -> Formula:
            values = _split(given, _WORD_BITS)
            is_large = z3.Or([z3.And(bound <= value, value <= Q - bound) for value in values])
            return z3.If(is_large, made == 0xFF, made == 0)

        for bound, count in (
            (params.eta + 1, group),
            (params.gamma2, group),
            (params.gamma2 - params.beta, N),
            (params.gamma1 - params.beta, self.workspace.chunk),
            (params.gamma1 - params.beta, N),
        ):
            size = WORD_BYTES * count
            yield Solved(
                "exceeds",
                f"whether any of {count} values is {bound} or more from zero, modulo q",
                {"values": size},
                (Address("values", 0), *divmod(bound, 1 << 16), count),
                [Piece(span("values", 0, size), span(RESULT, 0, 1))],
                partial(holds, bound),
            )

    def rounding(self) -> Iterator[Claim]:
        params = self.workspace.params
        step = 2 * params.gamma2

        def holds(given: Formula, made: Formula) -> Formula:
            (r,), (low, high) = _split(given, _WORD_BITS), _split(z3.ZeroExt(16, made), _WORD_BITS)
            r0 = r - high * step
            splits = z3.And(high < params.high_values, -params.gamma2 < r0, r0 <= params.gamma2)
            is_right = z3.If(r >= Q - params.gamma2, high == 0, splits)
            return z3.Implies(r < Q, z3.And(is_right, low == _lifted(r0)))

        values = [span("values", WORD_BYTES * i, WORD_BYTES) for i in range(N)]
        yield Solved(
            "decompose",
            "Decompose of each value in [0, q), with the low bits modulo q",
            {"high": N, "values": WORD_BYTES * N},
            (Address("high", 0), Address("values", 0)),
            [Piece(value, [*value, ("high", i)]) for i, value in enumerate(values)],
            holds,
        )


def _eights(count: int, source: str, start: int, bits: int, width: int) -> list[Piece]:
    """Cuts an unpacking into pieces of eight fields, which fill whole bytes."""
    return [
        Piece(span(source, start + bits * i, bits), span("out", 8 * width * i, 8 * width))
        for i in range(count // 8)
    ]


def _lifted(number: Formula) -> Formula:
    return z3.If(number < 0, number + Q, number)


def _split(number: Formula, bits: int) -> list[Formula]:
    """Returns its fields, lowest first, each widened to a signed number of 32 bits."""
    starts = range(0, number.size(), bits)
    return [z3.ZeroExt(32 - bits, z3.Extract(start + bits - 1, start, number)) for start in starts]
