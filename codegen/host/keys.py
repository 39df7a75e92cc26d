"""Keys as C headers."""

from codegen.emit.render import render
from codegen.emit.scheme import ParameterSet
from codegen.host.contract import Item
from codegen.schemes import scheme_of


def key_header(
    params: ParameterSet, item: Item, key: bytes, prefix: str, command: str = "keygen"
) -> bytes:
    """A header that defines `<prefix>_public_key` or `<prefix>_secret_key` in flash."""
    scheme = scheme_of(params)
    text = render(
        "host/key.h.j2",
        p=prefix,
        P=prefix.upper(),
        scheme=scheme,
        params=params,
        command=f"rlwe-avr {command} {scheme.arguments}",
        name=f"{prefix}_{item.name.lower()}",
        is_secret=item is Item.SECRET_KEY,
        definitions=scheme.host.definitions(item, key),
    )
    return text.encode()
