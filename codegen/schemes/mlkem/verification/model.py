"""What the model gives for a call of the KEM."""

from codegen.interface import Result
from codegen.schemes.mlkem import MlKem
from codegen.schemes.mlkem.interface import LONGEST_PIECE
from codegen.sim.binding import FAIL_AT
from codegen.verify.cases import Case, Outcome
from codegen.verify.outcomes import zeroed
from rlwe_ref import InvalidKeyError, mlkem
from rlwe_ref.mlkem import KemParams, pke
from rlwe_ref.mlkem.auxiliary import decode_vector, g, j
from rlwe_ref.mlkem.keys import SecretKeyParts, check_public_key, split_secret_key
from rlwe_ref.packing import unpack

_HASH_BYTES = 32


def row_bytes(params: KemParams) -> list[int]:
    """Returns the size of each polynomial of a ciphertext."""
    return [params.n * width // 8 for width in (*[params.du] * params.k, params.dv)]


def pieces(params: KemParams) -> int:
    """Counts how often a streamed call runs its callback. No piece spans two rows."""
    return sum(map(pieces_of, row_bytes(params)))


def pieces_of(length: int) -> int:
    return -(-length // LONGEST_PIECE)


def outcome_of(scheme: MlKem, case: Case) -> Outcome:
    try:
        outputs = _outputs(scheme.params, case)
    except InvalidKeyError:
        return zeroed(scheme, case, Result.ERR_KEY)
    if 0 < case.number(FAIL_AT) <= pieces(scheme.params):
        return Outcome.of(Result.ERR_IO, **outputs | {"ss": bytes(len(outputs["ss"]))})
    return Outcome.of(**outputs)


def _outputs(params: KemParams, case: Case) -> dict[str, bytes]:
    data = case.data
    match case.operation:
        case "keypair":
            pk, sk = mlkem.keypair_derand(params, data("seed"))
            return {"pk": pk, "sk": sk}
        case "encaps":
            ct, ss = mlkem.encaps_derand(params, data("pk"), data("seed"))
        case "encaps_stream":
            size, key = params.public_key_bytes, data("key")
            check_public_key(params, key[:size])
            parts = SecretKeyParts(b"", key[:size], key[size : size + _HASH_BYTES], b"")
            ct, ss = _encaps_prepared(params, parts, key[size + _HASH_BYTES :], data("seed"))
        case "decaps":
            return {"ss": mlkem.decaps(params, data("ct"), data("sk"))}
        case "decaps_stream":
            stop = params.secret_key_bytes
            parts = split_secret_key(params, data("key")[:stop])
            m = pke.decrypt(params, parts.dk_pke, data("ct"))
            again, ss = _encaps_prepared(params, parts, data("key")[stop:], m)
            return {"ss": ss if again == data("ct") else j(parts.z + data("ct"))}
        case _:
            mlkem.check_secret_key(params, data("sk"))
            return {}
    return {"ct": ct, "ss": ss}


def _encaps_prepared(
    params: KemParams, key: SecretKeyParts, matrix: bytes, m: bytes
) -> tuple[bytes, bytes]:
    """Encapsulates as the device does, which trusts the hash and matrix to be the key's own."""
    if max(unpack(matrix[-params.poly_bytes :], params.bits)) >= params.q:
        raise InvalidKeyError("the prepared key does not end in a matrix")
    k, entries = params.k, decode_vector(matrix)
    rows = [entries[i * k : (i + 1) * k] for i in range(k)]
    ss, r = g(m + key.h)
    return pke.encrypt_with(params, decode_vector(key.ek[: -pke.RHO_BYTES]), rows, m, r), ss
