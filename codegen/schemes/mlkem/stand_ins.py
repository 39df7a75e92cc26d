"""These stand-ins take the place of ML-KEM's kernels while its verdicts are proven."""

from collections.abc import Sequence
from functools import partial

from codegen.kernels.keccak.standard import STATE_BYTES
from codegen.prove.findings import NotProven
from codegen.prove.solver import Formula
from codegen.prove.symbolic.placed import StandIn
from codegen.prove.symbolic.values import Value
from codegen.prove.verdicts.oracle import Oracle
from codegen.prove.verdicts.paths import PathMachine
from codegen.prove.verdicts.stand_ins import Sponges, install, spoil
from codegen.schemes.mlkem.design import MlKemDesign, sizes_of
from rlwe_ref.mlkem import KemParams

HASH_BYTES = 32
_SHA3_SUFFIX, _SHAKE_SUFFIX = 0b110, 0b11111  # FIPS 202, section 6, with the padding's first bit
_WORD_BYTES = 2  # of a coefficient


class Kernels:
    """Only the hashes, the compressed bytes and the verdicts on a key's form are kept track of.

    Every other kernel spoils its output, so that nothing which is proven can depend on it.
    """

    def __init__(
        self, machine: PathMachine, params: KemParams, sponge_bytes: int, pk: list[Value]
    ) -> None:
        self.machine, self._params, self._pk = machine, params, pk
        self._complaints: list[
            Value
        ] = []  # each is zero unless a check has found the key malformed
        self._compressed: list[tuple[int, list[Value]]] = []  # the width, and the bytes
        self._sponges = Sponges(machine, Oracle(machine.path), sponge_bytes)
        self._poly_bytes = poly = _WORD_BYTES * params.n
        first_outputs = {
            **dict.fromkeys(("clear", "ntt", "intt", "add_rescaled"), poly),
            **dict.fromkeys((f"decompress{params.du}", "add_decompressed1"), poly),
            **dict.fromkeys(("split_small", "ntt_half"), poly // 2),
            f"subtract_decompressed{params.dv}": poly,
            "make_small": sizes_of(params).small_bytes,
            "encode": params.poly_bytes,
        }
        noises = (f"sample_noise{params.eta1}", f"add_noise{params.eta2}")
        stand_ins: dict[str, StandIn] = {
            **{name: partial(self._compute, size) for name, size in first_outputs.items()},
            **{f"compress{d}": partial(self._compress, d) for d in (1, params.du, params.dv)},
            **dict.fromkeys(noises, partial(self._sample, params.n)),
            "sample_uniform": lambda: self._sample(machine.argument(2, width=1)),
            "multiply": lambda: self._compute(_WORD_BYTES * machine.argument(5)),
            "decode": self._decode,
        }
        install(machine, stand_ins)
        install(machine, {"is_bad_key": self._check_key}, is_static=True)

    def g(self, message: Sequence[Value]) -> list[Value]:
        return self._sponges.hash(_rate(512), _SHA3_SUFFIX, message, 2 * HASH_BYTES)

    def h(self, message: Sequence[Value]) -> list[Value]:
        return self._sponges.hash(_rate(256), _SHA3_SUFFIX, message, HASH_BYTES)

    def j(self, message: Sequence[Value]) -> list[Value]:
        return self._sponges.hash(_rate(256), _SHAKE_SUFFIX, message, HASH_BYTES)

    @property
    def is_malformed(self) -> Formula:
        return self.machine.path.differ(self._complaints, bytes(len(self._complaints)))

    def message_and_ciphertext(self) -> tuple[list[Value], list[Value]]:
        """Gives m' and c', which are all that a decapsulation compresses, in that order."""
        params = self._params
        widths = [width for width, _ in self._compressed]
        if widths != [1, *[params.du] * params.k, params.dv]:
            raise NotProven("it does not decrypt once and then encrypt each row once")
        message, *rows = (output for _, output in self._compressed)
        return message, [byte for row in rows for byte in row]

    def _compute(self, size: int) -> None:
        spoil(self.machine, self.machine.argument(0), size)

    def _compress(self, width: int) -> None:
        output = self.machine.path.terms.inputs(self._params.n * width // 8)
        self.machine.write(self.machine.argument(0), output)
        self._compressed.append((width, output))

    def _sample(self, count: int) -> None:
        self._sponges.spoil(self.machine.argument(0))
        spoil(self.machine, self.machine.argument(1), _WORD_BYTES * count)

    def _decode(self) -> list[Value]:
        """Only a check decodes a whole polynomial. Elsewhere the result is not used."""
        count = self.machine.argument(3)
        self._compute(_WORD_BYTES * count)
        return self._complaint() if count == self._params.n else []

    def _check_key(self) -> list[Value]:
        machine = self.machine
        in_flash = bool(machine.argument(2, width=1))
        if machine.read(machine.argument(1), len(self._pk), in_flash) != self._pk:
            raise NotProven("it checks the form of something other than the key", machine.pc)
        self._compute(self._poly_bytes)
        return self._complaint()

    def _complaint(self) -> list[Value]:
        self._complaints += (result := self.machine.path.terms.inputs(1))
        return result


class PackedKernels(Kernels):
    """Stands in for the steps of the calls that need no prepared key, too.

    A polynomial of t is some function of ρ, σ and its index, as a hash is of its input.
    """

    def __init__(self, machine: PathMachine, design: MlKemDesign, sponge_bytes: int) -> None:
        super().__init__(machine, design.params, sponge_bytes, pk=[])
        self._rows, self._small_bytes = Oracle(machine.path), design.sizes.small_bytes
        self._space_bytes = design.workspace.product_bytes(sponge_bytes)
        self.range_checked: list[Value] = []  # the bytes of the key that have been decoded
        install(machine, {"sample_small": self._sample_small, "encode_run": self._encode_run})
        steps: dict[str, StandIn] = {
            "sum_matrix_line": self._sum_matrix_line,
            "make_key_row": self._make_key_row,
            "is_bad_start": lambda: self._check_run(self._params.n),
            "was_blank_or_text": self._complaint,
        }
        install(machine, steps, is_static=True)

    def public_key(self, d: Sequence[Value]) -> list[Value]:
        seeds = self.g([*d, self._params.k])
        t = (byte for i in range(self._params.k) for byte in self._key_row(seeds, i))
        return [*t, *seeds[:HASH_BYTES]]

    def message_and_ciphertext(self) -> tuple[list[Value], list[Value]]:
        """Gives the same, from a decapsulation that makes v before u."""
        self._compressed += [self._compressed.pop(1)] if len(self._compressed) > 1 else []
        return super().message_and_ciphertext()

    def _key_row(self, seeds: Sequence[Value], index: int) -> list[Value]:
        return self._rows.answer(index, seeds, self._params.poly_bytes)

    def _make_key_row(self) -> None:
        machine = self.machine
        seeds = [byte for at in (2, 3) for byte in machine.read(machine.argument(at), HASH_BYTES)]
        self._compute(self._space_bytes)
        machine.write(machine.argument(1), self._key_row(seeds, machine.argument(4, width=1)))

    def _sum_matrix_line(self) -> None:
        self._compute(self._space_bytes)
        spoil(self.machine, self.machine.argument(1), self._params.poly_bytes)

    def _sample_small(self) -> None:
        self._sponges.spoil(self.machine.argument(0))
        spoil(self.machine, self.machine.argument(1), self._small_bytes)

    def _encode_run(self) -> None:
        self._compute(self.machine.argument(2, width=1) * self._params.bits // 8)

    def _decode(self) -> list[Value]:
        """Only a key that was read is checked. Sums are decoded too, and nothing comes of that."""
        machine, count = self.machine, self.machine.argument(3)
        if machine.read(machine.argument(1), 1)[0] in machine.buffers.get("t", ()):
            return self._check_run(count)
        self._compute(_WORD_BYTES * count)
        return []

    def _check_run(self, count: int) -> list[Value]:
        machine = self.machine
        packed = machine.read(machine.argument(1), count * self._params.bits // 8)
        self._compute(_WORD_BYTES * count)
        if packed[0] in self.range_checked:  # the first polynomial, on its way into the product
            return []
        self.range_checked += packed
        return self._complaint()


def _rate(security_bits: int) -> int:
    return STATE_BYTES - 2 * security_bits // 8
