"""Proves that the linked kernels equal the model, for every input within their contracts."""

from codegen.prove.arithmetic.bench import Bench
from codegen.prove.contract import Provable
from codegen.prove.findings import Finding, NotProven, Proof
from codegen.prove.program import Program

_ASSUMPTIONS = (
    "each caller keeps a kernel's inputs in the ranges stated",
    "tables in flash lie where this link put them; buffers and the stack may lie anywhere",
    "the processor follows the instruction set manual, and interrupt handlers restore its state",
)


def prove_arithmetic(library: Provable, program: Program, proof: Proof) -> None:
    design = library.target.objects.folder.design
    runs_assembly = bool(design.assembly) and program.device.has_multiplier
    claims, not_covered = library.proofs.arithmetic(design, runs_assembly)
    is_optimised_whole = any(
        flag.startswith("-flto") for flag in library.target.objects.toolchain.user_flags
    )
    for done, claim in enumerate(claims):
        if is_optimised_whole and library.symbol(claim.subject) not in program.image.symbols:
            proof.not_covered.append(f"{claim.subject}, which -flto has merged into its callers")
            continue

        def tick(subject: str = claim.subject, done: int = done) -> None:
            proof.progress(subject, done, len(claims))

        try:
            claim.check(Bench(program, library, tick))
        except NotProven as reason:
            proof.add(program.failure(claim.subject, reason))
        else:
            proof.add(Finding(claim.subject, True, claim.statement))
    proof.assumptions += _ASSUMPTIONS if claims else ()
    proof.not_covered += not_covered
