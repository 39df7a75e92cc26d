"""Stand-ins take the place of the kernels while the code between them is proven."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from codegen.kernels import chacha20, poly1305
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.symbolic.placed import StandIn
from codegen.prove.symbolic.values import Unknown, Value
from codegen.prove.verdicts.oracle import Oracle
from codegen.prove.verdicts.paths import PathMachine
from codegen.sim.image import Symbol

State = TypeVar("State")
Bytes = Sequence[Value]


def install(
    machine: PathMachine, stand_ins: Mapping[str, StandIn], is_static: bool = False
) -> None:
    """Puts each in the place of the function of that name, which has the prefix unless static."""
    prefix = "" if is_static else f"{machine.program.prefix}_"
    by_symbol = {prefix + name: stand_in for name, stand_in in stand_ins.items()}
    for symbol in machine.program.image.every_symbol:
        if stand_in := by_symbol.get(_source_name(symbol)):
            machine.stand_ins[symbol.address] = stand_in


def entry_of_static(program: Program, name: str) -> int:
    for symbol in program.image.every_symbol:
        if _source_name(symbol) == name:
            return symbol.address
    raise NotProven(f"the program has no function {name}")


def _source_name(symbol: Symbol) -> str:
    """An optimiser's clone keeps its suffix, since it may take other arguments."""
    return symbol.name.partition(".lto_priv")[0]


def spoil(machine: PathMachine, start: int, length: int) -> list[Value]:
    """Overwrites memory with bytes on which no result may depend, and returns them."""
    spoilt = [Unknown("it depends on a kernel's own bytes", machine.pc) for _ in range(length)]
    machine.write(start, spoilt)
    return spoilt


class Records(Generic[State]):
    """Keeps the states of a C type whose bytes only its own kernels may touch."""

    def __init__(self, machine: PathMachine, what: str, size: int) -> None:
        self._machine, self._what, self._size = machine, what, size
        self._states: dict[Value, tuple[list[Value], State]] = {}  # by the first of its bytes

    def put(self, address: int, state: State) -> None:
        held = spoil(self._machine, address, self._size)
        self._states[held[0]] = held, state

    def take(self, address: int) -> State:
        """Gives the state at the address, which is then gone until it is put back."""
        held = self._machine.read(address, self._size)
        found = self._states.get(held[0])
        if found is None or found[0] != held:
            reason = f"it uses {self._what} that was not started, is used up or was overwritten"
            raise NotProven(reason, self._machine.pc)
        spoil(self._machine, address, self._size)
        return found[1]


@dataclass(frozen=True)
class _Sponge:
    rate: int
    absorbed: tuple[Value, ...] = ()
    suffix: int | None = None  # once it is finished
    squeezed: int = 0


class Sponges:
    """Treats a hash as some function of the rate, the suffix and all that was absorbed."""

    def __init__(self, machine: PathMachine, oracle: Oracle, size: int) -> None:
        self._machine, self._oracle, self._size = machine, oracle, size
        self._records = Records[_Sponge](machine, "a sponge", size)
        stand_ins: dict[str, StandIn] = {
            "keccak_start": self._start,
            "keccak_absorb": partial(self._absorb, in_flash=False),
            "keccak_absorb_P": partial(self._absorb, in_flash=True),
            "keccak_finish": self._finish,
            "keccak_squeeze": self._squeeze,
        }
        install(machine, stand_ins)

    def hash(self, rate: int, suffix: int, message: Bytes, length: int) -> list[Value]:
        return self._oracle.answer(("keccak", rate, suffix), message, length)

    def absorb(self, address: int, message: Bytes) -> None:
        """Stands for a step that absorbs these bytes."""
        self._extend(address, self._taken(address, is_finished=False), message)

    def spoil(self, address: int) -> None:
        """Stands for a sampler, after which nothing more is known of the sponge's output."""
        spoil(self._machine, address, self._size)

    def _start(self) -> None:
        self._records.put(self._machine.argument(0), _Sponge(self._machine.argument(1, width=1)))

    def _absorb(self, in_flash: bool) -> None:
        address, start, length = map(self._machine.argument, range(3))
        sponge = self._taken(address, is_finished=False)
        self._extend(address, sponge, self._machine.read(start, length, in_flash))

    def _extend(self, address: int, sponge: _Sponge, message: Bytes) -> None:
        self._records.put(address, replace(sponge, absorbed=(*sponge.absorbed, *message)))

    def _finish(self) -> None:
        address, suffix = self._machine.argument(0), self._machine.argument(1, width=1)
        self._records.put(address, replace(self._taken(address, is_finished=False), suffix=suffix))

    def _squeeze(self) -> None:
        address, start, length = map(self._machine.argument, range(3))
        sponge = self._taken(address, is_finished=True)
        assert sponge.suffix is not None
        output = self.hash(sponge.rate, sponge.suffix, sponge.absorbed, sponge.squeezed + length)
        self._machine.write(start, output[sponge.squeezed :])
        self._records.put(address, replace(sponge, squeezed=len(output)))

    def _taken(self, address: int, is_finished: bool) -> _Sponge:
        sponge = self._records.take(address)
        if (sponge.suffix is not None) != is_finished:
            state = "not yet" if is_finished else "already"
            raise NotProven(f"it uses a sponge that is {state} finished", self._machine.pc)
        return sponge


class Ciphers:
    """Treats ChaCha20 and Poly1305 as some functions of their inputs."""

    def __init__(self, machine: PathMachine, oracle: Oracle, mac_size: int) -> None:
        self._machine, self._oracle, self._mac_size = machine, oracle, mac_size
        self._macs = Records[tuple[Bytes, Bytes]](machine, "a Poly1305 state", mac_size)
        stand_ins: dict[str, StandIn] = {
            "chacha20": self._chacha20,
            "poly1305_start": self._start,
            "poly1305_absorb": self._absorb,
            "poly1305_finish": self._finish,
        }
        install(machine, stand_ins)

    def block(self, key: Bytes, position: Bytes) -> list[Value]:
        return self._oracle.answer("chacha20", [*position, *key], chacha20.BLOCK_BYTES)

    def tag(self, r: Bytes, s: Bytes, blocks: Bytes) -> list[Value]:
        return self._oracle.answer("poly1305", [*r, *s, *blocks], poly1305.BLOCK_BYTES)

    def _chacha20(self) -> None:
        machine = self._machine
        out, key, position = map(machine.argument, range(3))
        spoil(machine, out, chacha20.BLOCK_BYTES)  # the kernel is proven for buffers that lie apart
        inputs = (
            machine.read(key, chacha20.KEY_BYTES),
            machine.read(position, chacha20.POSITION_BYTES),
        )
        machine.write(out, self.block(*inputs))

    def _start(self) -> None:
        mac, r = map(self._machine.argument, range(2))
        spoil(self._machine, mac, self._mac_size)
        self._macs.put(mac, (self._machine.read(r, poly1305.BLOCK_BYTES), ()))

    def _absorb(self) -> None:
        mac, start, length = map(self._machine.argument, range(3))
        r, blocks = self._macs.take(mac)
        self._macs.put(mac, (r, [*blocks, *padded(self._machine.read(start, length))]))

    def _finish(self) -> None:
        machine, length = self._machine, poly1305.BLOCK_BYTES
        out, mac, s = map(machine.argument, range(3))
        if out != s:
            spoil(machine, out, length)
        r, blocks = self._macs.take(mac)
        machine.write(out, self.tag(r, machine.read(s, length), blocks))


def padded(message: Bytes) -> list[Value]:
    """Fills the last of Poly1305's blocks with zeros."""
    return [*message, *bytes(-len(message) % poly1305.BLOCK_BYTES)]
