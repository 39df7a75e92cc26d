"""The model of XMEGA's AES engine, against FIPS 197 and the rules of the datasheet."""

from functools import cache

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given
from hypothesis import strategies as st

from codegen.sim import Conditions, In, Out, SimulationError
from tests.probes import target_with
from tests.simulated import XMEGA

# A probe takes the output, the key and the plaintext.
MACROS = r"""
.macro put address, value
    ldi r18, \value $ sts \address, r18
.endm
.macro feed address, source, count=16
    movw ZL, \source
    .rept \count
    ld r18, Z+ $ sts \address, r18
    .endr
.endm
.macro drain address
    movw ZL, r24
    .rept 16
    lds r18, \address $ st Z+, r18
    .endr
.endm
.macro power_up
    lds r18, PR_PRGEN $ cbr r18, PR_AES_bm $ sts PR_PRGEN, r18 $ put AES_CTRL, AES_RESET_bm
.endm
.macro load
    feed AES_KEY, r22 $ feed AES_STATE, r20
.endm
.macro start
    put AES_CTRL, AES_START_bm
.endm
.macro wait
1:  lds r18, AES_STATUS $ sbrs r18, AES_SRIF_bp $ rjmp 1b
.endm
.macro idle cycles
    .fill \cycles, 2, 0
.endm
"""
BLOCK = "start $ wait $ drain AES_STATE"
WORKING = {
    "encrypts": f"power_up $ load $ {BLOCK}",
    "reads_key": "power_up $ load $ start $ wait $ drain AES_KEY",
    "forgets_key": f"power_up $ load $ {BLOCK} $ feed AES_STATE, r20 $ {BLOCK}",
    "starts_itself": "power_up $ put AES_CTRL, AES_AUTO_bm $ load $ wait $ drain AES_STATE",
    "xors": "power_up $ load $ put AES_CTRL, AES_XOR_bm $ feed AES_STATE, r22 $ drain AES_STATE",
    "rewinds": "power_up $ feed AES_KEY, r20, 5 $ lds r18, AES_CTRL $ load $ drain AES_KEY",
    "counts_cycles": "power_up $ load $ start $ idle 373 $ drain AES_STATE",
    "resets": "power_up $ load $ start $ wait $ put AES_CTRL, AES_RESET_bm",
    "assumes_power": "put AES_CTRL, AES_RESET_bm",
}
BROKEN = {
    "load $ start $ idle 371 $ drain AES_STATE": "touches the AES engine while it runs",
    "load $ start $ feed AES_KEY, r22": "touches the AES engine while it runs",
    "load $ start $ lds r18, AES_CTRL": "touches the AES engine while it runs",
    "feed AES_KEY, r22, 15 $ feed AES_STATE, r20 $ start": "partly loaded",
    "load $ lds r18, AES_STATE $ start": "partly loaded or read",
    "load $ start": "leaves the AES engine running",
    "put PR_PRGEN, PR_AES_bm $ load": "while it is powered down",
    "load $ start $ put PR_PRGEN, PR_AES_bm": "powers the AES engine down while it runs",
    "put PR_PRGEN, PR_DMA_bm": "switches the power of another peripheral",
    "put AES_CTRL, AES_DECRYPT_bm": "not modelled",
}
NAMES = {code: f"broken{index}" for index, code in enumerate(BROKEN)}

# FIPS 197, Appendix C.1
KEY = bytes(range(16))
PLAINTEXT = bytes.fromhex("00112233445566778899aabbccddeeff")
CIPHERTEXT = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")
LAST_ROUND_KEY = bytes.fromhex("13111d7fe3944a17f307a78b4d2b30c5")


@cache
def target():
    broken = {name: f"power_up $ {code}" for code, name in NAMES.items()}
    return target_with(WORKING | broken, XMEGA, MACROS)


def run(name, key=KEY, plaintext=PLAINTEXT, junk=0):
    return target().call(name, Out(16), In(key), In(plaintext), conditions=Conditions(junk))


def aes(key, plaintext):
    return Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(plaintext)


@given(st.binary(min_size=16, max_size=16), st.binary(min_size=16, max_size=16), st.integers(0, 99))
def test_it_encrypts_whatever_state_it_was_left_in(key, plaintext, junk):
    assert run("encrypts", key, plaintext, junk).outputs == (aes(key, plaintext),)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("encrypts", CIPHERTEXT),
        ("starts_itself", CIPHERTEXT),
        ("counts_cycles", CIPHERTEXT),
        ("reads_key", LAST_ROUND_KEY),
        ("forgets_key", aes(LAST_ROUND_KEY, PLAINTEXT)),
        ("xors", bytes(a ^ b for a, b in zip(KEY, PLAINTEXT, strict=True))),
        ("rewinds", KEY),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_behaves_as_the_datasheet_says(name, expected):
    assert run(name).outputs == (expected,)


def test_secrets_stay_in_it_until_it_is_reset():
    assert run("encrypts").engine == LAST_ROUND_KEY + CIPHERTEXT
    assert run("resets").engine == bytes(32)


def test_it_is_sometimes_found_powered_down():
    run("assumes_power", junk=0)
    with pytest.raises(SimulationError, match="powered down"):
        for junk in range(1, 9):
            run("assumes_power", junk=junk)


@pytest.mark.parametrize("code", BROKEN)
def test_a_broken_rule_fails_the_call(code):
    with pytest.raises(SimulationError, match=BROKEN[code]):
        run(NAMES[code])
