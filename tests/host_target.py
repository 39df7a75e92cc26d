"""A generated folder as a program on this machine, under ASan and UBSan."""

from codegen.api import open_folder
from tools.host.program import Program, toolchain

SANITISED = toolchain(
    "gcc", "gcc libc6-dev", "-std=c99", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"
)


class HostTarget(Program):
    def __init__(self, folder):
        super().__init__(open_folder(folder), SANITISED)
