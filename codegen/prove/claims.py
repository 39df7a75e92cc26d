"""Checks the claims that a scheme lists about its functions, each on its own."""

from collections.abc import Mapping

from codegen.prove.arithmetic.bench import Bench, Claim
from codegen.prove.contract import Provable, Reach
from codegen.prove.findings import Finding, NotCovered, NotProven, Proof, ProofPart
from codegen.prove.program import Program


def reaches_of(library: Provable) -> Mapping[ProofPart, Reach]:
    """Asks the scheme for its claims about the code that this device runs."""
    target = library.target
    return library.proofs.reaches(target.objects.folder.design, target.runs_assembly)


def prove_claim(claim: Claim, library: Provable, program: Program, proof: Proof) -> None:
    flags = library.target.objects.toolchain.user_flags
    is_optimised_whole = any(flag.startswith("-flto") for flag in flags)
    if is_optimised_whole and library.symbol(claim.subject) not in program.image.symbols:
        proof.not_covered.append(f"{claim.subject}, which -flto has merged into its callers")
        return
    try:
        claim.check(Bench(program, library, lambda: proof.progress(claim.subject, 0, 1)))
    except NotCovered as what:
        proof.not_covered.append(str(what))
    except NotProven as reason:
        proof.add(program.failure(claim.subject, reason))
    else:
        proof.add(Finding(claim.subject, True, claim.statement))
