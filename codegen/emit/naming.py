"""The user's text as it lands in sources: the prefix, and the command in each banner."""

import re

from codegen.errors import GeneratorError

MAX_PREFIX_LENGTH = 64
_KEYWORDS = (
    "auto break case char const continue default do double else enum extern float for goto if "
    "inline int long register restrict return short signed sizeof static struct switch typedef "
    "union unsigned void volatile while"
)
# <prefix>.h would hide these wherever the folder is on the include path: the headers of C11,
# the other ones of avr-libc and gcc, and those that glibc's and newlib's include in turn.
_SYSTEM_HEADERS = (
    "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal "
    "stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath "
    "threads time uchar wchar wctype "
    "alloca fcntl stdfix unistd unwind varargs "
    "_ansi _newlib_version arduino endian features newlib strings"
)
# Of Arduino's AVR core and its libraries. In another case, these are likely names for a prefix.
_ARDUINO_HEADERS = (
    "Client EEPROM HardwareSerial HID IPAddress PluggableUSB Print Printable Server SoftwareSerial "
    "SPI Stream Udp USBAPI USBCore USBDesc WCharacter Wire WProgram WString pins_arduino "
    "wiring_private"
)
_ARDUINO_INTERNALS = "binary new"
_SHELL_NEWLINE = "${IFS#??}"  # a shell starts with IFS as a space, a tab and a newline


def checked_identifier(prefix: str) -> str:
    """Returns a prefix that is a C identifier, which is all that an existing folder's must be."""
    if not isinstance(prefix, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", prefix):
        cause = "is not a C identifier; use letters, digits and _, and do not start with a digit"
    elif len(prefix) > MAX_PREFIX_LENGTH:
        cause = f"is too long; use at most {MAX_PREFIX_LENGTH} characters"
    elif prefix in _KEYWORDS.split():
        cause = "is a C keyword, not an identifier; choose another"
    else:
        return prefix
    raise GeneratorError(f"the prefix {prefix!r:.80} {cause}")


def checked_prefix(prefix: str) -> str:
    if checked_identifier(prefix).lower() in _SYSTEM_HEADERS.split():
        owner = "the system's"
    elif prefix in _ARDUINO_HEADERS.split():
        owner = "Arduino's"
    else:
        return prefix
    raise GeneratorError(f"the prefix {prefix!r} would hide {owner} {prefix}.h; choose another")


def prefix_warnings(prefix: str) -> list[str]:
    """Lists the clashes of a prefix that works by itself, but not beside every other."""
    warnings = []
    if prefix != prefix.lower():
        warnings.append(
            f"the prefix {prefix!r} has the same {prefix.upper()}_ macros as {prefix.lower()!r}, "
            "so one source file cannot include both; let prefixes differ in more than case"
        )
    if (shorter := prefix.removesuffix("_reply")) != prefix:
        warnings.append(
            f"{prefix}_receiver_start is also a function of an ML-KEM folder with the prefix "
            f"{shorter!r}, so two such folders do not link together"
        )
    for header in f"{_ARDUINO_HEADERS} {_ARDUINO_INTERNALS}".split():
        if header.lower() == prefix.lower():
            where = "" if header == prefix else " on Windows and macOS"
            warnings.append(
                f"{prefix}.h clashes with Arduino's {header}.h{where}; "
                "choose another prefix for a sketch"
            )
    return warnings


def shell_word(text: str) -> str:
    """Quotes text for any POSIX shell, in ASCII that is safe inside a C comment."""
    body = text.rstrip("\n")  # $(...) would drop these
    escaped = re.sub(
        rb"^-|[^A-Za-z0-9 ._:,+=-]", lambda byte: b"\\%03o" % byte[0][0], body.encode()
    ).decode()
    if re.fullmatch(r"[A-Za-z0-9 ._:,+=-]*", text):
        return f"'{text}'"
    return f"\"$(printf '{escaped}'){_SHELL_NEWLINE * (len(text) - len(body))}\""
