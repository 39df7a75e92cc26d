"""A Cortex-M0 in unicorn, which follows the blocks that it runs and adds up their cycles."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module

from codegen.errors import MissingToolError
from codegen.sim.cortex_m0_timing import (
    Block,
    MissingInstructionError,
    block_at,
    may_lower_stack,
)

FLASH_START, FLASH_END = 0x1000, 0x80000  # nothing lies at a null pointer
RAM_START, RAM_BYTES = 0x800000, 0x10000  # where read_image looks for statics
_RETURN = FLASH_END - 4
_DATA_ABORT = 4  # the emulator's exception for an unaligned access


class Fault(Exception):
    def __init__(self, what: str, address: int) -> None:
        super().__init__(what)
        self.what, self.address = what, address


@dataclass
class Trace:
    """Records one call, as far as it has come."""

    max_cycles: int
    lowest_sp: int
    cycles: int = 0
    starts: list[int] = field(default_factory=list)


class Core:
    def __init__(self, flash: bytes) -> None:
        try:
            unicorn = import_module("unicorn")
        except ImportError:
            raise MissingToolError(
                "cortex-m0 needs the emulator unicorn; install it with: pip install unicorn"
            ) from None
        arm_const = unicorn.arm_const
        self.blocks: dict[int, Block] = {}
        self._flash, self._trace = flash, Trace(0, 0)
        self._error_type: type[Exception] = unicorn.UcError
        self._sp, self._lr, self._pc = (
            getattr(arm_const, f"UC_ARM_REG_{name}") for name in ("SP", "LR", "PC")
        )
        self._registers = [getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(13)]
        # With UC_MODE_MCLASS, unicorn would replace the chosen core with a Cortex-M33.
        self._cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self._cpu.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M0)
        read, write, run = unicorn.UC_PROT_READ, unicorn.UC_PROT_WRITE, unicorn.UC_PROT_EXEC
        self._cpu.mem_map(FLASH_START, FLASH_END - FLASH_START, read | run)
        self._cpu.mem_map(RAM_START, RAM_BYTES, read | write)
        self.write(FLASH_START, flash[FLASH_START:])
        self._cpu.hook_add(unicorn.UC_HOOK_BLOCK, self._on_block)
        self._cpu.hook_add(unicorn.UC_HOOK_INTR, self._on_exception)
        for index, (opcode,) in enumerate(struct.iter_unpack("<H", flash[: len(flash) & ~1])):
            if may_lower_stack(opcode):
                after = 2 * index + 2
                self._cpu.hook_add(unicorn.UC_HOOK_CODE, self._on_new_sp, begin=after, end=after)

    def write(self, address: int, data: bytes) -> None:
        self._cpu.mem_write(address, data)

    def ram(self) -> bytes:
        return bytes(self._cpu.mem_read(RAM_START, RAM_BYTES))

    def registers(self) -> list[int]:
        """Returns r0 to r12, and sp."""
        return [self._cpu.reg_read(register) for register in (*self._registers, self._sp)]

    def call(self, entry: int, registers: Sequence[int], max_cycles: int) -> Trace:
        """Runs a function from r0 to r12 and sp, to its return."""
        for register, value in zip((*self._registers, self._sp), registers, strict=True):
            self._cpu.reg_write(register, value)
        self._cpu.reg_write(self._lr, _RETURN | 1)
        self._trace = Trace(max_cycles, lowest_sp=registers[-1])
        try:
            self._cpu.emu_start(entry | 1, _RETURN)
        except MissingInstructionError as error:
            what = f"runs an instruction that the core lacks (0x{error.opcode:04x})"
            raise Fault(what, error.address) from None
        except self._error_type as error:
            raise Fault(f"crashes: {error}", self._cpu.reg_read(self._pc)) from None
        return self._trace

    def _on_block(self, _cpu: object, start: int, size: int, _data: object) -> None:
        trace, block = self._trace, self.blocks.get(start)
        if block is None:
            if start + size > len(self._flash):
                raise Fault("leaves the program", start)
            block = self.blocks[start] = block_at(self._flash, start, size)
        if trace.starts:
            trace.cycles += self.blocks[trace.starts[-1]].branch_cycles(start)
        trace.cycles += block.cycles
        trace.starts.append(start)
        if trace.cycles > trace.max_cycles:
            raise Fault(f"hangs: it has run for {trace.cycles:,} cycles", start)

    def _on_new_sp(self, _cpu: object, _address: int, _size: int, _data: object) -> None:
        self._trace.lowest_sp = min(self._trace.lowest_sp, self._cpu.reg_read(self._sp))

    def _on_exception(self, _cpu: object, number: int, _data: object) -> None:
        what = "makes an unaligned access" if number == _DATA_ABORT else "raises an exception"
        raise Fault(what, self._cpu.reg_read(self._pc))
