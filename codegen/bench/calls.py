"""The calls that are measured: their fixed inputs, and what the model says they must return."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count

from codegen.sim import Library, Run, SimulationError
from rlwe_ref import NttPoly, Params, Poly, decrypt, encrypt_derand, keypair_derand
from rlwe_ref.packing import unpack
from rlwe_ref.sampling import sample
from rlwe_ref.scheme import is_blank
from rlwe_ref.streams import Stream


@dataclass(frozen=True)
class Case:
    """The inputs for seed number `index`. The model works out only what is asked for."""

    params: Params
    index: int

    @property
    def key_seed(self) -> bytes:
        return self._seed_and_keys[0]

    @cached_property
    def seed(self) -> bytes:
        return self._bytes("encrypt", self.params.seed_bytes)

    @cached_property
    def message(self) -> bytes:
        return self._bytes("message", self.params.message_bytes)

    @property
    def keys(self) -> tuple[bytes, bytes]:
        return self._seed_and_keys[1]

    @cached_property
    def ciphertext(self) -> bytes:
        return encrypt_derand(self.params, self.message, self.keys[0], self.seed)

    @cached_property
    def decrypted(self) -> bytes:
        """Not always the message: some sets fail to decrypt now and then."""
        return decrypt(self.params, self.ciphertext, self.keys[1])

    @cached_property
    def noise(self) -> Poly:
        return sample(self.params, self.seed, Stream.E1)

    @cached_property
    def poly(self) -> Poly:
        return Poly(self.params, unpack(self._bytes("poly", 2 * self.params.n), 16))

    @cached_property
    def transformed(self) -> NttPoly:
        return self.poly.ntt()

    @cached_property
    def _seed_and_keys(self) -> tuple[bytes, tuple[bytes, bytes]]:
        """In a tiny ring all the noise can be zero, and encryption refuses so blank a key."""
        seeds = (self._bytes("keypair" + "+" * tries, self.params.seed_bytes) for tries in count())
        drawn = ((seed, keypair_derand(self.params, seed)) for seed in seeds)
        return next((seed, keys) for seed, keys in drawn if not is_blank(keys[0]))

    def _bytes(self, purpose: str, size: int) -> bytes:
        return hashlib.shake_128(f"{purpose} {self.index}".encode()).digest(size)


@cache
def case_of(params: Params, index: int) -> Case:
    return Case(params, index)


def calls_of(params: Params) -> tuple[str, ...]:
    return tuple(_SCHEME) if params.is_binary else (*_KERNELS, *_SCHEME)


def c_name(call: str) -> str:
    """The function behind a call, without the prefix."""
    return call.replace("keypair", "keypair_derand").replace("encrypt", "encrypt_derand")


def checked_run(library: Library, call: str, case: Case) -> Run:
    """Raises SimulationError unless the result is the model's."""
    if call in _KERNELS:
        (coefficients, run), expected = _KERNELS[call](library, case)
        agrees = coefficients == list(expected)
    else:
        run, outputs = _SCHEME[call](library, case)
        agrees = (run.result, run.outputs) == (0, outputs)
    if not agrees:
        raise SimulationError(
            f"{library.symbol(c_name(call))} differs from the model on seed {case.index}; "
            "generate the folder and run `rlwe-avr verify` on it"
        )
    return run


def _encrypt(library: Library, case: Case, in_flash: bool = False) -> tuple[Run, tuple[bytes]]:
    run = library.encrypt_derand(case.message, case.keys[0], case.seed, in_flash=in_flash)
    return run, (case.ciphertext,)


def _decrypt(library: Library, case: Case, in_flash: bool = False) -> tuple[Run, tuple[bytes]]:
    return library.decrypt(case.ciphertext, case.keys[1], in_flash=in_flash), (case.decrypted,)


def _pointwise(library: Library, case: Case) -> tuple[tuple[list[int], Run], NttPoly]:
    other = NttPoly(case.params, case.poly)
    return library.pointwise(case.transformed, other), case.transformed * other


_KERNELS: dict[str, Callable[[Library, Case], tuple[tuple[list[int], Run], Poly | NttPoly]]] = {
    "ntt": lambda library, case: (library.ntt(case.poly), case.transformed),
    "intt": lambda library, case: (library.intt(case.transformed), case.poly),
    "pointwise": _pointwise,
    "sample": lambda library, case: (library.sample(case.seed, Stream.E1), case.noise),
}
_SCHEME: dict[str, Callable[[Library, Case], tuple[Run, tuple[bytes, ...]]]] = {
    "keypair": lambda library, case: (library.keypair_derand(case.key_seed), case.keys),
    "encrypt": _encrypt,
    "encrypt_P": lambda library, case: _encrypt(library, case, in_flash=True),
    "decrypt": _decrypt,
    "decrypt_P": lambda library, case: _decrypt(library, case, in_flash=True),
}
