"""What the other end of the link asks of a scheme."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple, Protocol, runtime_checkable

from codegen.emit.scheme import Scheme


class Item(Enum):
    PUBLIC_KEY = "public key"
    SECRET_KEY = "secret key"
    CIPHERTEXT = "ciphertext"
    MESSAGE = "message"
    SIGNATURE = "signature"

    @property
    def is_key(self) -> bool:
        return self in (Item.PUBLIC_KEY, Item.SECRET_KEY)


class Definition(NamedTuple):
    """Describes a constant of a key's header. Names lack the prefix."""

    name: str
    data: bytes
    c_type: str | None = None  # a struct around the bytes, in place of an array


class Options(NamedTuple):
    """Holds what both ends of a sealed message must give alike."""

    info: bytes
    psk: bytes
    psk_id: bytes


@runtime_checkable
class Encryption(Protocol):
    """A host of this kind encrypts messages of one size."""

    def encrypt(self, message: bytes, public_key: bytes) -> bytes: ...

    def decrypt(self, ciphertext: bytes, secret_key: bytes) -> bytes: ...


@runtime_checkable
class Kem(Protocol):
    """A host of this kind encapsulates secrets, and seals messages of any size under them."""

    @property
    def overhead(self) -> int:
        """A message grows by this many bytes when it is sealed."""

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        """Returns the ciphertext and the shared secret."""

    def decaps(self, ciphertext: bytes, secret_key: bytes) -> bytes: ...

    def seal(self, message: bytes, public_key: bytes, options: Options) -> bytes: ...

    def open(self, sealed: bytes, secret_key: bytes, options: Options) -> bytes:
        """Raises AuthenticationError."""


class Signer(Protocol):
    """Takes one message in pieces, and then signs it or verifies its signature."""

    def add(self, piece: bytes) -> None: ...

    def sign(self) -> bytes: ...

    def verify(self, signature: bytes) -> None:
        """Raises AuthenticationError."""


@runtime_checkable
class Signatures(Protocol):
    """A host of this kind signs messages of any size."""

    def signer(self, item: Item, key: bytes, context: bytes) -> Signer:
        """Starts a message. With a public key, the result can only verify."""


# What a host may do with its keys, and the commands that need it to.
OPERATIONS: Mapping[type, tuple[str, ...]] = {
    Encryption: ("encrypt", "decrypt"),
    Kem: ("seal", "open", "encaps", "decaps"),
    Signatures: ("sign", "check"),
}


class Host(Protocol):
    """Makes, stores and reads a scheme's keys. It also meets those `OPERATIONS` that it has."""

    @property
    def scheme(self) -> Scheme: ...

    @property
    def sizes(self) -> Mapping[Item, tuple[int, ...]]:
        """The raw sizes that each item can have, from the smallest."""

    @property
    def prefers_pem(self) -> bool:
        """Whether raw keys could be used with the wrong set, and nothing would show it."""

    def new_keys(self) -> tuple[bytes, bytes]:
        """Returns a public key, and its secret key as it is stored."""

    def pem(self, item: Item, key: bytes) -> bytes: ...

    def unwrapped(self, item: Item, data: bytes) -> bytes | None:
        """Returns the valid key that DER or PEM holds, or None if this is neither."""

    def check(self, item: Item, data: bytes) -> None:
        """Raises RlweError if raw bytes of the right size are not such an item."""

    def definitions(self, item: Item, key: bytes) -> tuple[Definition, ...]: ...
