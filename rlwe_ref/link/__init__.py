"""A readable model of both ends of the link between a device and its gateway.

docs/link.md is the specification. Neither end has input, output, a clock or randomness of its own,
so both serve any radio. `Device` gives the bytes of the generated C.

The names in `__all__` are the public interface.
"""

from rlwe_ref.link.device import Board, Device, NoAnswerError
from rlwe_ref.link.frames import device_of
from rlwe_ref.link.gateway import Event, Gateway, Step, give_up
from rlwe_ref.link.scratch import Scratch
from rlwe_ref.link.state import Command, State

__all__ = [
    "Board",
    "Command",
    "Device",
    "Event",
    "Gateway",
    "NoAnswerError",
    "Scratch",
    "State",
    "Step",
    "device_of",
    "give_up",
]
