"""One shared secret on its way through ML-KEM, with every value that the lessons show."""

from dataclasses import dataclass
from functools import cached_property

from codegen.description.risks import risks_of
from codegen.explain.exercise import Exercise
from codegen.explain.failures import wrong_places
from codegen.explain.formulas import first_coefficient
from codegen.schemes.mlkem.lessons.pages import page
from rlwe_ref import NttPoly, Poly, mlkem
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.auxiliary import decode_compressed, decode_vector, g, h
from rlwe_ref.mlkem.keys import split_secret_key
from rlwe_ref.packing import unpack


@dataclass(frozen=True)
class Exchange:
    """Holds one exchange under FIPS 203's names. A name that ends in `_hat` is transformed."""

    params: KemParams
    seed: bytes  # d ‖ z
    m: bytes

    @classmethod
    def of(cls, params: KemParams, exercise: Exercise) -> "Exchange":
        m = exercise.plaintext(params.encaps_seed_bytes, bytes(range(0x80, 0x100)))
        return cls(params, exercise.secret(0, params.keypair_seed_bytes), m)

    @property
    def g_input(self) -> bytes:
        return self.seed[: len(self.seed) // 2] + bytes([self.params.k])

    @cached_property
    def rho(self) -> bytes:
        return g(self.g_input)[0]

    @cached_property
    def sigma(self) -> bytes:
        return g(self.g_input)[1]

    @cached_property
    def keys(self) -> tuple[bytes, bytes]:
        return mlkem.keypair_derand(self.params, self.seed)

    @cached_property
    def a_hat(self) -> list[list[NttPoly]]:
        return pke.matrix(self.params, self.rho)

    @cached_property
    def s_hat(self) -> list[NttPoly]:
        return decode_vector(split_secret_key(self.params, self.keys[1]).dk_pke)

    @cached_property
    def t_hat(self) -> list[NttPoly]:
        return decode_vector(self.keys[0][: -pke.RHO_BYTES])

    @cached_property
    def r(self) -> bytes:
        return g(self.m + h(self.keys[0]))[1]

    @cached_property
    def y(self) -> list[Poly]:
        return [pke.noise(self.params.eta1, self.r, i) for i in range(self.params.k)]

    def error(self, index: int) -> Poly:
        """Returns an error polynomial. Those of u come first, and then that of v."""
        return pke.noise(self.params.eta2, self.r, self.params.k + index)

    @cached_property
    def mu(self) -> Poly:
        return decode_compressed(1, self.m)[0]

    @cached_property
    def first_u(self) -> Poly:
        column = (row[0] for row in self.a_hat)
        return pke.dot(column, map(Poly.ntt, self.y)).intt() + self.error(0)

    @cached_property
    def v(self) -> Poly:
        masked = pke.dot(self.t_hat, map(Poly.ntt, self.y)).intt()
        return masked + self.error(self.params.k) + self.mu


def lesson(params: KemParams, exercise: Exercise) -> str:
    run = Exchange.of(params, exercise)
    pk, sk = run.keys
    ct, shared = mlkem.encaps_derand(params, pk, run.m)
    w = pke.noisy_message(params, split_secret_key(params, sk).dk_pke, ct)
    decrypted = pke.decrypt(params, split_secret_key(params, sk).dk_pke, ct)
    forged = bytes([ct[0] ^ 1]) + ct[1:]
    return page(
        "mlkem/scheme",
        params=params,
        run=run,
        risks=risks_of(params),
        terms=list(map(first_coefficient, run.a_hat[0], run.s_hat)),
        e=pke.noise(params.eta1, run.sigma, params.k),
        pk=pk,
        sk=sk,
        ct=ct,
        shared=shared,
        w=w,
        noise=(w - run.mu).centred(),
        sent_bits=unpack(run.m, 1),
        decrypted=decrypted,
        received_bits=unpack(decrypted, 1),
        wrong=wrong_places(unpack(run.m, 1), unpack(decrypted, 1)),
        received=mlkem.decaps(params, ct, sk),
        forged=forged,
        rejection=mlkem.decaps(params, forged, sk),
    )
