"""Other people's figures for Ring-LWE. All are quoted: none was measured again here."""

from codegen.bench.published import Comparison, Published, Rival, figures
from codegen.chips.devices import CORTEX_M0, DEFAULT_MCU, XMEGA
from rlwe_ref import Binomial, Params, preset

KYBER_RING = Params(256, 3329, Binomial(2))
DILITHIUM_RING = Params(256, 8380417, Binomial(2))

_LIU = 'Liu et al., "Efficient Ring-LWE Encryption on 8-bit AVR Processors", CHES 2015, Tables 1, 2'
_BUCHMANN = (
    'Buchmann et al., "High-Performance and Lightweight Lattice-Based Public-Key Encryption", '
    "2016, Table 2, which rounds to 1,000 cycles and 0.1 kB"
)
_SEO = "Seo et al., Sensors 20(7):2039, 2020, Tables 1, 3"
_POEPPELMANN = "Pöppelmann et al., 2015, as quoted in Buchmann et al.'s Table 2"
_PEER = "github.com/{}, run in simavr, without a final reduction to [0, q)"
_HWANG = (
    "Hwang, Kim and Seo, TCHES 2025: github.com/whYBeKim/Crystals-Dilithium-on-AVR, run in simavr"
)
_NEWHOPE = "NewHope in arduinolibs, run in simavr: a key exchange, in the same ring"


def _liu(
    profile: str, n: int, cycles: tuple[int, ...], ram: tuple[int, ...], rom: tuple[int, ...]
) -> Published:
    return Published(
        f"Liu et al., {profile.upper()}-{n}",
        _LIU,
        Rival(preset(f"rlwe{n}"), profile, XMEGA),
        figures("ntt sample keypair encrypt decrypt", *cycles)
        | figures("keypair.ram encrypt.ram decrypt.ram ram", *ram)
        | figures("keypair.flash encrypt.flash decrypt.flash flash", *rom),
    )


def _buchmann(number: int, mcu: str, *values: int) -> Published:
    """Returns a set's figures. The paper's flash includes the key, so they match our _P calls."""
    # On the XMEGA the paper uses the AES engine, which takes 128-bit keys only.
    params = preset(f"binlwe{number}", aes_bits=128 if mcu == XMEGA else None)
    return Published(
        f"Buchmann et al., set {'I' * number}",
        _BUCHMANN,
        Rival(params, "me" if mcu == XMEGA else "portable", mcu),
        figures("encrypt_P decrypt_P encrypt_P.flash decrypt_P.flash", *values),
    )


def _other(name: str, source: str, params: Params, mcu: str, **values: int) -> Published:
    return Published(name, source, Rival(params, "fast", mcu), values)


# fmt: off
LIU = (
    _liu("hs", 256, (193_731, 26_763, 589_900, 671_628, 275_646),
         (1_585, 2_609, 1_585, 2_609), (8_884, 8_812, 6_026, 13_604)),
    _liu("me", 256, (322_288, 39_027, 1_310_616, 1_532_823, 673_489),
         (1_297, 2_129, 1_297, 2_129), (9_260, 8_536, 6_016, 13_756)),
    _liu("hs", 512, (441_572, 255_218, 2_165_239, 2_617_459, 686_367),
         (3_121, 6_193, 3_121, 6_193), (12_074, 13_486, 8_512, 18_894)),
    _liu("me", 512, (917_866, 300_780, 3_738_052, 4_270_671, 1_444_786),
         (2_737, 4_529, 2_737, 4_529), (12_106, 12_166, 8_614, 18_010)),
)
BUCHMANN = (
    _buchmann(1, XMEGA, 1_573_000, 740_000, 1_600, 1_100),
    _buchmann(2, XMEGA, 1_507_000, 700_000, 1_600, 1_100),
    _buchmann(3, XMEGA, 5_899_000, 2_791_000, 2_100, 1_400),
    _buchmann(1, CORTEX_M0, 999_000, 437_000, 3_500, 2_100),
    _buchmann(2, CORTEX_M0, 944_000, 403_000, 3_500, 2_100),
    _buchmann(3, CORTEX_M0, 3_483_000, 1_701_000, 4_600, 2_200),
)
OTHERS = (
    _other("Seo et al., n = 256", _SEO, preset("rlwe256"), XMEGA,
           ntt=144_325, keypair=524_211, encrypt=659_603),
    _other("Pöppelmann et al., n = 256", _POEPPELMANN, preset("rlwe256"), XMEGA,
           encrypt=874_000, decrypt=216_000, flash=6_700),
    _other("Saber-on-AVR", _PEER.format("Youngbeom94/Saber-on-AVR"), preset("rlwe256"), DEFAULT_MCU,
           ntt=70_250, intt=92_727),
    _other("Seo et al., n = 512", _SEO, preset("rlwe512"), XMEGA,
           ntt=344_288, keypair=1_775_475, encrypt=2_042_474),
    _other("Pöppelmann et al., n = 512", _POEPPELMANN, preset("rlwe512"), XMEGA,
           encrypt=2_197_000, decrypt=600_000, flash=9_300),
    _other("Crystals-Kyber-on-AVR", _PEER.format("whYBeKim/Crystals-Kyber-on-AVR"), KYBER_RING,
           DEFAULT_MCU, ntt=58_366, intt=67_791),
    _other("NewHope, arduinolibs", _NEWHOPE, preset("cbd1024"), DEFAULT_MCU,
           keypair=9_764_377, encrypt=18_783_017, decrypt=7_369_741, stack=4_593),
)
WIDE = (
    _other("Hwang, Kim and Seo", _HWANG, DILITHIUM_RING, DEFAULT_MCU,
           ntt=202_935, intt=243_142, pointwise=173_622),
)
# fmt: on
COMPARISONS = (
    Comparison("Liu et al., Table 1: cycles", LIU, "ntt sample keypair encrypt decrypt"),
    Comparison(
        "Liu et al., Table 2: bytes",
        LIU,
        "keypair.ram encrypt.ram decrypt.ram ram keypair.flash encrypt.flash decrypt.flash flash",
    ),
    Comparison(
        "Buchmann et al., Table 2", BUCHMANN, "encrypt_P decrypt_P encrypt_P.flash decrypt_P.flash"
    ),
    Comparison("Other implementations", OTHERS, "ntt intt keypair encrypt decrypt stack flash"),
    Comparison("The ring of ML-DSA", WIDE, "ntt intt pointwise"),
)
