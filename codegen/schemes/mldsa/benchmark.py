"""The scheme's part in `bench`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import count

from codegen.bench.calls import Call, Trial, calls_of, fixed_bytes
from codegen.bench.contract import FEW_SEEDS, SEEDS, Bundle, Job, Overview
from codegen.bench.published import Published
from codegen.schemes.mldsa import MlDsa
from rlwe_ref import mldsa
from rlwe_ref.mldsa.encodings import sk_decode
from rlwe_ref.mldsa.internal import attempts

SIGNING_SEEDS = 20
_MESSAGE_BYTES = 32
_MAIN = ("keypair_derand", "sign_derand", "verify")
# What each function is given, and what it must give back.
_TRIALS = {
    "keypair_derand": ("", "pk sk"),
    "sign_derand": ("msg sk seed", "sig"),
    "verify": ("sig msg pk", ""),
    "verify_PF": ("sig msg pk", ""),
    "verify_stream_derand": ("sig mu pk seed", ""),
}


@dataclass(frozen=True)
class Case:
    """Holds the signature for seed number `index`."""

    params: mldsa.DsaParams
    index: int

    @cached_property
    def values(self) -> dict[str, bytes]:
        params = self.params
        key_seed = fixed_bytes("keypair", self.index, params.keypair_seed_bytes)
        seed = fixed_bytes("sign", self.index, params.sign_seed_bytes)
        msg = fixed_bytes("message", self.index, _MESSAGE_BYTES)
        pk, sk = mldsa.keypair_derand(params, key_seed)
        mu = mldsa.digest(params, msg, pk)
        made = {"mu": mu, "sig": mldsa.sign_digest_derand(params, mu, sk, seed)}
        return {"key_seed": key_seed, "seed": seed, "msg": msg, "pk": pk, "sk": sk, **made}

    @cached_property
    def attempts(self) -> int:
        sk, mu, seed = (self.values[name] for name in ("sk", "mu", "seed"))
        made = zip(count(1), attempts(self.params, sk_decode(self.params, sk), mu, seed))
        return next(number for number, each in made if not each.rejection)

    def trial(self, function: str) -> Trial:
        given, wanted = ({k: self.values[k] for k in names.split()} for names in _TRIALS[function])
        return Trial(given or {"seed": self.values["key_seed"]}, wanted)


case_of = lru_cache(maxsize=SEEDS)(Case)


@dataclass(frozen=True)
class MlDsaBenchmark:
    scheme: MlDsa

    main_calls = ("keypair", "sign", "verify")
    overviews = (
        Overview("ML-DSA", "keypair sign sign.attempt verify stack ram flash"),
        Overview(
            "ML-DSA, in 2 KiB", "verify_PF verify_stream_P verify_PF.stack verify_stream_P.stack"
        ),
    )

    @property
    def bundles(self) -> Mapping[str, Bundle]:
        return {"flash": Bundle(_MAIN), "verify_PF_flash": Bundle(("verify_PF",))}

    def calls(self) -> Mapping[str, Call]:
        """Returns the rows. Only signing's time varies much, with its number of attempts."""

        def trial(function: str, index: int) -> Trial:
            return case_of(self.scheme.params, index).trial(function)

        trials = {name: partial(trial, name) for name in _TRIALS}
        return {
            name: replace(
                call,
                most_seeds=SIGNING_SEEDS if name == "sign" else FEW_SEEDS,
                attempts=self._attempts if name in ("sign", "sign_P") else None,
            )
            for name, call in calls_of(self.scheme.interface.external, trials).items()
        }

    def _attempts(self, index: int) -> int:
        return case_of(self.scheme.params, index).attempts

    def needs_all_seeds(self, profile: str) -> bool:
        return False

    def cause_of_variation(self, call: str, job: Job) -> str | None:
        if call.startswith("verify"):
            return "the signature, message and public key alone"
        if call.startswith(("keypair", "sign")):
            return "what is rejected and what is public, as FIPS 204's design allows"
        return None

    def compares_with(self, entry: Published) -> bool:
        return entry.rival.params == self.scheme.params

    def beside(self, entry: Published) -> "MlDsaBenchmark":
        return self

    def techniques(self, job: Job) -> Mapping[str, bool | int]:
        return {}
