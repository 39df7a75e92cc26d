"""What the host commands share: their options, and the steps from a SET to its inputs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, TypeVar

import typer

from codegen.cli.options import SetOptions
from codegen.emit.naming import checked_prefix
from codegen.errors import GeneratorError
from codegen.files.outputs import Output, encoded, write_result
from codegen.host.contract import OPERATIONS, Host, Item
from codegen.host.inputs import Inputs
from codegen.host.sealing import Sealing
from codegen.schemes import ALL_PRESETS, part_of, scheme_of

_Operation = TypeVar("_Operation")

Hex = Annotated[bool, typer.Option("--hex", help="Write hex instead of raw bytes.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an output that exists.")]
Out = Annotated[
    str, typer.Option("--out", metavar="FILE", help="The file to write, or - for standard output.")
]
Prefix = Annotated[
    str | None, typer.Option("--prefix", metavar="NAME", help="Starts the names in a header.")
]
Public = Annotated[str, typer.Option("--public", metavar="FILE", help="The public key, or -.")]
Secret = Annotated[str, typer.Option("--secret", metavar="FILE", help="The secret key, or -.")]
Ciphertext = Annotated[
    str, typer.Option("--in", metavar="FILE", help="The ciphertext: raw, hex or a log, or -.")
]
Shared = Annotated[
    str, typer.Option("--shared", metavar="FILE", help="The shared secret to write, or -.")
]
Line = Annotated[
    int | None,
    typer.Option("--line", metavar="N", min=1, help="If --in is a log, the line to take."),
]
Message = Annotated[
    str, typer.Option("--in", metavar="FILE", help="The message: any bytes, of any size, or -.")
]
Context = Annotated[
    str,
    typer.Option("--context", metavar="TEXT", help="What the signature is for, at both ends."),
]
KeyLine = Annotated[
    int | None,
    typer.Option("--key-line", metavar="N", min=1, help="If the key is in a log, its line."),
]


@dataclass(frozen=True)
class SealingOptions(Sealing):
    info: Annotated[
        str, typer.Option("--info", metavar="TEXT", help="What the message is for, at both ends.")
    ] = ""
    psk: Annotated[
        str | None,
        typer.Option(
            "--psk", metavar="FILE", help="A pre-shared key, which authenticates the sender."
        ),
    ] = None
    psk_id: Annotated[
        str | None, typer.Option("--psk-id", metavar="TEXT", help="That key's name.")
    ] = None


@dataclass(frozen=True)
class KeyUse:
    """Holds the options of a command that reads a key, uses it, and writes the result."""

    chosen: SetOptions
    as_hex: Hex = False
    force: Force = False
    key_line: KeyLine = None

    def start(
        self, operation: type[_Operation], item: Item, key: str, *others: str | None
    ) -> tuple[_Operation, Inputs, bytes]:
        """Returns the host's operation and the key. `others` names the command's other inputs."""
        host = host_of(self.chosen)
        if not isinstance(host, operation):
            offered = [
                name
                for kind, names in OPERATIONS.items()
                if isinstance(host, kind)
                for name in names
            ]
            raise GeneratorError(
                f"this command is not for {host.scheme.preset or 'this set'}; use another set, or "
                + " or ".join(f"`rlwe-avr {name}`" for name in offered)
            )
        inputs = inputs_of(host, key, *others)
        return host, inputs, inputs.read(key, item, self.key_line)

    def write(self, inputs: Inputs, *outputs: Output) -> None:
        spelled = (replace(output, data=encoded(output.data, self.as_hex)) for output in outputs)
        write_result(*spelled, inputs=inputs.sources, force=self.force)


def host_of(chosen: SetOptions) -> Host:
    return part_of(scheme_of(chosen.params()), Host)


def inputs_of(host: Host, *names: str | None) -> Inputs:
    return Inputs(host, _preset_hosts, *names)


def prefix_of(host: Host, prefix: str | None) -> str:
    return host.scheme.default_prefix if prefix is None else checked_prefix(prefix)


def _preset_hosts() -> Iterator[Host]:
    for params in ALL_PRESETS.values():
        with suppress(GeneratorError):  # it has no keys
            yield part_of(scheme_of(params), Host)
