"""The search for a missing reduction, which shows on one input in hundreds or on none."""

from collections.abc import Iterator
from itertools import islice

from codegen.schemes.lpr.verification.distribution import ideal
from codegen.schemes.lpr.verification.inputs import Inputs
from codegen.schemes.ring.verification.inputs import Inputs as KernelInputs
from codegen.schemes.ring.verification.inputs import aimed_count
from codegen.verify.cases import Case
from codegen.verify.session import Session
from rlwe_ref import NttPoly, Poly
from rlwe_ref.packing import unpack
from rlwe_ref.scheme import encrypt_from_noise, global_polynomial


def worst_ranges(session: Session) -> str:
    """Seeks overflows. The generated ranges are proven, so an edit gets the long search."""
    inputs, count = Inputs(session), aimed_count(session)
    kernels = KernelInputs(session, inputs.params.ring, None)
    aimed = session.against_model(*(kernels.aimed(name, count) for name in ("ntt", "intt")))
    sums = kernels.aimed_values("intt", count)
    aimed += session.against_model(_unmasking_to(inputs, x) for x in sums)
    honest = session.against_model(islice(_honest_ciphertexts(inputs), 4 * count))
    return f"{aimed:,} inputs aimed at large sums, and {honest:,} honest ciphertexts"


def _unmasking_to(inputs: Inputs, x: tuple[int, ...]) -> Case:
    """Returns a ciphertext and a key from which decryption gets x to transform back."""
    params = inputs.params
    c1, sk = (NttPoly(params, inputs.uniform(params.n, params.q)) for _ in range(2))
    c2 = NttPoly(params, x) - c1 * sk
    return inputs.session.case("decrypt_P", ct=(*c1, *c2), sk=sk)


def _honest_ciphertexts(inputs: Inputs) -> Iterator[Case]:
    """Yields random messages' ciphertexts under one key. Noise is drawn directly, for speed."""
    params, random = inputs.params, inputs.random
    samples, chances = zip(*ideal(params.noise).items(), strict=True)
    weights = list(map(float, chances))

    def noise() -> Poly:
        return Poly(params, random.choices(samples, weights, k=params.n))

    sk = noise().ntt()
    pk = noise().ntt() - global_polynomial(params) * sk
    while True:
        message = random.randbytes(params.message_bytes)
        ct = encrypt_from_noise(message, pk, noise(), noise(), noise())
        yield inputs.session.case("decrypt_P", ct=unpack(ct, params.bits), sk=sk)
