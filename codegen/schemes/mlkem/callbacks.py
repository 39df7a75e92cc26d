"""These stand-ins take the place of a caller's callbacks while a verdict is proven."""

from codegen.prove.findings import NotProven
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.paths import PathMachine

IO = 0x1234  # what the caller hands to its own callbacks
_READER, _WRITER = 0xFFFF, 0xFFFE  # word addresses at which no function of the folder starts
_SUCCESS = bytes(2)


def reader(machine: PathMachine, name: str) -> int:
    """Returns the address of an `rlwe_read` that gives the bytes of this buffer."""
    unread = list(machine.buffers[name])

    def read() -> bytes:
        io, start, length = map(machine.argument, range(3))
        if io != IO or length > len(unread):
            raise NotProven("it misuses its callback")
        machine.write(start, unread[:length])
        del unread[:length]
        return _SUCCESS

    machine.stand_ins[2 * _READER] = read
    return _READER


def writer(machine: PathMachine, sent: list[Value]) -> int:
    """Returns the address of an `rlwe_write` that appends to `sent`."""

    def write() -> bytes:
        io, start, length = map(machine.argument, range(3))
        if io != IO:
            raise NotProven("it misuses its callback")
        sent.extend(machine.read(start, length))
        return _SUCCESS

    machine.stand_ins[2 * _WRITER] = write
    return _WRITER
