"""The checks of ML-DSA's functions, and the calls that the general checks make of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import cycle, islice
from random import Random

from codegen.interface import Result
from codegen.schemes.mldsa import MlDsa
from codegen.schemes.mldsa.interface import TR_AT
from codegen.schemes.mldsa.verification.forging import Forger, Forgery
from codegen.schemes.mldsa.verification.kernels import Kernels
from codegen.schemes.mldsa.verification.model import outcome_of, pieces
from codegen.schemes.mldsa.verification.ranges import flash_ranges
from codegen.schemes.mldsa.verification.signers import (
    Signing,
    at_the_bounds,
    seed_for,
    with_other_secrets,
    with_same_course,
)
from codegen.schemes.shake.interface import DESCRIPTION_BYTES
from codegen.schemes.shake.verification import Phase
from codegen.sim import DoesNotFitError, Library
from codegen.sim.binding import FAIL_AT, FLIP_AT, FLIP_FROM
from codegen.verify.cases import Case, Outcome, shapes
from codegen.verify.effort import Effort
from codegen.verify.outcomes import simulated
from codegen.verify.session import Check, CheckFailed, Session
from rlwe_ref import InvalidKeyError, mldsa
from rlwe_ref.errors import UsageError
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mldsa.dsa import representative
from rlwe_ref.mldsa.encodings import SecretKey, sk_decode, sk_encode
from rlwe_ref.mldsa.keys import checked_secret_key
from rlwe_ref.mldsa.params import RHO_BYTES, TR_BYTES, packed_bytes

_WHOLE, _STREAM = "verify_digest_P", "verify_stream_derand_P"
_SMALL = ("verify_PF", _STREAM)
_LONG = 300  # its high byte counts
_Forgeries = Callable[[Forger], Iterator[Forgery]]


class SignatureVerification:
    must_fit = ("verify_PF",)

    def __init__(self, scheme: MlDsa) -> None:
        self._scheme, self._params = scheme, scheme.params

    def expected(self, case: Case) -> Outcome:
        return outcome_of(self._scheme, case)

    def twin(self, case: Case, library: Library) -> Case:
        """Changes every secret, but keeps a bad key bad, a blank seed blank and signing short."""
        random, params = Random(repr(case.inputs)), self._params
        if "seed" in case.inputs:
            seed = case.data("seed")
            other = bytes(b ^ 1 for b in seed) if is_blank(seed) else random.randbytes(len(seed))
            case = case.having({"seed": other})
        try:
            sk = with_other_secrets(params, checked_secret_key(params, case.data("sk")), random)
            mu = case.data("mu") or representative(sk.tr, case.data("msg"), case.data("context"))
        except (InvalidKeyError, UsageError):
            return case
        case = case.having({"sk": sk_encode(params, sk)})
        return case.having(
            {"seed": seed_for(params, sk, mu, random)} if "seed" in case.inputs else {}
        )

    def checks(self, effort: Effort) -> Mapping[str, Check]:
        return {
            "transforms": lambda session: Kernels(session, self._params).transforms(),
            "runs": lambda session: Kernels(session, self._params).runs(),
            "fields": lambda session: Kernels(session, self._params).fields(),
            "samplers": lambda session: Kernels(session, self._params).samplers(),
            "rounding": lambda session: Kernels(session, self._params).rounding(),
            "challenge products": lambda session: Kernels(session, self._params).products(),
            "keypair": self._keypairs,
            "digests": self._digests,
            "sign": self._signing,
            "signing's path": self._signing_path,
            "verify": self._verifying,
            "hint encodings": partial(self._forged, Forger.hints, None),
            "bound of z": partial(self._forged, Forger.norms, 6),
            "wrap of Decompose": partial(self._forged, Forger.roundings, 4),
            "challenge hashes": partial(self._forged, Forger.hashes, 2),
            "changed readings": self._changed_readings,
            "refusals": self._refusals,
            "flash ranges": partial(flash_ranges, self._params),
        }

    def examples(self, session: Session, function: str, count: int) -> Iterator[Case]:
        for _ in range(count):
            yield self._example(session, function, session.random.randrange(1, 40), 3)

    def rare_paths(self, session: Session) -> Iterator[Case]:
        """Yields a call that is rejected twice, for different reasons."""
        sk, mu = self._secret_key, session.random.randbytes(self._params.digest_bytes)
        seed = seed_for(self._params, sk, mu, session.random, "r0", "z")
        yield self._signing_case(session, Signing(sk, mu, seed))

    def refused(self, session: Session) -> Iterator[Case]:
        params, (pk, sk) = self._params, self._keys
        example = partial(self._example, session, length=5, context_length=0)
        yield example("sign_digest_derand_P").having({"sk": b"\0" * len(sk)})
        yield example("digest_start_sign").having({"sk": self._with_large_s(-1)})
        yield example("verify_PF").having({"pk": self._with_blank_row(params.k - 1, 0xFF)})
        yield example("sign_derand_P").having({"context": bytes(params.longest_context + 1)})
        yield example(_STREAM).having({"seed": b"\x55" * 32})
        yield example(_STREAM).having({FAIL_AT: 40})
        yield example(_STREAM).having({"sig": bytes(params.signature_bytes), "pk": pk})
        yield example("digest_end").having({"d": bytes(DESCRIPTION_BYTES)})

    @cached_property
    def _keys(self) -> tuple[bytes, bytes]:
        return mldsa.keypair_derand(self._params, Random("key").randbytes(32))

    @cached_property
    def _secret_key(self) -> SecretKey:
        return sk_decode(self._params, self._keys[1])

    def _example(self, session: Session, function: str, length: int, context_length: int) -> Case:
        """Signing passes at the first attempt. An empty message or context is NULL."""
        params, random, (pk, sk) = self._params, session.random, self._keys
        wanted = shapes(self._scheme, function)
        msg, context = random.randbytes(length), random.randbytes(context_length)
        mu = mldsa.digest(params, msg, pk, context=context)
        state = bytes([Phase.ABSORBING, 1, 100, 0]) + random.randbytes(DESCRIPTION_BYTES - 4)
        inputs = {"pk": pk, "sk": sk, "mu": mu, "d": state, "seed": random.randbytes(32)}
        inputs |= {"msg": msg, "bytes": msg, "context": context}
        if function.startswith("sign"):
            inputs["seed"] = seed_for(params, self._secret_key, mu, random)
        if "sig" in wanted:
            inputs["sig"] = mldsa.sign_digest_derand(params, mu, sk, inputs["seed"])
        given = {
            n: v for n, v in inputs.items() if n in wanted and (v or not wanted[n].is_optional)
        }
        return session.case(function, **given)

    def _signing_case(self, session: Session, signing: Signing) -> Case:
        sk, mu, seed = signing
        return session.case(
            "sign_digest_derand_P", sk=sk_encode(self._params, sk), mu=mu, seed=seed
        )

    def _of_every_length(self, session: Session, *names: str) -> Iterator[Case]:
        """Yields a call of each with the longest inputs, and one with none if it is not costly."""
        for name in names:
            has_lengths = bool({"len", "context_len"} & shapes(self._scheme, name).keys())
            if has_lengths:
                longest = self._example(session, name, _LONG, self._params.longest_context)
                yield replace(longest, all_ram=True)
            if not (has_lengths and name.endswith("_P") and session.effort is Effort.QUICK):
                yield self._example(session, name, 0, 0)

    def _names(self, start: str) -> list[str]:
        return [f.name for f in self._scheme.signatures.external if f.name.startswith(start)]

    def _keypairs(self, session: Session) -> str:
        cases = self.examples(session, "keypair_derand", session.effort.count(1, 4))
        return f"{session.against_model(cases)} key pairs equal the model's"

    def _digests(self, session: Session) -> str:
        cases = list(self._of_every_length(session, *self._names("digest")))
        for name, phase in (("digest_add", Phase.ENDED), ("digest_end", Phase.SQUEEZING)):
            case = self._example(session, name, 1, 0)
            cases.append(case.having({"d": (phase, *case.inputs["d"][1:])}))
        return f"{session.against_model(cases)} calls, with the longest context and out of order"

    def _signing(self, session: Session) -> str:
        cases = [*self._of_every_length(session, *self._names("sign")), *self.rare_paths(session)]
        said = "with rejected attempts too"
        if session.effort is not Effort.QUICK:
            signings = at_the_bounds(self._params, self._secret_key, session.random)
            cases += (self._signing_case(session, signing) for signing in signings)
            said = "on both sides of each check's bound and of each hint's"
        return f"{session.against_model(cases)} signatures equal the model's, {said}"

    def _signing_path(self, session: Session) -> str:
        """Another seed would give other challenges, which steer. Other s1, s2 and t0 may not."""
        params, random, sk = self._params, session.random, self._secret_key
        mu = random.randbytes(params.digest_bytes)
        signing = Signing(sk, mu, seed_for(params, sk, mu, random, "z"))
        case = self._signing_case(session, signing)
        twin = case.having({"sk": sk_encode(params, with_same_course(params, signing, random))})
        ours, theirs = (simulated(session.library, each)[1] for each in (case, twin))
        if (ours.path, ours.cycles) != (theirs.path, theirs.cycles):
            raise CheckFailed(
                f"signing takes {ours.cycles:,} cycles, and {theirs.cycles:,} on another path "
                "with a key that gives the same challenges, rejections and hints"
            )
        return "it is the same for two keys that give the same challenges, rejections and hints"

    def _verifying(self, session: Session) -> str:
        cases = list(self._of_every_length(session, *self._names("verify")))
        for name in ("verify", "verify_PF"):
            case = self._example(session, name, 64, 1)
            for changed in ("msg", "context")[: session.effort.count(1, 2)]:
                *same, last = case.inputs[changed]
                cases.append(case.having({changed: (*same, last ^ 1)}))
        return f"{session.against_model(cases)} calls accept a signature only for its own message"

    def _verifiers(self, session: Session) -> list[str]:
        """Lists one function for each way of verifying that fits."""
        call = self._example(session, _WHOLE, 0, 0).having({"pk": self._with_blank_row(0, 0)})
        try:
            simulated(session.library, call)
        except DoesNotFitError:
            return [*_SMALL]
        return [_WHOLE, *_SMALL]

    def _forged(self, kind: _Forgeries, when_quick: int | None, session: Session) -> str:
        forger, is_quick = Forger(self._params, session.random), session.effort is Effort.QUICK
        forgeries = list(islice(kind(forger), when_quick if is_quick else None))
        names, cases = self._verifiers(session), []
        for turn, forgery in enumerate(forgeries):
            for name in [names[turn % len(names)]] if is_quick else names:
                case = self._given(session, name, forger, forgery.msg, forgery.sig)
                if (self.expected(case).result == Result.OK) != forgery.is_valid:
                    raise CheckFailed(f"the model misjudges a signature with {forgery.about}")
                cases.append(case)
        valid = sum(forgery.is_valid for forgery in forgeries)
        session.against_model(cases)
        refused = len(forgeries) - valid
        said = (
            f"{valid} signatures at the edge pass",
            f"{refused} faulty ones are refused",
        )
        if not valid:
            return f"{refused} faulty signatures are refused"
        return ", and ".join(said) if refused else said[0]

    def _given(self, session: Session, name: str, forger: Forger, msg: bytes, sig: bytes) -> Case:
        pk, wanted = forger.public_key, shapes(self._scheme, name)
        inputs = {"sig": sig, "pk": pk, "msg": msg, "mu": mldsa.digest(self._params, msg, pk)}
        inputs["seed"] = session.random.randbytes(32)
        return session.case(name, **{key: value for key, value in inputs.items() if key in wanted})

    def _changed_readings(self, session: Session) -> str:
        forger = Forger(self._params, session.random)
        changes = list(forger.changed_readings())
        cases = [
            self._given(session, _STREAM, forger, msg, sig).having(
                {FLIP_AT: at, FLIP_FROM: reading}
            )
            for msg, sig, at, reading in (
                changes[::3] if session.effort is Effort.QUICK else changes
            )
        ]
        count = session.against_model(cases)
        return (
            f"{count} callbacks are refused that change one bit between readings, to suit the hash"
        )

    def _refusals(self, session: Session) -> str:
        cases = [*self.refused(session), *self._bad_inputs(session)]
        refused, taken = map(session.against_model, (cases, self._nearly_blank(session)))
        return f"{refused} bad keys, contexts, seeds and callbacks; {taken} nearly blank ones pass"

    def _nearly_blank(self, session: Session) -> Iterator[Case]:
        """Yields keys and a seed that differ from one repeated byte in a single bit."""
        params, size = self._params, packed_bytes(self._params.t1_bits)
        for first_or_last in (0, -1):
            pk, sk = bytearray(self._with_blank_row(1, 0)), bytearray(params.secret_key_bytes)
            pk[RHO_BYTES + size + first_or_last % size] = sk[first_or_last] = 1
            yield self._example(session, "digest_start", 1, 1).having({"pk": pk})
            yield self._example(session, "digest_start_sign", 1, 1).having({"sk": sk})
        yield self._example(session, _STREAM, 1, 1).having({"seed": bytes(31) + b"\1"})

    def _bad_inputs(self, session: Session) -> Iterable[Case]:
        params, rows = self._params, cycle(range(self._params.k))
        places = cycle((0, -1, params.ell * params.n))
        for name in self._names(""):
            if not {"pk", "sk"} & shapes(self._scheme, name).keys():
                continue
            case = self._example(session, name, 1, 1)
            if "pk" in case.inputs:
                yield case.having({"pk": self._with_blank_row(next(rows), 0)})
            else:
                yield case.having({"sk": self._with_large_s(next(places))})
            if "context" in case.inputs:
                yield case.having({"context": bytes(params.longest_context + 1)})
        twice = self._with_large_s(0, -1)  # two faults must not cancel
        yield self._example(session, "digest_start_sign", 1, 1).having({"sk": twice})
        failures = (1, pieces(params), pieces(params) - 1, pieces(params) + 1)
        for piece in failures[: session.effort.count(2, len(failures))]:
            yield self._example(session, _STREAM, 1, 1).having({FAIL_AT: piece})

    def _with_blank_row(self, row: int, byte: int) -> bytes:
        size, pk = packed_bytes(self._params.t1_bits), bytearray(self._keys[0])
        pk[RHO_BYTES + row * size : RHO_BYTES + (row + 1) * size] = bytes([byte]) * size
        return bytes(pk)

    def _with_large_s(self, *indices: int) -> bytes:
        """Returns the secret key with the least field that is too large, at these indices of s."""
        params, bits, sk = self._params, self._params.s_bits, self._keys[1]
        number = int.from_bytes(sk, "little")
        for index in indices:
            shift = 8 * (TR_AT + TR_BYTES) + index % ((params.ell + params.k) * params.n) * bits
            number = number & ~((1 << bits) - 1 << shift) | 2 * params.eta + 1 << shift
        return number.to_bytes(len(sk), "little")
