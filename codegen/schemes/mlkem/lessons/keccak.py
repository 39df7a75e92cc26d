"""The first hash of key generation, and how many permutations each call takes."""

from codegen.explain import keccak
from codegen.explain.exercise import Exercise
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.lessons.exchange import Exchange
from codegen.schemes.mlkem.lessons.pages import page
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.auxiliary import XOF_BLOCK_BYTES


def lesson(params: KemParams, exercise: Exercise) -> str:
    facts = keccak.facts(MlKem(params), "sha3_512", Exchange.of(params, exercise).g_input)
    return page("mlkem/keccak", params=params, uses=permutations(params), **facts)


def permutations(params: KemParams) -> dict[str, tuple[int, int, int]]:
    """Counts those of key generation, encapsulation and decapsulation, with no further block."""
    k, rate = params.k, keccak.RATES["shake_256"]

    def absorbing(size: int) -> int:
        return size // rate + 1

    def noise(eta: int) -> int:
        return -(-2 * eta * params.n // 8 // rate)

    matrix = k * k * (params.poly_bytes // XOF_BLOCK_BYTES + 1)
    encryption = k * noise(params.eta1) + (k + 1) * noise(params.eta2)
    key_hash = absorbing(params.public_key_bytes)
    return {
        "the matrix": (matrix, matrix, matrix),
        "noise": (2 * k * noise(params.eta1), encryption, encryption),
        "G": (1, 1, 1),
        "H of the public key": (key_hash, key_hash, 0),
        "J of z and the ciphertext": (0, 0, absorbing(32 + params.ciphertext_bytes)),
    }
