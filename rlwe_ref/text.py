"""The text of a file whose meaning is all in ASCII, such as hex or PEM."""

import re
import string

# Byte-order marks, in UTF-8 and outside it, a no-break or zero-width space, and DOS's end of file.
_UNSEEN = re.compile("[\ufeff\udca0\u200b\x1a]|\udcff\udcfe|\udcfe\udcff")


def decoded_text(data: bytes) -> str:
    """Drops the zero bytes, which leaves ASCII the same in UTF-8, -16, -32 and the code pages.

    What an editor does not show becomes spaces. Any other byte that is not UTF-8 stays, as the
    character U+DC00 plus that byte.
    """
    text = data.replace(b"\0", b"").decode("utf-8", errors="surrogateescape")
    return _UNSEEN.sub(lambda unseen: " " * len(unseen[0]), text)


def is_printable(data: bytes) -> bool:
    """Says whether every byte is printable, as 64 random ones are with chance 2^−86."""
    return not data.translate(None, string.printable.encode())
