"""Builds a folder as it is on disk, and runs the proofs on what was linked."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import islice

from codegen.chips.devices import device_named
from codegen.emit.generated import Generated
from codegen.errors import GeneratorError
from codegen.prove.claims import prove_claim, reaches_of
from codegen.prove.contract import Proofs, Provable, Reach
from codegen.prove.findings import Finding, Progress, Proof, ProofPart, unreported
from codegen.prove.program import Program
from codegen.prove.secrets import prove_secrets
from codegen.prove.stack import prove_stack
from codegen.prove.units import Unit, outcomes
from codegen.sim import Library, build_library
from codegen.sim.compiler import Compiler
from codegen.verify.contract import Verification

# These parts cover every public function. Each is one unit, since its calls share their work.
_WHOLE_PARTS = {ProofPart.SECRETS: prove_secrets, ProofPart.STACK: prove_stack}
_SOURCE_LINES = "-gdwarf-2"  # it changes no code


def prove(
    library: Provable,
    parts: Collection[ProofPart] = (),
    functions: Collection[str] = (),
    *,
    workers: int = 1,
    progress: Progress = unreported,
    on_finding: Callable[[ProofPart, Finding], None] = lambda *_: None,
) -> Iterator[Proof]:
    """Gives each part's proof as it is done.

    Without `parts` it runs all that the scheme has. With `functions` it proves only those, and
    leaves out the parts that say nothing of them.
    """
    reaches = reaches_of(library)
    subjects = _subjects(library, reaches, parts)
    if functions:
        subjects = _chosen(subjects, functions, library.target.manifest.prefix)
    units = list(_units(library, reaches, subjects))
    with closing(outcomes(units, workers, progress)) as done:
        for part in subjects:
            proof = Proof(part)
            for outcome in islice(done, sum(unit.part is part for unit in units)):
                proof.extend(outcome)
                for finding in outcome.findings:
                    on_finding(part, finding)
            if reach := reaches.get(part):
                proof.assumptions += reach.assumptions
                proof.not_covered += reach.not_covered
            if functions:
                proof.not_covered.append(f"every function but {', '.join(subjects[part])}")
            yield proof


def _subjects(
    library: Provable, reaches: Mapping[ProofPart, Reach], parts: Collection[ProofPart]
) -> dict[ProofPart, list[str]]:
    """Lists the functions that each of the parts proves."""
    public = [function.name for function in library.interface.functions]
    offered = dict.fromkeys(_WHOLE_PARTS, public)
    offered |= {part: [claim.subject for claim in reach.claims] for part, reach in reaches.items()}
    if absent := [part.value for part in parts if part not in offered]:
        choices = ", ".join(part.value for part in offered)
        raise GeneratorError(f"this scheme has no proof of {absent[0]}; choose from {choices}")
    return {part: offered[part] for part in parts or offered}


def _chosen(
    subjects: Mapping[ProofPart, list[str]], functions: Collection[str], prefix: str
) -> dict[ProofPart, list[str]]:
    """Picks the functions that were named, with their prefix or without."""
    known = {name for names in subjects.values() for name in names}
    wanted = [name if name in known else name.removeprefix(f"{prefix}_") for name in functions]
    for typed, name in zip(functions, wanted, strict=True):
        if name not in known:
            parts = " or ".join(part.value for part in subjects)
            advice = f"choose from {', '.join(sorted(known))}" if known else "use `verify`"
            raise GeneratorError(f"no proof of {parts} covers a function {typed!r}; {advice}")
    kept = {part: [name for name in names if name in wanted] for part, names in subjects.items()}
    return {part: names for part, names in kept.items() if names}


def _units(
    library: Provable, reaches: Mapping[ProofPart, Reach], subjects: Mapping[ProofPart, list[str]]
) -> Iterator[Unit]:
    program = program_of(library)
    for part, names in subjects.items():
        if part in _WHOLE_PARTS:
            yield Unit(part, part.value, partial(_WHOLE_PARTS[part], library, program, only=names))
            continue
        for claim in reaches[part].claims:
            if claim.subject in names:
                yield Unit(part, claim.subject, partial(prove_claim, claim, library, program))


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
