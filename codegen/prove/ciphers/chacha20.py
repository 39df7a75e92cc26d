"""Proves that a linked function is ChaCha20's block function, for every key and position.

It works as the proof of Keccak does. The standard and the program both run on sums over GF(2). Each
carry of the standard's additions needs one product, which names a new variable. The program may
multiply nothing else, and is right if it ends with the standard's sums.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from codegen.kernels.chacha20 import BLOCK_BYTES, KEY_BYTES, POSITION_BYTES
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.arithmetic.keccak_bits import (
    BitDomain,
    Bits,
    Factors,
    Form,
    UnknownProductError,
    forms_of,
    product,
    value_of,
)
from codegen.prove.ciphers.running import Runner
from codegen.prove.findings import Inputs, NotProven
from codegen.prove.symbolic.values import Unknown, Value
from codegen.sim import In, Library, Out, SimulationError

# The standard's numbers stand here a second time, so that a mistake in the plan is not proven too.
_CONSTANT = b"expand 32-byte k"
_COLUMNS = ((0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15))
_DIAGONALS = ((0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14))
_DOUBLE_ROUNDS, _WORD_BITS = 10, 32
_TRIES = 8  # for a failing input. A wrong bit spreads, so the first one nearly always fails

Word = Sequence[Form]  # from its lowest bit


def standard_block(
    key_and_position: Sequence[Value], times: Callable[[Form, Form], Form]
) -> list[Value]:
    """Follows RFC 8439, sections 2.1 and 2.3, on bytes whose bits are sums or constants."""

    def added(a: Word, b: Word) -> Word:
        total, carry = [], 0
        for x, y in zip(a, b, strict=True):
            total.append(x ^ y ^ carry)
            carry ^= times(x ^ carry, y ^ carry)  # the majority of the three
        return total

    def mixed(a: Word, b: Word, rotation: int) -> Word:
        return [a[i - rotation] ^ b[i - rotation] for i in range(_WORD_BITS)]

    bits = [bit for byte in (*_CONSTANT, *key_and_position) for bit in forms_of(byte)]
    start: list[Word] = [bits[i : i + _WORD_BITS] for i in range(0, len(bits), _WORD_BITS)]
    x = list(start)
    for a, b, c, d in (*_COLUMNS, *_DIAGONALS) * _DOUBLE_ROUNDS:
        for first, second in ((16, 12), (8, 7)):
            x[a] = added(x[a], x[b])
            x[d] = mixed(x[d], x[a], first)
            x[c] = added(x[c], x[d])
            x[b] = mixed(x[b], x[c], second)
    bits = [bit for word in map(added, x, start) for bit in word]
    return [value_of(bits[i : i + 8]) for i in range(0, len(bits), 8)]


@dataclass(frozen=True)
class BlockClaim:
    is_assembly: bool

    subject = "chacha20"
    statement = "ChaCha20's block function, for every key, counter and nonce"

    def check(self, bench: Bench) -> None:
        try:
            self._prove(bench)
        except NotProven as reason:
            reason.failing_input = self.failing_input(bench.library)
            raise

    def _prove(self, bench: Bench) -> None:
        variables = (1 << number for number in count(1))
        inputs = [
            Bits([next(variables) for _ in range(8)]) for _ in range(KEY_BYTES + POSITION_BYTES)
        ]
        carries: dict[Factors, Form] = {}

        def name(factors: Factors) -> Form:
            return carries.setdefault(factors, next(variables))

        def look_up(factors: Factors) -> Form:
            if (variable := carries.get(factors)) is None:
                raise UnknownProductError(
                    "it adds or combines words that the standard does not: the mistake is here, "
                    "or in what made them"
                )
            return variable

        wanted = standard_block(inputs, lambda f, g: product(f, g, name))
        domain = BitDomain(look_up)
        out = [domain.junk(8) for _ in range(BLOCK_BYTES)]
        buffers = {"out": out, "key": inputs[:KEY_BYTES], "position": inputs[KEY_BYTES:]}
        block = Runner(bench, domain, self.is_assembly).output(self.subject, buffers, *buffers)
        for index, (ours, standards) in enumerate(zip(block, wanted, strict=True)):
            if type(ours) is Unknown:
                cause = domain.first_refused or ours
                raise NotProven(cause.reason, cause.address)
            if type(ours) is not Bits or list(ours.forms) != list(standards.forms):
                raise NotProven(f"byte {index} of the block is not the standard's")

    def failing_input(self, library: Library) -> Inputs | None:
        """Searches the simulator for a block that is wrong."""
        for seed in range(_TRIES):
            inputs = random.Random(seed).randbytes(KEY_BYTES + POSITION_BYTES)
            named = {"key": inputs[:KEY_BYTES], "position": inputs[KEY_BYTES:]}
            try:
                run = library.call(self.subject, Out(BLOCK_BYTES), *map(In, named.values()))
            except SimulationError:
                return named
            if run.outputs[0] != bytes(standard_block(inputs, int.__and__)):
                return named
        return None
