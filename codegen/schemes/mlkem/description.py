"""The scheme's part in `params`."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from codegen.description.contract import Json, Line
from codegen.description.mathematics import noise_json, transform_json, transform_line
from codegen.description.risks import Risks, risks_of
from codegen.schemes.mlkem import MlKem
from rlwe_ref import Binomial
from rlwe_ref.failure import Trials, wrong_bits
from rlwe_ref.mlkem import pke
from rlwe_ref.mlkem.params import RING


@dataclass(frozen=True)
class MlKemDescription:
    scheme: MlKem

    @property
    def risks(self) -> Risks:
        return risks_of(self.scheme.params)

    @property
    def noise_name(self) -> str:
        return f"eta = {self.scheme.params.eta1}, rank {self.scheme.params.k}"

    @property
    def sizes(self) -> dict[str, int]:
        params = self.scheme.params
        return {
            "coefficient_bits": params.bits,
            "public_key_bytes": params.public_key_bytes,
            "secret_key_bytes": params.secret_key_bytes,
            "ciphertext_bytes": params.ciphertext_bytes,
            "message_bytes": RING.message_bytes,
            "seed_bytes": params.encaps_seed_bytes,
            "keypair_seed_bytes": params.keypair_seed_bytes,
            "shared_secret_bytes": params.shared_secret_bytes,
            "prepared_public_key_bytes": params.prepared_public_key_bytes,
            "prepared_secret_key_bytes": params.prepared_secret_key_bytes,
        }

    @property
    def mathematics(self) -> Json:
        noise = Binomial(self.scheme.params.eta1)
        return {"noise": noise_json(noise), "transform": transform_json(RING)}

    def lines(self) -> Iterator[Line]:
        scheme, params = self.scheme, self.scheme.params
        ring = f"n = {params.n}, q = {params.q}"
        if scheme.preset:
            ring += f", a module of rank k = {params.k}"
        yield "Set", f"{scheme.preset or 'custom'}: {scheme.summary}, {ring}"
        yield "Noise", f"binomial, eta1 = {params.eta1} and eta2 = {params.eta2}"
        yield "Compression", f"u to {params.du} bits a coefficient, and v to {params.dv}"
        sizes = (
            "public key {public_key_bytes}, secret key {secret_key_bytes}, "
            "ciphertext {ciphertext_bytes}, shared secret {shared_secret_bytes}; prepared for "
            "streaming, in flash: public key {prepared_public_key_bytes}, "
            "secret key {prepared_secret_key_bytes}"
        )
        yield "Bytes", sizes.format(**self.sizes)
        yield transform_line(self.mathematics["transform"])

    def trials(self, messages: int, seed: int) -> Trials:
        """Tries the inner encryption, since decapsulation fails exactly when that does."""
        params, generator, errors = self.scheme.params, random.Random(seed), []
        for _ in range(messages):
            d, sent, coins = (generator.randbytes(RING.message_bytes) for _ in range(3))
            ek, dk = pke.keygen(params, d)
            received = pke.decrypt(params, dk, pke.encrypt(params, ek, sent, coins))
            errors.append(wrong_bits(sent, received))
        return Trials.of(errors)
