"""These claims tell `prove` when verification may say that a signature is right."""

from dataclasses import dataclass
from functools import partial

import z3

from codegen.emit.scheme import Design
from codegen.interface import Function, Result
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
from codegen.schemes.mldsa.design import MlDsaDesign
from codegen.schemes.mldsa.stand_ins import Readings, Steps
from codegen.schemes.mldsa.steps import MOST_HINTS, step_claims
from codegen.schemes.mldsa.workspace import word_bytes
from rlwe_ref.mldsa.params import TR_BYTES

_LENGTHS = {"msg": 70, "context": 3}  # the message is longer than what is copied at a time
_ASSUMPTIONS = (
    "each kernel, and each step of C that is marked KERNEL, keeps the calling convention and "
    "writes only its output",
    "the sponge computes SHAKE",
    PLACES,
    PROCESSOR,
)
_NOT_COVERED = (
    "that the rows whose high bits are hashed are those of A z - c t1 2^d, which keys and seeds "
    "are refused, a failing callback, and the guards against NULL, ranges and a lack of stack",
    "other lengths than {msg} bytes of message and {context} of context".format(**_LENGTHS),
    f"the loop over a row's hints, past its first {MOST_HINTS} turns",
)


def verdicts_of(design: Design, runs_assembly: bool) -> Reach:
    assert isinstance(design, MlDsaDesign)
    profile = design.profile if runs_assembly else Profile.PORTABLE
    verifiers = [f for f in design.scheme.interface.external if f.name.startswith("verify")]
    claims = [_Verdict(function, design, profile) for function in verifiers]
    steps = step_claims(design.workspace.params, word_bytes(profile))
    return Reach([*claims, *steps], _NOT_COVERED, _ASSUMPTIONS)


@dataclass(frozen=True)
class _Verdict:
    """It follows FIPS 204, Algorithms 3 and 8, but for the arithmetic of lines 5 and 8 to 10."""

    function: Function
    design: MlDsaDesign
    profile: Profile

    @property
    def subject(self) -> str:
        return self.function.name

    @property
    def statement(self) -> str:
        tags = "every reading has the tag of the first, " if self.function.callbacks else ""
        return (
            f"accepts exactly if {tags}all of z is within its bound, the hints are well formed, "
            "and c~ equals H(mu || w1)"
        )

    def check(self, bench: Bench) -> None:
        on_every_path(partial(self._check_path, bench))

    def _check_path(self, bench: Bench, path: Path) -> None:
        machine = self._machine(bench, path)
        steps = Steps(machine, self.design.workspace, self.profile)
        machine.call(bench.program.entry(self.subject), *self._arguments(machine, steps.readings))
        accepts = z3.Not(machine.returns_other_than(Result.OK))
        path.refute("it accepts with a key or a seed that it should refuse", accepts, steps.refuses)
        if not path.example(z3.Not(steps.refuses)):
            return
        steps.require_all_checked()
        is_faulty = z3.Or(steps.complains, steps.readings.differ())
        length = self.design.workspace.params.challenge_bytes
        again = steps.h([*self._mu(machine, steps), *steps.w1], length)
        hashes = Comparison(path, "H(mu || w1)", "c~", again, steps.readings.c_tilde)
        path.refute("it accepts a signature that a check has found wrong", accepts, is_faulty)
        hashes.refute_if_different("it accepts the signature", accepts)
        hashes.refute_if_equal("it refuses the signature", z3.Not(accepts), z3.Not(is_faulty))
        is_other_error = machine.returns_other_than(Result.ERR_AUTH)
        path.refute("it refuses with another error", z3.Not(accepts), is_other_error)

    def _machine(self, bench: Bench, path: Path) -> PathMachine:
        params, args = self.design.workspace.params, self.function.args
        sizes = {"sig": params.signature_bytes, "pk": params.public_key_bytes, **_LENGTHS}
        sizes |= {"mu": params.digest_bytes, "seed": params.sign_seed_bytes}
        given = [arg for arg in args if arg.name in sizes and arg not in self.function.callbacks]
        buffers = {arg.name: path.terms.inputs(sizes[arg.name]) for arg in given}
        in_flash = [arg.name for arg in given if getattr(arg, "in_flash", False)]
        machine = _LongMachine(bench.program, path, buffers, in_flash)
        machine.on_tick = bench.on_tick
        return machine

    def _arguments(self, machine: PathMachine, readings: Readings) -> list[Argument]:
        is_far, lengths = self.subject.endswith("_PF"), {"len": "msg", "context_len": "context"}
        arguments: list[Argument] = []
        for name in (arg.name for arg in self.function.args):
            if name not in machine.buffers and name not in lengths:
                arguments += readings.callback()
            elif is_far and not name.startswith("context"):
                number = _LENGTHS["msg"] if name == "len" else machine.start_of(name)
                arguments.append(list(number.to_bytes(4, "little")))
            else:
                arguments.append(_LENGTHS[lengths[name]] if name in lengths else Address(name, 0))
        return arguments

    def _mu(self, machine: PathMachine, steps: Steps) -> list[Value]:
        given = machine.buffers
        if "mu" in given:
            return given["mu"]
        tr, context = steps.h(given["pk"], TR_BYTES), given["context"]
        digest_bytes = self.design.workspace.params.digest_bytes
        return steps.h([*tr, 0, len(context), *context, *given["msg"]], digest_bytes)


class _LongMachine(PathMachine):
    """The verifiers in 2 KiB read z dozens of times."""

    @property
    def most_instructions(self) -> int:
        return 10 * super().most_instructions
