"""The steps of a pass's inner loop, each of which is one macro of the template."""

from dataclasses import dataclass

from codegen.kernels.fast.ranges import Range

MAX_DISPLACEMENT = 63  # of ldd and std


@dataclass(frozen=True)
class Step:
    macro: str
    operands: tuple[str | int, ...] = ()
    proven: tuple[Range, ...] = ()  # the ranges of what it leaves


@dataclass(frozen=True)
class Paragraph:
    title: str
    steps: tuple[Step, ...]


class Cursor:
    """Follows the data pointer, in bytes from the start of a column, and moves it when it must."""

    def __init__(self) -> None:
        self.position = 0

    def reach(self, offset: int, size: int) -> tuple[list[Step], int]:
        """Returns the steps that bring `size` bytes within reach, and then their displacement."""
        in_reach = 0 <= offset - self.position <= MAX_DISPLACEMENT + 1 - size
        moves = [] if in_reach else self.move_to(offset)
        return moves, offset - self.position

    def move_to(self, offset: int) -> list[Step]:
        distance, self.position = offset - self.position, offset
        return [Step("advance", ("data", distance))] if distance else []

    def access(
        self, verb: str, name: str, offset: int, *, increment: bool, size: int = 2
    ) -> list[Step]:
        """Loads or stores. Post-increment is free, and puts one more value within reach."""
        moves, displacement = self.reach(offset, size)
        if increment and displacement == 0:
            self.position += size
            return [*moves, Step(f"{verb}_next", (name,))]
        return [*moves, Step(verb, (name, displacement))]
