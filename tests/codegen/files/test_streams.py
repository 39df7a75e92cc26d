"""A command reads all of its input and writes all of its output, or it has status 2."""

import io
import os
import pty
import resource
import sys
import termios
import threading
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from codegen import GeneratorError
from codegen.console import whole_output
from codegen.files.outputs import Output, write_result
from codegen.files.reading import read_source
from tests.command_line import refusal, run_cli, run_python

MESSAGE = bytes(range(256)) * 1024
UNBUFFERED = {**os.environ, "PYTHONUNBUFFERED": "1"}


@pytest.fixture
def opening(tmp_path):
    """The arguments of an `open` that succeeds, but for its output."""
    public, secret, sealed = (tmp_path / name for name in ("pk", "sk", "sealed"))
    run_cli("keygen", "mlkem512", "--public", public, "--secret", secret)
    run_cli("seal", "mlkem512", "--public", public, "--in", "-", "--out", sealed, stdin=MESSAGE)
    return "open", "mlkem512", "--secret", secret, "--in", sealed, "--out"


def command(*arguments, **options):
    return run_python("-m", "codegen", *arguments, timeout=60, **options)


def test_a_short_write_without_a_buffer_is_no_success(opening, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(MESSAGE) // 2,) * 2)

    with (tmp_path / "out").open("wb") as out:
        result = command(*opening, "-", stdout=out, env=UNBUFFERED, preexec_fn=limit)
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)
    assert b"standard output: File too large" in result.stderr


def test_a_reader_that_leaves_is_no_forgery(opening):
    reader, writer = os.pipe()
    os.close(reader)
    result = command(*opening, "-", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (2, b"")


def test_a_note_that_cannot_be_shown_changes_no_status(tmp_path):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("wb") as full:
        result = command("provision", "--out", tmp_path / "image", stderr=full, env=buffered)
    assert (result.returncode, (tmp_path / "image").exists()) == (0, True)


def test_a_closed_output_refuses_text_and_bytes():
    with redirect_stdout(None):
        with pytest.raises(OSError, match="standard output"), whole_output():
            print("lost")
        with pytest.raises(GeneratorError, match="standard output"), whole_output():
            write_result(Output("-", b"lost"))


def test_a_non_blocking_output_gets_every_byte():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    received = []
    with os.fdopen(reader, "rb") as pipe:
        drain = threading.Thread(target=lambda: received.append(pipe.read()), daemon=True)
        drain.start()
        with io.TextIOWrapper(io.FileIO(writer, "w")) as unbuffered, redirect_stdout(unbuffered):
            with whole_output():
                write_result(Output("-", MESSAGE))
            assert not os.get_blocking(writer), "its other users expect that"
        drain.join(60)
    assert received == [MESSAGE]


def test_a_pause_in_a_non_blocking_input_is_not_its_end(monkeypatch):
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    os.write(writer, b"first, ")
    monkeypatch.setattr("select.select", lambda *_: (os.write(writer, b"second"), os.close(writer)))
    with os.fdopen(reader) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert read_source("-", "message").contents == b"first, second"


def test_a_closed_input_is_not_an_empty_one(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(GeneratorError, match="standard input: it is closed"):
        read_source("-", "message")


@pytest.mark.parametrize("length", [4094, 6000])
def test_a_typed_line_is_whole_or_refused(length):
    keyboard, terminal = pty.openpty()
    settings = termios.tcgetattr(terminal)
    settings[3] &= ~termios.ECHO
    termios.tcsetattr(terminal, termios.TCSANOW, settings)
    line = b"x" * length + b"\n"
    threading.Thread(target=os.write, args=(keyboard, line + b"\x04"), daemon=True).start()
    if length < 4095:
        assert read_source(os.ttyname(terminal), "message").contents == line
    else:
        with pytest.raises(GeneratorError, match="cuts a line"):
            read_source(os.ttyname(terminal), "message")
    os.close(keyboard)
    os.close(terminal)


def test_a_lack_of_memory_and_a_fault_of_ours_are_no_forgery(opening, monkeypatch):
    def fail(*_):
        raise fault

    monkeypatch.setattr("rlwe_ref.hpke.Receiver.open", fail)
    fault = MemoryError()
    assert "not enough memory" in refusal(*opening, "-")
    fault = KeyError("a slip")
    result = run_cli(*opening, "-")
    assert (result.status, "KeyError: 'a slip'" in result.err) == (2, True)


def test_plaintext_is_private_in_any_file(opening, tmp_path):
    new, old, redirected = (tmp_path / name for name in ("new", "old", "redirected"))
    for path in (old, redirected):
        path.touch()
        path.chmod(0o644)
    assert run_cli(*opening, new).status == run_cli(*opening, old).status == 0
    with redirected.open("w") as stdout, redirect_stdout(stdout):
        write_result(Output("-", b"public"))
        assert redirected.stat().st_mode & 0o777 == 0o644
        write_result(Output("-", MESSAGE, is_secret=True))
    assert {path.stat().st_mode & 0o777 for path in (new, old, redirected)} == {0o600}
