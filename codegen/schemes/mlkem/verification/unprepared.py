"""Checks the calls that need no prepared key, on the keys that the whole calls are tried with."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.verification.inputs import Inputs
from codegen.schemes.mlkem.verification.kem import require_same_dead_stack
from codegen.schemes.mlkem.verification.model import pieces, pieces_of, row_bytes
from codegen.schemes.mlkem.verification.unprepared_model import (
    DECAPS,
    ENCAPS,
    KEYPAIR,
    SUMMARIZE,
    outcome_of,
    piece_counts,
)
from codegen.sim import Library
from codegen.sim.binding import FAIL_AT
from codegen.verify.cases import Case, Outcome, without_secrets
from codegen.verify.differences import cancelling, flipped
from codegen.verify.effort import Effort
from codegen.verify.session import Check, Session
from rlwe_ref import mlkem
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.keys import summary_of
from rlwe_ref.mlkem.pke import RHO_BYTES

_WHOLE = "encaps_derand"  # the call whose public keys are borrowed


@dataclass(frozen=True)
class UnpreparedVerification:
    scheme: MlKem

    must_fit = ()

    def expected(self, case: Case) -> Outcome:
        return outcome_of(self.scheme, case)

    def twin(self, case: Case, library: Library) -> Case:
        """Keeps d, which decides rho and with it the time. A ciphertext gets the other verdict."""
        twin, seed = without_secrets(self.scheme, case), case.data("seed")
        if len(seed) != KemParams.keypair_seed_bytes or is_blank(seed):
            return twin
        twin = twin.having({"seed": seed[:RHO_BYTES] + bytes(~x & 0xFF for x in seed[RHO_BYTES:])})
        return twin.having({"ct": flipped(case.data("ct"), 0)}) if case.function == DECAPS else twin

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        return {
            "no prepared key": self._valid,
            "keys that pass once": self._passing_keys,
            "swapped keys": self._swapped_keys,
            "seeds as keys": self._seeds,
            "failing pieces": self._failing_callbacks,
        }

    def examples(self, session: Session, function: str, count: int) -> Iterable[Case]:
        return [self._calls(session).honest(function) for _ in range(count)]

    def rare_paths(self, session: Session) -> Iterator[Case]:
        calls = self._calls(session)
        yield calls.given(SUMMARIZE, next(calls.inputs.nearly_bad_keys(_WHOLE)).data("pk"))

    def refused(self, session: Session) -> Iterator[Case]:
        calls = self._calls(session)
        yield from calls.blank_seeds(0xFF)
        yield next(calls.swapped_keys())
        yield calls.given(SUMMARIZE, calls.inputs.secret_for_public(_WHOLE).data("pk"))
        yield from (calls.honest(name).having({FAIL_AT: 1}) for name in (KEYPAIR, ENCAPS))
        yield calls.honest(DECAPS).having({FAIL_AT: pieces(self.scheme.params)})

    def _calls(self, session: Session) -> "_Calls":
        return _Calls(Inputs(session, self.scheme.params))

    def _valid(self, session: Session) -> str:
        calls, count = self._calls(session), session.effort.count
        names = (KEYPAIR, SUMMARIZE, ENCAPS, DECAPS)
        cases = [calls.honest(name) for name in names for _ in range(count(1, 2))]
        extreme = islice(calls.inputs.extreme(_WHOLE), count(1, 2))
        cases += [calls.given(ENCAPS, case.data("pk")) for case in extreme]
        if session.effort is not Effort.QUICK:
            cases += [calls.honest(name, calls.inputs.seed_with_extra_block()) for name in names]
        checked = session.against_model(cases)
        for name in (KEYPAIR, DECAPS)[: count(1, 2)]:
            require_same_dead_stack(session, calls.honest(name), calls.honest(name))
        return f"{checked} inputs, honest and extreme, and two seeds leave the same dead stack"

    def _passing_keys(self, session: Session) -> str:
        """An owner's summary can be of any key, so encapsulation has to refuse the same ones."""
        calls, params = self._calls(session), self.scheme.params
        inputs, length = calls.inputs, params.k * params.n
        wholes = [*inputs.bad_keys(_WHOLE), *inputs.nearly_bad_keys(_WHOLE)]
        wholes += [inputs.zero_secret_vector(_WHOLE), inputs.secret_for_public(_WHOLE)]
        places = session.random.sample(range(length), session.effort.count(1, 8))
        wholes += [inputs.out_of_range(_WHOLE, index) for index in places]
        keys = [*(case.data("pk") for case in wholes), *_odd_in_one_byte(params)]
        cases = [calls.given(SUMMARIZE, pk) for pk in keys]
        cases += [calls.given(ENCAPS, pk) for pk in keys[: session.effort.count(1, len(keys))]]
        return f"{session.against_model(cases)} keys: out of range, blank, text, secret, or nearly"

    def _swapped_keys(self, session: Session) -> str:
        cases = islice(self._calls(session).swapped_keys(), session.effort.count(2, 100))
        return f"{session.against_model(cases)} keys that are not their summary's get no byte of v"

    def _seeds(self, session: Session) -> str:
        calls, is_quick = self._calls(session), session.effort is Effort.QUICK
        cases = [case for byte in (0, 0xFF, 0x5A) for case in calls.blank_seeds(byte)]
        for places in ((1, 2), (0,), (-1,))[: session.effort.count(1, 3)]:
            nearly = flipped(bytes(KemParams.keypair_seed_bytes), *places)
            cases.append(calls.honest(KEYPAIR, nearly).having({FAIL_AT: 2}))
            cases.append(calls.honest(DECAPS, nearly).having({FAIL_AT: 1}))
        seed = session.random.randbytes(KemParams.keypair_seed_bytes)
        every_row = session.effort is Effort.EXHAUSTIVE
        forged = list(calls.inputs.forged("decaps", in_every_row=every_row, seed=seed))
        for case in forged[-1:] if is_quick else forged:
            cases.append(session.case(DECAPS, seed=seed, ct=case.data("ct")))
        return f"{session.against_model(cases)} calls with blank seeds, or with forged ciphertexts"

    def _failing_callbacks(self, session: Session) -> str:
        calls, params, cases = self._calls(session), self.scheme.params, []
        of_v = pieces_of(row_bytes(params)[-1])
        for name, last in piece_counts(params).items():
            case = calls.honest(name)
            some = {1, last, *((pieces(params) - of_v + 1, last - of_v) if name == ENCAPS else ())}
            places = sorted(some) if session.effort is Effort.QUICK else range(1, last + 1)
            cases += [case.having({FAIL_AT: piece}) for piece in places]
        return f"{session.against_model(cases)} calls with no prepared key, stopped at one piece"


def _odd_in_one_byte(params: KemParams) -> Iterator[bytes]:
    """Yields keys that are blank or text but for one place, in each way in which t is read."""
    size = params.public_key_bytes
    text = (b"AB " * size)[:size]
    for place in (0, params.poly_bytes - 1, params.poly_bytes, size - RHO_BYTES - 1):
        yield from (flipped(key, place, bit=7) for key in (bytes(size), b"\x91" * size, text))
    yield from (text[:place] + b"\0" + text[place + 1 :] for place in (0, 3, 4))
    # Two faults must not cancel: text with a coefficient above q, and two of those far apart.
    yield b"AO" + text[2:]
    yield flipped(text, params.poly_bytes + 2, size - RHO_BYTES - 1, bit=7).replace(
        b"\xa0", b"\xff"
    )


@dataclass(frozen=True)
class _Calls:
    inputs: Inputs

    def honest(self, function: str, seed: bytes | None = None) -> Case:
        """Makes a call that succeeds. `seed` is that of the key pair."""
        session, params = self.inputs.session, self.inputs.params
        seed = seed or session.random.randbytes(params.keypair_seed_bytes)
        if function == KEYPAIR:
            return session.case(function, seed=seed)
        pk = self.inputs.keys(seed).pk
        if function == DECAPS:
            ct, _ = mlkem.encaps_derand(params, pk, self._coins())
            return session.case(function, seed=seed, ct=ct)
        return self.given(function, pk)

    def given(self, function: str, pk: bytes) -> Case:
        """Makes a call that reads this public key, under its true summary."""
        case = self.inputs.session.case
        if function == SUMMARIZE:
            return case(function, pk=pk)
        return case(function, t=pk[:-RHO_BYTES], summary=summary_of(pk), seed=self._coins())

    def blank_seeds(self, byte: int) -> Iterator[Case]:
        seed = bytes([byte]) * KemParams.keypair_seed_bytes
        return (self.honest(function, seed) for function in (KEYPAIR, DECAPS))

    def swapped_keys(self) -> Iterator[Case]:
        """Yields calls whose key is well formed, and yet is not the one that was summarized."""
        case = self.honest(ENCAPS)
        t, summary = case.data("t"), case.data("summary")
        yield case.having({"t": self.inputs.keys().pk[:-RHO_BYTES]})
        wrong = [flipped(summary, place) for place in (-1, RHO_BYTES, 0)]
        wrong += cancelling(summary, RHO_BYTES, -1)
        yield from (case.having({"summary": each}) for each in wrong)
        yield from (case.having({"t": each}) for each in (b"\0\0" + t[2:], t[:-2] + b"\0\0"))

    def _coins(self) -> bytes:
        return self.inputs.session.random.randbytes(KemParams.encaps_seed_bytes)
