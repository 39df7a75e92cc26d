"""Checks that `verify_PF` takes every range of the chip's flash, and none that passes its end."""

from collections.abc import Iterator
from functools import partial
from random import Random

from codegen.interface import Result
from codegen.sim import Library, Long
from codegen.sim.arguments import FarFlash
from codegen.verify.effort import Effort
from codegen.verify.session import CheckFailed, Session, Skipped, Trial
from rlwe_ref import mldsa
from rlwe_ref.mldsa import DsaParams

_ADDRESSES, _PAGE = 1 << 32, 1 << 16


def flash_ranges(params: DsaParams, session: Session) -> str:
    device = session.library.target.device
    if not device.runs_avr_code:
        raise Skipped("only on AVR does the library know where flash ends")
    count = session.attempt(_trials(params, device.flash_bytes))
    if device.flash_bytes >= _PAGE and session.effort is not Effort.QUICK:
        count += session.attempt([partial(_long_message, params, device.flash_bytes)])
    return f"{count} ranges are taken up to the last byte of flash, and refused past it"


def _trials(params: DsaParams, end: int) -> Iterator[Trial]:
    sizes = {"sig": params.signature_bytes, "pk": params.public_key_bytes}
    for name, size in (*sizes.items(), ("msg", 1), ("msg", 300), ("msg", end)):
        # The last two would be in flash if they lost their top byte, or wrapped round.
        for start in (end - size, end - size + 1, 1 << 24, _ADDRESSES - 1):
            yield partial(_try, params, name, start, size, start + size <= end)
    yield partial(_try, params, "msg", 0, end + 1, False)
    yield partial(_try, params, "msg", 2, _ADDRESSES - 1, False)
    yield partial(_try, params, "msg", _ADDRESSES - 1, 0, True)


def _long_message(params: DsaParams, end: int, library: Library) -> None:
    """Its length must count in full. A message that is all of flash has no right signature."""
    pk, sk = mldsa.keypair_derand(params, bytes(params.keypair_seed_bytes))
    has_room = end > _PAGE
    signed = Random(0).randbytes(_PAGE + 300) if has_room else b""
    sig = mldsa.sign_derand(params, signed, sk, bytes(params.sign_seed_bytes))
    msg, length = (FarFlash(signed), len(signed)) if has_room else (Long(0), _PAGE)
    run = library.call("verify_PF", FarFlash(sig), msg, Long(length), 0, 0, FarFlash(pk))
    if run.result != (Result.OK if has_room else Result.ERR_AUTH):
        raise CheckFailed(f"verify_PF returns {run.result} for a message of {length:,} bytes")


def _try(
    params: DsaParams, name: str, start: int, size: int, is_in_flash: bool, library: Library
) -> None:
    """The key is blank unless its own range is tried, so a call that is taken ends at once."""
    blank = FarFlash(bytes(params.public_key_bytes))
    given: dict[str, Long | FarFlash] = {"sig": Long(0), "msg": Long(0), "pk": blank}
    sig, msg, pk = (given | {name: Long(start)}).values()
    length = Long(size if name == "msg" else 0)
    result = library.call("verify_PF", sig, msg, length, 0, 0, pk).result
    if result not in ((Result.ERR_KEY, Result.ERR_AUTH) if is_in_flash else (Result.ERR_USAGE,)):
        where = "lie in flash" if is_in_flash else "pass the end of flash"
        raise CheckFailed(
            f"verify_PF returns {result} for {size:,} bytes of {name} at {start:#x}, which {where}"
        )
