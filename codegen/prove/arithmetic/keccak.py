"""Proves that a linked permutation is Keccak-f[1600], for all 2^1600 states.

The standard and the program both run on forms (keccak_bits.py). Each of the 1,600 products in a
round of the standard names a new variable. The program gets that variable if it multiplies the
same two forms, or their complements. It may also take chi's result a[x + 1] for the factor
b[x + 1], since the two differ by ~b[x + 2] & b[x + 3], which the other factor b[x + 2] makes zero.
It may multiply nothing else, and is right if it ends with the standard's forms. The proof knows
nothing of registers, passes or the order of the work.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count
from operator import xor

from codegen.kernels.keccak.layout import Layout
from codegen.kernels.keccak.standard import (
    LANE_BITS,
    LANES,
    ROTATIONS,
    ROUND_CONSTANTS,
    ROUNDS,
    SIDE,
    STATE_BYTES,
    column,
    lane_at,
)
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.keccak_bits import (
    BitDomain,
    Bits,
    Factors,
    Form,
    UnknownProductError,
    factors_of,
    forms_of,
    product,
    value_of,
)
from codegen.prove.findings import Inputs, NotProven
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.values import Unknown, Value
from codegen.sim import InOut, SimulationError

_STATE_BITS = LANES * LANE_BITS
_TRIES = 8  # for a failing input. A wrong bit spreads, so the first one nearly always fails
_NEIGHBOURS = [  # each bit's number, and those of the next two in its row
    [LANE_BITS * lane_at(lane + step, lane // SIDE) + z for step in range(3)]
    for lane in range(LANES)
    for z in range(LANE_BITS)
]


def _theta_rho_pi(bits: Sequence[Form]) -> list[Form]:
    """Follows FIPS 202, Algorithms 1 to 3. Bit z of lane (x, y) is number 64 (x + 5 y) + z."""
    xs, zs = range(SIDE), range(LANE_BITS)
    a = [bits[LANE_BITS * lane : LANE_BITS * (lane + 1)] for lane in range(LANES)]
    c = [[reduce(xor, (a[lane][z] for lane in column(x))) for z in zs] for x in xs]
    d = [[c[x - 1][z] ^ c[(x + 1) % SIDE][z - 1] for z in zs] for x in xs]
    theta = [[a[lane][z] ^ d[lane % SIDE][z] for z in zs] for lane in range(LANES)]
    rho = [[theta[lane][z - ROTATIONS[lane]] for z in zs] for lane in range(LANES)]
    return [form for y in xs for x in xs for form in rho[lane_at(x + 3 * y, x)]]


def _chi(b: Sequence[Form], times: Callable[[Form, Form], Form]) -> list[Form]:
    return [b[own] ^ times(b[first] ^ 1, b[second]) for own, first, second in _NEIGHBOURS]


def _iota(bits: Sequence[Form], index: int) -> list[Form]:
    return [form ^ ROUND_CONSTANTS[index] >> number & 1 for number, form in enumerate(bits)]


def permuted(state: bytes) -> bytes:
    """Runs the same rounds on constants."""
    bits = [byte >> i & 1 for byte in state for i in range(8)]
    for index in range(ROUNDS):
        bits = _iota(_chi(_theta_rho_pi(bits), int.__and__), index)
    return bytes(value_of(bits[start : start + 8]) for start in range(0, _STATE_BITS, 8))


class _Standard:
    """Runs one round ahead of the program. Forms grow long, so it keeps three rounds' products."""

    def __init__(self) -> None:
        self._variables = (1 << number for number in count(1))
        self.inputs = [next(self._variables) for _ in range(_STATE_BITS)]
        self._bits, self._rounds = self.inputs, 0
        self._products: list[dict[Factors, Form]] = []
        self._reached = 0
        self._advance()

    def variable_of(self, factors: Factors) -> Form:
        # Hashing a form is slow, so the round that the program is in comes first.
        for products in (*self._products[-2::-1], self._products[-1]):
            if variable := products.get(factors):
                if products is self._products[-1]:
                    self._reached = self._rounds
                    self._advance()
                return variable
        raise UnknownProductError(
            f"it multiplies bits that chi does not, near round {max(self._reached, 1)} of "
            f"{ROUNDS}: the mistake is here or up to two rounds before"
        )

    def outputs(self) -> list[Form]:
        while self._rounds < ROUNDS:
            self._advance()
        return self._bits

    def _advance(self) -> None:
        if self._rounds == ROUNDS:
            return
        products: dict[Factors, Form] = {}

        def name(factors: Factors) -> Form:
            return products.setdefault(factors, next(self._variables))

        b = _theta_rho_pi(self._bits)
        a = _chi(b, lambda f, g: product(f, g, name))
        for own, first, second in _NEIGHBOURS:
            # Chi's product is also ~a[first] & b[second]. Multiplied out, that is one product of
            # forms and some linear terms, so the form of that one product follows.
            linear = product(a[first] ^ 1, b[second], lambda _: 0)
            products[factors_of(a[first], b[second])] = a[own] ^ b[own] ^ linear
        self._bits = _iota(a, self._rounds)
        self._products = [*self._products[-2:], products]
        self._rounds += 1


@dataclass(frozen=True)
class PermutationClaim:
    layout: Layout  # `keccak.layout(profile)`

    subject = "keccak_permute"
    statement = "Keccak-f[1600] of every state, with its bits where the sponge keeps them"

    def check(self, bench: Bench) -> None:
        standard = _Standard()
        domain = BitDomain(standard.variable_of)
        offset = self.layout.state_offset
        fields = [Unknown("it depends on the sponge's other fields") for _ in range(offset)]
        sponge = [*fields, *self._stored(standard.inputs)]
        try:
            machine = bench.machine(domain, {"sponge": sponge})
            machine.call(bench.program.entry(self.subject), Address("sponge", 0))
            if sponge[:offset] != fields:
                raise NotProven("it changes the sponge's other fields")
            self._compare(sponge[offset:], standard, domain)
        except NotProven as reason:
            reason.failing_input = self._failing_input(bench)
            raise

    def _stored(self, bits: Sequence[Form]) -> list[Value]:
        state = [[0] * 8 for _ in range(STATE_BYTES)]
        for form, place in zip(bits, self.layout.places, strict=True):
            state[place.byte][place.bit] = form ^ place.is_complemented
        return list(map(value_of, state))

    def _compare(self, state: Sequence[Value], standard: _Standard, domain: BitDomain) -> None:
        for byte in state:
            if type(byte) is Unknown:
                cause = domain.first_refused or byte
                raise NotProven(cause.reason, cause.address)
            if type(byte) not in (Bits, int):
                raise NotProven("it leaves an address in the state")
        for number, (form, place) in enumerate(
            zip(standard.outputs(), self.layout.places, strict=True)
        ):
            if forms_of(state[place.byte])[place.bit] != form ^ place.is_complemented:
                (y, x), z = divmod(number // LANE_BITS, SIDE), number % LANE_BITS
                raise NotProven(f"bit {z} of lane ({x}, {y}) ends unlike the standard's")

    def _failing_input(self, bench: Bench) -> Inputs | None:
        for seed in range(_TRIES):
            state = random.Random(seed).randbytes(STATE_BYTES)
            stored = self.layout.store(state)
            try:
                run = bench.library.call(self.subject, InOut(stored))
            except SimulationError:
                return {"sponge": stored}
            if run.outputs[0] != self.layout.store(permuted(state)):
                return {"sponge": stored}
        return None
