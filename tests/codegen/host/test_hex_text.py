import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.host.hex_text import NotHexError, is_text, parse_hex
from codegen.host.logs import Log
from rlwe_ref.text import decoded_text

DATA = bytes([0, 1, 0x0A, 0x10, 0xFF, 0xAB, 0, 0x7F, 0xB0, 0x0E] * 3)


def joined(pattern, separator, data=DATA):
    return separator.join(pattern % byte for byte in data)


FORMS = {
    "plain": DATA.hex(),
    "upper": DATA.hex().upper() + "\r\n",
    "one prefix": "0x" + DATA.hex(),
    "wrapped": textwrap.fill(DATA.hex(), 16),
    "wrapped inside a byte": textwrap.fill(DATA.hex(), 15).replace("\n", "  \r\n\r\n"),
    "spaced, and wrapped inside bytes": "\n".join(re.findall(".{1,19}", DATA.hex(" "))),
    "old line ends": textwrap.fill(DATA.hex(), 15).replace("\n", "\r"),
    "blocks": DATA.hex(" ", -16),
    "Serial.print": joined("%X", " ") + " ",
    "Serial.println": joined("%X", "\r\n"),
    "array": "{\n\t" + joined("0x%x", ", ") + ",\n};",
    "upper prefixes": joined("0X%02X", ","),
    "prefixes alone": joined("0x%x", ""),
    "escapes": '"' + joined("\\x%02x", "") + '"',
    "colons": DATA.hex(":"),
    "dashes": DATA.hex("-"),
    "no-break spaces": DATA.hex(" ").replace(" ", "\xa0"),
    "colours": f"\x1b[1;32m{DATA.hex()}\x1b[0m",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
def test_pasted_forms(form, mark):
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le" if mark else "cp1252"):
        assert parse_hex(decoded_text((mark + FORMS[form]).encode(encoding))) == DATA


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "stamp", ["", "12:34:56.789 -> ", "12:34:56 ", "[2026-01-02 12:34:56.78] ", "I (20) app: "]
)
def test_every_form_is_found_in_a_log(form, stamp):
    lines = ["Send up to 64", *filter(str.strip, FORMS[form].splitlines()), "done in 12 ms"]
    log = "\r\n".join(stamp + line for line in lines)
    assert [value.data for value in Log(log).values([len(DATA)])] == [DATA]


@given(
    st.binary(min_size=1, max_size=40),
    st.sampled_from(["%x", "%02X", "0x%X", "0x%02x"]),
    st.sampled_from([" ", ",", ", ", "\n", "\r\n", "\t"]),
)
def test_any_bytes_survive(data, pattern, separator):
    assert parse_hex(decoded_text(joined(pattern, separator, data).encode())) == data


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0011\nct: 2233", "line 2 has 'ct'"),
        ("00 1O", "'1O'"),
        ("0x 00", "'0x'"),
        ("10x20", "'10x20'"),
        ("12 -3", "'-3'"),
        ("１２", "line 1"),
        ("\x01" + "00" * 16, r"x01"),
        ("001122334", "odd number"),
        ("12 200 7 5", "'200' on line 1"),
        ("12\n200\n7", "'200' on line 2"),
        ("a b 0102", "not two digits"),
        *((DATA.hex(" ", -size), "may be swapped") for size in (2, 4, 8)),
        ("0x0100, 0x100a", "may be swapped"),
        (DATA.hex(" ").replace("7f", "7", 1), "a byte has one digit"),
    ],
)
def test_it_does_not_guess(text, message):
    with pytest.raises(NotHexError, match=message):
        parse_hex(decoded_text(text.encode()))


def test_short_bytes_at_a_line_break_are_not_joined():
    assert parse_hex("10 A\nB 20") == bytes([0x10, 0x0A, 0x0B, 0x20])
    assert parse_hex("01 A\nB C 20") == bytes([0x01, 0x0A, 0x0B, 0x0C, 0x20])


def test_a_stray_zero_is_not_taken_for_utf16():
    assert parse_hex(decoded_text(b"\0" + DATA.hex().encode())) == DATA


def test_binary_data_is_not_text():
    assert not is_text(DATA)
    assert not is_text(bytes(32))
    assert is_text(FORMS["no-break spaces"].encode("utf-16"))
