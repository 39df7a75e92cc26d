"""One signature on its way through ML-DSA, with every value that the lessons show."""

from dataclasses import dataclass
from functools import cached_property

from codegen.explain.exercise import Exercise
from rlwe_ref import Poly
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mldsa.dsa import representative
from rlwe_ref.mldsa.encodings import PublicKey, SecretKey
from rlwe_ref.mldsa.internal import Attempt, attempts, keygen_internal, w_approx
from rlwe_ref.mldsa.rounding import high_bits, use_hint
from rlwe_ref.mldsa.sampling import h

CONTEXT = b"ctx"


@dataclass(frozen=True)
class Excess:
    """Describes the largest coefficient of a vector, and where it is."""

    row: int
    place: int
    value: int

    @classmethod
    def of(cls, vector: list[Poly]) -> "Excess":
        found = (cls(i, j, v) for i, row in enumerate(vector) for j, v in enumerate(row.centred()))
        return max(found, key=lambda each: abs(each.value))


@dataclass(frozen=True)
class Hint:
    """Describes one coefficient at which the verifier's high bits are not the signer's."""

    row: int
    place: int
    signers: int  # of w
    verifiers: int  # of the approximation of w
    signers_high: int
    verifiers_high: int
    mended: int


@dataclass(frozen=True)
class Signing:
    """Holds one signature under FIPS 204's names. Its first attempt is always rejected."""

    params: DsaParams
    xi: bytes
    pk: PublicKey
    sk: SecretKey
    message: bytes
    mu: bytes
    rnd: bytes
    attempts: list[Attempt]

    @classmethod
    def of(cls, params: DsaParams, exercise: Exercise) -> "Signing":
        xi = exercise.secret(0, params.keypair_seed_bytes)
        message = b"hello" if exercise.message is None else exercise.message
        pk, sk = keygen_internal(params, xi)
        mu = representative(sk.tr, message, CONTEXT)
        rnd = exercise.secret(0x80, params.sign_seed_bytes)
        while len(made := _until_accepted(params, sk, mu, rnd)) == 1:
            rnd = h(rnd, len(rnd))
        return cls(params, xi, pk, sk, message, mu, rnd, made)

    @property
    def accepted(self) -> Attempt:
        return self.attempts[-1]

    @property
    def seed_input(self) -> bytes:
        return self.xi + bytes([self.params.k, self.params.ell])

    @cached_property
    def w_approx(self) -> list[Poly]:
        return w_approx(self.params, self.pk, self.accepted.signature)

    @cached_property
    def hints(self) -> list[Hint]:
        params, found = self.params, []
        for i, places in enumerate(self.accepted.signature.h):
            for j in places:
                w, approx = self.accepted.w[i][j], self.w_approx[i][j]
                highs = high_bits(params, w), high_bits(params, approx)
                found.append(Hint(i, j, w, approx, *highs, use_hint(params, True, approx)))
        return found


def _until_accepted(params: DsaParams, sk: SecretKey, mu: bytes, rnd: bytes) -> list[Attempt]:
    made = attempts(params, sk, mu, rnd)
    found = [next(made)]
    while found[-1].rejection:
        found.append(next(made))
    return found
