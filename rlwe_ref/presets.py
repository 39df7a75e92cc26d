"""The named parameter sets."""

from collections.abc import Mapping
from types import MappingProxyType

from rlwe_ref.errors import ParameterError, check_type, quoted
from rlwe_ref.noise import Binary, Binomial, Gaussian
from rlwe_ref.params import DEFAULT_LABEL, Params

PRESETS: Mapping[str, Params] = MappingProxyType(
    {
        # Liu et al., Section 2.5
        "rlwe256": Params(256, 7681, Gaussian(s="11.31")),
        "rlwe512": Params(512, 12289, Gaussian(s="12.18")),
        # Buchmann et al., Table 1
        "binlwe1": Params(256, 128, Binary()),
        "binlwe2": Params(256, 256, Binary()),
        "binlwe3": Params(512, 256, Binary()),
        # NewHope's rings and noise
        "cbd512": Params(512, 12289, Binomial(8)),
        "cbd1024": Params(1024, 12289, Binomial(8)),
    }
)


def preset(name: str, *, aes_bits: int | None = None, label: str = DEFAULT_LABEL) -> Params:
    """Returns the named set, optionally with another AES key length or label."""
    check_type("name of a preset", name, str, "text")
    for standard in ("mlkem", "mldsa"):
        if name.lower().replace("-", "").startswith(standard):
            levels = f"rlwe_ref.{standard}.LEVELS"
            raise ParameterError(f"{quoted(name)} is no Ring-LWE set; see {levels}")
    if name not in PRESETS:
        raise ParameterError(f"there is no preset {quoted(name)}; use one of {', '.join(PRESETS)}")
    base = PRESETS[name]
    return Params(base.n, base.q, base.noise, aes_bits=aes_bits, label=label)


def preset_name(params: Params) -> str | None:
    """Returns the preset with this ring and noise, whatever the AES key length and the label."""
    for name, known in PRESETS.items():
        if (known.n, known.q, known.noise) == (params.n, params.q, params.noise):
            return name
    return None
