"""ML-DSA's sketches, in the cases that docs/signatures.md does not show."""

import json
from dataclasses import replace

import pytest

from tests.command_line import run_cli
from tests.firmware_builds import ToolError
from tests.sketchbook import Monitor, Sketchbook

pytestmark = pytest.mark.slow

ADDRESS = 0x6400
LONGEST = b"name=pump\r\nblink_ms=70000\r\n".ljust(256, b"#")


def started(image, block):
    """Returns whether the sketch took the block, and the setting that it then has."""
    assert len(image.flash) <= ADDRESS
    monitor = Monitor(replace(image, flash=image.flash.ljust(ADDRESS, b"\xff") + block), "Uno")
    return monitor.greeting == b"The settings are signed.", monitor.line()


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("mldsa87", "fast"),
        pytest.param("mldsa65", "fast", marks=pytest.mark.sweep),
        pytest.param("mldsa44", "me", marks=pytest.mark.sweep),
    ],
)
def test_an_uno_takes_only_what_was_signed_as_settings(tmp_path, name, profile):
    book = Sketchbook(tmp_path, name, profile)
    image = book.build("CheckSettings", "Uno")
    options = ("--secret", tmp_path / "node.sk", "--in", "-", "--out", "-", "--context")
    right, other = (book.host("sign", *options, c, stdin=LONGEST) for c in ("settings", "reading"))
    assert started(image, right + LONGEST) == (True, b"blink_ms=70000")
    for block in (other + LONGEST, right + LONGEST[:-1], b""):
        assert started(image, block) == (False, b"blink_ms=1000")
    with pytest.raises(ToolError, match="too little RAM"):
        book.build("SignReadings", "Uno" if name == "mldsa44" else "Mega 2560")


def test_a_mega_signs_only_with_a_random_seed(tmp_path):
    book = Sketchbook(tmp_path, "mldsa44", "me")
    image = book.build("SignReadings", "Mega 2560")
    assert b"No random seed" in Monitor(image, "Mega 2560", eeprom=b"").ask(b"x\n")
    monitor = Monitor(image, "Mega 2560")
    reading = monitor.ask(32 * b"x" + b"\n")
    assert reading == b"A0=0 for " + 32 * b"x"
    (tmp_path / "sig").write_bytes(monitor.line())
    options = ("--public", tmp_path / "node.pk", "--signature", tmp_path / "sig", "--in", "-")
    assert run_cli("check", "mldsa44", *options, "--context", "reading", stdin=reading).status == 0


def test_the_library_is_listed_under_signatures(tmp_path):
    run_cli("generate", "mldsa44", "--format", "arduino", "--out", tmp_path)
    keywords = json.loads((tmp_path / "library.json").read_text())["keywords"]
    assert keywords == ["cryptography", "post-quantum", "signature", "ml-dsa"]
