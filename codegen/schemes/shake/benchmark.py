"""The rows of `bench` for SHAKE: a block of SHAKE128 in each direction."""

import hashlib

from codegen.bench.calls import Call, Trial, calls_of, fixed_bytes
from codegen.schemes.shake.interface import DESCRIPTION_BYTES, SHAKE
from codegen.schemes.shake.verification import Phase, State

_BLOCK = hashlib.shake_128().block_size
_SEEDS = 1  # the time depends on lengths alone


def shake_calls() -> dict[str, Call]:
    calls = calls_of(SHAKE.functions, {"shake_absorb": _absorbing, "shake_squeeze": _squeezing})
    return {
        name: Call(f"{name}, {_BLOCK} bytes", call.run, most_seeds=_SEEDS)
        for name, call in calls.items()
    }


def _described(phase: Phase, index: int) -> bytes:
    """One byte has gone in or come out, so a block's worth takes one permutation."""
    head = bytes((phase, False, 1, 1))
    return head + fixed_bytes("shake", index, DESCRIPTION_BYTES - len(head))


def _absorbing(index: int) -> Trial:
    s, more = _described(Phase.ABSORBING, index), fixed_bytes("input", index, _BLOCK)
    after = State(Phase.ABSORBING, absorbed=State.described(s).absorbed + more)
    return Trial({"s": s, "bytes": more}, {"s": after.observed})


def _squeezing(index: int) -> Trial:
    s = _described(Phase.SQUEEZING, index)
    return Trial({"s": s, "len": _BLOCK}, {"out": State.described(s).output(_BLOCK)})
