"""How the bytes of an interleaved slice are turned on their way out.

A turn may need a *helper*: a register that holds zero, a factor or nothing. Hardly any register is
spare at first, but each store sets one free.
"""

from collections.abc import Collection, Iterable, Mapping

from codegen.kernels.fast.steps import Step

# By the bits that a byte turns left. The template's `turn` swaps nibbles, and shifts the rest.
TURN_CYCLES = (0, 2, 3, 3, 1, 3, 3, 3)
NEEDS_NO_HELPER = (0, 4)
FIRST_IMMEDIATE = 16  # ldi takes no lower register
_NEEDS_ZERO = (1, 2, 5, 6)
_FASTER_BY_PRODUCT = (2, 3, 6)  # 3 cycles against 4, 4 and 5
_EASIEST_FIRST = (0, 4, 7, 1, 5, 3, 2, 6)
_PRODUCT = "r0"


def ease(turn: int) -> int:
    """Ranks a turn, so that those come first which free registers for the others' helpers."""
    return _EASIEST_FIRST.index(turn)


class Helpers:
    """Spells turns, and keeps track of the free registers and of the constants in them."""

    def __init__(
        self,
        numbers: Mapping[str, int],
        free: Iterable[str],
        *,
        may_multiply: bool = True,
        reserved: Collection[int] = (),
    ) -> None:
        """`may_multiply` says that r0 and r1 are free. A `reserved` register is never a helper."""
        self._numbers, self._may_multiply, self._reserved = numbers, may_multiply, reserved
        self._free = [name for name in free if numbers[name] not in reserved]
        self._constants: dict[int, str] = {}

    def release(self, name: str) -> None:
        if self._numbers[name] not in self._reserved:
            self._free.append(name)

    def stored(self, byte: str, turn: int, displacement: int) -> list[Step]:
        if self._multiplies(turn):
            steps, factor = self._constant(1 << turn)
            return [*steps, Step("store_product", (byte, displacement, factor))]
        if not turn:
            return [Step("store", (byte, displacement))]
        steps, helper = self._helper(turn)
        return [*steps, Step("store_turned", (byte, displacement, turn, *helper))]

    def turned(self, byte: str, turn: int, into: str) -> list[Step]:
        if self._multiplies(turn):
            steps, factor = self._constant(1 << turn)
            return [*steps, Step("turn_into_r0", (byte, factor)), Step("mov", (into, _PRODUCT))]
        steps, helper = self._helper(turn)
        steps += [Step("mov", (into, byte))] if into != byte else []
        return [*steps, Step("turn", (into, turn, *helper))] if turn else steps

    def _multiplies(self, turn: int) -> bool:
        has_room = any(map(self._takes_immediates, (*self._free, *self._constants.values())))
        return self._may_multiply and turn in _FASTER_BY_PRODUCT and has_room

    def _helper(self, turn: int) -> tuple[list[Step], tuple[str, ...]]:
        if turn in NEEDS_NO_HELPER:
            return [], ()
        if turn in _NEEDS_ZERO:
            steps, zero = self._constant(0)
            return steps, (zero,)
        return [], (_PRODUCT if self._may_multiply else self._free[0],)

    def _constant(self, value: int) -> tuple[list[Step], str]:
        if value in self._constants:
            return [], self._constants[value]
        fitting = [name for name in self._free if not value or self._takes_immediates(name)]
        if fitting:
            self._free.remove(name := min(fitting, key=self._takes_immediates))
        else:
            older = next(v for v, held in self._constants.items() if self._takes_immediates(held))
            name = self._constants.pop(older)
        self._constants[value] = name
        return [Step("ldi", (name, value)) if value else Step("clr", (name,))], name

    def _takes_immediates(self, name: str) -> bool:
        return self._numbers[name] >= FIRST_IMMEDIATE
