"""The one table of AVR instructions, after Microchip's instruction set manual (DS40002198).

In a pattern, most significant bit first, a letter marks the bits of an operand: d and r are
registers, K is a constant, k an address or a distance in words, A a port, q a displacement, b a
bit's number, and s that of a flag in SREG.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from codegen.chips.cores import AVRE, AVRXM, AVRXT, Core

X, Y, Z = 26, 28, 30  # the low register of each pointer


class Kind(Enum):
    """Says what an instruction touches besides registers and flags."""

    PLAIN = auto()  # nothing, in one cycle
    SLOW = auto()  # nothing, in two
    INVALID = auto()  # reserved, or absent from the device
    SYSTEM = auto()  # sleep, spm and the like, which a library has no business with
    LOAD = auto()
    STORE = auto()
    PUSH = auto()
    POP = auto()
    PORT_READ = auto()
    PORT_WRITE = auto()
    PORT_BIT = auto()
    FLASH_READ = auto()
    FAR_FLASH_READ = auto()
    BRANCH = auto()  # any jump, conditional or not
    SKIP = auto()
    PORT_SKIP = auto()
    CALL = auto()
    RETURN = auto()


class Feature(Enum):
    """Names something that only some devices have."""

    MULTIPLIER = auto()
    LONG_JUMPS = auto()  # over 8 KiB of flash
    FAR_FLASH = auto()  # over 64 KiB
    LONG_PC = auto()  # over 128 KiB


@dataclass(frozen=True, eq=False)
class Instruction:
    """Describes one encoding. A mnemonic such as `ld` has several."""

    mnemonic: str
    syntax: str  # of the operands, such as "Rd, Y+q"
    pattern: str
    kind: Kind
    timing: Mapping[Core, int]
    needs: Feature | None

    @property
    def words(self) -> int:
        return len(self.pattern) // 16

    @cached_property
    def operands(self) -> tuple[str, ...]:
        return tuple(self.syntax.split(", ")) if self.syntax else ()

    @cached_property
    def pointer(self) -> int | None:
        """The pointer X, Y or Z, if the instruction addresses memory through one."""
        pointers = {"X": X, "Y": Y, "Z": Z}
        return next((pointers[letter] for letter in self.syntax if letter in pointers), None)

    @cached_property
    def step(self) -> int:
        """What it adds to the pointer: 1 after the access, or -1 before."""
        return sum(text.endswith("+") - text.startswith("-") for text in self.operands)

    def cycles(self, core: Core = AVRE) -> int:
        """Counts the cycles with any operand in SRAM, no branch taken and nothing skipped.

        Taking a conditional branch adds one, and a skip adds the words that it skips. A call or a
        return adds one where the return address has three bytes: see `Device.cycles`.
        """
        return self.timing[core]


# Mnemonic, operands, pattern, kind, cycles on AVRe, AVRxm and AVRxt, and the feature it needs.
# The first row that matches counts.
_TABLE = """
nop    |          | 0000 0000 0000 0000 | PLAIN          | 1 1 1 |
movw   | Rd, Rr   | 0000 0001 dddd rrrr | PLAIN          | 1 1 1 |
muls   | Rd, Rr   | 0000 0010 dddd rrrr | SLOW           | 2 2 2 | MULTIPLIER
mulsu  | Rd, Rr   | 0000 0011 0ddd 0rrr | SLOW           | 2 2 2 | MULTIPLIER
fmul   | Rd, Rr   | 0000 0011 0ddd 1rrr | SLOW           | 2 2 2 | MULTIPLIER
fmuls  | Rd, Rr   | 0000 0011 1ddd 0rrr | SLOW           | 2 2 2 | MULTIPLIER
fmulsu | Rd, Rr   | 0000 0011 1ddd 1rrr | SLOW           | 2 2 2 | MULTIPLIER
mul    | Rd, Rr   | 1001 11rd dddd rrrr | SLOW           | 2 2 2 | MULTIPLIER
cpc    | Rd, Rr   | 0000 01rd dddd rrrr | PLAIN          | 1 1 1 |
sbc    | Rd, Rr   | 0000 10rd dddd rrrr | PLAIN          | 1 1 1 |
add    | Rd, Rr   | 0000 11rd dddd rrrr | PLAIN          | 1 1 1 |
cp     | Rd, Rr   | 0001 01rd dddd rrrr | PLAIN          | 1 1 1 |
sub    | Rd, Rr   | 0001 10rd dddd rrrr | PLAIN          | 1 1 1 |
adc    | Rd, Rr   | 0001 11rd dddd rrrr | PLAIN          | 1 1 1 |
and    | Rd, Rr   | 0010 00rd dddd rrrr | PLAIN          | 1 1 1 |
eor    | Rd, Rr   | 0010 01rd dddd rrrr | PLAIN          | 1 1 1 |
or     | Rd, Rr   | 0010 10rd dddd rrrr | PLAIN          | 1 1 1 |
mov    | Rd, Rr   | 0010 11rd dddd rrrr | PLAIN          | 1 1 1 |
cpi    | Rd, K    | 0011 KKKK dddd KKKK | PLAIN          | 1 1 1 |
sbci   | Rd, K    | 0100 KKKK dddd KKKK | PLAIN          | 1 1 1 |
subi   | Rd, K    | 0101 KKKK dddd KKKK | PLAIN          | 1 1 1 |
ori    | Rd, K    | 0110 KKKK dddd KKKK | PLAIN          | 1 1 1 |
andi   | Rd, K    | 0111 KKKK dddd KKKK | PLAIN          | 1 1 1 |
ldi    | Rd, K    | 1110 KKKK dddd KKKK | PLAIN          | 1 1 1 |
adiw   | Rd, K    | 1001 0110 KKdd KKKK | SLOW           | 2 2 2 |
sbiw   | Rd, K    | 1001 0111 KKdd KKKK | SLOW           | 2 2 2 |
com    | Rd       | 1001 010d dddd 0000 | PLAIN          | 1 1 1 |
neg    | Rd       | 1001 010d dddd 0001 | PLAIN          | 1 1 1 |
swap   | Rd       | 1001 010d dddd 0010 | PLAIN          | 1 1 1 |
inc    | Rd       | 1001 010d dddd 0011 | PLAIN          | 1 1 1 |
asr    | Rd       | 1001 010d dddd 0101 | PLAIN          | 1 1 1 |
lsr    | Rd       | 1001 010d dddd 0110 | PLAIN          | 1 1 1 |
ror    | Rd       | 1001 010d dddd 0111 | PLAIN          | 1 1 1 |
dec    | Rd       | 1001 010d dddd 1010 | PLAIN          | 1 1 1 |
bset   | s        | 1001 0100 0sss 1000 | PLAIN          | 1 1 1 |
bclr   | s        | 1001 0100 1sss 1000 | PLAIN          | 1 1 1 |
bld    | Rd, b    | 1111 100d dddd 0bbb | PLAIN          | 1 1 1 |
bst    | Rd, b    | 1111 101d dddd 0bbb | PLAIN          | 1 1 1 |
ld     | Rd, X    | 1001 000d dddd 1100 | LOAD           | 2 2 2 |
ld     | Rd, X+   | 1001 000d dddd 1101 | LOAD           | 2 2 2 |
ld     | Rd, -X   | 1001 000d dddd 1110 | LOAD           | 2 3 2 |
ld     | Rd, Y    | 1000 000d dddd 1000 | LOAD           | 2 2 2 |
ld     | Rd, Y+   | 1001 000d dddd 1001 | LOAD           | 2 2 2 |
ld     | Rd, -Y   | 1001 000d dddd 1010 | LOAD           | 2 3 2 |
ld     | Rd, Z    | 1000 000d dddd 0000 | LOAD           | 2 2 2 |
ld     | Rd, Z+   | 1001 000d dddd 0001 | LOAD           | 2 2 2 |
ld     | Rd, -Z   | 1001 000d dddd 0010 | LOAD           | 2 3 2 |
ldd    | Rd, Y+q  | 10q0 qq0d dddd 1qqq | LOAD           | 2 3 2 |
ldd    | Rd, Z+q  | 10q0 qq0d dddd 0qqq | LOAD           | 2 3 2 |
lds    | Rd, k    | 1001 000d dddd 0000 + | LOAD         | 2 3 3 |
st     | X, Rr    | 1001 001r rrrr 1100 | STORE          | 2 1 1 |
st     | X+, Rr   | 1001 001r rrrr 1101 | STORE          | 2 1 1 |
st     | -X, Rr   | 1001 001r rrrr 1110 | STORE          | 2 2 1 |
st     | Y, Rr    | 1000 001r rrrr 1000 | STORE          | 2 1 1 |
st     | Y+, Rr   | 1001 001r rrrr 1001 | STORE          | 2 1 1 |
st     | -Y, Rr   | 1001 001r rrrr 1010 | STORE          | 2 2 1 |
st     | Z, Rr    | 1000 001r rrrr 0000 | STORE          | 2 1 1 |
st     | Z+, Rr   | 1001 001r rrrr 0001 | STORE          | 2 1 1 |
st     | -Z, Rr   | 1001 001r rrrr 0010 | STORE          | 2 2 1 |
std    | Y+q, Rr  | 10q0 qq1r rrrr 1qqq | STORE          | 2 2 1 |
std    | Z+q, Rr  | 10q0 qq1r rrrr 0qqq | STORE          | 2 2 1 |
sts    | k, Rr    | 1001 001r rrrr 0000 + | STORE        | 2 2 2 |
push   | Rr       | 1001 001r rrrr 1111 | PUSH           | 2 1 1 |
pop    | Rd       | 1001 000d dddd 1111 | POP            | 2 2 2 |
lpm    |          | 1001 0101 1100 1000 | FLASH_READ     | 3 3 3 |
lpm    | Rd, Z    | 1001 000d dddd 0100 | FLASH_READ     | 3 3 3 |
lpm    | Rd, Z+   | 1001 000d dddd 0101 | FLASH_READ     | 3 3 3 |
elpm   |          | 1001 0101 1101 1000 | FAR_FLASH_READ | 3 3 3 | FAR_FLASH
elpm   | Rd, Z    | 1001 000d dddd 0110 | FAR_FLASH_READ | 3 3 3 | FAR_FLASH
elpm   | Rd, Z+   | 1001 000d dddd 0111 | FAR_FLASH_READ | 3 3 3 | FAR_FLASH
in     | Rd, A    | 1011 0AAd dddd AAAA | PORT_READ      | 1 1 1 |
out    | A, Rr    | 1011 1AAr rrrr AAAA | PORT_WRITE     | 1 1 1 |
cbi    | A, b     | 1001 1000 AAAA Abbb | PORT_BIT       | 2 1 1 |
sbi    | A, b     | 1001 1010 AAAA Abbb | PORT_BIT       | 2 1 1 |
sbic   | A, b     | 1001 1001 AAAA Abbb | PORT_SKIP      | 1 2 1 |
sbis   | A, b     | 1001 1011 AAAA Abbb | PORT_SKIP      | 1 2 1 |
cpse   | Rd, Rr   | 0001 00rd dddd rrrr | SKIP           | 1 1 1 |
sbrc   | Rr, b    | 1111 110r rrrr 0bbb | SKIP           | 1 1 1 |
sbrs   | Rr, b    | 1111 111r rrrr 0bbb | SKIP           | 1 1 1 |
brbs   | s, k     | 1111 00kk kkkk ksss | BRANCH         | 1 1 1 |
brbc   | s, k     | 1111 01kk kkkk ksss | BRANCH         | 1 1 1 |
rjmp   | k        | 1100 kkkk kkkk kkkk | BRANCH         | 2 2 2 |
jmp    | k        | 1001 010k kkkk 110k + | BRANCH       | 3 3 3 | LONG_JUMPS
ijmp   |          | 1001 0100 0000 1001 | BRANCH         | 2 2 2 |
eijmp  |          | 1001 0100 0001 1001 | BRANCH         | 2 2 2 | LONG_PC
rcall  | k        | 1101 kkkk kkkk kkkk | CALL           | 3 2 2 |
call   | k        | 1001 010k kkkk 111k + | CALL         | 4 3 3 | LONG_JUMPS
icall  |          | 1001 0101 0000 1001 | CALL           | 3 2 2 |
eicall |          | 1001 0101 0001 1001 | CALL           | 3 2 2 | LONG_PC
ret    |          | 1001 0101 0000 1000 | RETURN         | 4 4 4 |
reti   |          | 1001 0101 0001 1000 | SYSTEM         | 4 4 4 |
sleep  |          | 1001 0101 1000 1000 | SYSTEM         | 1 1 1 |
break  |          | 1001 0101 1001 1000 | SYSTEM         | 1 1 1 |
wdr    |          | 1001 0101 1010 1000 | SYSTEM         | 1 1 1 |
spm    |          | 1001 0101 1110 1000 | SYSTEM         | 1 1 1 |
"""


def _row(line: str) -> Instruction:
    mnemonic, syntax, pattern, kind, cycles, needs = (cell.strip() for cell in line.split("|"))
    bits = pattern.replace(" ", "").replace("+", "k" * 16)  # + stands for a second word
    timing = dict(zip((AVRE, AVRXM, AVRXT), map(int, cycles.split()), strict=True))
    feature = Feature[needs] if needs else None
    return Instruction(mnemonic, syntax, bits, Kind[kind], timing, feature)


INSTRUCTIONS = tuple(map(_row, _TABLE.strip().splitlines()))
FLAGS = "cznvshti"  # of SREG, from bit 0

# The assembler's other names for some of them.
_ALIASES = {
    **{"lsl": "add", "rol": "adc", "tst": "and", "clr": "eor"},
    **{"ser": "ldi", "sbr": "ori", "cbr": "andi"},
    **{f"se{flag}": "bset" for flag in FLAGS},
    **{f"cl{flag}": "bclr" for flag in FLAGS},
    **dict.fromkeys(("brcs", "brlo", "breq", "brmi", "brvs", "brlt", "brhs", "brts"), "brbs"),
    **dict.fromkeys(("brcc", "brsh", "brne", "brpl", "brvc", "brge", "brhc", "brtc"), "brbc"),
    **{"brie": "brbs", "brid": "brbc"},
}
_BY_MNEMONIC = {instruction.mnemonic: instruction for instruction in reversed(INSTRUCTIONS)}


def instruction_named(mnemonic: str) -> Instruction:
    """Returns a mnemonic's first row. Raises KeyError if the assembler would not take the name."""
    return _BY_MNEMONIC[_ALIASES.get(mnemonic, mnemonic)]


def cycles_of(mnemonics: str | Iterable[str]) -> int:
    """Counts an ATmega's cycles for code like "sbrc subi". A one-word skip costs what it skips."""
    names = mnemonics.split() if isinstance(mnemonics, str) else mnemonics
    return sum(instruction_named(name).cycles() for name in names)
