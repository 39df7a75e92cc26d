import errno
import os
import pty
import subprocess
from pathlib import Path

import pytest

import rlwe_ref
from codegen import generate
from codegen.checking import load
from codegen.files.reading import MAX_FILE_BYTES
from tests import known_answers as known
from tests.calls import called
from tests.command_line import refusal, run_cli, run_python

PARAMS = rlwe_ref.preset("cbd512")
MESSAGE = known.message(PARAMS)
PK, SK = rlwe_ref.keypair_derand(PARAMS, known.key_seed(PARAMS))
CT = rlwe_ref.encrypt_derand(PARAMS, MESSAGE, PK, known.encryption_seed(PARAMS))
FILES = {"pk": PK, "sk": SK, "msg": MESSAGE, "ct": CT}
KEYGEN = ("keygen", "cbd512")
ENCRYPT = ("encrypt", "cbd512", "--public", "pk", "--in", "msg", "--out")
DECRYPT = ("decrypt", "cbd512", "--secret", "sk", "--in", "ct", "--out")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        Path(name).write_bytes(data)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("chosen", ["cbd1024 --hex", "--n 8 --q 509 --binary --label x"])
def test_round_trip(chosen):
    chosen, message = chosen.split(), bytes(range(128 if "cbd1024" in chosen else 1))
    assert run_cli("keygen", *chosen, "--public", "p", "--secret", "s") == (0, b"", "")
    sent = run_cli("encrypt", *chosen, "--public", "p", "--in", "-", "--out", "-", stdin=message)
    run_cli("decrypt", *chosen, "--secret", "s", "--in", "-", "--out", "m", stdin=sent.data)
    assert sent.err == ""
    assert Path("m").read_bytes() == (
        f"{message.hex()}\n".encode() if "--hex" in chosen else message
    )


def test_a_device_is_the_other_end():
    generate(PARAMS, "sources", profile="portable")
    device = load("sources")
    assert called(device, "decrypt", run_cli(*ENCRYPT, "-").data, SK).outputs[0] == MESSAGE
    ciphertext = called(device, "encrypt_derand", MESSAGE, PK, bytes(32)).outputs[0]
    Path("ct").write_text(" ".join(f"{byte:X}" for byte in ciphertext), encoding="utf-16")
    assert run_cli(*DECRYPT, "-") == (0, MESSAGE, "")


def test_seeds_are_fresh():
    assert run_cli(*ENCRYPT, "-").data != run_cli(*ENCRYPT, "-").data
    first, second = (run_cli(*KEYGEN, "--public", "-", "--secret", name).data for name in "ab")
    assert first != second


def test_encrypt_warns_only_when_the_set_fails_often():
    assert run_cli(*ENCRYPT, "-").err == ""
    assert "2.6 % of messages" in run_cli("encrypt", "rlwe512", *ENCRYPT[2:], "-").err


def test_swapped_keys_are_refused():
    Path("pk").write_bytes(SK)
    Path("sk").write_bytes(PK)
    assert "a secret key" in refusal(*ENCRYPT, "out")
    assert "not the public key" in refusal(*DECRYPT, "out")
    assert not Path("out").exists()


def test_a_message_is_never_read_as_hex_without_a_word():
    Path("msg").write_text(",".join(map(str, range(10, 74))) + "\n")
    result = run_cli(*ENCRYPT, "-")
    assert rlwe_ref.decrypt(PARAMS, result.data, SK)[:2] == b"\x10\x11"
    assert "read msg as hex" in result.err


def test_a_log_gives_its_one_value_and_an_option_picks_among_several():
    other = rlwe_ref.encrypt(PARAMS, bytes(64), PK)
    Path("ct").write_bytes(b"\xfe\0\x81Send up to 64 bytes.\r\n" + CT.hex().upper().encode())
    assert run_cli(*DECRYPT, "-") == (
        0,
        MESSAGE,
        "note: read the ciphertext as hex from line 2 of ct\n",
    )
    Path("ct").write_text(f"ready\n{CT.hex()}\nagain\nct={other.hex()}\n")
    assert "on lines 2, 4; pick one with --line N" in refusal(*DECRYPT, "-")
    assert run_cli(*DECRYPT, "-", "--line", 4).data == bytes(64)
    assert "line 3 of ct holds no ciphertext" in refusal(*DECRYPT, "-", "--line", 3)
    Path("sk").write_text(f"pk {PK.hex()}\nsk {SK.hex()}\n")
    assert "--key-line" in refusal(*DECRYPT, "-", "--line", 2)
    assert run_cli(*DECRYPT, "-", "--line", 2, "--key-line", 2).data == MESSAGE


def test_the_exact_length_means_raw():
    Path("msg").write_bytes(b"ab" * 32)
    result = run_cli(*ENCRYPT, "-")
    assert rlwe_ref.decrypt(PARAMS, result.data, SK) == b"ab" * 32
    assert "looks like hex" in result.err


@pytest.mark.parametrize(
    ("name", "data", "phrases"),
    [
        ("ct", CT[:832], ["832 bytes", "has 1792", "ciphertext of rlwe256"]),
        ("ct", CT[:512].hex().encode(), ["512 bytes in hex", "has 1792", "binlwe2"]),
        ("ct", PK, ["this set's public key or secret key"]),
        ("ct", b"ready\n" + CT[1:].hex().encode(), ["1791 bytes of hex", "on line 2"]),
        ("ct", b"ready\n", ["line 1 has 'ready'"]),
        ("ct", f"{CT.hex()}\r\n".encode() * 2, ["on lines 1, 2"]),
        ("ct", b"\xff\x3f" + CT[2:], ["ct: the ciphertext has a coefficient >= q = 12289"]),
        ("sk", SK[:-2] + b"\xff\xff", ["sk: the secret key has a coefficient >= q", "index 510"]),
        ("pk", bytes(896), ["pk: every byte"]),
        ("pk", b"", ["0 bytes", "has 896"]),
        ("msg", b"hello", ["5 bytes", "has 64", "pad or split"]),
        ("msg", b"x" * 64 + b"\r\n", ["66 bytes", "line break"]),
        ("msg", b"0" * (MAX_FILE_BYTES + 1), ["has over", "has 64"]),
    ],
    ids=range(13),
)
def test_bad_contents(name, data, phrases):
    Path(name).write_bytes(data)
    error = refusal(*(ENCRYPT if name in ENCRYPT else DECRYPT), "out")
    assert [phrase for phrase in phrases if phrase not in error] == []
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("key", "source", "phrase"),
    [
        ("missing", "ct", "cannot read the secret key from missing"),
        ("sk", ".", "Is a directory"),
        ("sk", "/dev/zero", "has over"),
        ("-", "-", "only one input"),
    ],
)
def test_unreadable_inputs(key, source, phrase):
    assert phrase in refusal("decrypt", "cbd512", "--secret", key, "--in", source, "--out", "-")


def test_an_existing_file_needs_force_unless_it_is_empty():
    assert "--force" in refusal(*DECRYPT, "pk")
    assert contents() == FILES
    Path("empty").touch()
    assert run_cli(*DECRYPT, "empty").status == run_cli(*DECRYPT, "pk", "--force").status == 0
    assert contents() == {**FILES, "pk": MESSAGE, "empty": MESSAGE}


def test_dev_stdout_is_a_stream_even_when_it_leads_to_a_file():
    Path("log").write_bytes(b"before ")
    keys = ["--secret", Path("sk").absolute(), "--in", Path("ct").absolute()]
    with Path("log").open("ab") as log:
        run_python("-m", "codegen", *DECRYPT[:2], *keys, "--out", "/dev/stdout", stdout=log)
    assert Path("log").read_bytes() == b"before " + MESSAGE


def test_a_replaced_file_stays_private():
    Path("private").touch(mode=0o600)
    run_cli(*DECRYPT, "private")
    assert Path("private").stat().st_mode & 0o777 == 0o600


def test_even_force_spares_the_inputs():
    Path("soft").symlink_to("sk")
    os.link("sk", "hard")
    for name in ("sk", "./ct", "soft", "hard"):
        assert "also an input" in refusal(*DECRYPT, name, "--force")
    assert contents().items() >= FILES.items()


def test_a_redirected_input_is_spared_too():
    sk, ct = Path("sk").absolute(), Path("ct").absolute()
    command = ["-m", "codegen", *DECRYPT[:2], "--in", ct, "--force", "--secret"]
    with sk.open("rb") as key:
        assert run_python(*command, "-", "--out", sk, stdin=key).returncode == 2
    with sk.open("ab") as key:
        assert run_python(*command, sk, "--out", "-", stdout=key).returncode == 2
    assert "also an input" in refusal(*command[2:], "-", "--out", sk, stdin=SK)  # as from `cat`
    assert contents() == FILES


def test_the_next_keygen_names_what_a_killed_one_left():
    arguments = [
        *KEYGEN,
        "--public",
        str(Path("p").absolute()),
        "--secret",
        str(Path("s").absolute()),
    ]
    kill = "os.link = lambda *_: os.kill(os.getpid(), 9)"
    run_python("-c", f"import os; from codegen.cli import main; {kill}; main({arguments})")
    (left,) = {path.name for path in Path().iterdir()} - set(FILES)
    result = run_cli(*arguments)
    assert (result.status, left in result.err) == (0, True)


@pytest.mark.parametrize(
    ("public", "secret", "phrase"),
    [
        ("pk", "new", "never overwritten"),
        ("new", "sk", "never overwritten"),
        ("new", "dangling", "never overwritten"),
        ("new", "./new", "its own file"),
        ("-", "-", "its own file"),
        ("-", "/dev/stdout", "its own file"),
        ("no/such/folder", "new", "cannot write"),
        ("new", "no/such/folder", "cannot write"),
        ("folder/", "new", "is a folder"),
        ("", "new", "is a folder"),
        ("/dev/full", "new", "No space left"),
    ],
)
def test_keygen_writes_both_keys_or_neither(public, secret, phrase):
    Path("dangling").symlink_to("nothing")
    assert phrase in refusal(*KEYGEN, "--public", public, "--secret", secret)
    assert contents() == FILES


@pytest.mark.parametrize("has_links", [True, False])
def test_a_name_taken_meanwhile_is_not_overwritten(monkeypatch, has_links):
    link = os.link

    def racing(source, destination):
        Path("p").write_bytes(b"theirs")
        if not has_links:
            raise OSError(errno.EPERM, "Operation not permitted")
        link(source, destination)

    monkeypatch.setattr(os, "link", racing)
    assert "File exists" in refusal(*KEYGEN, "--public", "p", "--secret", "s")
    assert contents() == {**FILES, "p": b"theirs"}
    assert run_cli(*KEYGEN, "--public", "p2", "--secret", "s").status == 0
    assert Path("s").stat().st_mode & 0o777 == 0o600


def test_a_terminal_gets_hex():
    screen, terminal = pty.openpty()
    assert "shown as hex" in run_cli(*DECRYPT, os.ttyname(terminal)).err
    assert os.read(screen, 1024).startswith(MESSAGE.hex().encode())
    os.close(screen)
    os.close(terminal)


def test_headers_hold_the_keys_in_flash():
    headers = ["--public-header", "p.h", "--secret-header", "s.h", "--prefix", "node"]
    previous = os.umask(0o022)
    run_cli(*KEYGEN, "--public", "p", "--secret", "s", *headers)
    os.umask(previous)
    modes = [Path(name).stat().st_mode & 0o777 for name in ("p", "p.h", "s", "s.h")]
    assert modes == [0o644, 0o644, 0o600, 0o600]

    Path("app.c").write_text(
        '#include "p.h"\n#include "s.h"\n'
        "const uint8_t *volatile key;\n"
        "int main(void) { key = node_public_key; key = node_secret_key; }\n"
    )
    build = ["avr-gcc", "-mmcu=atmega328p", "-Os", "-Wall", "-Wextra", "-Werror", "app.c"]
    subprocess.run(build, check=True)
    subprocess.run(["avr-objcopy", "-j", ".text", "-O", "binary", "a.out", "flash"], check=True)
    assert all(Path(name).read_bytes() in Path("flash").read_bytes() for name in "ps")
