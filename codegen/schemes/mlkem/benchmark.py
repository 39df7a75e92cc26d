"""The scheme's part in `bench`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from codegen.bench.calls import Call, Trial, calls_of, checked, fixed_bytes
from codegen.bench.contract import FEW_SEEDS, SEEDS, Bundle, Job, Overview
from codegen.bench.published import Published
from codegen.kernels import keccak
from codegen.schemes.mlkem import MlKem
from codegen.sim import InOut, Library, Run
from rlwe_ref import mlkem
from rlwe_ref.hpke import schedule
from rlwe_ref.mlkem.keys import summary_of
from rlwe_ref.mlkem.pke import RHO_BYTES

_MESSAGE_BYTES = (32, 1024)
_KEM = ("keypair_derand", "encaps_derand", "decaps")


@dataclass(frozen=True)
class Case:
    """Holds the exchange for seed number `index`."""

    params: mlkem.KemParams
    index: int

    @cached_property
    def values(self) -> dict[str, bytes]:
        params = self.params
        key_seed = fixed_bytes("keypair", self.index, params.keypair_seed_bytes)
        seed = fixed_bytes("encaps", self.index, params.encaps_seed_bytes)
        pk, sk = mlkem.keypair_derand(params, key_seed)
        ct, ss = mlkem.encaps_derand(params, pk, seed)
        keys = {"pk": pk, "sk": sk, "t": pk[:-RHO_BYTES], "summary": summary_of(pk)}
        return {"key_seed": key_seed, "seed": seed, "ct": ct, "ss": ss} | keys

    @cached_property
    def received(self) -> bytes:
        """It is not `ss` where decryption fails, as it often does in some modules."""
        return mlkem.decaps(self.params, self.values["ct"], self.values["sk"])

    def trial(self, inputs: str, outputs: str, **others: bytes) -> Trial:
        given, wanted = ({k: self.values[k] for k in names.split()} for names in (inputs, outputs))
        return Trial(given | others, wanted)

    def decapsulation(self, inputs: str, **others: bytes) -> Trial:
        return Trial(self.trial(inputs, "", **others).inputs, {"ss": self.received})


case_of = lru_cache(maxsize=SEEDS)(Case)

_TRIALS: dict[str, Callable[[Case], Trial]] = {
    "keypair_derand": lambda case: case.trial("", "pk sk", seed=case.values["key_seed"]),
    "encaps_derand": lambda case: case.trial("pk seed", "ct ss"),
    "decaps": lambda case: case.decapsulation("ct sk"),
    "check_secret_key": lambda case: case.trial("sk", ""),
    "encaps_stream_derand": lambda case: case.trial(
        "seed", "ct ss", key=mlkem.prepare_public_key(case.params, case.values["pk"])
    ),
    "decaps_stream": lambda case: case.decapsulation(
        "ct", key=mlkem.prepare_secret_key(case.params, case.values["sk"])
    ),
}
_UNPREPARED_TRIALS: dict[str, Callable[[Case], Trial]] = {
    "keypair_stream_derand": lambda case: case.trial("", "pk", seed=case.values["key_seed"]),
    "summarize_stream": lambda case: case.trial("pk", "summary"),
    "encaps_stream_derand": lambda case: case.trial("t summary seed", "ct ss"),
    "decaps_stream": lambda case: case.decapsulation("ct", seed=case.values["key_seed"]),
}


@dataclass(frozen=True)
class MlKemBenchmark:
    scheme: MlKem

    main_calls = ("keypair", "encaps", "decaps")
    overviews = (
        Overview("ML-KEM", "keypair encaps decaps permutation stack ram flash"),
        Overview(
            "ML-KEM, streamed",
            "encaps_stream_P decaps_stream_P encaps_stream_P.stack decaps_stream_P.stack",
        ),
        Overview("HPKE", "sender_start seal.32 open.32 seal.1024 open.1024 hpke_flash"),
    )

    @property
    def bundles(self) -> Mapping[str, Bundle]:
        hpke = tuple(function.name for function in self.scheme.messages.external)
        return {"flash": Bundle(_KEM)} | ({"hpke_flash": Bundle(hpke, base=_KEM)} if hpke else {})

    def calls(self) -> Mapping[str, Call]:
        """Returns the rows. The matrix makes the time vary, and takes as long in a `_P` twin."""

        scheme, calls = self.scheme, dict[str, Call]()

        def trial(of_case: Callable[[Case], Trial], index: int) -> Trial:
            return of_case(case_of(scheme.params, index))

        for table, trials in (
            (scheme.whole + scheme.streamed, _TRIALS),
            (scheme.unprepared, _UNPREPARED_TRIALS),
        ):
            calls |= calls_of(table.external, {k: partial(trial, v) for k, v in trials.items()})
        calls["permutation"] = Call("keccak_permute", _permutation, needs_avr=True)
        if self.scheme.messages.functions:
            calls |= self._messages()
        return {
            name: call if name in self.main_calls else replace(call, most_seeds=FEW_SEEDS)
            for name, call in calls.items()
        }

    def needs_all_seeds(self, profile: str) -> bool:
        """Asks for all seeds except in portable C, which is too slow to simulate so often."""
        return profile != "portable"

    def cause_of_variation(self, call: str, job: Job) -> str | None:
        """That key is checked, and gives the matrix by rejection. A secret key contains it."""
        has_key = call.startswith(("keypair", "encaps", "decaps", "summarize", "check"))
        return "the public key alone" if has_key else None

    def compares_with(self, entry: Published) -> bool:
        return entry.rival.params == self.scheme.params or entry.figures.keys() == {"permutation"}

    def beside(self, entry: Published) -> "MlKemBenchmark":
        return self

    def techniques(self, job: Job) -> Mapping[str, bool | int]:
        return {}

    def _messages(self) -> dict[str, Call]:
        calls = {"sender_start": Call("sender_start", partial(self._start, "sender"))}
        for size in _MESSAGE_BYTES:
            for name, run in (("seal", self._seal), ("open", self._open)):
                calls[f"{name}.{size}"] = Call(f"{name}, {size} bytes", partial(run, size))
        return calls

    def _start(self, end: str, library: Library, index: int) -> Run:
        return self._started(end, library, index)[0]

    def _started(self, end: str, library: Library, index: int) -> tuple[Run, bytes, schedule.Keys]:
        """Starts a context in base mode, and returns it as the device and the model hold it."""
        ss = fixed_bytes("shared", index, self.scheme.params.shared_secret_bytes)
        keys, exporter = schedule.key_schedule(self.scheme.params, ss, b"", b"", b"")
        called = checked(library, f"{end}_start", Trial({"ss": ss}, {"exporter": exporter}), index)
        return called.run, bytes(called.outputs[end[0]]), keys

    def _seal(self, size: int, library: Library, index: int) -> Run:
        _, sender, keys = self._started("sender", library, index)
        msg = fixed_bytes("message", index, size)
        trial = Trial({"s": sender, "msg": msg}, {"out": keys.seal(0, msg, b"")})
        return checked(library, "seal", trial, index, same=("out", "msg")).run

    def _open(self, size: int, library: Library, index: int) -> Run:
        _, receiver, keys = self._started("receiver", library, index)
        msg = fixed_bytes("message", index, size)
        trial = Trial({"r": receiver, "number": 0, "in": keys.seal(0, msg, b"")}, {"msg": msg})
        return checked(library, "open", trial, index, same=("msg", "in")).run


def _permutation(library: Library, index: int) -> Run:
    """Times the permutation. Its layout is private, so the calls that hash check its result."""
    size = keccak.state_bytes(library.target.manifest.profile)
    return library.call("keccak_permute", InOut(fixed_bytes("state", index, size)))
