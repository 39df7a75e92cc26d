"""A case is one call of one public function, in a form that can be shrunk, shown and replayed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from rlwe_ref import Params
from rlwe_ref.packing import pack
from rlwe_ref.streams import Stream

Values = tuple[int, ...]

SCHEME_FUNCTIONS = (
    "keypair_derand",
    "encrypt_derand",
    "encrypt_derand_P",
    "decrypt",
    "decrypt_P",
    "keypair",
    "encrypt",
    "encrypt_P",
)
KERNELS = ("poly_set", "ntt", "intt", "pointwise", "sample")
ALIASES = ("r", "a", "b", "ab")  # where pointwise puts its product, by the input `into`
FORCED_STREAMS = {f"stream{int(stream)}": stream for stream in Stream}


class Shape(NamedTuple):
    """An input is `length` integers below `limit`."""

    length: int
    limit: int


@dataclass(frozen=True)
class Case:
    """Keys and ciphertexts are given as coefficients, which may reach beyond q.

    Inputs named in FORCED_STREAMS take the place of the seed's key streams, and end in zeros.
    """

    function: str
    inputs: Mapping[str, Values]
    junk: int = 0
    interrupts: bool = False

    @property
    def operation(self) -> str:
        """What the function computes, wherever its key and its seed come from."""
        return self.function.removesuffix("_P").removesuffix("_derand")

    @property
    def streams(self) -> dict[int, bytes] | None:
        given = FORCED_STREAMS.keys() & self.inputs.keys()
        return {FORCED_STREAMS[name]: bytes(self.inputs[name]) for name in given} or None

    def having(self, inputs: Mapping[str, Values]) -> "Case":
        return replace(self, inputs={**self.inputs, **inputs})

    def packed(self, params: Params, name: str) -> bytes:
        limit = shapes(params, self.function)[name].limit
        return pack(self.inputs[name], (limit - 1).bit_length())


def functions_of(params: Params) -> tuple[str, ...]:
    return SCHEME_FUNCTIONS if params.is_binary else SCHEME_FUNCTIONS + KERNELS


def shapes(params: Params, function: str) -> dict[str, Shape]:
    """The function's inputs. `status` is what rlwe_randombytes returns."""
    n, limit = params.n, 1 << params.bits
    seed, poly = Shape(params.seed_bytes, 256), Shape(n, params.q)
    encryption = {"msg": Shape(params.message_bytes, 256), "pk": Shape(n, limit), "seed": seed}
    return {
        "keypair_derand": {"seed": seed},
        "keypair": {"seed": seed, "status": Shape(1, 1 << 16)},
        "encrypt_derand": encryption,
        "encrypt": {**encryption, "status": Shape(1, 1 << 16)},
        "decrypt": {"ct": Shape(2 * n, limit), "sk": Shape(n, 2 if params.is_binary else limit)},
        "poly_set": {"a": poly, "i": Shape(1, n), "value": Shape(1, params.q)},
        "ntt": {"a": poly},
        "intt": {"a": poly},
        "pointwise": {"a": poly, "b": poly, "into": Shape(1, len(ALIASES))},
        "sample": {"seed": seed, "stream": Shape(1, 256)},
    }[function.removesuffix("_P")]


def streams_read(case: Case) -> tuple[int, ...]:
    """The numbers of the key streams that the call draws noise from."""
    return {
        "keypair": (Stream.R1, Stream.R2),
        "encrypt": (Stream.E1, Stream.E2, Stream.E3),
        "sample": case.inputs.get("stream", ()),
    }.get(case.operation, ())
