"""Bounds each call's stack from the linked program, and checks what relies on that bound."""

from collections.abc import Container

from codegen.interface import Function
from codegen.prove.findings import Finding, NotProven, Proof
from codegen.prove.program import Program
from codegen.prove.stack.walker import Walker
from codegen.sim import Library

_ASSUMPTIONS = (
    "stores through pointers leave return addresses and saved registers alone",
    "in a function that takes a callback, each indirect call is to that callback, or to one "
    "that the table of functions names as its own",
)
_NOT_COVERED = (
    "the frames of interrupt handlers, of callbacks and of your rlwe_randombytes",
    "the frame of an inline function where your own code is compiled around it",
)


def prove_stack(
    library: Library, program: Program, proof: Proof, only: Container[str] | None = None
) -> None:
    walker = Walker(program)
    functions = [f for f in library.interface.functions if only is None or f.name in only]
    for done, function in enumerate(functions):
        proof.progress(function.name, done, len(functions))
        try:
            proof.add(Finding(function.name, True, _bounded(function, library, walker)))
        except NotProven as reason:
            proof.add(program.failure(function.name, reason))
    proof.assumptions += _ASSUMPTIONS
    proof.not_covered += _NOT_COVERED


def _bounded(function: Function, library: Library, walker: Walker) -> str:
    """Depths count the return address, as the header's bounds do."""
    program = walker.program
    depths = walker.depths_of(function, library.target.manifest)
    if depths.indirect_call and not (function.callbacks or function.hooks):
        raise NotProven("it makes an indirect call that cannot be followed", depths.indirect_call)
    own = program.device.return_address_bytes
    used, deepest = own + depths.used, own + depths.deepest
    bound, macro = library.constant(function.stack.name), function.stack.name
    limits = [(deepest, bound, f"{macro} is {bound:,}")]
    # The header's own check and frame come first in an inline function, whose callee is proven.
    if depths.checked and not function.draws:
        checked = own + min(depths.checked)
        limits.append((deepest, checked, f"it checks for {checked:,}"))
    if depths.wiped and not function.draws:
        wiped = own + min(depths.wiped)
        limits.append((used, wiped, f"it wipes {wiped:,}"))
    for needed, limit, text in limits:
        if needed > limit:
            raise NotProven(f"it may take {needed:,} bytes, but {text}", depths.used_at or None)
    return f"at most {deepest:,} bytes; " + ", ".join(text for *_, text in limits)
