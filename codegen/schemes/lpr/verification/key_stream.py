"""Checks AES's counter beyond its first byte, which no call of a small set reaches."""

from itertools import islice

from codegen.emit.render import render
from codegen.sim import Byte, Conditions, In, Library, Out
from codegen.sim.harness import harness_symbol
from codegen.verify.session import CheckFailed
from rlwe_ref.streams import BLOCK_BYTES, Stream, key_stream

FAR_BLOCK = 257
_MOST_CYCLES = 100_000 * FAR_BLOCK


def far_block(seed: bytes, library: Library) -> None:
    target = library.target
    if library.symbol("prg_block") not in target.image.symbols:  # only assembly draws blocks
        return
    name = harness_symbol(target.manifest, "far_block")
    program = target.linked_with(render("sim/key_stream.c.j2", p=target.manifest.prefix, name=name))
    arguments = Out(BLOCK_BYTES), In(seed), Byte(Stream.E3), FAR_BLOCK + 1
    (found,) = program.call(
        name, *arguments, conditions=Conditions(max_cycles=_MOST_CYCLES)
    ).outputs
    blocks = islice(key_stream(seed, Stream.E3), FAR_BLOCK * BLOCK_BYTES, None)
    if found != bytes(islice(blocks, BLOCK_BYTES)):
        raise CheckFailed(f"block {FAR_BLOCK} of a key stream differs for the seed {seed.hex()}")
