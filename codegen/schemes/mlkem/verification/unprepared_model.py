"""Says what the model gives for a call that needs no prepared key."""

from contextlib import suppress

from codegen.interface import Result
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.stack import RUN
from codegen.schemes.mlkem.verification.model import pieces, pieces_of, row_bytes
from codegen.sim.binding import FAIL_AT
from codegen.verify.cases import Case, Outcome
from codegen.verify.outcomes import zeroed
from rlwe_ref import InvalidKeyError, mlkem
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.auxiliary import g
from rlwe_ref.mlkem.keys import check_public_key, summary_of
from rlwe_ref.mlkem.pke import RHO_BYTES

KEYPAIR, SUMMARIZE = "keypair_stream_derand", "summarize_stream"
ENCAPS, DECAPS = "encaps_stream_derand", "decaps_stream"


def piece_counts(params: KemParams) -> dict[str, int]:
    """Says how often each call runs its callbacks. A key is read in runs, but for its start."""
    reading = pieces_of(params.poly_bytes) + (params.k - 1) * params.n // RUN
    return {
        KEYPAIR: params.k * pieces_of(params.poly_bytes) + 1,
        SUMMARIZE: reading + 1,
        ENCAPS: pieces(params) + reading,
        DECAPS: pieces(params),
    }


def outcome_of(scheme: MlKem, case: Case) -> Outcome:
    params, data = scheme.params, case.data
    fails = 0 < case.number(FAIL_AT) <= piece_counts(params)[case.function]
    if case.function == ENCAPS:
        return _encapsulation(params, case, fails=fails)
    if case.function != SUMMARIZE and is_blank(data("seed")):
        return zeroed(scheme, case, Result.ERR_KEY)
    if case.function == KEYPAIR:
        pk, _ = mlkem.keypair_derand(params, data("seed"))
        return Outcome.of(Result.ERR_IO if fails else Result.OK, pk=pk)
    if fails:
        return zeroed(scheme, case, Result.ERR_IO)
    if case.function == DECAPS:
        _, sk = mlkem.keypair_derand(params, data("seed"))
        return Outcome.of(ss=mlkem.decaps(params, data("ct"), sk))
    if not _is_key(params, data("pk")):
        return zeroed(scheme, case, Result.ERR_KEY)
    return Outcome.of(summary=summary_of(data("pk")))


def _encapsulation(params: KemParams, case: Case, *, fails: bool) -> Outcome:
    """u follows from the summary alone. The model has a v only where the device may send one."""
    summary, m = case.data("summary"), case.data("seed")
    pk, v_bytes = case.data("t") + summary[:RHO_BYTES], row_bytes(params)[-1]
    ss, r = g(m + summary[RHO_BYTES:])
    ct, no_secret = pke.encrypt(params, pk, m, r), bytes(len(ss))
    if fails and case.number(FAIL_AT) <= piece_counts(params)[ENCAPS] - pieces_of(v_bytes):
        return Outcome.of(Result.ERR_IO, ct=ct[:-v_bytes], ss=no_secret)
    if summary != summary_of(pk) or not _is_key(params, pk):
        return Outcome.of(Result.ERR_KEY, ct=ct[:-v_bytes], ss=no_secret)
    return Outcome.of(Result.ERR_IO, ct=ct, ss=no_secret) if fails else Outcome.of(ct=ct, ss=ss)


def _is_key(params: KemParams, pk: bytes) -> bool:
    with suppress(InvalidKeyError):
        check_public_key(params, pk)
        return True
    return False
