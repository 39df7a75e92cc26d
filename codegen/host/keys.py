"""Keys as C headers."""

from codegen.emit.render import render
from codegen.host.contract import Host, Item


def key_header(host: Host, item: Item, key: bytes, prefix: str, command: str = "keygen") -> bytes:
    """Returns a header that defines `<prefix>_public_key` or `<prefix>_secret_key` in flash."""
    scheme = host.scheme
    text = render(
        "host/key.h.j2",
        p=prefix,
        P=prefix.upper(),
        scheme=scheme,
        command=f"rlwe-avr {command} {scheme.arguments}",
        name=f"{prefix}_{item.name.lower()}",
        is_secret=item is Item.SECRET_KEY,
        definitions=host.definitions(item, key),
    )
    return text.encode()
