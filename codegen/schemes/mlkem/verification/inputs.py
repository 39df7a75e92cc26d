"""The keys and ciphertexts that `verify` tries: honest, extreme, forged and bad."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, count, product

from codegen.schemes.mlkem.verification.model import pieces, row_bytes
from codegen.verify.cases import Case
from codegen.verify.differences import cancelling, flipped
from codegen.verify.session import Session
from rlwe_ref import Poly, mlkem
from rlwe_ref.mistaken_keys import SHORTEST_TEXT
from rlwe_ref.mlkem import KemParams
from rlwe_ref.mlkem.auxiliary import XOF_BLOCK_BYTES, encode_vector, g, h, xof_blocks
from rlwe_ref.mlkem.params import RING
from rlwe_ref.mlkem.pke import RHO_BYTES, transposed_matrix
from rlwe_ref.packing import pack, unpack

ENCAPS = ("encaps_derand", "encaps_derand_P", "encaps_stream_derand_P")
DECAPS = ("decaps", "decaps_P", "decaps_stream_P")
CHECKS = ("check_secret_key", "check_secret_key_P")
STREAMED = (ENCAPS[-1], DECAPS[-1])

# Another build of the same set gets the same cases.
_keypair = lru_cache(maxsize=1024)(mlkem.keypair_derand)
_encaps = lru_cache(maxsize=1024)(mlkem.encaps_derand)


@dataclass(frozen=True)
class Keys:
    """Holds the parts of a secret key, which need not agree."""

    s: bytes
    pk: bytes
    z: bytes

    @property
    def sk(self) -> bytes:
        return self.s + self.pk + h(self.pk) + self.z


@dataclass(frozen=True)
class Inputs:
    session: Session
    params: KemParams

    def keys(self, seed: bytes | None = None) -> Keys:
        params = self.params
        pk, sk = _keypair(params, seed or self._random(params.keypair_seed_bytes))
        return Keys(sk[: params.k * params.poly_bytes], pk, sk[-RHO_BYTES:])

    def call(self, function: str, keys: Keys, ct: bytes | None = None) -> Case:
        """Returns a call with a random seed and, without `ct`, ciphertext. No key is checked."""
        params, case = self.params, self.session.case(function)
        if function in STREAMED:
            matrix = map(encode_vector, transposed_matrix(params, keys.pk[-RHO_BYTES:]))
            head = keys.pk + h(keys.pk) if function in ENCAPS else keys.sk
            case = case.having({"key": head + b"".join(matrix)})
        else:
            case = case.having({"pk": keys.pk} if function in ENCAPS else {"sk": keys.sk})
        if function in ENCAPS:
            return case.having({"seed": self._random(params.encaps_seed_bytes)})
        if function in DECAPS:
            return case.having({"ct": ct or self._random(params.ciphertext_bytes)})
        return case

    def honest(self, function: str, seed: bytes | None = None) -> Case:
        """Returns a valid call. `seed` is that of the key pair."""
        if function == "keypair_derand":
            seed = seed or self._random(self.params.keypair_seed_bytes)
            return self.session.case(function, seed=seed)
        keys = self.keys(seed)
        return self.call(function, keys, self._ciphertext(keys))

    def seed_with_extra_block(self) -> bytes:
        """Finds a key pair's seed for which SampleNTT reads more than the usual three blocks."""
        params = self.params
        usual = params.poly_bytes // XOF_BLOCK_BYTES + 1
        for _ in count():
            seed = self._random(params.keypair_seed_bytes)
            rho, _sigma = g(seed[:RHO_BYTES] + bytes([params.k]))
            entries = product(range(params.k), repeat=2)
            if any(xof_blocks(rho + bytes(entry)) > usual for entry in entries):
                break
        return seed

    def forged(
        self, function: str, *, in_every_row: bool, seed: bytes | None = None
    ) -> Iterator[Case]:
        """Flips one bit: the first, the last, and the lowest of the last coefficient.

        A lowest bit leaves the message as it was, so that only this one bit tells c' from c. Then
        two are flipped, in one row and in two, whose differences could cancel.
        """
        params, keys = self.params, self.keys(seed)
        ct, ends = self._ciphertext(keys), [8 * end for end in accumulate(row_bytes(params))]
        bits = [0, ends[-1] - 1, ends[-1] - params.dv]
        if in_every_row:
            bits += [bit for end in ends[:-1] for bit in (end - params.du, end)]
        for bit in bits:
            forgery = int.from_bytes(ct, "little") ^ 1 << bit
            yield self.call(function, keys, forgery.to_bytes(len(ct), "little"))
        for second in (params.du, ends[0] // 8) if in_every_row else ():
            yield self.call(function, keys, flipped(ct, 0, second))

    def extreme(self, function: str) -> Iterator[Case]:
        """Yields valid keys at the ends of their ranges, with an s that is not reduced."""
        params = self.params
        for t, s, byte in ((params.q - 1, (1 << params.bits) - 1, 0xFF), (0, params.q, 0)):
            pk = self._vector(t) + self._random(RHO_BYTES)
            keys = Keys(self._vector(s), pk, self._random(RHO_BYTES))
            yield self.call(function, keys, bytes([byte]) * params.ciphertext_bytes)

    def bad_keys(self, function: str) -> Iterator[Case]:
        """Yields keys that are blank, are text, or have q as their last or first coefficient."""
        params, keys = self.params, self.keys()
        size, last = params.public_key_bytes, params.k * params.n - 1
        # Every coefficient of this text is below q, so that the range check alone would pass it.
        text = (b"AB " * size)[:size]
        keys_tried = (
            self._with_coefficient(keys.pk, last, params.q),
            text,
            bytes(size),
            self._with_coefficient(keys.pk, 0, params.q),
            b"\x11" * size,
            b"\xff" * size,
            text[:64].ljust(size, b"\0"),
        )
        for pk in keys_tried:
            yield self.call(function, Keys(keys.s, pk, keys.z))

    def out_of_range(self, function: str, index: int) -> Case:
        keys, value = self.keys(), self.session.random.randrange(self.params.q, 1 << RING.bits)
        pk = self._with_coefficient(keys.pk, index, value)
        return self.call(function, Keys(keys.s, pk, keys.z))

    def nearly_bad_keys(self, function: str) -> Iterator[Case]:
        """Yields keys that are blank, text or noise but for the last byte or coefficient."""
        params, keys = self.params, self.keys()
        size, eta = params.public_key_bytes, params.eta1
        small = [self.session.random.randint(-eta, eta) for _ in range(params.n - 1)]
        almost_noise = encode_vector([Poly(RING, [*small, eta + 1]).ntt()])
        for pk in (
            almost_noise + keys.pk[params.poly_bytes :],
            bytes(size - 1) + b"\1",
            (b"AB " * size)[: size - 1] + b"\x80",
        ):
            yield self.call(function, Keys(keys.s, pk, keys.z))

    def borderline_keys(self, function: str) -> Iterator[Case]:
        """Yields keys on each side of each bound in the tests for text, blanks and noise."""
        params, keys = self.params, self.keys()
        size = params.public_key_bytes
        text, twice_too_large = (b"AB " * size)[:size], keys.pk
        for index in (0, params.n):
            twice_too_large = self._with_coefficient(twice_too_large, index, params.q)
        sparse = (
            encode_vector([Poly(RING, [*terms, *[0] * (params.n - len(terms))]).ntt()])
            for terms in ((0, 1), (0, 0, 1), (0, 0, -1), (0, 0, 1, 1))
        )
        for pk in (
            twice_too_large,
            b"\x80" + text[1:],
            *(text[:at] + b"\0" + text[at + 1 :] for at in (SHORTEST_TEXT - 1, SHORTEST_TEXT)),
            b"\x81\x02" * (size // 2),
            b"\1" + bytes(size - 1),
            *(noise + keys.pk[params.poly_bytes :] for noise in sparse),
        ):
            yield self.call(function, Keys(keys.s, pk, keys.z))

    def secret_for_public(self, function: str) -> Case:
        keys = self.keys()
        return self.call(function, Keys(keys.s, keys.sk[: len(keys.pk)], keys.z))

    def zero_secret_vector(self, function: str) -> Case:
        """With s = 0, t is the error alone. A real secret vector stands in for that noise."""
        keys = self.keys()
        return self.call(function, Keys(self._vector(0), keys.s + keys.pk[-RHO_BYTES:], keys.z))

    def wrong_hashes(self, function: str) -> Iterator[Case]:
        case = self.honest(function)
        sk, first, last = case.data("sk"), -2 * RHO_BYTES, -RHO_BYTES - 1
        wrong = (flipped(sk, first, bit=7), flipped(sk, last), *cancelling(sk, first, last))
        yield from (case.having({"sk": each}) for each in wrong)

    def cut_short(self, function: str) -> Case:
        """Returns a call with a prepared key whose last bytes are erased flash."""
        case = self.honest(function)
        return case.having({"key": case.data("key")[:-2] + b"\xff\xff"})

    def failing_callbacks(self, function: str, *, everywhere: bool) -> Iterator[Case]:
        case, last = self.honest(function), pieces(self.params)
        for piece in range(last, 0, -1) if everywhere else (last, 1):
            yield case.having({"fail_at": piece})

    def _random(self, length: int) -> bytes:
        return self.session.random.randbytes(length)

    def _ciphertext(self, keys: Keys) -> bytes:
        seed = self._random(self.params.encaps_seed_bytes)
        return _encaps(self.params, keys.pk, seed)[0]

    def _vector(self, value: int) -> bytes:
        return pack([value] * (self.params.k * self.params.n), self.params.bits)

    def _with_coefficient(self, pk: bytes, index: int, value: int) -> bytes:
        t = unpack(pk[:-RHO_BYTES], self.params.bits)
        t[index] = value
        return pack(t, self.params.bits) + pk[-RHO_BYTES:]
