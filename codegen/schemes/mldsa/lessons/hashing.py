"""What ML-DSA spends Keccak's permutations on."""

from math import ceil

from codegen.explain.keccak import RATES
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.params import packed_bytes


def permutations(params: DsaParams) -> dict[str, tuple[int, int]]:
    """Counts the fewest that an attempt and a verification take, if the matrix is not kept."""
    rate = RATES["shake_256"]

    def absorbing(size: int) -> int:
        return size // rate + 1

    matrix = params.k * params.ell * ceil(3 * params.n / RATES["shake_128"])
    challenge = absorbing(params.digest_bytes + params.k * packed_bytes(params.w1_bits)) + 1
    return {
        "the matrix": (matrix, matrix),
        "the mask y": (params.ell * ceil(packed_bytes(params.z_bits) / rate), 0),
        "the challenge": (challenge, challenge),
        "the public key and a short message": (0, absorbing(params.public_key_bytes) + 1),
    }
