"""What both papers' lessons share: a message on its way, and the stream behind the noise."""

from itertools import islice
from typing import Any

from codegen.description.risks import risks_of
from codegen.explain.exercise import Exercise
from codegen.explain.failures import wrong_places
from codegen.explain.formulas import first_coefficient
from codegen.explain.layout import SHOWN
from codegen.schemes.lpr import example
from rlwe_ref import Params, Poly, encrypt_derand, keypair_derand, scheme
from rlwe_ref.knuth_yao import COLUMNS
from rlwe_ref.packing import unpack
from rlwe_ref.sampling import draws, sample
from rlwe_ref.streams import Stream, key_stream

_STREAM_BYTES = 1 + SHOWN * (COLUMNS // 8 + 1)  # the most that one group of walks can take


def exchange(params: Params, exercise: Exercise) -> dict[str, object]:
    """Returns what templates/explain/lpr/scheme.txt.j2 needs."""
    key_seed, coins = example.key_seed(params, exercise), exercise.secret(0x80, params.seed_bytes)
    message = exercise.plaintext(params.message_bytes, b"Ring-LWE ")
    public_key, secret_key = keypair_derand(params, key_seed)
    ciphertext = encrypt_derand(params, message, public_key, coins)
    r1, r2 = (sample(params, key_seed, stream) for stream in (Stream.R1, Stream.R2))
    e1, e2, e3 = (sample(params, coins, stream) for stream in (Stream.E1, Stream.E2, Stream.E3))
    c1, c2 = scheme.read_ciphertext(params, ciphertext)
    x = scheme.noisy_message(params, ciphertext, secret_key)
    centres = [scheme.noise_centre(params, k) for k in range(params.n)]
    noise = e1 * r1 + e2 * r2 + e3
    received = scheme.decode(x)
    sent_bits, received_bits = unpack(message, 1), unpack(received, 1)
    return {
        "params": params,
        "first_coefficient": first_coefficient,
        "risks": risks_of(params),
        "key_seed": key_seed,
        "coins": coins,
        "a": scheme.global_polynomial(params),
        "p": scheme.read_public_key(params, public_key),
        "r1": r1,
        "r2": r2,
        "e1": e1,
        "e2": e2,
        "e3": e3,
        "c1": c1,
        "c2": c2,
        "x": x,
        "masked": e3 + scheme.encode(params, message),
        "noise": noise,
        "centres": centres,
        "distances": [abs(value) for value in (x - Poly(params, centres)).centred()],
        "largest_noise": max(map(abs, (noise - Poly(params, centres)).centred())),
        "message": message,
        "received": received,
        "sent_bits": sent_bits,
        "received_bits": received_bits,
        "wrong": wrong_places(sent_bits, received_bits),
        "public_key": public_key,
        "secret_key": secret_key,
        "ciphertext": ciphertext,
    }


def noise_stream(params: Params, exercise: Exercise) -> dict[str, Any]:
    """Returns the start of the key stream of r1, and its samples."""
    seed = example.key_seed(params, exercise)
    return {
        "params": params,
        "seed": seed,
        "stream": bytes(islice(key_stream(seed, Stream.R1), _STREAM_BYTES)),
        "samples": list(islice(draws(params.noise, key_stream(seed, Stream.R1)), params.n)),
    }
