import hashlib
import textwrap

import pytest

from codegen.host.logs import Log
from rlwe_ref.text import decoded_text

DATA, OTHER = (hashlib.shake_128(name).digest(200) for name in (b"one", b"another"))
HEX = DATA.hex()


def found(text, *sizes):
    return [(value.place, value.data) for value in Log(text).values(sizes or [len(DATA)])]


def cut(text, width):
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


@pytest.mark.parametrize(
    ("log", "place"),
    [
        (f"ready\r\n{HEX}\r\nbye", "2"),
        (f"ready\r\r\n{HEX}\r\r\n", "2"),
        (f"Ciphertext 1: {DATA.hex(' ')} (200 bytes)", "1"),
        (f"Jan  2 12:34:56 node[77]: ct={HEX} ok", "1"),
        (f"1767357296.789,{DATA.hex(':')}", "1"),
        (f'{{"id": 12, "ct": "{HEX}"}}', "1"),
        (f"x~k{HEX}", "1"),
        (f"\x1b[2J\x1b[H{HEX}\n42", "1"),
        (f"{DATA[:64].hex()}\n{HEX}\n{DATA[:32].hex()}", "2"),
        (cut(f"[12:34:56] ct: {HEX}", 80) + "\nbye", "1-6"),
        ("ct:\n" + textwrap.indent(cut(DATA.hex(":"), 45), "    ") + "\nend", "2-15"),
        ("\n".join(f"{990 + i} ms > {HEX[20 * i : 20 * i + 20]}" for i in range(20)), "1-20"),
    ],
    ids=range(12),
)
def test_one_value_among_anything(log, place):
    assert found(log) == [(place, DATA)]


def test_noise_at_reset_may_touch_the_value():
    assert found(decoded_text(bytes(range(128, 256)) + b"\0" + HEX.encode())) == [("1", DATA)]


def test_several_values_are_told_apart():
    assert found(f"{HEX}\n{OTHER.hex()}") == [("1", DATA), ("2", OTHER)]
    assert found(f"{cut(HEX, 64)}\n{cut(OTHER.hex(), 64)}") == [("1-7", DATA), ("8-14", OTHER)]


@pytest.mark.parametrize(
    "log",
    [
        f"ct {HEX}00",
        f"ct {HEX[2:]}",
        f"ct {HEX[:100]}?{HEX[101:]}",
        f"12:34:56 {DATA[1:].hex(' ')}",
        f"ct\n{cut(OTHER[:64].hex() + HEX, 64)}",
        f"ct\n{cut(HEX + OTHER[:64].hex(), 80)}",
        f"{HEX[:200]}\nreset\n{HEX[200:]}",
    ],
    ids=["longer", "shorter", "garbled", "a clock's byte", "its end", "its start", "two halves"],
)
def test_no_value_is_cut_out_or_put_together(log):
    assert found(log) == []


def test_the_last_line_of_a_wrapped_value_is_none_by_itself():
    assert found(cut(HEX, 144), 56) == []
