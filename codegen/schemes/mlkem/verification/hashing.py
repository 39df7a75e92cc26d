"""The sponge against hashlib, and the samplers that read it against the model."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from codegen.kernels import keccak
from codegen.kernels.keccak.candidates import CANDIDATE_BITS, CANDIDATES
from codegen.sim import Byte, Conditions, Flash, In, InOut, Library, Out, Run
from codegen.sim.arguments import Argument
from codegen.verify.effort import Effort
from codegen.verify.session import CheckFailed, Session
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.auxiliary import prf, sample_ntt, sample_poly_cbd
from rlwe_ref.packing import unpack

# By hashlib's name: the bits that end a message, and the first bit of the padding.
SUFFIXES = {"sha3_256": 0x06, "sha3_512": 0x06, "shake_128": 0x1F, "shake_256": 0x1F}
_LONGEST_CHUNK = 255
_PAGE = 256


def rate_of(name: str) -> int:
    return hashlib.new(name).block_size


def digest_of(name: str, message: bytes, length: int) -> bytes:
    """Returns as many of `length` bytes as the hash function gives."""
    if name.startswith("shake"):
        shake = hashlib.shake_128 if name == "shake_128" else hashlib.shake_256
        return shake(message).digest(length)
    return hashlib.new(name, message).digest()[:length]


class DeviceSponge:
    """Keeps a sponge in the simulator from call to call."""

    def __init__(self, library: Library, name: str) -> None:
        self._library, self._suffix = library, SUFFIXES[name]
        self.runs: list[Run] = []
        target = library.target
        self.bytes = b"\xa5" * keccak.sponge_bytes(target.manifest.profile, target.device)
        self.call("keccak_start", Byte(rate_of(name)))

    def call(self, function: str, *arguments: Argument) -> bytes:
        """Returns the last buffer that the function wrote."""
        self.runs.append(self._library.call(function, InOut(self.bytes), *arguments))
        self.bytes = self.runs[-1].outputs[0]
        return self.runs[-1].outputs[-1]

    def check_anywhere(self, function: str, *arguments: Argument) -> None:
        """Requires a call to do the same with its buffers at each place in a page."""
        libraries = (self._library.under(Conditions(junk)) for junk in range(_PAGE))
        runs = (library.call(function, InOut(self.bytes), *arguments) for library in libraries)
        if len({run.outputs for run in runs}) > 1:
            raise CheckFailed(f"{self._library.symbol(function)} depends on where its buffers lie")

    def absorb(self, data: bytes, *, in_flash: bool = False) -> "DeviceSponge":
        if in_flash:
            self.call("keccak_absorb_P", Flash(data), len(data))
        else:
            self.call("keccak_absorb", In(data), len(data))
        return self

    def finish(self) -> "DeviceSponge":
        self.call("keccak_finish", Byte(self._suffix))
        return self

    def squeeze(self, length: int) -> bytes:
        return self.call("keccak_squeeze", Out(length), length)

    def sample_ntt(self, count: int) -> tuple[int, ...]:
        return _signed(self.call("sample_uniform", Out(2 * count), Byte(count)))

    def noise(self, function: str, before: Sequence[int]) -> tuple[int, ...]:
        return _signed(self.call(function, InOut(struct.pack(f"<{len(before)}h", *before))))


@dataclass(frozen=True)
class Hashing:
    session: Session
    params: KemParams

    def sponge(self) -> str:
        """Checks the hashes, and so the permutation: each lane reaches the output a round later."""
        random, count = self.session.random, self.session.effort.count(0, 4)
        cases = [
            (name, length)
            for name, rate in ((name, rate_of(name)) for name in SUFFIXES)
            for length in (0, rate - 1, rate, *random.choices(range(3 * rate), k=1 + count))
        ]
        for done, (name, length) in enumerate(cases):
            self.session.advance(done, len(cases))
            message, sponge = random.randbytes(length), DeviceSponge(self.session.library, name)
            for start, end in _pieces(random, length):
                sponge.absorb(message[start:end], in_flash=random.random() < 0.5)
            sponge.finish()
            wanted = digest_of(name, message, rate_of(name) + 9)
            found = b"".join(sponge.squeeze(b - a) for a, b in _pieces(random, len(wanted)))
            if found != wanted:
                raise CheckFailed(f"{name} differs from hashlib's for the message {message.hex()}")
        if self._is_thorough:
            self._after_one_byte(random.randbytes(1 + _PAGE))
        return f"{len(cases)} hashes of SHA-3 and SHAKE, in pieces from RAM and flash"

    @property
    def _is_thorough(self) -> bool:
        """Only on AVR does a pointer or a length carry from one byte to the next."""
        session = self.session
        return session.effort is not Effort.QUICK and session.library.target.device.runs_avr_code

    def _after_one_byte(self, message: bytes) -> None:
        """Input that starts inside a lane goes in a byte at a time, until the lane is full."""
        for function, memory in (("keccak_absorb", In), ("keccak_absorb_P", Flash)):
            sponge = DeviceSponge(self.session.library, "shake_128").absorb(message[:1])
            sponge.check_anywhere(function, memory(message[:16]), 16)
            sponge.absorb(message[1:], in_flash=memory is Flash).finish()
            if sponge.squeeze(8) != digest_of("shake_128", message, 8):
                raise CheckFailed(f"shake_128 differs from hashlib's for {message.hex()}")

    def uniform(self) -> str:
        random, seeds = self.session.random, list(self._seeds_at_the_bound())
        for done, seed in enumerate(seeds):
            self.session.advance(done, len(seeds))
            sponge = DeviceSponge(self.session.library, "shake_128").absorb(seed).finish()
            wanted, found = list(sample_ntt(seed)), list[int]()
            while left := len(wanted) - len(found):
                most = min(left, random.choice((3, 32, _LONGEST_CHUNK)))
                found += sponge.sample_ntt(random.randint(1, most))
            if found != wanted:
                symbol = self.session.library.symbol("sample_uniform")
                raise CheckFailed(f"{symbol} differs from the model for the seed {seed.hex()}")
        if self._is_thorough:
            sponge = DeviceSponge(self.session.library, "shake_128").absorb(seeds[0]).finish()
            sponge.sample_ntt(1)  # which spares the calls below a permutation
            for count in (10, 14, 18):  # so that the output ends in each of three lanes
                sponge.check_anywhere("sample_uniform", Out(2 * count), Byte(count))
        return f"{len(seeds)} polynomials in chunks, with q - 1 and q at every place in a lane"

    def noise(self) -> str:
        params, random, count = self.params, self.session.random, self.session.effort.count(1, 8)
        functions = (("sample_noise", params.eta1), ("add_noise", params.eta2))
        for function, eta in ((f"{verb}{eta}", eta) for verb, eta in functions):
            for nonce in range(count):
                seed = random.randbytes(32)
                sponge = DeviceSponge(self.session.library, "shake_256")
                sponge.absorb(seed + bytes([nonce])).finish()
                # Sums at the edge of a byte make the carry count.
                before = [256 * random.randint(-100, 100) - i % 2 for i in range(params.n)]
                noise = sample_poly_cbd(eta, prf(eta, seed, nonce))
                wanted = [(value + eta) % params.q - eta for value in noise]
                if function.startswith("add"):
                    wanted = [a + b for a, b in zip(before, wanted, strict=True)]
                if list(sponge.noise(function, before)) != wanted:
                    symbol = self.session.library.symbol(function)
                    raise CheckFailed(
                        f"{symbol} differs from the model for the seed {seed.hex()}{nonce:02x}"
                    )
        return f"{count * len(functions)} polynomials, written and added"

    def _seeds_at_the_bound(self) -> Iterator[bytes]:
        """Yields seeds that put q − 1 and q in each place, which has a comparison of its own."""
        q, period = self.params.q, sum(map(len, CANDIDATES))
        missing = {(place, value) for place in range(period) for value in (q - 1, q)}
        while missing:
            seed = self.session.random.randbytes(34)
            stream = digest_of("shake_128", seed, self.params.n * CANDIDATE_BITS // 8)
            candidates = unpack(stream, CANDIDATE_BITS)
            if met := missing & {(i % period, value) for i, value in enumerate(candidates)}:
                missing -= met
                yield seed


def _pieces(random: Random, length: int) -> Iterator[tuple[int, int]]:
    return pairwise([0, *sorted(random.choices(range(length + 1), k=2)), length])


def _signed(words: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(words) // 2}h", words)
