"""What the model gives for a call of a ring's kernel."""

from collections.abc import Iterable, Mapping, Sequence

from codegen.interface import Result
from codegen.schemes.ring.interface import value_bytes
from codegen.verify.cases import Outcome
from rlwe_ref import NttPoly, Poly, Ring


def to_signed(data: Sequence[int], size: int) -> list[int]:
    pieces = (bytes(data[start : start + size]) for start in range(0, len(data), size))
    return [int.from_bytes(piece, "little", signed=True) for piece in pieces]


def from_signed(values: Iterable[int], size: int) -> bytes:
    return b"".join(value.to_bytes(size, "little", signed=True) for value in values)


def outcome_of(
    ring: Ring, small: int | None, function: str, given: Mapping[str, Sequence[int]]
) -> Outcome:
    """`given` has the inputs by name: values for what is packed, and bytes for what is signed."""
    q, zeros = ring.q, [0] * ring.n

    def poly(name: str) -> Poly:
        return Poly(ring, given[name])

    def transformed(name: str) -> NttPoly:
        return NttPoly(ring, given[name])

    match function:
        case "poly_set":
            (i,) = given["i"]
            return Outcome.of(a=(*given["a"][:i], *given["value"], *given["a"][i + 1 :]))
        case "poly_get":
            return Outcome.of(given["a"][given["i"][0]])
        case "poly_load":
            return Outcome.of(a=Poly(ring, to_signed(given["values"], value_bytes(ring))))
        case "poly_store":
            centred = (value - q * (2 * value >= q) for value in given["a"])
            return Outcome.of(values=from_signed(centred, value_bytes(ring)))
        case "poly_add":
            return Outcome.of(r=poly("a") + poly("b"))
        case "poly_sub":
            return Outcome.of(r=poly("a") - poly("b"))
        case "poly_scale":
            return Outcome.of(r=poly("a") * given["c"][0])
        case "poly_pack":
            return Outcome.of(out=poly("a").pack())
        case "poly_unpack":
            if max(given["in"]) >= q:
                return Outcome.of(Result.ERR_KEY, a=zeros)
            return Outcome.of(a=given["in"])
        case "poly_mul":
            return Outcome.of(r=poly("a") * poly("b"))
        case "poly_mul_small":
            s = to_signed(given["s"], 1)
            if max(map(abs, s)) > (small or 0):
                return Outcome.of(Result.ERR_USAGE, r=zeros)
            return Outcome.of(r=poly("a") * Poly(ring, s))
        case "ntt":
            return Outcome.of(a=poly("a").ntt())
        case "intt":
            return Outcome.of(a=transformed("a").intt())
        case "pointwise":
            return Outcome.of(r=transformed("a") * transformed("b"))
        case "pointwise_add":
            return Outcome.of(r=transformed("r") + transformed("a") * transformed("b"))
        case "pointwise_P":
            return Outcome.of(r=transformed("a") * transformed("packed"))
        case "pointwise_invert":
            if 0 in given["a"]:
                return Outcome.of(Result.ERR_USAGE, r=zeros)
            return Outcome.of(r=(pow(value, -1, q) for value in given["a"]))
    raise ValueError(f"{function} is no kernel of a ring")
