"""The builds that are measured. A new scheme or shape of C needs a set here, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import covertable  # type: ignore[import-untyped]

from codegen.emit.scheme import ParameterSet
from codegen.kernels.stack import Frames
from codegen.schemes import scheme_of
from codegen.sim.compiler import Compiler, unpacked_avr_gcc
from rlwe_ref import Binary, Binomial, Gaussian, Params, RingParams, mldsa, preset
from rlwe_ref.mlkem import LEVELS, KemParams

EEPROM_HOST = Params(8, 128, Binary())  # the generator is the same in any folder
# Between them they take each branch of the C templates, with short loops and with long ones.
SETS: dict[str, tuple[ParameterSet, ...]] = {
    "mlkem": (*LEVELS.values(), KemParams(1, 4, 1, 8, 1), KemParams(6, 1, 3, 2, 11)),
    "mldsa": tuple(mldsa.LEVELS.values()),
    "ringlwe": (
        preset("rlwe256"),
        Params(256, 3329, Binomial(2), aes_bits=256),
        Params(64, 7681, Gaussian(sigma=4)),
        Params(64, 97, Binomial(1)),
        Params(16, 17, Binomial(5), aes_bits=256),
        Params(512, 64513, Gaussian(sigma=20)),
    ),
    "wide": (
        Params(256, 8380417, Binomial(2)),
        Params(16, 8388593, Gaussian(sigma=4), aes_bits=256),
        Params(64, 1048609, Binomial(5)),
    ),
    "binary": (
        preset("binlwe1"),
        preset("binlwe3"),
        Params(64, 251, Binary()),
        Params(32, 128, Binary()),
        Params(16, 509, Binary(), aes_bits=256),
        Params(8, 256, Binary()),
        Params(16, 256, Binary(), aes_bits=256),  # its streams take more stack than its product
    ),
    "ring": (
        RingParams(64, 8192, small=4, shake=True),
        RingParams(64, 251, small=1),
        RingParams(16, 65535, small=127),
        RingParams(64, 7681, small=2),
        RingParams(16, 41, small=127),
        RingParams(4, 10, small=1),
        RingParams(4, 13, small=1),
        RingParams(32, 8380417, small=2),
        RingParams(16, 8388593, small=2),
        RingParams(16, 8388607, small=2),
        RingParams(4, 100000, small=1),
    ),
    "eeprom": (EEPROM_HOST,),
}
COMPILERS = {"5.4": "avr-gcc", "14": str(unpacked_avr_gcc())}
UNOPTIMISED = "-O0"
LEVELS_OF_OPTIMISATION = (UNOPTIMISED, "-Og", "-O1", "-Os", "-O2", "-O3")
OPTIONS = ("", "-flto", "-mcall-prologues")
# The first two have the longest return address, and the second an AES engine too. The last has
# no multiplier, so it runs a folder's C and calls libgcc for products.
DEVICES = ("atmega2560", "atxmega128a1", "at90usb162")
# Every folder is built in this way, whose frames can outgrow those of the other builds at -Os.
_DEEPEST_FOR_SIZE = ("14", "-Os", "-mcall-prologues", DEVICES[0])


class Sample(NamedTuple):
    params: ParameterSet
    profile: str
    version: str
    level: str
    option: str
    mcu: str

    @property
    def compiler(self) -> Compiler:
        return Compiler(COMPILERS[self.version], (self.level, *self.option.split()))

    @property
    def column(self) -> int:
        """Returns the place of its level in a row of the table."""
        name = {"-Os": "for_size", UNOPTIMISED: "unoptimised"}.get(self.level, "for_speed")
        return Frames._fields.index(name)

    def __str__(self) -> str:
        flags = " ".join(self.compiler.flags)
        arguments = f"{scheme_of(self.params).arguments} --profile {self.profile}"
        return f"{arguments}, avr-gcc {self.version} {flags}, {self.mcu}"


def folders(scheme: str) -> list[tuple[ParameterSet, str]]:
    return [(params, profile) for params in SETS[scheme] for profile in scheme_of(params).profiles]


def every_sample(scheme: str) -> Iterator[Sample]:
    for folder, *build in product(
        folders(scheme), COMPILERS, LEVELS_OF_OPTIMISATION, OPTIONS, DEVICES
    ):
        yield Sample(*folder, *build)


def usual_samples(scheme: str) -> Iterator[Sample]:
    """Builds each folder with each compiler and level. Any three sets share out the options."""
    for params, profile in folders(scheme):
        yield Sample(params, profile, *_DEEPEST_FOR_SIZE)
        start = SETS[scheme].index(params) + scheme_of(params).profiles.index(profile)
        for turn, build in enumerate(product(COMPILERS, LEVELS_OF_OPTIMISATION), start):
            rounds, option = divmod(turn, len(OPTIONS))
            yield Sample(params, profile, *build, OPTIONS[option], DEVICES[turn % 2])
            if option == 0:
                yield Sample(params, profile, *build, OPTIONS[rounds % len(OPTIONS)], DEVICES[2])


def quick_samples(scheme: str) -> Iterator[Sample]:
    """Gives each row a first value, for the time while its C is being written."""
    for folder, level in product(folders(scheme), (UNOPTIMISED, "-Os", "-O3")):
        yield Sample(*folder, "5.4", level, "", DEVICES[0])


def paired_samples() -> Iterator[Sample]:
    """Covers each pair of a scheme, profile, compiler, level, option and device."""
    offered = {name: scheme_of(sets[0]).profiles for name, sets in SETS.items()}
    profiles = sorted(set().union(*offered.values()))
    factors = [list(SETS), profiles, list(COMPILERS), LEVELS_OF_OPTIMISATION, OPTIONS, DEVICES]
    turns: dict[str, int] = defaultdict(int)
    for scheme, profile, *build in covertable.make(factors):
        turns[scheme] += 1
        params = SETS[scheme][turns[scheme] % len(SETS[scheme])]
        yield Sample(params, profile if profile in offered[scheme] else offered[scheme][0], *build)
