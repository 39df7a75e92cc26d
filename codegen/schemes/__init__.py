"""The schemes, one package each. This module is the only one that tells them apart."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

from codegen.emit.scheme import ParameterSet, Scheme
from codegen.errors import GeneratorError
from codegen.schemes import ring
from codegen.schemes.binary import BinaryLwe
from codegen.schemes.lpr import params_from_json
from codegen.schemes.mldsa import MlDsa
from codegen.schemes.mlkem import MlKem
from codegen.schemes.ring import RingAlone
from codegen.schemes.ringlwe import RingLwe
from rlwe_ref import PRESETS, ParameterError, Ring, RingParams, preset
from rlwe_ref import Params as Params
from rlwe_ref.errors import quoted
from rlwe_ref.mldsa import LEVELS as DSA_LEVELS
from rlwe_ref.mldsa import DsaParams
from rlwe_ref.mlkem import LEVELS, KemParams
from rlwe_ref.params import DEFAULT_LABEL

_STANDARDS: Mapping[str, KemParams | DsaParams] = {**LEVELS, **DSA_LEVELS}
ALL_PRESETS: Mapping[str, ParameterSet] = {**_STANDARDS, **PRESETS}
# Scripts may rely on a preset's place in a list, so the later ones come last.
LISTED_PRESETS: Mapping[str, ParameterSet] = {**PRESETS, **_STANDARDS}

_Part = TypeVar("_Part")


def scheme_of(params: ParameterSet | Ring) -> Scheme:
    if isinstance(params, Ring):
        params = RingParams(params.n, params.q)
    if not isinstance(params, ParameterSet):
        raise GeneratorError(
            f"{quoted(params)} is not a parameter set; take one from rlwe_ref.preset, "
            "rlwe_ref.Params, rlwe_ref.RingParams, rlwe_ref.mlkem.LEVELS or rlwe_ref.mldsa.LEVELS"
        )
    return _scheme_of(params)


@cache
def _scheme_of(params: ParameterSet) -> Scheme:
    if isinstance(params, KemParams):
        return MlKem(params)
    if isinstance(params, DsaParams):
        return MlDsa(params)
    if isinstance(params, RingParams):
        return RingAlone(params)
    return BinaryLwe(params) if params.is_binary else RingLwe(params)


def part_of(scheme: Scheme, contract: type[_Part]) -> _Part:
    """Returns what the scheme offers the engine whose contract this is.

    For `Lessons`, that is the class `MlKemLessons` in the module `lessons` of `MlKem`'s package.
    A scheme inherits the parts of its base classes. Only the part that is asked for is imported.
    """
    kind = contract.__name__
    for owner in type(scheme).__mro__[:-1]:
        if find_spec(module := f"{owner.__module__}.{kind.lower()}"):
            part: _Part = getattr(import_module(module), owner.__name__ + kind)(scheme)
            return part
    if isinstance(scheme, RingAlone) and kind in ring.REFUSALS:
        raise GeneratorError(ring.REFUSALS[kind])
    raise GeneratorError(f"{scheme.summary} has no {kind.lower()}; use another set")


def preset_named(name: str, aes_bits: int | None = None, label: str | None = None) -> ParameterSet:
    """Returns a preset. A standard's levels also go by its own names, in any case."""
    for level in _STANDARDS.values():
        if name.upper() in (level.name.upper(), str(level)):
            if aes_bits is not None or label is not None:
                flag = "--label" if aes_bits is None else "--aes"
                raise ParameterError(f"{level} is a standard, and takes no {flag}; leave it out")
            return level
    if name not in PRESETS:
        choices = ", ".join(ALL_PRESETS)
        raise ParameterError(f"there is no preset {quoted(name)}; use one of {choices}")
    return preset(name, aes_bits=aes_bits, label=DEFAULT_LABEL if label is None else label)


def from_json(given: dict[str, Any]) -> ParameterSet:
    """Undoes `Scheme.to_json`. Raises ValueError, KeyError or TypeError."""
    if "scheme" not in given:  # Ring-LWE has never named itself
        return params_from_json(given)
    for level in DSA_LEVELS.values():
        if given == scheme_of(level).to_json():
            return level
    if given["scheme"] == ring.NAME:
        return ring.params_from_json(given)
    params = KemParams(**{field.name: given[field.name] for field in fields(KemParams)})
    if given != scheme_of(params).to_json():
        raise ValueError(f"its parameters are not those of {scheme_of(params).summary}")
    return params
