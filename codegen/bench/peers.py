"""Other implementations of ML-KEM and Keccak. They were run in simavr once, and are quoted here."""

from codegen.bench.published import Comparison, Published, Rival
from rlwe_ref.mlkem import LEVELS

_RUN = "from an earlier run in simavr"
_KYBER = (
    f"github.com/whYBeKim/Crystals-Kyber-on-AVR, {_RUN}, with a small harness in its flash. It is "
    "round-3 Kyber, which hashes more to encapsulate. Its fastest variant had H(pk) put back"
)
_NATIVE = f"mlkem-native's portable C, {_RUN}. Its two larger levels do not fit 16 KiB of RAM"
_KECCAK = f"Keccak-f[1600] of XKCP (its fast AVR code) and of arduinolibs, {_RUN}"
_CALLS = ("keypair", "encaps", "decaps")


def _kem(name: str, source: str, level: int, *thousands: int, **sizes: int) -> Published:
    cycles = {call: 1000 * count for call, count in zip(_CALLS, thousands, strict=True)}
    return Published(f"{name}, {level}", source, Rival(LEVELS[f"mlkem{level}"]), cycles | sizes)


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
# fmt: on
PERMUTATIONS = (_keccak("XKCP", 141_599), _keccak("arduinolibs", 128_257))
COMPARISONS = (
    Comparison("Other implementations of ML-KEM", KEMS, "keypair encaps decaps stack flash"),
    Comparison("Other implementations of Keccak", PERMUTATIONS, "permutation"),
)
