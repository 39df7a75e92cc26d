"""What the model gives for a call of ML-DSA."""

from dataclasses import replace

from codegen.interface import Result
from codegen.schemes.mldsa import MlDsa
from codegen.schemes.mldsa.workspace import Workspace
from codegen.schemes.shake.verification import Phase, State
from codegen.sim.binding import FAIL_AT, FLIP_AT, FLIP_FROM
from codegen.verify.cases import Case, Outcome
from codegen.verify.outcomes import zeroed
from rlwe_ref import InvalidKeyError, mldsa
from rlwe_ref.errors import AuthenticationError, UsageError
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.dsa import digest_input
from rlwe_ref.mldsa.keys import checked_public_key, checked_secret_key
from rlwe_ref.mldsa.params import TR_BYTES
from rlwe_ref.mldsa.sampling import h

QUARTERS = 4  # a streamed call reads z once for each, in each row
_C_TILDE_READINGS = 2
_RESULTS = {
    InvalidKeyError: Result.ERR_KEY,
    UsageError: Result.ERR_USAGE,
    AuthenticationError: Result.ERR_AUTH,
}
_ENDED = State(Phase.ENDED).observed


def pieces(params: DsaParams) -> int:
    """Returns how often a streamed call runs its callback for a valid signature."""
    of_z = QUARTERS * params.k * params.ell * params.n // Workspace.chunk
    return _C_TILDE_READINGS + of_z + params.omega + params.k


def readings(params: DsaParams, offset: int) -> int:
    """Returns how often it reads this byte."""
    if offset < params.challenge_bytes:
        return _C_TILDE_READINGS
    if offset < params.signature_bytes - params.omega - params.k:
        return QUARTERS * params.k
    return int(offset < params.signature_bytes)


def outcome_of(scheme: MlDsa, case: Case) -> Outcome:
    try:
        if case.operation in ("digest_add", "digest_end"):
            return _of_state(scheme.params, case)
        return _of_keys(scheme.params, case)
    except (InvalidKeyError, UsageError, AuthenticationError) as error:
        if case.operation.startswith("digest_start"):
            return Outcome.of(_RESULTS[type(error)], d=_ENDED)
        return zeroed(scheme, case, _RESULTS[type(error)])


def _of_state(params: DsaParams, case: Case) -> Outcome:
    state, is_end = State.described(case.inputs["d"]), case.operation == "digest_end"
    if state.phase is not Phase.ABSORBING:
        outputs = {"mu": bytes(params.digest_bytes)} if is_end else {}
        return Outcome.of(Result.ERR_USAGE, d=state.observed, **outputs)
    if is_end:
        return Outcome.of(mu=state.output(params.digest_bytes), d=_ENDED)
    return Outcome.of(d=replace(state, absorbed=state.absorbed + case.data("bytes")).observed)


def _of_keys(params: DsaParams, case: Case) -> Outcome:
    data, context = case.data, case.data("context")
    match case.operation:
        case "keypair":
            pk, sk = mldsa.keypair_derand(params, data("seed"))
            return Outcome.of(pk=pk, sk=sk)
        case "sign":
            sig = mldsa.sign_derand(params, data("msg"), data("sk"), data("seed"), context=context)
            return Outcome.of(sig=sig)
        case "sign_digest":
            sig = mldsa.sign_digest_derand(params, data("mu"), data("sk"), data("seed"))
            return Outcome.of(sig=sig)
        case "digest_start":
            checked_public_key(params, data("pk"))
            return _started(h(data("pk"), TR_BYTES), context)
        case "digest_start_sign":
            return _started(checked_secret_key(params, data("sk")).tr, context)
        case "verify_stream":
            return _streamed(params, case)
        case "verify_digest":
            mldsa.verify_digest(params, data("sig"), data("mu"), data("pk"))
        case _:
            mldsa.verify(params, data("sig"), data("msg"), data("pk"), context=context)
    return Outcome.of()


def _started(tr: bytes, context: bytes) -> Outcome:
    absorbed = digest_input(tr, b"", context)
    return Outcome.of(d=State(Phase.ABSORBING, is_256=True, absorbed=absorbed).observed)


def _streamed(params: DsaParams, case: Case) -> Outcome:
    checked_public_key(params, case.data("pk"))
    if is_blank(case.data("seed")):
        return Outcome.of(Result.ERR_USAGE)
    sig, offset = bytearray(case.data("sig")), case.number(FLIP_AT)
    if 0 < case.number(FLIP_FROM) <= readings(params, offset):
        if case.number(FLIP_FROM) > 1:
            return Outcome.of(Result.ERR_AUTH)
        sig[offset] ^= 1
    mldsa.verify_digest(params, bytes(sig), case.data("mu"), case.data("pk"))
    return Outcome.of(Result.ERR_IO if 0 < case.number(FAIL_AT) <= pieces(params) else Result.OK)
