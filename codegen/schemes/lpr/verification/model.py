"""What the model gives for a case, with the noise of forced streams where it has them."""

from collections.abc import Iterator
from itertools import chain, islice, repeat

from codegen.emit.scheme import Scheme
from codegen.interface import Result
from codegen.verify.cases import Case, Outcome
from codegen.verify.outcomes import zeroed
from rlwe_ref import CiphertextError, InvalidKeyError, Params, Poly
from rlwe_ref.sampling import draws
from rlwe_ref.scheme import (
    decode,
    encrypt_from_noise,
    keypair_from_noise,
    read_public_key,
    read_secret_key,
    unmasked,
)
from rlwe_ref.streams import Stream, key_stream


def streams_read(case: Case) -> tuple[int, ...]:
    """Returns the numbers of the key streams that the call draws noise from."""
    return {
        "keypair": (Stream.R1, Stream.R2),
        "encrypt": (Stream.E1, Stream.E2, Stream.E3),
        "sample": case.inputs.get("stream", ()),
    }.get(case.operation, ())


def source_of(case: Case, stream: int) -> Iterator[int]:
    if case.streams is None:
        return key_stream(case.data("seed"), stream)
    return chain(case.streams.get(stream, b""), repeat(0))


def noise_of(params: Params, case: Case) -> list[Poly]:
    sources = (source_of(case, stream) for stream in streams_read(case))
    return [Poly(params, islice(draws(params.noise, source), params.n)) for source in sources]


def outcome_of(scheme: Scheme, params: Params, case: Case) -> Outcome:
    try:
        if case.operation == "keypair":
            pk, sk = keypair_from_noise(*noise_of(params, case))
            return Outcome.of(pk=pk, sk=sk)
        if case.operation == "encrypt":
            p = read_public_key(params, case.packed(scheme, "pk"))
            return Outcome.of(ct=encrypt_from_noise(case.data("msg"), p, *noise_of(params, case)))
        r2 = read_secret_key(params, case.packed(scheme, "sk"))
        return Outcome.of(msg=decode(unmasked(r2, case.packed(scheme, "ct"))))
    except InvalidKeyError:
        return zeroed(scheme, case, Result.ERR_KEY)
    except CiphertextError:
        return zeroed(scheme, case, Result.ERR_CIPHERTEXT)
