"""Builds a folder as it is on disk, and runs the proofs on what was linked."""

from collections.abc import Callable, Iterable, Iterator

from codegen.chips.devices import device_named
from codegen.emit.generated import Generated
from codegen.errors import GeneratorError
from codegen.prove.arithmetic.claims import prove_arithmetic
from codegen.prove.contract import Proofs, Provable
from codegen.prove.findings import Finding, Part, Progress, Proof
from codegen.prove.program import Program
from codegen.prove.secrets import prove_secrets
from codegen.prove.stack import prove_stack
from codegen.sim import Library, build_library
from codegen.sim.compiler import Compiler
from codegen.verify.contract import Verification

_PROVERS: dict[Part, Callable[[Provable, Program, Proof], None]] = {
    Part.SECRETS: prove_secrets,
    Part.STACK: prove_stack,
    Part.ARITHMETIC: prove_arithmetic,
}
_SOURCE_LINES = "-gdwarf-2"  # it changes no code


def prove(
    library: Provable,
    parts: Iterable[Part] = tuple(_PROVERS),
    *,
    progress: Progress = lambda *_: None,
    on_finding: Callable[[Part, Finding], None] = lambda *_: None,
) -> Iterator[Proof]:
    """Gives each part's proof as it is done."""
    program = program_of(library)
    for part in parts:
        proof = Proof(part, on_finding, progress)
        _PROVERS[part](library, program, proof)
        yield proof


def build_provable(
    folder: Generated, verification: Verification, proofs: Proofs, mcu: str, compiler: Compiler
) -> Provable:
    """Builds with all the RAM that can be addressed: whether a set fits is for `verify` to say."""
    if not device_named(mcu).runs_avr_code:
        raise GeneratorError(f"the proofs read AVR code, not that of {mcu}; give --mcu an AVR")
    library = build_library(
        folder, mcu, compiler=compiler, flags=[_SOURCE_LINES], unlimited_ram=True
    )
    library.check_whole()
    return Provable(library.target, model=verification, proofs=proofs)


def program_of(library: Library) -> Program:
    target = library.target
    return Program(target.image, target.device, target.manifest.prefix)
