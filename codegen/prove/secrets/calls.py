"""One call with its secrets marked, and what must hold when it returns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from codegen.chips.instructions import FLAGS
from codegen.interface import Access, Buffer, Callback, Function, Number, Result, Secrecy
from codegen.prove.contract import Proofs
from codegen.prove.secrets.follower import Follower, Leak
from codegen.prove.secrets.marks import Mark
from codegen.sim import Conditions, Library, Run, SimulationError
from codegen.sim.arguments import Code, Flash, Memory, size_of
from codegen.sim.avr import AvrTarget, Prepared
from codegen.sim.binding import STATUS, Bound
from codegen.sim.harness import CHANNEL
from codegen.verify.cases import Case
from codegen.verify.outcomes import conditions_of, invoked_with

_RESULT_REGISTERS = {"uint8_t": (24,), "uint32_t": (22, 23, 24, 25)}  # else r25:r24


@dataclass
class MarkedCall:
    library: Library
    follower: Follower
    proofs: Proofs
    case: Case
    secrets: list[str] = field(default_factory=list)  # in the order of their bits in a mark
    published: set[str] = field(default_factory=set)  # public outputs that depend on a secret

    def __post_init__(self) -> None:
        scheme = self.library.scheme
        self.function: Function = scheme.interface[self.case.function]
        inputs = invoked_with(scheme, self.case)
        self._bound: Bound = self.library.bind(self.case.function, inputs, self.case.same(scheme))
        self._conditions: Conditions = conditions_of(scheme, self.case)
        self._laid_out: Prepared

    def run(self, number: int, turns: Sequence[int] = ()) -> Leak | None:
        """Makes the call. After a turn its state may be impossible, so only a breach counts."""

        def attach(prepared: Prepared) -> None:
            self._laid_out = prepared
            self.follower.begin(prepared.request, number, turns)
            self._mark_inputs()

        target, bound = self.library.target, self._bound
        assert isinstance(target, AvrTarget)
        try:
            run = target.call(
                bound.symbol, *bound.arguments, conditions=self._conditions, before=attach
            )
        except SimulationError as error:
            if self.follower.breach or turns:
                return self.follower.breach
            return Leak(f"it could not be followed: {error}", self.follower.state.pc, 0)
        return None if turns else next(self._left_behind(run, target), None)

    def names(self, secrets: int) -> tuple[str, ...]:
        return tuple(name for bit, name in enumerate(self.secrets) if secrets >> bit & 1)

    def name_of(self, mark: Mark) -> str:
        """What reaches a callback is known by its name in the table of this function."""
        if mark.kind != "writer" or self.function.hooks:
            return mark.name
        return next(arg.name for arg in self.function.callbacks if arg.access is Access.WRITE)

    def _mark_inputs(self) -> None:
        follower, bound, state = self.follower, self._bound, self.follower.state
        self.secrets.clear()
        for name, secrecy, argument in self._secret_inputs():
            bit = 1 << len(self.secrets)
            self.secrets.append(name)
            if isinstance(argument, range):
                follower.mark(state.registers, argument, bit)
            elif isinstance(argument, Flash):
                follower.mark_flash(self._bytes(argument, secrecy), bit)
            else:
                skipped = CHANNEL.size * any(
                    isinstance(arg, Callback) and arg.name == name for arg in self.function.args
                )
                size = bound.sizes.get(name)
                follower.mark(state.data, self._bytes(argument, secrecy, size, skipped), bit)

    def _secret_inputs(self) -> Iterator[tuple[str, Secrecy, Memory | range]]:
        """Yields each secret input with its memory, or its registers."""
        function, bound = self.function, self._bound
        passed = zip(bound.arguments, self._laid_out.registers, strict=True)
        held = [registers for argument, registers in passed if not isinstance(argument, Code)]
        for arg, registers in zip(function.args, held, strict=False):
            if isinstance(arg, Number) and arg.secret and not arg.by_reference:
                yield arg.name, arg.secret, registers
        for arg in function.flat_args:
            if not isinstance(arg, Buffer | Callback) or arg.access is Access.WRITE:
                continue
            if arg.secret and isinstance(memory := bound.named.get(arg.name), Memory):
                yield arg.name, arg.secret, memory
        if function.draws and (drawn := function.draws.buffer).secret:
            source = bound.arguments[-2]
            assert isinstance(source, Memory)
            yield drawn.name, drawn.secret, source

    def _bytes(
        self, memory: Memory, spans: Secrecy, size: int | None = None, skipped: int = 0
    ) -> list[int]:
        start = self._laid_out.addresses[memory]
        whole = range(start + skipped, start + (size_of(memory, 2) if size is None else size))
        return [address for span in spans for address in whole[span.start : span.stop]]

    def _left_behind(self, run: Run, target: AvrTarget) -> Iterator[Leak]:
        state, residue, request = self.follower.state, self.follower.residue, self._laid_out.request
        returns, ram_start = self.function.returns, target.device.ram_start
        result = _RESULT_REGISTERS.get(returns.c_type, (24, 25)) if returns else ()
        if returns and not returns.secret and (found := residue(state.registers, result)):
            yield _leak("the result depends on a secret, and is made", state.registers, found)
        # What a failing rlwe_randombytes leaves in registers is the application's doing.
        if not (self.function.draws and self.case.number(STATUS)):
            if found := residue(state.registers, (n for n in range(32) if n not in result)):
                where = ", ".join(f"r{number}" for number in found)
                yield _leak(
                    f"a secret is left in {where}, the first put there", state.registers, found
                )
            if found := residue(state.flags, range(8)):
                where = ", ".join(FLAGS[flag].upper() for flag in found)
                yield _leak(f"a secret is left in the flags {where}, put there", state.flags, found)
        regions = {
            "dead stack": range(request.stack_top - run.stack_bytes + 1, request.stack_top + 1),
            "static RAM": range(ram_start, ram_start + len(target.image.statics)),
        }
        for name, region in regions.items():
            if found := residue(state.data, region):
                what = f"a secret is left in {len(found)} bytes of {name}, the lowest put there"
                yield _leak(what, state.data, found)
        if state.engine.bits:
            yield _leak("a secret is left in the AES engine, put there", [state.engine], [0])
        yield from self._public_outputs(failed=bool(returns) and run.result != Result.OK)
        yield from self._excess()

    def _public_outputs(self, *, failed: bool) -> Iterator[Leak]:
        """Yields leaks into outputs. Only success publishes, and only what the scheme lists."""
        data = self.follower.state.data
        written = [
            arg for arg in self.function.args if isinstance(arg, Number) and arg.by_reference
        ]
        outputs: list[Buffer | Number] = [*self.function.outputs, *written]
        for arg in outputs:
            if not isinstance(memory := self._bound.named.get(arg.name), Memory):
                continue
            start, size = self._laid_out.addresses[memory], self._bound.sizes.get(arg.name)
            whole = range(start, start + (size_of(memory, 2) if size is None else size))
            public = sorted(set(whole) - set(self._bytes(memory, arg.secret, size)))
            if not (found := self.follower.residue(data, public)):
                continue
            if failed or arg.name not in self.proofs.published:
                when = " after an error" if failed else ""
                yield _leak(f"the public {arg.name} holds a secret{when}, put there", data, found)
            self.published.add(arg.name)

    def _excess(self) -> Iterator[Leak]:
        totals: Counter[str] = Counter()
        profile = self.library.target.manifest.profile
        for mark, bits in self.follower.declassified_bits.items():
            is_output = mark.kind == "writer"
            if not bits or (is_output and self.name_of(mark) in self.proofs.published):
                continue
            totals[mark.name] += bits
            allowed = self.proofs.disclosures.get(mark.name)
            if is_output or not allowed or not allowed.is_allowed_in(profile):
                what = f"{self.name_of(mark)} is declassified, which the scheme forbids"
                yield Leak(what, mark.address, 0)
            elif allowed.most_bits and (total := totals[mark.name]) > allowed.most_bits:
                what = f"{total} bits are declassified as {mark.name}, over its {allowed.most_bits}"
                yield Leak(what, mark.address, 0)


def _leak(what: str, cells: Any, found: Sequence[int]) -> Leak:
    secrets = 0
    for index in found:
        secrets |= cells[index].secrets
    return Leak(what, cells[found[0]].written_at, secrets)
