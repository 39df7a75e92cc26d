"""Runs one function whose path and addresses are the same for all data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from codegen.chips.abi import CALL_SAVED
from codegen.chips.decoder import Decoded
from codegen.chips.instructions import FLAGS, Kind, Z
from codegen.prove.findings import NotProven
from codegen.prove.program import Program
from codegen.prove.symbolic import addresses
from codegen.prove.symbolic.addresses import STACK, Address
from codegen.prove.symbolic.core import Core
from codegen.prove.symbolic.values import Domain, Unknown, Value
from codegen.sim.arguments import Byte

FIRST_ARGUMENT = 24  # its lower register, which is also that of the result
_LAST_ARGUMENT = 8  # what would start below this register goes on the stack
INTERRUPTS = FLAGS.index("i")
_CALLER = -1  # no instruction has an odd address
_INSTRUCTIONS_A_BYTE = 5000  # of its buffers; beyond that a kernel hangs
_ON_REGISTERS = (Kind.PLAIN, Kind.SLOW)  # each is one word long
_TICK = 4096  # instructions between two reports of progress

# An int takes a pair of registers, a `Byte` just one of its pair, and a list one for each value.
Argument = Address | Byte | int | list[Value]


class Machine(Core):
    """Runs code on `buffers`, which holds each buffer's bytes by name and is changed in place."""

    def __init__(
        self, program: Program, domain: Domain, buffers: Mapping[str, list[Value]]
    ) -> None:
        super().__init__(domain)
        self.program, self.buffers = program, buffers
        self.stack: dict[int, Value] = {}  # by offset from the stack pointer on entry, so below 1
        self.in_flash: Collection[str] = ()  # the buffers that only lpm reads
        self.over_flash: dict[int, Value] = {}  # what lpm reads in place of the program's bytes
        self.instructions = 0
        self.before: dict[int, Callable[[], None]] = {}  # run ahead of the instruction there
        self.on_tick: Callable[[], None] = lambda: None
        self._last_skip: tuple[tuple[Value, int], list[Value], list[Value]] | None = None

    def call(self, entry: int, *arguments: Argument) -> None:
        """Runs the function at `entry` until it returns. Raises NotProven."""
        self.registers[1], low = 0, FIRST_ARGUMENT + 2
        stacked: list[Value] = []
        for values in map(self._bytes_of, arguments):
            low -= len(values) + len(values) % 2
            if low < _LAST_ARGUMENT:
                stacked += values
            else:
                self.registers[low : low + len(values)] = values
        for value in reversed(stacked):
            self._push(value)
        kept = {number: self.registers[number] for number in (1, *CALL_SAVED)}
        interrupts = self.flags[INTERRUPTS]
        self._push_return(_CALLER)
        target = entry
        while target != _CALLER:
            self.pc = target
            self.instructions += 1
            if self.instructions % _TICK == 0:
                self.on_tick()
                if self.instructions > self.most_instructions:
                    raise NotProven("it does not return", self.pc)
            if target in self.before:
                self.before[target]()
            target = self._step()
        changed = [f"r{n}" for n, value in kept.items() if not _is_same(self.registers[n], value)]
        changed += ["the interrupt flag"] * (self.flags[INTERRUPTS] is not interrupts)
        if changed or self.top.offset != -len(stacked):
            raise NotProven(f"it returns with {', '.join(changed) or 'SP'} changed", self.pc)

    @property
    def most_instructions(self) -> int:
        return _INSTRUCTIONS_A_BYTE * sum(map(len, self.buffers.values()))

    def _bytes_of(self, argument: Argument) -> Sequence[Value]:
        if isinstance(argument, Address):
            return argument.pair
        if isinstance(argument, Byte):
            return [argument.value]
        return argument.to_bytes(2, "little") if isinstance(argument, int) else argument

    def _step(self) -> int:
        return self.execute(self.program.at(self.pc))

    def execute(self, found: Decoded) -> int:
        """Returns the address of the next instruction."""
        kind = found.instruction.kind
        if kind in _ON_REGISTERS:  # most instructions, so they take the shortest way
            self.compute(found)
            return self.pc + 2
        following, registers = self.pc + found.size, self.registers
        match kind:
            case Kind.LOAD:
                registers[found.d] = self.load(self._operand_address(found, found.d))
            case Kind.STORE:
                self.store(self._operand_address(found, found.r), registers[found.r])
            case Kind.PUSH:
                self._push(registers[found.r])
            case Kind.POP:
                registers[found.d] = self._pop()
            case Kind.FLASH_READ | Kind.FAR_FLASH_READ:  # RAMPZ selects the first page, as lpm does
                registers[found.d] = self._from_flash(found)
            case Kind.PORT_READ:
                registers[found.d] = self.read_port(found.A)
            case Kind.PORT_WRITE if self.write_port(found.A, registers[found.r]):
                self._forget_dead_stack()
            case Kind.SKIP:
                return self._decide(found, following + self.program.at(following).size)
            case Kind.BRANCH if found.mnemonic in ("brbs", "brbc"):
                return self._decide(found, found.target(self.pc))
            case Kind.BRANCH:
                return self._target(found)
            case Kind.CALL:
                self._push_return(following)
                return self._target(found)
            case Kind.RETURN:
                return self._return()
            case _:
                raise NotProven(f"`{found}` cannot be followed", self.pc)
        return following

    def load(self, address: Address) -> Value:
        if address.base != STACK:
            return self._buffer(address, "reads")[address.offset]
        self._check_live(address, "reads")
        if address.offset not in self.stack:
            self.stack[address.offset] = self.domain.junk(8)
        return self.stack[address.offset]

    def store(self, address: Address, value: Value) -> None:
        if address.base != STACK:
            self._buffer(address, "writes")[address.offset] = value
        else:
            self._check_live(address, "writes")
            self.stack[address.offset] = value

    def _buffer(self, address: Address, verb: str) -> list[Value]:
        if not 0 <= address.offset < len(buffer := self.buffers[address.base]):
            raise NotProven(f"it {verb} byte {address.offset}, outside {address.base}", self.pc)
        return buffer

    def _check_live(self, address: Address, verb: str) -> None:
        if not self.top.offset < address.offset <= 0:
            raise NotProven(f"it {verb} outside the live stack", self.pc)

    def _forget_dead_stack(self) -> None:
        """Forgets what lies below the stack pointer, since an interrupt may overwrite it."""
        if top := addresses.address_in(*self.stack_pointer):
            self.stack = {at: value for at, value in self.stack.items() if at > top.offset}

    def _push(self, value: Value) -> None:
        self.stack[self.top.offset] = value
        self.move_top(-1)

    def _pop(self) -> Value:
        value = self.load(self.top.plus(1))
        self.move_top(1)
        del self.stack[self.top.offset]
        return value

    def _push_return(self, target: int) -> None:
        for byte in addresses.return_bytes(target, self.program.device.return_address_bytes):
            self._push(byte)

    def _return(self) -> int:
        popped = [self._pop() for _ in range(self.program.device.return_address_bytes)]
        if (target := addresses.return_target(popped[::-1])) is None:
            raise NotProven("it returns to what no call has pushed", self.pc)
        return target

    def _operand_address(self, found: Decoded, register: int) -> Address:
        row = found.instruction
        is_flash_read = row.kind in (Kind.FLASH_READ, Kind.FAR_FLASH_READ)
        low, step = Z if is_flash_read else row.pointer, row.step
        address = self.pointer(low) if low else None
        if not low or not isinstance(address, Address) or (step and register in (low, low + 1)):
            raise self._lost(f"the address of `{found}`", low)
        if (address.base in self.in_flash) != is_flash_read:
            raise NotProven(f"`{found}` cannot reach {address.base}", self.pc)
        if step:
            self.advance(low, step)
        return address.plus(found.q - (step < 0))

    def _from_flash(self, found: Decoded) -> Value:
        address, step, flash = self.pointer(Z), found.instruction.step, self.program.image.flash
        if isinstance(address, Address):
            return self.load(self._operand_address(found, found.d))
        if address is None or address >= len(flash) or (step and found.d >= Z):
            raise self._lost(f"the address of `{found}`", Z)
        if step:
            self.advance(Z, step)
        return self.over_flash.get(address, flash[address])

    def _target(self, found: Decoded) -> int:
        if found.instruction.operands:
            return found.target(self.pc)
        if not isinstance(word := self.pointer(Z), int):
            raise self._lost(f"the target of `{found}`", Z)
        return 2 * word

    def _lost(self, what: str, low: int | None) -> NotProven:
        parts = self.registers[low : low + 2] if low else ()
        reasons = [f": {part.reason}" for part in parts if type(part) is Unknown]
        return NotProven(f"{what} cannot be followed{''.join(reasons[:1])}", self.pc)

    def _decide(self, found: Decoded, target: int) -> int:
        """Where data decides whether one register instruction runs, both ways are merged."""
        following = self.pc + found.size
        condition, when = self.condition(found)
        if type(condition) is int:
            return target if condition == when else following
        optional = self.program.at(following)
        if target != following + 2 or optional.instruction.kind not in _ON_REGISTERS:
            if type(condition) is Unknown:
                raise NotProven(condition.reason, condition.address or self.pc)
            return target if self._outcome(found, condition) == when else following
        registers, flags, self.pc = list(self.registers), list(self.flags), following
        if self._last_skip and self._last_skip[0] == (condition, when):
            # The same condition again: where this one runs, so did the last, and set the flags.
            _, merged, if_run = self._last_skip
            for index, flag in enumerate(flags):
                self.flags[index] = if_run[index] if flag is merged[index] else flag
        assumed = list(self.flags)
        self.compute(optional)
        if_run = list(self.flags)
        merge = partial(self._merged, condition, when, following)
        for number, (skipped, run) in enumerate(zip(registers, self.registers, strict=True)):
            if run is not skipped:
                self.registers[number] = merge(skipped, run)
        for index, (skipped, run) in enumerate(zip(flags, if_run, strict=True)):
            is_kept = run is assumed[index]
            self.flags[index] = skipped if is_kept else partial(merge, skipped, run, index)
        self._last_skip = (condition, when), list(self.flags), if_run
        return target

    def _outcome(self, found: Decoded, condition: Value) -> int:
        """Gives the value of a condition that depends on data, if this machine can choose one."""
        raise NotProven(f"`{found}` depends on data", self.pc)

    def _merged(
        self, condition: Value, when: int, at: int, skipped: Value, run: Value, flag: int = -1
    ) -> Value:
        """Merges a skip's two ways. `flag` is the merged flag's index, unless it is a register."""
        ways = (self.forced(skipped, flag), self.forced(run, flag))
        for value in (condition, *ways):
            if type(value) is Unknown:
                return value.another()
            if type(value) in addresses.PARTS or isinstance(value, tuple):
                return Unknown("data chooses an address", at)
        if_set, if_clear = ways if when else ways[::-1]
        return self.domain.chosen(condition, if_set, if_clear, at)


def _is_same(now: Value, before: Value) -> bool:
    return now is before or (type(now) in (int, *addresses.PARTS) and now == before)
