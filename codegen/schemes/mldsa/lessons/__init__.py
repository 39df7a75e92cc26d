"""The scheme's part in `explain`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice

from codegen.explain import excerpts, keccak, layout, ntt, packing, wide
from codegen.explain.contract import Lesson
from codegen.explain.exercise import Exercise
from codegen.explain.layout import SHOWN
from codegen.schemes.mldsa import MlDsa
from codegen.schemes.mldsa.lessons.hashing import permutations
from codegen.schemes.mldsa.lessons.signing import CONTEXT, Excess, Signing
from rlwe_ref.mldsa import encodings, rounding, sampling
from rlwe_ref.mldsa.dsa import representative
from rlwe_ref.mldsa.internal import challenge_hash, use_hints
from rlwe_ref.mldsa.params import RING
from rlwe_ref.ntt import transform_of


@dataclass(frozen=True)
class MlDsaLessons:
    scheme: MlDsa

    @property
    def topics(self) -> Mapping[str, Lesson]:
        return {
            "scheme": self._scheme,
            "ntt": self._ntt,
            "multiply": self._multiply,
            "sampler": self._sampler,
            "packing": self._packing,
            "keccak": self._keccak,
            "compression": self._compression,
        }

    def _scheme(self, exercise: Exercise) -> str:
        params = self.scheme.params
        run = Signing.of(params, exercise)
        signature = run.accepted.signature
        w1 = use_hints(params, signature.h, run.w_approx)
        other_mu = representative(run.sk.tr, run.message + b"!", CONTEXT)
        return self._page(
            "mldsa/scheme",
            run=run,
            context=CONTEXT,
            largest=Excess.of,
            high_bits=lambda row: [rounding.high_bits(params, value) for value in row],
            pk=encodings.pk_encode(params, run.pk),
            sig=encodings.sig_encode(params, signature),
            w1=w1,
            found=challenge_hash(params, run.mu, w1),
            other=challenge_hash(params, other_mu, w1),
        )

    def _ntt(self, exercise: Exercise) -> str:
        facts = ntt.facts(transform_of(RING), exercise)
        butterfly = excerpts.butterfly(self.scheme, "forward")
        return self._page("ntt", **facts, ranges=None, butterfly=butterfly)

    def _multiply(self, exercise: Exercise) -> str:
        run = Signing.of(self.scheme.params, exercise)
        a = sampling.expand_a(run.params, run.pk.rho)[0][0]
        facts = wide.product_facts(self.scheme, transform_of(RING), a[0])
        return self._page("mldsa/multiply", run=run, a=a, **facts)

    def _sampler(self, exercise: Exercise) -> str:
        run = Signing.of(self.scheme.params, exercise)
        params, c_tilde = run.params, run.accepted.signature.c_tilde
        rho_prime = sampling.h(run.seed_input, 96)[32:]
        first_two = bytes(2)  # the indices of a vector's or the matrix's first polynomial
        return self._page(
            "mldsa/sampler",
            run=run,
            a=sampling.expand_a(params, run.pk.rho)[0][0],
            uniform=bytes(islice(sampling.g_stream(run.pk.rho + first_two), 3 * SHOWN)),
            small=sampling.h(rho_prime + first_two, SHOWN // 2),
            ball=sampling.h(c_tilde, 2 * SHOWN),
            from_three_bytes=sampling.coeff_from_three_bytes,
            from_half_byte=partial(sampling.coeff_from_half_byte, params.eta),
        )

    def _packing(self, exercise: Exercise) -> str:
        run = Signing.of(self.scheme.params, exercise)
        params, signature = run.params, run.accepted.signature
        fields = [params.gamma1 - value for value in signature.z[0].centred()]
        hints = encodings.hint_bit_pack(params, signature.h)
        facts = packing.facts(fields, params.z_bits)
        return self._page("mldsa/packing", signature=signature, hints=hints, **facts)

    def _keccak(self, exercise: Exercise) -> str:
        params = self.scheme.params
        facts = keccak.facts(self.scheme, "shake_256", Signing.of(params, exercise).seed_input)
        return self._page("mldsa/keccak", uses=permutations(params), **facts)

    def _compression(self, exercise: Exercise) -> str:
        run = Signing.of(self.scheme.params, exercise)
        decompose = partial(rounding.decompose, run.params)
        return self._page("mldsa/compression", run=run, decompose=decompose)

    def _page(self, template: str, **facts: object) -> str:
        return layout.page(template, scheme=self.scheme, params=self.scheme.params, **facts)
