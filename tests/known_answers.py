"""The specification's check values: the first 16 hex digits of SHA-256 of pk, sk and ct."""

import hashlib

from rlwe_ref import PRESETS, Binary, Binomial, Gaussian, Params

SETS = {
    **PRESETS,
    "toy": Params(8, 17, Gaussian(sigma="0.5")),
    "blocks_of_2": Params(256, 3329, Binomial(2)),
    "blocks_of_4": Params(512, 3329, Binomial(3)),
    "largest": Params(2048, 12289, Binomial(16)),
    "binary_509": Params(256, 509, Binary()),
}
WIDE_SETS = {
    "wide": Params(256, 8380417, Binomial(2)),
    "wide_gaussian": Params(512, 65537, Gaussian(s="12.18")),
    "wide_blocks_of_4": Params(256, 1048193, Binomial(4)),
}

DIGESTS = {
    "rlwe256": ("0d85eac014d44afa", "b076b2e7bcd2d672", "31289d9f1175d406"),
    "rlwe512": ("64e3a482fba5e625", "90171f0882bc8bad", "c76ff34631474f68"),
    "cbd512": ("5c840ae2df3e6eea", "a58fb5b665cbc538", "405ba82e7c01d976"),
    "cbd1024": ("5cff6761dbd2a1cc", "2906bb3d6d0bd12d", "1e399b2cdfd37fe1"),
    "binlwe1": ("da9e9f4dae02f834", "19ab2121d7be9764", "3967947fc679394e"),
    "binlwe2": ("29e0f83cf5a61ffe", "19ab2121d7be9764", "4d65e782b863685e"),
    "binlwe3": ("692686acfce22947", "b9dcf456981fed48", "7ee8cbcace3f6162"),
    "toy": ("aa8715c697661c31", "3696ad90f32d96a9", "8831f7eba6e8d1f7"),
    "blocks_of_2": ("b461e495d1ab07d1", "490750bdab3fef90", "821470ded4132053"),
    "blocks_of_4": ("f88f84626f1d8854", "90090b2666d249c9", "dcd38412964afb95"),
    "largest": ("dbc0f0154102e079", "b52c39d578958abf", "71b86eb922ce2907"),
    "binary_509": ("77f8eb0c891429e0", "19ab2121d7be9764", "2404bb0020397a64"),
    "wide": ("bcf803b4f9276d86", "cae7b3b2eac52d0a", "f751789dda9ae223"),
    "wide_gaussian": ("e497362cad70c960", "1a78b0a6d99dc9a3", "9b0fb84cc868fc9e"),
    "wide_blocks_of_4": ("52e3248a55e3bdfa", "8111ed1c9ea634d4", "58ae50fddf0b8307"),
}


def key_seed(params):
    return bytes(range(params.seed_bytes))


def encryption_seed(params):
    return bytes(range(0x80, 0x80 + params.seed_bytes))


def message(params):
    return bytes((0xFF - i) % 256 for i in range(params.message_bytes))


def digests(*values):
    return tuple(hashlib.sha256(value).hexdigest()[:16] for value in values)
