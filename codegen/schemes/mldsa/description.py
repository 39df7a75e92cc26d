"""The scheme's part in `params`."""

from collections.abc import Iterator
from dataclasses import dataclass

from codegen.description.contract import Json, Line
from codegen.description.mathematics import transform_json, transform_line
from codegen.errors import GeneratorError
from codegen.schemes.mldsa import MlDsa
from rlwe_ref.failure import Trials
from rlwe_ref.mldsa.params import RING

_CATEGORIES = {128: 2, 192: 3, 256: 5}  # FIPS 204, Table 1, by the collision strength of c~


@dataclass(frozen=True)
class MlDsaDescription:
    scheme: MlDsa

    risks = None

    @property
    def noise_name(self) -> str:
        params = self.scheme.params
        return f"eta = {params.eta}, {params.k} by {params.ell}"

    @property
    def sizes(self) -> dict[str, int]:
        params = self.scheme.params
        return {
            "coefficient_bits": RING.bits,
            "public_key_bytes": params.public_key_bytes,
            "secret_key_bytes": params.secret_key_bytes,
            "signature_bytes": params.signature_bytes,
            "seed_bytes": params.sign_seed_bytes,
            "keypair_seed_bytes": params.keypair_seed_bytes,
            "digest_bytes": params.digest_bytes,
        }

    @property
    def mathematics(self) -> Json:
        return {"transform": transform_json(RING)}

    def lines(self) -> Iterator[Line]:
        scheme, params = self.scheme, self.scheme.params
        ring = f"n = {params.n}, q = {params.q}, a matrix of {params.k} by {params.ell}"
        yield "Set", f"{scheme.preset}: {scheme.summary}, {ring}"
        yield "Secrets", f"uniform from -{params.eta} to {params.eta}"
        bounds = f"gamma1 = {params.gamma1}, gamma2 = {params.gamma2}, beta = {params.beta}"
        terms = f"{params.tau} terms in a challenge, and at most {params.omega} hints"
        yield "Signing", f"{bounds}; {terms}; {params.mean_attempts:.2f} attempts on average"
        sizes = (
            "public key {public_key_bytes}, secret key {secret_key_bytes}, "
            "signature {signature_bytes}, digest {digest_bytes}"
        )
        yield "Bytes", sizes.format(**self.sizes)
        yield transform_line(self.mathematics["transform"])
        yield "Security", f"FIPS 204 claims NIST's category {_CATEGORIES[params.strength]}"

    def trials(self, messages: int, seed: int) -> Trials:
        raise GeneratorError(
            f"{self.scheme.params} never refuses its own signature, so there is no rate to measure"
        )
