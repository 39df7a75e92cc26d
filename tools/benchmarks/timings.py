"""Writes the page of times on the computer: python -m tools.benchmarks.timings docs/timings.md

They vary from run to run, so they stand apart from the benchmarks, which a test compares exactly.
"""

import argparse
import platform
import random
import re
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import codegen
import rlwe_ref
from codegen.bench.table import Table
from codegen.errors import GeneratorError
from rlwe_ref import hpke, mldsa, mlkem
from tools.benchmarks import gateway
from tools.benchmarks.rendering import check_replaceable, rendered, write_text

_TEMPLATE = "timings.md.j2"
_MESSAGES = {"20B": 20, "64MiB": 64 << 20}
_LARGE = "--n 2048 --q 18433 --binomial 2"
_LARGE_RING = "--n 2048 --q 8388608"

# The commands of a table run in one folder and in this order, since some read what others wrote.
GENERATING = (
    "--version",
    "params mlkem768",
    "params --n 2048 --q 8380417 --sigma 20",
    "search --bits 128 --failure 2^-64",
    "generate mlkem768 --out mlkem768",
    "generate mldsa44 --out mldsa44",
    "generate rlwe512 --out rlwe512",
    f"generate {_LARGE} --out large",
    f"generate {_LARGE_RING} --out ring",
    "verify mlkem768",
    "verify mldsa44",
    "verify large",
    "prove rlwe512 --function intt",
    "prove mlkem768",
    "prove mldsa44",
    "prove large",
    "bench mlkem768 --seeds 5",
    "bench cbd1024 --seeds 5",
    "explain ntt",
    f"explain scheme {_LARGE}",
    *(f"explain {topic}" for topic in ("attack", "failures", "timing")),
    *(f"explain {topic} {_LARGE}" for topic in ("attack", "failures", "timing")),
    "explain failures mlkem1024",
    "report mlkem768 --out mlkem768.html",
    f"report {_LARGE} --out large.html",
)
USING_KEYS = (
    "keygen mlkem768 --public pk --secret sk",
    "header mlkem768 --secret sk --out key.h",
    "encaps mlkem768 --public pk --out ct --shared ss",
    "decaps mlkem768 --secret sk --in ct --shared ss2",
    *(f"seal mlkem768 --public pk --in {name} --out {name}.sealed" for name in _MESSAGES),
    *(f"open mlkem768 --secret sk --in {name}.sealed --out {name}.opened" for name in _MESSAGES),
    "keygen mldsa87 --public vk --secret ssk",
    *(f"sign mldsa87 --secret ssk --in {name} --out {name}.sig" for name in _MESSAGES),
    *(f"check mldsa87 --public vk --in {name} --signature {name}.sig" for name in _MESSAGES),
    "provision --device 1 --psk 1.psk --out 1.hex",
)


def commands_table(commands: tuple[str, ...]) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        for name, size in _MESSAGES.items():
            Path(folder, name).write_bytes(random.Random(0).randbytes(size))
        rows = [(f"`{command}`", *_cost(command, folder)) for command in commands]
    return Table("Commands", ("`rlwe-avr` with", "CPU seconds", "Memory in MB"), rows)


def _cost(command: str, folder: str) -> tuple[str, int]:
    """GNU time starts the command, since a child of this process would inherit its peak memory."""
    timed = ["time", "--format=%U %S %M", sys.executable, "-m", "codegen", *command.split()]
    run = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode:
        raise GeneratorError(f"`rlwe-avr {command}` failed:\n{run.stdout}{run.stderr}")
    user, system, kibibytes = map(float, run.stderr.split()[-3:])
    return _figure(user + system), round(kibibytes * 1024 / 1e6)


def python_table() -> Table:
    rows = [(name, _figure(1000 * _seconds(call))) for name, call in _python_calls()]
    return Table("Python", ("Call", "CPU milliseconds"), rows)


def _seconds(call: Callable[[], object]) -> float:
    call()  # fills the caches of tables
    count, seconds = timeit.Timer(call, timer=time.process_time).autorange()
    return seconds / count


def _python_calls() -> Iterator[tuple[str, Callable[[], object]]]:
    kem, seed = mlkem.LEVELS["mlkem768"], bytes(range(64))
    key = hpke.SecretKey(kem, seed)
    ciphertext, secret = hpke.PublicKey(kem, key.public_key).encaps()
    sender, megabyte = hpke.Sender(kem, secret), bytes(1 << 20)
    yield "`hpke.SecretKey.decaps`, `mlkem768`", lambda: key.decaps(ciphertext)
    yield "`hpke.Sender.seal` of 20 bytes", lambda: sender.seal(seed[:20])
    yield "`hpke.Sender.seal` of 1 MiB", lambda: sender.seal(megabyte)

    _, expanded = mlkem.keypair_derand(kem, seed)
    yield "`mlkem.decaps`, `mlkem768`", lambda: mlkem.decaps(kem, ciphertext, expanded)

    dsa = mldsa.LEVELS["mldsa87"]
    public, private = mldsa.keypair_derand(dsa, seed[:32])
    signature = mldsa.sign(dsa, seed, private)
    yield "`mldsa.verify`, `mldsa87`", lambda: mldsa.verify(dsa, signature, seed, public)

    for params in (rlwe_ref.preset("rlwe256"), rlwe_ref.Params(2048, 18433, rlwe_ref.Binomial(2))):
        yield from _ring_lwe_calls(params)

    with tempfile.TemporaryDirectory() as folder:
        codegen.generate(kem, folder)
        chip = codegen.Simulator(folder)
        yield "`Simulator.call` of `keypair`, `mlkem768`", lambda: chip.call("keypair")


def _ring_lwe_calls(params: rlwe_ref.Params) -> Iterator[tuple[str, Callable[[], object]]]:
    public, _ = rlwe_ref.keypair(params)
    message, a = bytes(params.message_bytes), rlwe_ref.Poly(params, range(params.n))
    yield f"`encrypt`, n = {params.n}", lambda: rlwe_ref.encrypt(params, message, public)
    yield f"`Poly * Poly`, n = {params.n}", lambda: a * a


def _figure(value: float) -> str:
    """Keeps two digits, since a second run would change any more."""
    return f"{float(f'{value:.2g}'):,g}"


def _computer() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return f"{processor}, with Linux and Python {platform.python_version()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmarks.timings", description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page
    check_replaceable(page)
    text = rendered(
        _TEMPLATE,
        computer=_computer(),
        generating=commands_table(GENERATING),
        using_keys=commands_table(USING_KEYS),
        python=python_table(),
        gateway=gateway.table(),
    )
    write_text(page, text)


if __name__ == "__main__":
    main()
