"""These claims tell `prove` what decapsulation and the check of a secret key must decide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import z3

from codegen.emit.scheme import Design
from codegen.interface import Result
from codegen.kernels import keccak
from codegen.profiles import Profile
from codegen.prove.arithmetic.bench import Bench
from codegen.prove.contract import Reach
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.machine import Argument
from codegen.prove.symbolic.placed import PLACES
from codegen.prove.symbolic.semantics import PROCESSOR
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.comparisons import Comparison
from codegen.prove.verdicts.paths import Path, PathMachine, on_every_path
from codegen.schemes.mlkem.callbacks import IO, reader
from codegen.schemes.mlkem.design import MlKemDesign
from codegen.schemes.mlkem.messages.verdicts import LENGTHS, message_claims
from codegen.schemes.mlkem.stand_ins import HASH_BYTES, Kernels
from codegen.schemes.mlkem.unprepared_verdicts import unprepared_claims
from rlwe_ref.mlkem import KemParams

_ASSUMPTIONS = (
    "each kernel, and each step of C that is marked KERNEL, keeps the calling convention and "
    "writes only its output",
    "the sponge computes SHA-3 and SHAKE, and nobody finds a collision of J",
    PLACES,
    PROCESSOR,
)
_NOT_COVERED = (
    "that decapsulation decrypts and encrypts again as the standard does, which keys are "
    "malformed, a failing callback, and the guards against NULL, overlap and a lack of stack"
)
_OTHER_LENGTHS = f"seal and open for other lengths of message and aad than {LENGTHS}"


@dataclass(frozen=True)
class _KeyedClaim(ABC):
    """It is about a function whose last argument is a secret key."""

    subject: str
    params: KemParams
    sponge_bytes: int
    key_bytes: int
    in_flash: bool

    @property
    @abstractmethod
    def statement(self) -> str: ...

    def check(self, bench: Bench) -> None:
        on_every_path(partial(self._check_path, bench))

    @abstractmethod
    def _check_path(self, bench: Bench, path: Path) -> None: ...

    def _prepared(self, bench: Bench, path: Path, others: Mapping[str, int]) -> Kernels:
        sizes = {**others, "sk": self.key_bytes}
        buffers = {name: path.terms.inputs(size) for name, size in sizes.items()}
        machine = PathMachine(bench.program, path, buffers, ("sk",) * self.in_flash)
        machine.on_tick = bench.on_tick
        return Kernels(machine, self.params, self.sponge_bytes, self._parts(machine)[0])

    def _call(self, machine: PathMachine, *others: Argument) -> None:
        machine.call(machine.program.entry(self.subject), *others, Address("sk", 0))

    def _parts(self, machine: PathMachine) -> tuple[list[Value], list[Value], list[Value]]:
        """Gives the public key, its hash and z."""
        start = self.params.k * self.params.poly_bytes
        rest = machine.buffers["sk"][start : self.params.secret_key_bytes]
        return rest[: -2 * HASH_BYTES], rest[-2 * HASH_BYTES : -HASH_BYTES], rest[-HASH_BYTES:]


class _HashCheck(_KeyedClaim):
    statement = "accepts a well-formed key exactly if it holds H(pk)"

    def _check_path(self, bench: Bench, path: Path) -> None:
        kernels = self._prepared(bench, path, {})
        machine = kernels.machine
        pk, stored, _ = self._parts(machine)
        self._call(machine)
        hashes = Comparison(path, "H(pk)", "the stored hash", kernels.h(pk), stored)
        accepts = z3.Not(machine.returns_other_than(Result.OK))
        hashes.refute_if_different("it accepts the key", accepts)
        hashes.refute_if_equal("it refuses the key", z3.Not(accepts), z3.Not(kernels.is_malformed))
        path.refute("it accepts a malformed key", accepts, kernels.is_malformed)
        is_other_error = machine.returns_other_than(Result.ERR_KEY)
        path.refute("it refuses a key with another error", z3.Not(accepts), is_other_error)


class _Decapsulation(_KeyedClaim):
    """It follows FIPS 203, Algorithm 18, from line 6 on."""

    statement = "ss is K' if the ciphertext equals its re-encryption, and otherwise J(z || c)"

    def _check_path(self, bench: Bench, path: Path) -> None:
        params = self.params
        sizes = {"ss": params.shared_secret_bytes, "ct": params.ciphertext_bytes}
        kernels = self._prepared(bench, path, sizes)
        machine = kernels.machine
        (_, stored, z), ct = self._parts(machine), list(machine.buffers["ct"])
        self._decapsulate(machine)
        fails, is_malformed = machine.returns_other_than(Result.OK), kernels.is_malformed
        path.refute("it refuses a well-formed key", fails, z3.Not(is_malformed))
        path.refute("it takes a malformed key", z3.Not(fails), is_malformed)
        if not path.example(z3.Not(fails)):
            return
        message, again = kernels.message_and_ciphertext()
        honest, rejection = kernels.g([*message, *stored])[:HASH_BYTES], kernels.j([*z, *ct])
        compared, ss = self._comparison(kernels, z, ct, again), machine.buffers["ss"]
        compared.refute_if_equal("ss is not K'", z3.Not(fails), path.differ(ss, honest))
        compared.refute_if_different(
            "ss is not J(z || c)", z3.Not(fails), path.differ(ss, rejection)
        )

    def _decapsulate(self, machine: PathMachine) -> None:
        self._call(machine, Address("ss", 0), Address("ct", 0))

    def _comparison(
        self, kernels: Kernels, z: Sequence[Value], ct: Sequence[Value], again: Sequence[Value]
    ) -> Comparison:
        return Comparison(kernels.machine.path, "c'", "c", again, ct)


class _StreamedDecapsulation(_Decapsulation):
    statement = "ss is K' if J(z || c) equals J of the re-encryption, and otherwise J(z || c)"

    def _decapsulate(self, machine: PathMachine) -> None:
        self._call(machine, Address("ss", 0), reader(machine, "ct"), IO)

    def _comparison(
        self, kernels: Kernels, z: Sequence[Value], ct: Sequence[Value], again: Sequence[Value]
    ) -> Comparison:
        ours, theirs = kernels.j([*z, *again]), kernels.j([*z, *ct])
        return Comparison(kernels.machine.path, "J(z || c')", "J(z || c)", ours, theirs)


def verdicts_of(design: Design, runs_assembly: bool) -> Reach:
    assert isinstance(design, MlKemDesign)
    profile = design.profile if runs_assembly else Profile.PORTABLE
    sponge_bytes = keccak.state_bytes(profile)
    keyed = [*_key_claims(design.params, sponge_bytes), *unprepared_claims(design, sponge_bytes)]
    if not design.messages:
        return Reach(keyed, [_NOT_COVERED], _ASSUMPTIONS)
    messages = message_claims(design.messages.poly1305.size(profile))
    return Reach([*keyed, *messages], [_NOT_COVERED, _OTHER_LENGTHS], _ASSUMPTIONS)


def _key_claims(params: KemParams, sponge_bytes: int) -> list[_KeyedClaim]:
    whole, prepared = params.secret_key_bytes, params.prepared_secret_key_bytes
    return [
        _Decapsulation("decaps", params, sponge_bytes, whole, in_flash=False),
        _Decapsulation("decaps_P", params, sponge_bytes, whole, in_flash=True),
        _StreamedDecapsulation("decaps_stream_P", params, sponge_bytes, prepared, in_flash=True),
        _HashCheck("check_secret_key", params, sponge_bytes, whole, in_flash=False),
        _HashCheck("check_secret_key_P", params, sponge_bytes, whole, in_flash=True),
    ]
