"""Chosen ciphertexts against a key of either paper's scheme, which the lesson makes itself."""

from dataclasses import dataclass

from codegen.explain.attack import Progress, Query, Search
from codegen.explain.exercise import STANDARD, Exercise
from codegen.explain.layout import page
from codegen.schemes.lpr.example import key_seed
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.lessons.attack import KemAttack
from rlwe_ref import Params, Poly, decrypt, encrypt_derand, keypair_derand, scheme
from rlwe_ref.mlkem import LEVELS
from rlwe_ref.packing import unpack

_REMEDY = LEVELS["mlkem768"]


@dataclass(frozen=True)
class LprAttack:
    search: Search
    queries: list[Query]
    secret: Poly
    message: bytes  # that somebody else sent to the key's owner
    read: bytes  # from its ciphertext, with the secret that was found
    remedy: KemAttack

    @classmethod
    def of(cls, params: Params, exercise: Exercise = STANDARD) -> "LprAttack":
        public_key, secret_key = keypair_derand(params, key_seed(params, exercise))
        centres = Poly(params, (scheme.noise_centre(params, k) for k in range(params.n)))
        one = centres**0

        def ask(factor: int, offsets: list[int]) -> list[int]:
            parts = factor * one, centres + Poly(params, offsets)
            ciphertext = b"".join(part.ntt().pack() for part in parts)
            return unpack(decrypt(params, ciphertext, secret_key), 1)

        search = _search(params)
        queries = list(search.queries(ask))
        message = Exercise(exercise.seed).plaintext(params.message_bytes, b"Ring-LWE ")
        coins = exercise.secret(0x80, params.seed_bytes)
        overheard = encrypt_derand(params, message, public_key, coins)
        read = scheme.decode(scheme.unmasked(Poly(params, queries[-1].lowest).ntt(), overheard))
        secret = scheme.read_secret_key(params, secret_key).intt()
        return cls(search, queries, secret, message, read, KemAttack.of(_REMEDY, exercise))

    @property
    def progress(self) -> list[Progress]:
        own = Progress("this set", self.search.unknown_bits, [q.learned for q in self.queries])
        return [own, *self.remedy.progress]


def lesson(params: Params, exercise: Exercise) -> str:
    attack = LprAttack.of(params, exercise)
    return page("lpr/attack", params=params, attack=attack, kem=MlKem(_REMEDY))


def _search(params: Params) -> Search:
    q, bound = params.q, min(params.noise.bound, params.q // 2)
    values = range(0 if params.is_binary else -bound, bound + 1)
    # An offset of q/4 − t puts the threshold just above the value t.
    offsets = [q // 4 - value for value in values]
    return Search(
        *(params.n, values, [1], offsets),
        decoded=lambda factor, offset, value: scheme.decoded_bits(q, (factor * value + offset) % q),
    )
