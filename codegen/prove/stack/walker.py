"""Walks each function once, with no more of its caller's constants than it needs."""

from dataclasses import replace

from codegen.emit.manifest import Manifest
from codegen.interface import Function
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.stack.depths import ROOM_CHECK, WIPE, Context, Depths, Imprecise
from codegen.prove.stack.walk import Walk
from codegen.sim.harness import harness_symbol


class Walker:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.guards = {s.address: name for name in (ROOM_CHECK, WIPE) for s in program.named(name)}
        self._done: dict[Context, Depths | NotProven | None] = {}

    def depths(self, entry: int, constants: dict[int, int]) -> Depths:
        """Walks a function. Constant registers, r1 apart, count only if it fails without them."""
        zero = tuple(item for item in constants.items() if item[0] == 1)
        every = tuple(constants.items())
        for context in (Context(entry, zero), Context(entry, every), Context(entry, zero, True)):
            try:
                return self._walked(context)
            except Imprecise as failure:
                reason = failure
        raise reason

    def depths_of(self, function: Function, manifest: Manifest) -> Depths:
        # Unless the compiler has kept an inline function apart, it is inside the harness's.
        names = f"{manifest.prefix}_{function.name}", harness_symbol(manifest, function.name)
        symbols = self.program.image.symbols
        found = self.depths(next(symbols[n].address for n in names if n in symbols), {1: 0})
        for name in function.own_callbacks:  # any indirect call may be to one of these
            if not (copies := self.program.named(name)):
                raise NotProven(f"its callback {name} is not in the program")
            for own in (self.depths(copy.address, {1: 0}) for copy in copies):
                if (used := found.callback_depth + own.used) > found.used:
                    found = replace(found, used=used, used_at=own.used_at)
        return found

    def _walked(self, context: Context) -> Depths:
        if context not in self._done:
            self._done[context] = None
            try:
                self._done[context] = Walk(self).run(context)
            except NotProven as failure:
                self._done[context] = failure
        if not isinstance(outcome := self._done[context], Depths):
            raise outcome or NotProven("it calls itself, so its depth has no bound", context.entry)
        return outcome
