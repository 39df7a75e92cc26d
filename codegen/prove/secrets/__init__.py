"""Proves that no secret steers the linked program, or stays behind when a call returns.

Each call runs in the simulator with a mark on every bit that depends on a secret. If no mark
reaches a branch or an address, every other secret would have taken the same path.
"""

from collections.abc import Container, Iterator

from codegen.chips.instructions import Kind
from codegen.interface import Access, Callback, Hook
from codegen.prove.contract import Provable
from codegen.prove.findings import Declassified, Finding, NotProven, Proof
from codegen.prove.program import Program
from codegen.prove.secrets.calls import MarkedCall
from codegen.prove.secrets.follower import MOST_TURNS, Follower, Leak
from codegen.prove.secrets.marks import Mark, marks_of
from codegen.sim import DoesNotFitError
from codegen.sim import Library as Library
from codegen.sim.binding import STATUS
from codegen.sim.harness import harness_symbol, other_end
from codegen.verify.cases import Case
from codegen.verify.effort import Effort
from codegen.verify.session import Session

_EXAMPLES = 2  # of each function, besides its rare and refused calls
_SECOND_ARGUMENT, _THIRD_ARGUMENT = 22, 20  # the registers that point at a callback's bytes
_ASSUMPTIONS = (
    "the secrets are the bytes that the scheme's table of functions calls secret",
    "each mark declassifies only what its name says",
    "an instruction takes the same time for all operands, and memory has no cache",
    "tables, buffers and the stack lie where this link and these calls put them",
)
_NOT_COVERED = (
    "other public inputs and declassified values, where they lead to another order of the code or "
    "to other addresses",
    "rlwe_randombytes itself, the EEPROM generator included, and the callbacks",
    "what an interrupt handler saves on the stack",
    "power, emissions and faults",
)


def prove_secrets(
    library: Provable, program: Program, proof: Proof, only: Container[str] | None = None
) -> None:
    proof.assumptions += _ASSUMPTIONS
    try:
        prover = _Prover(library, program, proof)
    except NotProven as reason:
        proof.add(program.failure("marks", reason))
        return
    prover.follow_calls(only)
    if not proof.failures:
        prover.follow_detours()
    prover.list_disclosures()
    proof.not_covered += _NOT_COVERED


class _Prover:
    def __init__(self, library: Provable, program: Program, proof: Proof) -> None:
        self._library, self._program, self._proof = library, program, proof
        allowed = self._library.proofs.secret_tables
        tables, linked = (
            [symbol for name in names for symbol in program.named(name)]
            for names in (allowed, self._library.proofs.linked_tables)
        )
        marks = [m for m in marks_of(program.image) if m.kind != "table" or m.name in allowed]
        self._follower = Follower(program, [*marks, *self._callbacks()], tables, linked)
        self._calls: list[tuple[MarkedCall, tuple[int, ...]]] = []  # each with its turns
        self._places: dict[str, dict[str, None]] = {}  # where each name was declassified

    def _callbacks(self) -> Iterator[Mark]:
        functions = self._library.interface.functions
        args: list[Callback | Hook] = [arg for f in functions for arg in f.callbacks]
        args += [hook for f in functions for hook in f.hooks if hook.access]
        for end, arg in {other_end(arg): arg for arg in args}.items():
            symbol = harness_symbol(self._library.target.manifest, end)
            kind = "writer" if arg.access is Access.WRITE else "reader"
            address = self._program.image.symbols[symbol].address
            name, seeks = (arg.name, False) if isinstance(arg, Hook) else (end, arg.seeks)
            yield Mark(name, address, kind, _THIRD_ARGUMENT if seeks else _SECOND_ARGUMENT, 0)

    def _cases(self) -> dict[str, list[Case]]:
        interface, verification = self._library.interface, self._library.model
        session = Session(self._library, Effort.QUICK)
        cases = {
            function.name: list(verification.examples(session, function.name, _EXAMPLES))
            for function in interface.external
        }
        for function in interface.inline:
            assert function.draws
            inputs = cases[function.draws.calls.name][0].inputs
            cases[function.name] = [Case(function.name, inputs).having({STATUS: s}) for s in (0, 1)]
        for case in (*verification.rare_paths(session), *verification.refused(session)):
            cases[case.function].append(case)
        return cases

    def follow_calls(self, only: Container[str] | None) -> None:
        for name, cases in self._cases().items():
            if only is not None and name not in only:
                continue
            try:
                self._proof.add(self._finding(name, cases))
            except DoesNotFitError as error:
                self._proof.not_covered.append(error.summary)
        if not self._proof.findings:
            self._proof.add(Finding("secrets", False, "no function fits the device"))

    def _finding(self, name: str, cases: list[Case]) -> Finding:
        secrets: dict[str, None] = {}
        for done, case in enumerate(cases):
            self._proof.progress(name, done, len(cases))
            call = MarkedCall(self._library, self._follower, self._library.proofs, case)
            if leak := self._run(call):
                return self._failure(call, leak)
            secrets |= dict.fromkeys(call.secrets)
            for output in call.published:
                self._places.setdefault(output, {})["as an output"] = None
            for mark in (m for m, bits in self._follower.declassified_bits.items() if bits):
                where = "to the callback" if mark.kind == "writer" else None
                where = where or f"at {self._program.place(mark.address)}"
                self._places.setdefault(call.name_of(mark), {})[where] = None
        if not cases:
            return Finding(name, False, "the scheme has no call of it to follow")
        held = f"for every {' and '.join(secrets)}" if secrets else "it takes no secret"
        return Finding(name, True, f"{held}, in {len(cases)} calls")

    def _run(self, call: MarkedCall, turns: tuple[int, ...] = ()) -> Leak | None:
        self._calls.append((call, turns))
        return call.run(len(self._calls), turns)

    def _failure(self, call: MarkedCall, leak: Leak, preface: str = "") -> Finding:
        place = self._program.place(leak.address) if leak.address else None
        what = preface + leak.what
        return Finding(call.function.name, False, what, place, call.names(leak.secrets))

    def follow_detours(self) -> None:
        """Turns each branch that leads to code which no call has reached, and follows that too."""
        first_call_at, true_calls = self._follower.first_call_at, len(self._calls)
        tried: set[int] = set()
        while branches := [at for at, _ in self._frontier() if at not in tried]:
            for done, branch in enumerate(branches):
                self._proof.progress("code that no call reaches", done, len(branches))
                tried.add(branch)
                call, turns = self._calls[first_call_at(branch) - 1]
                leak = self._run(call, (*turns, branch)) if len(turns) < MOST_TURNS else None
                if leak and first_call_at(self._follower.state.pc) > true_calls:
                    self._proof.add(self._failure(call, leak, "for some other public input, "))
                    return
        if tried:
            names = sorted({self._program.image.function_at(at).name for at in tried})
            self._proof.not_covered.append(
                f"what comes after {len(tried)} branches that no call takes. Each was turned by "
                f"force, and no secret steers the code behind it. They are in {', '.join(names)}"
            )
        if lost := {str(self._program.place(target)): None for _, target in self._frontier()}:
            where = ", ".join(lost)
            self._proof.not_covered.append(f"code that could not be entered, even so, at {where}")

    def _frontier(self) -> Iterator[tuple[int, int]]:
        """Yields each reached branch or skip of the folder, with a successor that was not."""
        program, first_call_at = self._program, self._follower.first_call_at
        harness = harness_symbol(self._library.target.manifest, "")
        for address in filter(first_call_at, range(0, len(program.image.flash), 2)):
            found = program.at(address)
            if found.mnemonic in ("brbs", "brbc"):
                other = found.target(address)
            elif found.instruction.kind is Kind.SKIP:
                other = address + 2 + program.at(address + 2).size
            else:
                continue
            for target in (at for at in (address + 2, other) if not first_call_at(at)):
                if not program.image.function_at(address).name.startswith(harness):
                    yield address, target

    def list_disclosures(self) -> None:
        proofs = self._library.proofs
        for name, places in self._places.items():
            meaning = proofs.published.get(name) or proofs.disclosures[name].meaning
            self._proof.declassified.append(Declassified(name, meaning, tuple(places)))
        for table in self._follower.indexed_tables:
            self._proof.assumptions.append(f"a secret may index {table}")
