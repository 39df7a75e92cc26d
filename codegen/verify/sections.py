"""Checks that no function in assembly runs on into whatever the linker has put behind it."""

from collections.abc import Iterator
from pathlib import Path

from codegen.chips.decoder import decode
from codegen.verify.session import CheckFailed, Session

_ENDINGS = {"ret", "rjmp", "jmp", "ijmp"}


def section_ends(session: Session) -> str:
    objects = session.library.target.objects
    found = [pair for built in objects.assembled for pair in _last_instructions(built)]
    for section, last in found:
        if last not in _ENDINGS:
            raise CheckFailed(f"{section} ends with {last}, and runs on into what follows it")
    return f"{len(found)} functions in assembly end with a return or a jump"


def _last_instructions(built: Path) -> Iterator[tuple[str, str]]:
    from elftools.elf.elffile import ELFFile

    with built.open("rb") as stream:
        for section in ELFFile(stream).iter_sections("SHT_PROGBITS"):
            if section.name.startswith(".text") and (code := section.data()):
                # Until it is linked, the second word of a jump or a call is 0, which is a nop.
                last = decode(code, len(code) - (4 if code.endswith(b"\0\0") else 2))
                yield section.name, last.mnemonic if last else "no instruction"
