"""Other implementations of the standards. They were run in simavr once, and are quoted here."""

from codegen.bench.published import Comparison, Published, Rival
from rlwe_ref import mldsa
from rlwe_ref.mlkem import LEVELS

_RUN = "run in simavr"
_KYBER = (
    f"github.com/whYBeKim/Crystals-Kyber-on-AVR, {_RUN}, with a small harness in its flash. It is "
    "round-3 Kyber, which hashes more to encapsulate. Its fastest variant had H(pk) put back"
)
_NATIVE = f"mlkem-native's portable C, {_RUN}. Its two larger levels do not fit 16 KiB of RAM"
_KECCAK = f"Keccak-f[1600] of XKCP (its fast AVR code) and of arduinolibs, {_RUN}"
_DILITHIUM = (
    f"Hwang, Kim and Seo's github.com/whYBeKim/Crystals-Dilithium-on-AVR, {_RUN} with its RAM "
    "enlarged. It is Dilithium2, from which ML-DSA-44 was made, and its Keccak is C"
)
_CURVES = f"micro-ecc's ECDSA and arduinolibs' Ed25519, {_RUN}. Neither resists a quantum computer"
_CALLS = ("keypair", "encaps", "decaps")


def _kem(name: str, source: str, level: int, *thousands: int, **sizes: int) -> Published:
    cycles = {call: 1000 * count for call, count in zip(_CALLS, thousands, strict=True)}
    return Published(f"{name}, {level}", source, Rival(LEVELS[f"mlkem{level}"]), cycles | sizes)


def _signature(name: str, source: str, figures: dict[str, int]) -> Published:
    return Published(name, source, Rival(mldsa.LEVELS["mldsa44"]), figures)


def _keccak(name: str, cycles: int) -> Published:
    return Published(name, _KECCAK, Rival(LEVELS["mlkem768"]), {"permutation": cycles})


# fmt: off
KEMS = (
    _kem("Kyber-on-AVR", _KYBER, 512, 5_254, 7_347, 6_708),
    _kem("Kyber-on-AVR, tables in flash", _KYBER, 512, 5_300, 7_390, 6_770,
         stack=2_389, flash=82_000),
    _kem("Kyber-on-AVR, small stack", _KYBER, 512, 6_079, 8_382, 8_155, flash=26_000),
    _kem("mlkem-native", _NATIVE, 512, 7_900, 9_170, 11_470, stack=10_935, flash=35_000),
    _kem("Kyber-on-AVR", _KYBER, 768, 8_545, 11_106, 10_163),
    _kem("Kyber-on-AVR", _KYBER, 1024, 13_546, 16_853, 15_649),
)
SIGNATURES = (
    _signature("Dilithium-on-AVR", _DILITHIUM, {
        "keypair": 34_990_000, "sign.attempt": 48_710_000,
        "verify": 35_850_000, "verify.stack": 12_698,
    }),
    _signature("micro-ecc, P-256", _CURVES, {"verify": 46_000_000}),
    _signature("arduinolibs, Ed25519", _CURVES, {"verify": 150_400_000}),
)
# fmt: on
PERMUTATIONS = (_keccak("XKCP", 141_599), _keccak("arduinolibs", 128_257))
OF_SIGNATURES = Comparison(
    "Other implementations of signatures", SIGNATURES, "keypair sign.attempt verify verify.stack"
)
OF_KEMS = (
    Comparison("Other implementations of ML-KEM", KEMS, "keypair encaps decaps stack flash"),
    Comparison("Other implementations of Keccak", PERMUTATIONS, "permutation"),
)
COMPARISONS = (*OF_KEMS, OF_SIGNATURES)
