"""Checks of a built binary set that hold on any processor."""

import random

from codegen.interface import Result
from codegen.sim import Conditions
from rlwe_ref import scheme
from rlwe_ref.packing import pack
from tests.calls import called


def check_no_trace_of_secrets(library, stack_bound=None):
    """Under other secrets each function has the model's output, but the same time and stack."""
    params, chance = library.scheme.params, random.Random(1)
    pk = pack((chance.randrange(params.q) for _ in range(params.n)), params.bits)
    ct = pack((chance.randrange(params.q) for _ in range(2 * params.n)), params.bits)
    size = params.message_bytes
    for in_flash in (False, True):
        placed, traces = library.under(Conditions(junk=1 + in_flash)), set()
        for bits in (bytes(size), b"\xff" * size, chance.randbytes(size)):
            seed = chance.randbytes(params.seed_bytes)
            runs = (
                called(placed, "keypair_derand", seed),
                called(placed, "encrypt_derand" + "_P" * in_flash, bits, pk, seed),
                called(placed, "decrypt" + "_P" * in_flash, ct, bits),
            )
            assert [run.result for run in runs] == [Result.OK] * 3
            assert [run.outputs for run in runs] == [
                scheme.keypair_derand(params, seed),
                (scheme.encrypt_derand(params, bits, pk, seed),),
                (scheme.decrypt(params, ct, bits),),
            ]
            assert stack_bound is None or max(run.stack_bytes for run in runs) <= stack_bound
            traces.add(tuple((run.cycles, run.path, run.dead_stack) for run in runs))
        assert len(traces) == 1


def check_extremes(library):
    """The largest sums: every row counts, and holds q − 1, or the q that 0 is negated to."""
    params, sk = (
        library.scheme.params,
        b"\xff" * library.scheme.params.message_bytes,
    )
    for value in (0, params.q - 1):
        ct = pack([value] * params.n + [params.q - 1] * params.n, params.bits)
        assert called(library, "decrypt", ct, sk).outputs == (scheme.decrypt(params, ct, sk),)


def check_the_decoder_at_every_value(library):
    """With c1 = 0, c2 is what gets decoded. Each position sees each value."""
    params = library.scheme.params
    sk = bytes(params.secret_key_bytes)
    for value in range(params.q):
        ct = pack([0] * params.n + [value] * params.n, params.bits)
        assert called(library, "decrypt", ct, sk).outputs == (scheme.decrypt(params, ct, sk),)
