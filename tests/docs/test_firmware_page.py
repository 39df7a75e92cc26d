"""The commands of docs/firmware.md take a newcomer to a reading, and the C of messages.md works."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from codegen import generate
from rlwe_ref.mlkem import LEVELS, keypair_derand, prepare_public_key
from tests.command_line import ROOT, run_cli
from tests.firmware_builds import STRICT, run


def blocks(page, language):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.slow
def test_from_nothing_to_a_reading(tmp_path):
    installing, *steps = blocks("firmware", "sh")[:4]
    assert "pip install" in installing  # this environment stands in for that one
    cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # for the simulator
    environment = {"HOME": str(tmp_path), "PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": cache}
    environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    page = blocks("firmware", "json")[0].splitlines()
    with subprocess.Popen(
        ["timeout", "600", "bash", "-ec", "".join(steps)],
        cwd=ROOT,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as shell:
        try:
            events = (json.loads(line) for line in shell.stdout if line.startswith(b"{"))
            printed = [next(events) for _ in page]
        finally:
            os.killpg(shell.pid, signal.SIGTERM)
    for ours, shown in zip(printed, page, strict=True):
        shown = json.loads(shown)
        for varying in ("hex", "time"):
            assert len(ours.pop(varying)) == len(shown.pop(varying))
        assert ours == shown


MAIN = """
int rlwe_randombytes(uint8_t *out, size_t len) { memset(out, 7, len); return 0; }
static int put(void *io, const uint8_t *bytes, size_t len)
{ (void)io; return fwrite(bytes, 1, len, stdout) != len; }
int main(void)
{
    static p_prepared_pk key;
    uint8_t psk[32];
    int is_read = fread(&key, sizeof key, 1, stdin) && fread(psk, 32, 1, stdin);
    return !is_read || send_one(put, &key, psk);
}
"""


def test_the_example_of_sending_writes_what_open_reads(tmp_path):
    params, seed, psk = LEVELS["mlkem768"], bytes(range(64)), bytes(range(100, 132))
    generate(params, tmp_path, profile="portable", prefix="p")
    includes = '#include <stdio.h>\n#include <string.h>\n#include "p.h"\n'
    (tmp_path / "main.c").write_text(includes + blocks("messages", "c")[0] + MAIN)
    run("gcc", *STRICT, *tmp_path.glob("*.c"), "-o", tmp_path / "main")
    key = prepare_public_key(params, keypair_derand(params, seed)[0])
    sealed = subprocess.check_output(tmp_path / "main", input=key + psk)
    (tmp_path / "key").write_bytes(seed)
    (tmp_path / "psk").write_bytes(psk)
    options = "--secret", tmp_path / "key", "--psk", tmp_path / "psk", "--psk-id", "node 7"
    assert (
        run_cli("open", "mlkem768", *options, "--in", "-", "--out", "-", stdin=sealed).data
        == b"hello"
    )
