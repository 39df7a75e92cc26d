"""These stand-ins take the place of ML-DSA's kernels and steps while its verdicts are proven."""

from collections import defaultdict
from collections.abc import Sequence

from codegen.kernels import keccak, poly1305
from codegen.kernels.keccak.standard import STATE_BYTES
from codegen.kernels.signature import SignaturePlan
from codegen.profiles import Profile
from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula
from codegen.prove.symbolic.placed import StandIn
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.oracle import Oracle
from codegen.prove.verdicts.paths import PathMachine
from codegen.prove.verdicts.stand_ins import Ciphers, Sponges, install, spoil
from codegen.schemes.mldsa.steps import SOURCES
from codegen.schemes.mldsa.workspace import Workspace, word_bytes
from rlwe_ref.mldsa.params import N, packed_bytes

_SHAKE256_RATE, _SHAKE_SUFFIX = STATE_BYTES - 64, 0b11111
_IO, _READER = 0x1234, 0xFFFF  # the callback's own pointer, and a word at which no function starts


class Readings:
    """Holds what the verifier has seen of the signature. A callback gives new bytes every time."""

    def __init__(self, machine: PathMachine, workspace: Workspace, ciphers: Ciphers) -> None:
        self._machine, self._workspace, self._ciphers = machine, workspace, ciphers
        self._seen: defaultdict[int, list[Value]] = defaultdict(list)  # by offset, in order
        self._seen.update((at, [byte]) for at, byte in enumerate(machine.buffers.get("sig", ())))
        self.key: Sequence[Value] = ()  # of the tags

    def callback(self) -> tuple[int, int]:
        """Returns the two arguments that stand for an `rlwe_read_at`."""
        self._machine.stand_ins[2 * _READER] = self._read
        return _READER, _IO

    @property
    def c_tilde(self) -> list[Value]:
        return self.of(range(self._workspace.params.challenge_bytes), -1)

    def of(self, offsets: range, reading: int = 0) -> list[Value]:
        if not all(self._seen[at] for at in offsets):
            raise NotProven("it decides without having read all of the signature")
        return [self._seen[at][reading] for at in offsets]

    def differ(self) -> Formula:
        """Gives the formula that some reading of c~ or of z has another tag than its first."""
        params, kept = self._workspace.params, self._workspace.tag_bytes
        first, size = params.challenge_bytes, packed_bytes(params.z_bits)
        ends = [0, *range(first, first + params.ell * size + 1, size)]
        if any(len(seen) > 1 for at, seen in self._seen.items() if at >= ends[-1]):
            raise NotProven("it reads a byte of the hints twice, which no tag covers")
        firsts, others = list[Value](), list[Value]()
        for part in map(range, ends, ends[1:]):
            if len(counts := {len(self._seen[at]) for at in part}) > 1:
                raise NotProven("it reads only some of a part again")
            if (count := counts.pop()) > 1:
                tags = [
                    self._ciphers.tag(self.key, self.key, self.of(part, n)) for n in range(count)
                ]
                firsts += tags[0][:kept] * (count - 1)
                others += (byte for tag in tags[1:] for byte in tag[:kept])
        return self._machine.path.differ(firsts, others)

    def _read(self) -> bytes:
        io, offset, start, length = map(self._machine.argument, range(4))
        if io != _IO or offset + length > self._workspace.params.signature_bytes:
            raise NotProven("it misuses its callback", self._machine.pc)
        self._machine.write(start, given := self._machine.path.terms.inputs(length))
        for at, byte in enumerate(given, offset):
            self._seen[at].append(byte)
        return bytes(2)


class Steps:
    """Only the hashes, the way of z to its check, the high bits and the hints are kept track of.

    Every other step spoils its output, so that nothing which is proven can depend on it.
    """

    def __init__(self, machine: PathMachine, workspace: Workspace, profile: Profile) -> None:
        self._machine, self._params, oracle = machine, workspace.params, Oracle(machine.path)
        self._word, self._sponge_bytes = word_bytes(profile), keccak.state_bytes(profile)
        self._entry_bytes = workspace.chunk * self._word + self._sponge_bytes
        self._sponges = Sponges(machine, oracle, self._sponge_bytes)
        ciphers = Ciphers(machine, oracle, poly1305.StateLayout().size(profile))
        self.readings = Readings(machine, workspace, ciphers)
        if seed := machine.buffers.get("seed"):
            self.readings.key = self.h(seed, poly1305.BLOCK_BYTES)
        self.w1: list[Value] = []  # encoded
        self._refusals: list[Value] = []  # each is zero unless the key or the seed is refused
        self._complaints: list[Value] = []  # and each of these unless the signature is wrong
        self._unpacked: dict[Value, tuple[list[Value], list[Value]]] = {}  # by their first byte
        self._bounded: set[Value] = set()  # the packed bytes whose values have been checked
        self._row: tuple[int, list[Value], list[Value]] | None = None  # where, low and high bits
        self._hinted: list[Value] | None = None  # the high bits once their hints have been used
        self._counts: list[Value] = [0]  # of the hints up to the end of each row
        self._paddings = 0
        self._install()

    def h(self, message: Sequence[Value], length: int) -> list[Value]:
        return self._sponges.hash(_SHAKE256_RATE, _SHAKE_SUFFIX, message, length)

    @property
    def refuses(self) -> Formula:
        return self._machine.path.differ(self._refusals, bytes(len(self._refusals)))

    @property
    def complains(self) -> Formula:
        return self._machine.path.differ(self._complaints, bytes(len(self._complaints)))

    def require_all_checked(self) -> None:
        params, end = self._params, self._params.signature_bytes
        z = range(params.challenge_bytes, end - params.omega - params.k)
        if len(self._refusals) != 1 + ("seed" in self._machine.buffers):
            raise NotProven("it does not look at the key, or at the seed")
        if not self._bounded >= {*self.readings.of(z)}:
            raise NotProven("it does not compare all of z with its bound")
        if self._counts[1:] != self.readings.of(range(end - params.k, end)) or self._paddings != 1:
            raise NotProven("it does not check the hints of each row, and then their padding")
        if len(self.w1) != params.k * packed_bytes(params.w1_bits):
            raise NotProven("it does not hash each row once")

    def _install(self) -> None:
        machine, argument = self._machine, self._machine.argument

        def computes(values: int) -> StandIn:
            return lambda: self._spoil(argument(0), values)

        kernels = {
            **dict.fromkeys(("forward", "inverse", "looped_inverse"), computes(N)),
            "ntt_below": computes(N // 4),
            "add_multiples": lambda: self._spoil(argument(0), argument(4)),
            "challenge_product": computes(SignaturePlan.group),
            "sample_challenge": self._sample_challenge,
            "unpack_mask": self._unpack,
            "exceeds": self._exceeds,
            "decompose": self._decompose,
        }
        steps = {
            **dict.fromkeys(("add_one_entry", "add_two_entries"), computes(N)),
            "read_factor": self._read_factor,
            "start_entry": lambda: self._spoil_entry(argument(0)),
            "add_entry": self._add_entry,
            "is_bad_public_key": self._refusal,
            "is_blank_seed": self._refusal,
            "absorb_w1": self._absorb_w1,
            **{f"use_hints_{source}": self._use_hints for source in SOURCES},
            **{f"padding_of_{source}": self._padding for source in SOURCES},
        }
        install(machine, kernels)
        install(machine, steps, is_static=True)

    def _spoil(self, start: int, values: int) -> None:
        spoil(self._machine, start, values * self._word)

    def _spoil_entry(self, start: int) -> None:
        spoil(self._machine, start, self._entry_bytes)

    def _add_entry(self) -> None:
        argument = self._machine.argument
        self._spoil(argument(0), argument(3, width=1) * Workspace.chunk)
        self._spoil_entry(argument(1))

    def _read_factor(self) -> None:
        size = SignaturePlan.group * self._word + 2 * (N + SignaturePlan.block - 1)
        spoil(self._machine, self._machine.argument(0), size)

    def _sample_challenge(self) -> None:
        self._sponges.spoil(self._machine.argument(0))
        spoil(self._machine, self._machine.argument(1), 1 + self._params.tau)

    def _refusal(self) -> list[Value]:
        spoil(self._machine, self._machine.argument(0), self._params.digest_bytes)
        self._refusals += (result := self._machine.path.terms.inputs(1))
        return result

    def _complaint(self) -> list[Value]:
        self._complaints += (result := self._machine.path.terms.inputs(1))
        return result

    def _unpack(self) -> None:
        out, start, count = map(self._machine.argument, range(3))
        packed = self._machine.read(start, count * self._params.z_bits // 8)
        values = spoil(self._machine, out, count * self._word)
        self._unpacked = {values[0]: (values, packed)}

    def _exceeds(self) -> list[Value]:
        start, high, low, count = map(self._machine.argument, range(4))
        given = self._machine.read(start, count * self._word)
        values, packed = self._unpacked.get(given[0], ([], []))
        if values != given or high << 16 | low != self._params.gamma1 - self._params.beta:
            raise NotProven("it checks a norm other than that of z", self._machine.pc)
        self._bounded |= {*packed}
        return self._complaint()

    def _decompose(self) -> None:
        machine = self._machine
        high, row = map(machine.argument, range(2))
        self._row = row, spoil(machine, row, N * self._word), spoil(machine, high, N)

    def _use_hints(self) -> list[Value]:
        machine, row = self._machine, self._row
        first, end = (machine.registers[register] for register in (20, 18))
        start = machine.argument(1)
        if not row or row[1:] != (machine.read(row[0], N * self._word), machine.read(start, N)):
            raise NotProven("it uses hints on something other than a row's bits", machine.pc)
        if first != self._counts[-1]:
            raise NotProven("a row's hints do not start where the last row's end", machine.pc)
        self._counts.append(end)
        self._hinted = spoil(machine, start, N)
        return self._complaint()

    def _absorb_w1(self) -> None:
        machine = self._machine
        sponge, start = map(machine.argument, range(2))
        if machine.read(start, N) != self._hinted:
            raise NotProven("it hashes something other than a row's high bits", machine.pc)
        spoil(machine, start, N)
        self.w1 += (encoded := machine.path.terms.inputs(packed_bytes(self._params.w1_bits)))
        self._sponges.absorb(sponge, encoded)

    def _padding(self) -> list[Value]:
        if len(self._counts) <= self._params.k or self._machine.registers[22] != self._counts[-1]:
            raise NotProven("the padding does not start where the hints end", self._machine.pc)
        self._paddings += 1
        return self._complaint()
