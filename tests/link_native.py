"""The generated C of the link on this machine, behind the interface of the model's `Device`."""

import ctypes
from functools import cache

from codegen.schemes.mlkem.link.interface import STATE_BYTES
from codegen.schemes.mlkem.link.model import RESULTS
from rlwe_ref.link.cells import IDENTITY_BYTES, Cells
from tests.firmware_builds import run
from tests.simulated import folder_of

_IO, _BYTES, _SIZE, _WORD = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint16
_HOOKS = {
    "send": ctypes.CFUNCTYPE(None, _IO, _BYTES, _SIZE),
    "receive": ctypes.CFUNCTYPE(_SIZE, _IO, _BYTES, _SIZE, _WORD),
    "milliseconds": ctypes.CFUNCTYPE(ctypes.c_uint32, _IO),
    "load": ctypes.CFUNCTYPE(None, _IO, _WORD, _BYTES, _SIZE),
    "store": ctypes.CFUNCTYPE(ctypes.c_int, _IO, _WORD, _BYTES, _SIZE),
    "random": ctypes.CFUNCTYPE(ctypes.c_int, _IO, _BYTES, _SIZE),
}
_ERRORS = {result: error for error, result in reversed(RESULTS.items())}


class _Board(ctypes.Structure):
    _fields_ = (
        *_HOOKS.items(),
        *(("io", _IO), ("frame", _BYTES)),
        *((name, _SIZE) for name in ("frame_bytes", "frame_ms", "store_bytes")),
    )


def shared_object(folder):
    """Builds the folder as it is on disk, so a test may edit it first."""
    run("gcc", "-O1", "-shared", "-fPIC", *folder.glob("*.c"), "-o", folder.with_suffix(".so"))
    try:
        return ctypes.CDLL(folder.with_suffix(".so"))
    finally:
        folder.with_suffix(".so").unlink()


@cache
def _usual(params):
    return shared_object(folder_of(params, "portable"))


class NativeDevice:
    """An exception from the board is a loss of power: the C then reaches nothing more of it."""

    def __init__(
        self, params, board, frame_bytes=32, frame_ms=10, command_bytes=32, cells=None, library=None
    ):
        self.board, self.cells, self.command_bytes = board, cells or Cells(), command_bytes
        library = library or _usual(params)
        self._connect = library[f"{params.name}_link_connect"]
        self._send = library[f"{params.name}_link_send"]
        self.link, self._frame = map(ctypes.create_string_buffer, (STATE_BYTES, frame_bytes))
        self._raised, self._dead_clock = None, 0
        hooks = (kind(self._hook(getattr(self, f"_on_{name}"))) for name, kind in _HOOKS.items())
        store_bytes = IDENTITY_BYTES + self.cells.size
        self._board = _Board(
            *hooks, None, ctypes.addressof(self._frame), frame_bytes, frame_ms, store_bytes
        )

    def connect(self):
        self._check(self._connect(self.link, ctypes.byref(self._board)))

    def send(self, reading, *, wants_answer=True):
        self.connect()
        command, length = ctypes.create_string_buffer(self.command_bytes), _WORD()
        given = reading, _SIZE(len(reading)), wants_answer, command, _SIZE(len(command))
        self._check(self._send(self.link, ctypes.byref(self._board), *given, ctypes.byref(length)))
        return command.raw[: length.value]

    def _check(self, result):
        raised, self._raised = self._raised, None
        if raised:
            raise raised
        if result:
            raise _ERRORS[result](f"the C returns {result}")

    def _hook(self, action):
        def hook(_, *arguments):
            try:
                if not self._raised:
                    return action(*arguments)
            except BaseException as error:
                self._raised = error
            self._dead_clock += 1 << 31  # so that each wait is over at once
            return self._dead_clock % 2**32 if action == self._on_milliseconds else 1

        return hook

    def _cell(self, cell):
        is_identity = cell < IDENTITY_BYTES
        return cell + (self.cells.identity if is_identity else self.cells.address - IDENTITY_BYTES)

    def _on_send(self, frame, length):
        self.board.send(ctypes.string_at(frame, length))

    def _on_receive(self, frame, room, milliseconds):
        heard = self.board.receive(milliseconds)[:room]
        ctypes.memmove(frame, heard, len(heard))
        return len(heard)

    def _on_milliseconds(self):
        return self.board.milliseconds()

    def _on_load(self, cell, to, length):
        cells = bytes(self.board.read(self._cell(cell + i)) for i in range(length))
        ctypes.memmove(to, cells, length)

    def _on_store(self, cell, data, length):
        values = enumerate(ctypes.string_at(data, length), cell)
        return not all(self.board.write(self._cell(at), value) for at, value in values)

    def _on_random(self, to, length):
        drawn = self.board.random(length)
        ctypes.memmove(to, drawn or bytes(length), length)
        return drawn is None
