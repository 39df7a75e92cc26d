"""Reads the URL of --mqtt. No message repeats it, since it may hold a password."""

import os
import ssl
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from codegen.errors import GeneratorError
from rlwe_ref.errors import quoted

PASSWORD_VARIABLE = "RLWE_AVR_MQTT_PASSWORD"
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_TLS_FILES = ("cafile", "certfile", "keyfile")
_DEFAULT_PREFIX, _LONGEST_PREFIX = "rlwe-avr", 256
_FORM = (
    "write mqtt://[USER[:PASSWORD]@]HOST[:PORT][/PREFIX], or mqtts:// for TLS, and any of "
    "/ ? # [ ] % in a password as %2F %3F %23 %5B %5D %25"
)


@dataclass(frozen=True)
class BrokerUrl:
    host: str
    port: int
    prefix: str  # of every topic
    user: str | None
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None

    def __str__(self) -> str:
        return f"the broker at {self.host}, port {self.port},"


def parse_broker_url(text: str) -> BrokerUrl:
    try:
        url = urlsplit(text)
        host, port = url.hostname or "", url.port
        host.encode("idna")
        user, password, prefix = (
            unquote(part or "", errors="strict").encode().decode()
            for part in (url.username, url.password, url.path.strip("/"))
        )
        files = dict(parse_qsl(url.query.replace("+", "%2B"), keep_blank_values=True))
    except ValueError:
        raise GeneratorError(f"--mqtt is no URL of a broker; {_FORM}") from None
    # An @ behind the host means that a character of the password has ended the host early.
    is_cut = "#" in text or "@" in url.path + url.query
    if url.scheme not in _PORTS or not host or port == 0 or is_cut:
        raise GeneratorError(f"--mqtt is no URL of a broker; {_FORM}")
    password = password or _password_in_variable()
    if password and not user:
        raise GeneratorError(
            f"--mqtt or {PASSWORD_VARIABLE} has a password, and --mqtt no user; write mqtt://USER@"
        )
    if not files.keys() <= set(_TLS_FILES) or not all(files.values()):
        raise GeneratorError(
            "--mqtt takes only cafile=FILE, certfile=FILE and keyfile=FILE after ?"
        )
    if files and url.scheme != "mqtts":
        raise GeneratorError("--mqtt names files for TLS, but does not use it; write mqtts://")
    return BrokerUrl(
        host,
        port or _PORTS[url.scheme],
        _checked_prefix(prefix or _DEFAULT_PREFIX),
        user or None,
        password or None,
        _tls(**files) if url.scheme == "mqtts" else None,
    )


def _password_in_variable() -> str:
    try:
        return os.fsencode(os.environ.get(PASSWORD_VARIABLE, "")).decode()
    except UnicodeError:
        raise GeneratorError(f"{PASSWORD_VARIABLE} is not in UTF-8; save it so") from None


def _checked_prefix(prefix: str) -> str:
    """Refuses what a broker would not take as plain text: wildcards, and its own $ topics."""
    is_special = prefix.startswith("$") or "+" in prefix or "#" in prefix
    if is_special or not prefix.isprintable() or len(prefix) > _LONGEST_PREFIX:
        raise GeneratorError(
            f"{quoted(prefix)} cannot start a topic; give --mqtt a prefix of up to "
            f"{_LONGEST_PREFIX} printable characters, with no + or #, and no $ in front"
        )
    return prefix


def _tls(
    cafile: str | None = None, certfile: str | None = None, keyfile: str | None = None
) -> ssl.SSLContext:
    if keyfile and not certfile:
        raise GeneratorError("--mqtt has a keyfile; give its certfile too")
    reading = cafile
    try:
        context = ssl.create_default_context(cafile=cafile)
        if certfile:
            reading = " and ".join(filter(None, (certfile, keyfile)))
            context.load_cert_chain(certfile, keyfile, password="")  # or OpenSSL would prompt
    except (OSError, ValueError) as error:
        raise GeneratorError(
            f"cannot use {reading} for TLS: {error}; give PEM files, with no password on the key"
        ) from None
    return context
