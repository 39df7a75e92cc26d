"""These claims tell `prove` what the calls with no prepared key must decide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial

import z3

from codegen.interface import Result
from codegen.prove.arithmetic.bench import Bench, Claim
from codegen.prove.findings import NotProven
from codegen.prove.symbolic.addresses import Address
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.comparisons import Comparison
from codegen.prove.verdicts.paths import Path, PathMachine, on_every_path
from codegen.schemes.mlkem.callbacks import IO, reader, writer
from codegen.schemes.mlkem.design import MlKemDesign
from codegen.schemes.mlkem.stand_ins import HASH_BYTES, PackedKernels


@dataclass(frozen=True)
class _Claim(ABC):
    subject: str
    design: MlKemDesign
    sponge_bytes: int

    def check(self, bench: Bench) -> None:
        on_every_path(partial(self._check_path, bench))

    @abstractmethod
    def _check_path(self, bench: Bench, path: Path) -> None: ...

    def _prepared(self, bench: Bench, path: Path, **sizes: int) -> PackedKernels:
        buffers = {name: path.terms.inputs(size) for name, size in sizes.items()}
        machine = PathMachine(bench.program, path, buffers)
        machine.on_tick = bench.on_tick
        return PackedKernels(machine, self.design, self.sponge_bytes)


class _Encapsulation(_Claim):
    statement = (
        "v leaves exactly if the key that was read is well formed and has the summary's hash"
    )

    def _check_path(self, bench: Bench, path: Path) -> None:
        params, sent = self.design.params, list[Value]()
        sizes = {"ss": HASH_BYTES, "summary": 2 * HASH_BYTES, "seed": params.encaps_seed_bytes}
        kernels = self._prepared(bench, path, t=params.k * params.poly_bytes, **sizes)
        machine = kernels.machine
        t, summary, m = (list(machine.buffers[name]) for name in ("t", "summary", "seed"))
        callbacks = writer(machine, sent), reader(machine, "t"), IO
        buffers = (Address(name, 0) for name in sizes)
        machine.call(machine.program.entry(self.subject), *callbacks, *buffers)

        rho, stated = summary[:HASH_BYTES], summary[HASH_BYTES:]
        hashes = Comparison(path, "H(pk)", "the summary's hash", kernels.h([*t, *rho]), stated)
        if len(sent) <= params.k * params.n * params.du // 8:
            hashes.refute_if_equal("it keeps v back", z3.Not(kernels.is_malformed))
            path.refute("it keeps v back in silence", machine.returns_other_than(Result.ERR_KEY))
            ss = machine.buffers["ss"]
            path.refute("ss is not zeroed", path.differ(ss, bytes(len(ss))))
            return
        hashes.refute_if_different("v leaves")
        path.refute("v leaves under a malformed key", kernels.is_malformed)
        if kernels.range_checked != t:
            raise NotProven("v leaves although a part of the key was not checked")
        path.refute("v leaves, and yet it fails", machine.returns_other_than(Result.OK))
        honest = kernels.g([*m, *stated])[:HASH_BYTES]
        path.refute("ss is not K", path.differ(machine.buffers["ss"], honest))


class _Decapsulation(_Claim):
    statement = (
        "unless the seed is blank, ss is K' if J(z || c) equals J of the re-encryption, and "
        "otherwise J(z || c)"
    )

    def _check_path(self, bench: Bench, path: Path) -> None:
        params = self.design.params
        sizes = {"ct": params.ciphertext_bytes, "seed": params.keypair_seed_bytes}
        kernels = self._prepared(bench, path, ss=HASH_BYTES, **sizes)
        machine = kernels.machine
        ct, seed = (list(machine.buffers[name]) for name in sizes)
        arguments = Address("ss", 0), reader(machine, "ct"), IO, Address("seed", 0)
        machine.call(machine.program.entry(self.subject), *arguments)

        fails, varies = machine.returns_other_than(Result.OK), path.differ(seed[1:], seed[:-1])
        path.refute("it refuses a seed that is not blank", fails, varies)
        path.refute("it takes a blank seed", z3.Not(fails), z3.Not(varies))
        if not path.example(z3.Not(fails)):
            return
        d, z, ss = seed[:HASH_BYTES], seed[HASH_BYTES:], machine.buffers["ss"]
        message, again = kernels.message_and_ciphertext()
        honest = kernels.g([*message, *kernels.h(kernels.public_key(d))])[:HASH_BYTES]
        ours, rejection = kernels.j([*z, *again]), kernels.j([*z, *ct])
        hashes = Comparison(path, "J(z || c')", "J(z || c)", ours, rejection)
        hashes.refute_if_equal("ss is not K'", path.differ(ss, honest))
        hashes.refute_if_different("ss is not J(z || c)", path.differ(ss, rejection))


def unprepared_claims(design: MlKemDesign, sponge_bytes: int) -> list[Claim]:
    return [
        _Encapsulation("encaps_stream_derand", design, sponge_bytes),
        _Decapsulation("decaps_stream", design, sponge_bytes),
    ]
