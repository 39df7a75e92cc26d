"""A set's noise and transform, as JSON and in words, for the schemes to pick from."""

import math

from codegen.description.contract import Json, Line
from rlwe_ref import Params, Ring
from rlwe_ref.distribution import noise_distribution
from rlwe_ref.noise import Noise
from rlwe_ref.ntt import transform_of


def noise_json(noise: Noise, sigma: float | None = None) -> Json:
    """Describes the noise. `sigma` is the sampler's standard deviation unless it is given."""
    variance = noise_distribution(noise).variance
    sigma = sigma or math.sqrt(variance)
    return {
        "sigma": stable(sigma),
        "s": stable(sigma * math.sqrt(2 * math.pi)),
        "variance": stable(variance),
        "bound": noise.bound,
    }


def noise_line(noise: Json) -> Line:
    return "Noise", "sigma = {sigma:g}, s = {s:g}, magnitudes up to {bound}".format(**noise)


def transform_json(ring: Params | Ring) -> Json:
    transform = transform_of(ring)
    return {"psi": transform.psi, "layers": transform.layers, "block_size": transform.block_size}


def transform_line(transform: Json) -> Line:
    return "Transform", "psi = {psi}, {layers} layers, blocks of {block_size}".format(**transform)


def probability_json(name: str, value: float) -> Json:
    return {name: stable(value), f"{name}_log2": round(math.log2(value), 3) if value else None}


def stable(value: float) -> float:
    """Rounds to six digits, which every processor agrees on."""
    return float(f"{value:.6g}")
