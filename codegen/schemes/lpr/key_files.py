"""The PEM form of a Ring-LWE key, which names its set and its label. Raw bytes tell neither.

The block holds a DER sequence of three octet strings: the set in words, the label, and the key.
The two lines above it say the same to a reader.
"""

import json

from Crypto.Util.asn1 import DerOctetString, DerSequence

from codegen.emit.naming import shell_word
from codegen.host.contract import Item
from rlwe_ref import InvalidKeyError, Params
from rlwe_ref.pem import from_pem, to_pem

_MARKERS = {Item.PUBLIC_KEY: "RING-LWE PUBLIC KEY", Item.SECRET_KEY: "RING-LWE SECRET KEY"}


def wrap(params: Params, item: Item, key: bytes) -> bytes:
    fields = (str(params).encode(), params.label.encode(), key)
    der = DerSequence([DerOctetString(field) for field in fields]).encode()
    label = json.dumps(params.label).replace("-----", r"\u002d" * 5)  # so that it opens no block
    return f"Set: {params}\nLabel: {label}\n".encode() + to_pem(_MARKERS[item], der)


def unwrap(params: Params, item: Item, data: bytes) -> bytes | None:
    """Returns the key's own bytes, or None if the file is not of this form."""
    marker, der = from_pem(data, [_MARKERS[item]]) or ("", b"")
    if marker not in _MARKERS.values():
        return None
    if marker != _MARKERS[item]:
        raise InvalidKeyError(f"this is a {marker}; give the {item.value} of the pair")
    try:
        *names, key = DerSequence().decode(der).decode_items(*[DerOctetString] * 3)
        its_set, label = (name.decode() for name in names)
    except ValueError:
        raise InvalidKeyError("the PEM block is damaged; copy it again, whole") from None
    if its_set != str(params):
        raise InvalidKeyError(f"the key is for {its_set:.80}, not for {params}; give that set")
    if label != params.label:
        raise InvalidKeyError(f"the key has another label; give --label {shell_word(label)}")
    return bytes(key)
