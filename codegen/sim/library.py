"""The C interface of a generated folder, as typed Python."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from codegen.sim.target import PLAIN, Argument, Byte, Conditions, Flash, In, InOut, Out, Run, Target

OK, ERR_RANDOM, ERR_KEY, ERR_CIPHERTEXT = 0, -1, -2, -3


@dataclass(frozen=True)
class Library:
    """The scheme's functions give a `Run`, and the kernels give coefficients and a `Run`."""

    target: Target
    conditions: Conditions = PLAIN
    _constants: dict[str, int] = field(default_factory=dict, repr=False, compare=False)

    def under(self, conditions: Conditions) -> "Library":
        """The same code, with every call made under other conditions."""
        return replace(self, conditions=conditions)

    def symbol(self, name: str) -> str:
        return f"{self.target.manifest.prefix}_{name}"

    def call(self, name: str, *arguments: Argument) -> Run:
        """Any global function, public or internal, named without the prefix."""
        return self.target.call(self.symbol(name), *arguments, conditions=self.conditions)

    def flash_bytes(self, *names: str) -> int:
        """What the named functions add to an empty program."""
        return self.target.flash_bytes(map(self.symbol, names))

    def constant(self, name: str) -> int:
        """One of the header's sizes, such as stack_bytes: see harness.c."""
        if name not in self._constants:
            self._constants[name] = self.target.call(f"harness_{name}").result & 0xFFFF
        return self._constants[name]

    def keypair_derand(self, seed: bytes) -> Run:
        params = self.target.manifest.params
        keys = Out(params.public_key_bytes), Out(params.secret_key_bytes)
        return self.call("keypair_derand", *keys, In(seed))

    def encrypt_derand(self, msg: bytes, pk: bytes, seed: bytes, *, in_flash: bool = False) -> Run:
        ct = Out(self.target.manifest.params.ciphertext_bytes)
        name, key = _key_variant("encrypt_derand", pk, in_flash)
        return self.call(name, ct, In(msg), key, In(seed))

    def decrypt(self, ct: bytes, sk: bytes, *, in_flash: bool = False) -> Run:
        name, key = _key_variant("decrypt", sk, in_flash)
        return self.call(name, Out(self.target.manifest.params.message_bytes), In(ct), key)

    def keypair(self, seed: bytes, status: int = 0) -> Run:
        """The inline function, with an rlwe_randombytes that gives `seed` and returns `status`."""
        params = self.target.manifest.params
        arguments = Out(params.public_key_bytes), Out(params.secret_key_bytes), In(seed), status
        return self.target.call("harness_keypair", *arguments, conditions=self.conditions)

    def encrypt(
        self, msg: bytes, pk: bytes, seed: bytes, status: int = 0, *, in_flash: bool = False
    ) -> Run:
        """The inline function, with rlwe_randombytes as in `keypair`."""
        symbol, key = _key_variant("harness_encrypt", pk, in_flash)
        arguments = Out(self.target.manifest.params.ciphertext_bytes), In(msg), key, In(seed)
        return self.target.call(symbol, *arguments, status, conditions=self.conditions)

    @property
    def poly_bytes(self) -> int:
        return self.constant("poly_bytes")

    def poly(self, values: Iterable[int]) -> bytes:
        """A polynomial in the profile's own layout, by poly_set."""
        words = struct.pack(f"<{self.target.manifest.params.n}H", *values)
        arguments = Out(self.poly_bytes), In(words)
        return self.target.call("harness_poly_set", *arguments, conditions=self._aside).outputs[0]

    def coefficients(self, poly: bytes) -> list[int]:
        """Its values, by poly_get."""
        n = self.target.manifest.params.n
        run = self.target.call("harness_poly_get", Out(2 * n), In(poly), conditions=self._aside)
        return list(struct.unpack(f"<{n}H", run.outputs[0]))

    def ntt(self, values: Iterable[int]) -> tuple[list[int], Run]:
        return self._kernel("ntt", InOut(self.poly(values)))

    def intt(self, values: Iterable[int]) -> tuple[list[int], Run]:
        return self._kernel("intt", InOut(self.poly(values)))

    def pointwise(
        self, a: Iterable[int], b: Iterable[int], into: str = "r"
    ) -> tuple[list[int], Run]:
        """`into` is where the product goes: "r", "a", "b", or "ab" when a is also passed as b."""
        left = (InOut if "a" in into else In)(self.poly(a))
        right = left if into == "ab" else (InOut if into == "b" else In)(self.poly(b))
        product = Out(self.poly_bytes) if into == "r" else right if into == "b" else left
        return self._kernel("pointwise", product, left, right)

    def sample(self, seed: bytes, stream: int) -> tuple[list[int], Run]:
        return self._kernel("sample", Out(self.poly_bytes), In(seed), Byte(stream))

    @property
    def _aside(self) -> Conditions:
        return Conditions(self.conditions.junk, self.conditions.interrupts)

    def _kernel(self, name: str, *arguments: Argument) -> tuple[list[int], Run]:
        run = self.call(name, *arguments)
        return self.coefficients(run.outputs[0]), run


def _key_variant(name: str, key: bytes, in_flash: bool) -> tuple[str, In | Flash]:
    return (f"{name}_P", Flash(key)) if in_flash else (name, In(key))
