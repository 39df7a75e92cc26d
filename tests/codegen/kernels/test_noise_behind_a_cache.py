"""AES and the Gaussian sampler as they are off AVR, on inputs that no seed would find."""

import math
import shutil
import struct
from itertools import repeat

import pytest

from codegen.kernels.aes import Aes
from codegen.kernels.aes_circuit import sbox_circuit
from codegen.kernels.walk_budget import blocks_for, spare_bytes
from codegen.kernels.walk_scans import chance_of_leaves, scans_of
from codegen.kernels.walk_tables import levels_of
from codegen.schemes.lpr.verification.walks import all_ends, stream_through
from codegen.sim.arguments import InOut, Out
from rlwe_ref import PRESETS, Gaussian, Params
from tests.host_target import SANITISERS, HostTarget, tools
from tests.simulated import folder_of

# It stands in for AES, and gives the bytes that follow the first sixteen of the state.
GIVEN_STREAM = """
#include <string.h>
#include "{p}_internal.h"
void {p}_prg_init({p}_prg *prg, const uint8_t *seed) {{ (void)prg, (void)seed; }}
void {p}_prg_start({p}_prg *prg, uint8_t stream) {{ (void)prg, (void)stream; }}
void {p}_prg_end({p}_prg *prg) {{ (void)prg; }}
void {p}_prg_block({p}_prg *prg) {{ memmove(prg, (uint8_t *)prg + 16, {length}); }}
"""
STATE_BYTES = 512  # more than any


def test_the_circuit_is_the_s_box():
    circuit, sbox = sbox_circuit(), Aes(16).sbox
    for byte, wanted in enumerate(sbox):
        wires = [byte >> bit & 1 for bit in range(8)]
        for left, operator, right in circuit.gates:
            a, b = wires[left], wires[right]
            wires.append({"&": a & b, "^": a ^ b}[operator])
        assert sum(wires[w] << bit for bit, w in enumerate(circuit.outputs)) ^ sbox[0] == wanted


@pytest.mark.parametrize("name", ["rlwe256", "rlwe512"])
def test_more_deep_walks_are_as_rare_as_running_out(name):
    noise, n = PRESETS[name].noise, PRESETS[name].n
    scans = scans_of(noise, n)
    deep = all_ends(noise)[16 * scans.shallow_rows :]
    chance = sum(2.0 ** -(end.column + 1) for end in deep)
    assert chance == pytest.approx(chance_of_leaves(levels_of(noise), 16 * scans.shallow_rows))
    more = range(scans.deep_walks + 1, n + 1)
    assert sum(math.comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in more) <= 2**-90


def polynomials(noise, n):
    """Yields walks to every end, and then every spare byte spent first, and spent last."""
    scans, spare, ends = scans_of(noise, n), spare_bytes(noise, n), all_ends(noise)
    batch = []
    for place, end in enumerate(ends):
        most = scans.deep_walks if place >= 16 * scans.shallow_rows else n
        if len(batch) >= most or sum(each.further_bytes for each in (*batch, end)) > spare:
            yield batch
            batch = []
        batch.append(end)
    yield batch
    longer = [next(end for end in ends if end.further_bytes == 1)] * min(spare, n)
    yield longer
    yield [ends[1]] * (n - len(longer)) + longer


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "flag"),
    [
        (PRESETS["rlwe256"], "-DRLWE_WORD_BITS=32"),
        (Params(64, 257, Gaussian(sigma=1)), "-DRLWE_WORD_BITS=8"),
        (Params(64, 257, Gaussian(sigma=2)), "-DRLWE_NO_CACHE"),
        (Params(32, 17, Gaussian(sigma=20)), "-DRLWE_WORD_BITS=64"),
    ],
    ids=str,
)
def test_every_leaf_gives_its_magnitude(params, flag, tmp_path):
    noise, n, length = params.noise, params.n, 16 * blocks_for(params.noise, params.n)
    folder = shutil.copytree(folder_of(params, "portable"), tmp_path / "folder")
    (aes,) = folder.glob("*_portable_aes.c")
    aes.write_text(GIVEN_STREAM.format(p=aes.name.partition("_")[0], length=length))
    with HostTarget(folder, tools("gcc", "-O0", flag, *SANITISERS)) as target:
        for batch in polynomials(noise, n):
            ends = batch + [all_ends(noise)[index % 2] for index in range(n - len(batch))]
            stream = bytes(16) + stream_through(noise, ends, repeat(0b10010110))
            run = target.library.call("draw", Out(2 * n), InOut(stream.ljust(STATE_BYTES + length)))
            signs = [-1 if 0b10010110 >> index % 8 & 1 else 1 for index in range(n)]
            wanted = [s * end.magnitude % params.q for s, end in zip(signs, ends, strict=True)]
            assert list(struct.unpack(f"={n}H", run.outputs[0])) == wanted
