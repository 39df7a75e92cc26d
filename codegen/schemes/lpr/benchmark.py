"""What `bench` measures of either paper's scheme: fixed inputs, and the model's results."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from itertools import count

from codegen.bench.calls import Call, Trial, calls_of, fixed_bytes
from codegen.bench.contract import Bundle, Job
from codegen.bench.published import Published
from codegen.schemes.lpr import Lpr
from rlwe_ref import Params, Poly, decrypt, encrypt_derand, keypair_derand
from rlwe_ref.mistaken_keys import is_blank
from rlwe_ref.packing import unpack
from rlwe_ref.presets import preset_name

_ENGINE_KEY_BITS = 128


@dataclass(frozen=True)
class Case:
    """Holds the inputs for seed number `index`. The model works out only what is asked for."""

    params: Params
    index: int

    @cached_property
    def seed(self) -> bytes:
        return fixed_bytes("encrypt", self.index, self.params.seed_bytes)

    @cached_property
    def poly(self) -> Poly:
        return Poly(self.params, unpack(fixed_bytes("poly", self.index, 2 * self.params.n), 16))

    @cached_property
    def keypair(self) -> Trial:
        seed, (pk, sk) = self._seed_and_keys
        return Trial({"seed": seed}, {"pk": pk, "sk": sk})

    @cached_property
    def encrypt(self) -> Trial:
        msg = fixed_bytes("message", self.index, self.params.message_bytes)
        pk = self._seed_and_keys[1][0]
        ct = encrypt_derand(self.params, msg, pk, self.seed)
        return Trial({"msg": msg, "pk": pk, "seed": self.seed}, {"ct": ct})

    @cached_property
    def decrypt(self) -> Trial:
        """The trial of decryption. Some sets fail now and then, so it may not give the message."""
        ct, sk = bytes(self.encrypt.outputs["ct"]), self._seed_and_keys[1][1]
        return Trial({"ct": ct, "sk": sk}, {"msg": decrypt(self.params, ct, sk)})

    @cached_property
    def _seed_and_keys(self) -> tuple[bytes, tuple[bytes, bytes]]:
        """A seed and its keys, drawn again if a tiny ring gives a blank key, which is refused."""
        purposes = ("keypair" + "+" * tries for tries in count())
        seeds = (fixed_bytes(purpose, self.index, self.params.seed_bytes) for purpose in purposes)
        drawn = ((seed, keypair_derand(self.params, seed)) for seed in seeds)
        return next((seed, keys) for seed, keys in drawn if not is_blank(keys[0]))


@cache
def case_of(params: Params, index: int) -> Case:
    return Case(params, index)


@dataclass(frozen=True)
class LprBenchmark:
    scheme: Lpr

    main_calls = ("keypair", "encrypt", "decrypt")

    @property
    def bundles(self) -> Mapping[str, Bundle]:
        return {"flash": Bundle(("keypair_derand", "encrypt_derand", "decrypt"))}

    def calls(self) -> Mapping[str, Call]:
        params = self.scheme.params
        trials = {
            "keypair_derand": lambda index: case_of(params, index).keypair,
            "encrypt_derand": lambda index: case_of(params, index).encrypt,
            "decrypt": lambda index: case_of(params, index).decrypt,
        }
        return calls_of(self.scheme.interface.external, trials)

    def cause_of_variation(self, call: str, job: Job) -> str | None:
        """Encryption checks the public key, in a time that depends on it."""
        return "the public key alone" if call.startswith("encrypt") else None

    def compares_with(self, entry: Published) -> bool:
        ours, theirs = self.scheme.params, entry.rival.params
        return self.shares_ring(entry) and isinstance(theirs, Params) and theirs.noise == ours.noise

    def shares_ring(self, entry: Published) -> bool:
        ours, theirs = self.scheme.params, entry.rival.params
        return (ours.n, ours.q) == (theirs.n, theirs.q)

    def beside(self, entry: Published) -> "LprBenchmark":
        """Where the set is the paper's, so is the length of the AES key."""
        theirs = entry.rival.params
        if isinstance(theirs, Params) and preset_name(theirs) == self.scheme.preset is not None:
            return replace(self, scheme=replace(self.scheme, params=theirs))
        return self

    def techniques(self, job: Job) -> Mapping[str, bool | int]:
        has_engine = job.device.has_aes_engine and self.scheme.params.aes_bits == _ENGINE_KEY_BITS
        uses_engine = has_engine and job.scheme.design(job.profile).assembly and job.may_use_engine
        return asdict(job.techniques) | {"software_aes": not uses_engine}
