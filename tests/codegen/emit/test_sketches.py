"""Ring-LWE's example sketches as arduino-builder makes them, talking to the host commands."""

from functools import cache

import pytest

from codegen import generate
from codegen.chips.devices import DEVICES
from codegen.description.fit import ram_needs
from codegen.emit.arduino import SKETCH_RAM
from codegen.kernels.eeprom import Region
from codegen.kernels.identity import Identity
from codegen.schemes import scheme_of
from rlwe_ref import PRESETS, encrypt_derand, preset
from tests.command_line import run_cli
from tests.firmware_builds import ROOT, ToolError, halves
from tests.sketchbook import BOARDS, SECRET, Monitor, Sketchbook

slow = pytest.mark.slow
CALLS = {"GenerateKeys": "keypair", "Encrypt": "encrypt_P", "Decrypt": "decrypt_P"}


@cache
def fits(name, profile, sketch, board):
    device = DEVICES[BOARDS[board][1]]
    # A sketch has no buffer for a seed: STACKBYTES counts the one that the inline call draws.
    reserved = SKETCH_RAM - PRESETS[name].seed_bytes * (sketch != "Decrypt")
    return CALLS[sketch] in ram_needs(scheme_of(PRESETS[name]), profile).fitting(device, reserved)


def test_the_table_of_boards_is_true():
    def cell(name, board):
        fast, small = ([s for s in CALLS if fits(name, p, s, board)] for p in ("fast", "me"))
        assert set(fast) <= set(small)
        groups = [(fast, "")] + [(small, " with `me`")] * (small != fast)
        named = (
            ("all" if len(group) == len(CALLS) else ", ".join(group)) + remark
            for group, remark in groups
            if group
        )
        return "; ".join(named) or "none"

    rows = [f"| `{name}` | {' | '.join(cell(name, b) for b in BOARDS)} |" for name in PRESETS]
    assert "\n".join(rows) in (ROOT / "docs" / "firmware.md").read_text("utf-8"), "\n".join(rows)


@pytest.fixture
def sketchbook(tmp_path, monkeypatch):
    """Some presets lose a message now and then, so the host's seeds are fixed here."""
    seeds = iter(range(256))
    monkeypatch.setattr("secrets.token_bytes", lambda length: bytes([next(seeds)] * length))
    return lambda name, profile="fast": Sketchbook(tmp_path, name, profile)


@slow
@pytest.mark.parametrize(("name", "board"), [("rlwe256", "Uno"), ("cbd512", "Mega 2560")])
def test_from_a_blank_board_to_a_message_on_the_laptop(sketchbook, name, board):
    book = sketchbook(name)
    encrypt, provision = book.build("Encrypt", board), book.build("Provision", board)
    assert b"Run the Provision sketch" in Monitor(encrypt, board, b"").ask(b"hello\n")

    monitor = Monitor(provision, board, b"")
    assert monitor.ask(run_cli("provision", "--out", "-").data).startswith(b"Done")
    eeprom, lines, size = monitor.firmware.eeprom, set(), book.params.message_bytes
    for _ in range(2):
        monitor = Monitor(encrypt, board, eeprom)
        for text, ending in ((b"hello", b"\n"), (b"hello", b"\r\n"), (size * b"x", b"\r")):
            lines.add(line := monitor.ask(text + ending))
            assert book.from_board("decrypt", line) == text.ljust(size)
        assert b"has more than" in monitor.ask((size + 1) * b"x" + b"\n")
        eeprom = monitor.firmware.eeprom
    assert len(lines) == 6


@slow
def test_provision_takes_only_a_whole_image_and_only_once(sketchbook):
    provision = sketchbook("binlwe2").build("Provision", "Uno")
    image = Region().intel_hex(bytes(range(32)))
    records = image.splitlines(keepends=True)
    monitor = Monitor(provision, "Uno", b"")
    for damaged in (
        image.replace(b"0405", b"0406"),
        image.replace(b"0405", b"04"),
        b"".join(records[1:]),
        b"".join(records[:-2] + records[-1:]),
        Region(address=0).intel_hex(bytes(32)),
        Region(slots=7).intel_hex(bytes(32)),
    ):
        assert b"damaged" in monitor.ask(damaged)
    assert monitor.firmware.eeprom_writes == []
    # A monitor's one-line box turns line breaks into spaces.
    assert monitor.ask(image.replace(b"\n", b" ").lower()).startswith(b"Done")
    assert b"already" in Monitor(provision, "Uno", monitor.firmware.eeprom).greeting


def check_encrypt(book, image, board):
    message = b"hello".ljust(book.params.message_bytes)
    seed = halves(halves(SECRET)[1])[1][: book.params.seed_bytes]
    line = Monitor(image, board).ask(b"hello\n")
    expected = encrypt_derand(book.params, message, (book.home / "node.pk").read_bytes(), seed)
    assert bytes.fromhex(line.decode()) == expected
    assert book.from_board("decrypt", line) == message


def check_decrypt(book, image, board):
    monitor, size = Monitor(image, board), book.params.message_bytes
    assert b"is not" in monitor.ask(b"0123\n")
    assert monitor.ask(book.to_board("encrypt", b"hello".ljust(size))) == b"hello".ljust(size)
    if book.name == "rlwe256":
        line = book.to_board("encrypt", bytes(range(size)))
        assert bytes.fromhex(monitor.ask(line).decode()) == bytes(range(size))
        assert b"is not" in monitor.ask(b"00" + line)
        assert b"no ciphertext" in monitor.ask(b"ffff" + line[4:])


def check_keys(book, image, board):
    assert b"Run the Provision sketch" in Monitor(image, board, b"").greeting
    monitor = Monitor(image, board)
    public, _, secret = (monitor.line() for _ in range(3))
    (book.home / "board.pk").write_bytes(public)
    (book.home / "board.sk").write_bytes(secret)
    message = bytes(range(book.params.message_bytes))
    assert (
        book.from_board("decrypt", book.to_board("encrypt", message, "board.pk"), "board.sk")
        == message
    )


@slow
@pytest.mark.parametrize(
    ("name", "profile", "board"),
    [
        *(("rlwe256", profile, "Uno") for profile in ("fast", "hs", "me", "portable")),
        ("binlwe2", "fast", "Uno"),
        ("binlwe3", "fast", "Uno"),
        ("binlwe3", "me", "Uno"),
        ("binlwe3", "me", "Leonardo"),
        ("cbd512", "me", "Leonardo"),
        ("cbd512", "fast", "Mega 2560"),
        ("cbd1024", "fast", "Mega 2560"),
    ],
)
def test_a_sketch_works_if_it_fits_and_does_not_compile_otherwise(sketchbook, name, profile, board):
    book = sketchbook(name, profile)
    for sketch, check in zip(CALLS, (check_keys, check_encrypt, check_decrypt), strict=True):
        if not fits(name, profile, sketch, board):
            with pytest.raises(ToolError, match=f"too little RAM for {name}"):
                book.build(sketch, board)
        elif board == "Leonardo":  # its Serial is USB, which the simulator has no host for
            book.build(sketch, board)
        else:
            check(book, book.build(sketch, board), board)


@slow
def test_a_sketch_without_its_key_says_how_to_make_one(sketchbook):
    book = sketchbook("binlwe2")
    (book.home / "Encrypt" / "public_key.h").unlink()
    with pytest.raises(ToolError, match=r"needs public_key.h in its folder.*keygen binlwe2"):
        book.build("Encrypt", "Uno")


@slow
@pytest.mark.parametrize("sketch", ["Encrypt", "GenerateKeys"])
def test_a_sketch_needs_no_constant_max(sketchbook, sketch):
    """On MightyCore it is no constant expression."""
    book = sketchbook("binlwe2")
    book.add(sketch, before="#undef max\n#undef min\n")
    assert "main" in book.build(sketch, "Uno").symbols


@slow
def test_a_sketch_with_two_libraries_and_its_own_random_source(sketchbook):
    book = sketchbook("rlwe256")
    generate(preset("binlwe2"), book.home / "libraries" / "binlwe2", format="arduino")
    book.add("Encrypt", before="#include <binlwe2.h>\n")
    check_encrypt(book, book.build("Encrypt", "Uno"), "Uno")

    own = "int rlwe_randombytes(uint8_t *out, size_t len) { memset(out, 7, len); return 0; }\n"
    book.add("Encrypt", after=own)
    image = book.build("Encrypt", "Uno")
    assert book.from_board("decrypt", Monitor(image, "Uno", b"").ask(b"hi\n")).rstrip() == b"hi"
    assert not [name for name in image.symbols if "chacha20" in name or "quarter_round" in name]


@slow
def test_provision_installs_an_identity_only_together_with_a_whole_secret(sketchbook, tmp_path):
    monitor = Monitor(sketchbook("binlwe2").build("Provision", "Uno"), "Uno", b"")
    image = run_cli("provision", "--device", 258, "--psk", tmp_path / "psk", "--out", "-").data
    records = image.splitlines(keepends=True)
    assert b"damaged" in monitor.ask(records[0] + records[-1])
    assert monitor.firmware.eeprom_writes == []
    assert monitor.ask(image).startswith(b"Done")
    identity = Identity(258, (tmp_path / "psk").read_bytes())
    assert monitor.firmware.eeprom[: Region.address].lstrip(b"\xff") == identity.contents


@slow
def test_lines_that_come_too_fast_are_lost_whole_and_reported(sketchbook):
    book = sketchbook("binlwe2")
    image, size = book.build("Encrypt", "Uno"), book.params.message_bytes

    def encrypted(lines):
        ciphertexts = (line for line in lines if b"was lost" not in line)
        return [book.from_board("decrypt", line).rstrip() for line in ciphertexts]

    for ending, length in ((b"\n", 21), (b"\r\n", size)):
        monitor = Monitor(image, "Uno")
        sent = [bytes([letter]) * length for letter in b"abcdefgh"]
        answers = monitor.answers(b"".join(line + ending for line in sent) + b"half of a")
        assert any(b"was lost" in line for line in answers)
        taken = encrypted(answers + monitor.answers(b" line" + ending))
        assert taken == [line for line in [*sent, b"half of a line"] if line in taken]
        assert taken[0] == sent[0]
        assert encrypted(monitor.answers(b"5 V" + ending)) == [b"5 V"]


@slow
def test_a_sketch_whose_variables_leave_too_little_stack_says_so(sketchbook):
    book = sketchbook("rlwe256")
    ciphertext = book.to_board("encrypt", bytes(book.params.message_bytes))
    for sketch, size, line in (("Encrypt", 330, b"hello\n"), ("Decrypt", 500, ciphertext)):
        ballast = f"volatile char ballast[{size}];\nvoid initVariant() {{ ballast[0] = 1; }}\n"
        book.add(sketch, after=ballast)
        assert Monitor(book.build(sketch, "Uno"), "Uno").ask(line).startswith(b"RLWE_ERR_STACK")
