"""Finds a key's PEM block as people keep it: indented, among other text, or beside its pair."""

import re
from collections.abc import Sequence

from Crypto.IO import PEM

from rlwe_ref.errors import InvalidKeyError
from rlwe_ref.text import decoded_text

_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 -]{1,40}?)-----(.*?)(-----END \1-----|\Z)", re.DOTALL)
_BLANKS = re.compile(r"\\[rn]|\s")  # JSON and .env files spell their line breaks


def to_pem(marker: str, der: bytes) -> bytes:
    return f"{PEM.encode(der, marker)}\n".encode()


def from_pem(data: bytes, wanted: Sequence[str]) -> tuple[str, bytes] | None:
    """Returns the marker and DER of the one wanted block, or else of the first, if there is any."""
    text = decoded_text(data)
    blocks = list(_BLOCK.finditer(text))
    if not blocks:
        return None
    keys = [block for block in blocks if block[1] in wanted] or blocks[:1]
    if len(keys) > 1:
        lines = ", ".join(str(text.count("\n", 0, key.start()) + 1) for key in keys[:8])
        raise InvalidKeyError(f"there are {len(keys)} keys, from lines {lines}; keep one")
    marker, body, end = keys[0].groups()
    if not end:
        raise InvalidKeyError("the PEM block has no END line; copy it again, whole")
    try:
        tidy = f"-----BEGIN {marker}-----\n{_BLANKS.sub('', body)}\n{end}"
        return marker, PEM.decode(tidy)[0]
    except ValueError:
        raise InvalidKeyError(
            f"the PEM block marked {marker} is not base64; copy it again, whole"
        ) from None
