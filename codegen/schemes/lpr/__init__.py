"""What the two papers share: the encryption of Lyubashevsky, Peikert and Regev (LPR)."""

import re
from abc import ABCMeta, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from codegen.emit.naming import shell_word
from codegen.emit.scheme import ALL_TECHNIQUES, Design, Trait
from codegen.interface import Interface
from codegen.kernels.parts import Techniques
from codegen.schemes.lpr.interface import encryption
from codegen.schemes.lpr.noises import noise_flag, noise_from_json, noise_to_json
from rlwe_ref import Params
from rlwe_ref.params import DEFAULT_LABEL
from rlwe_ref.presets import preset_name


@dataclass(frozen=True)
class Lpr(metaclass=ABCMeta):
    params: Params

    @property
    @abstractmethod
    def profiles(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def interface(self) -> Interface: ...

    @property
    @abstractmethod
    def most_cycles(self) -> int: ...

    @abstractmethod
    def design(self, profile: str, techniques: Techniques = ALL_TECHNIQUES) -> Design: ...

    @property
    def preset(self) -> str | None:
        return preset_name(self.params)

    @property
    def arguments(self) -> str:
        params = self.params
        words = [self.preset or f"--n {params.n} --q {params.q} {noise_flag(params.noise)}"]
        if params.aes_bits != Params(params.n, params.q, params.noise).aes_bits:
            words.append(f"--aes {params.aes_bits}")
        if params.label != DEFAULT_LABEL:
            words.append(f"--label {shell_word(params.label)}")
        return " ".join(words)

    @property
    def summary(self) -> str:
        return f"{self.params}, AES-{self.params.aes_bits}"

    @property
    def default_prefix(self) -> str:
        return self.preset if self.preset and self.params.label == DEFAULT_LABEL else "rlwe"

    @cached_property
    def encryption(self) -> Interface:
        return encryption(self.params)

    def to_json(self) -> dict[str, Any]:
        params = self.params
        return {
            "n": params.n,
            "q": params.q,
            "noise": noise_to_json(params.noise),
            "aes_bits": params.aes_bits,
            "label": params.label,
        }

    @property
    def traits(self) -> tuple[Trait, ...]:
        """The length of the AES key is none: it changes no key's meaning."""
        params = self.params
        label = re.sub(rb"[^\w .:,+=-]", lambda byte: b"\\%03o" % byte[0][0], params.label.encode())
        return (
            Trait("SET", "parameter set", str(params)),
            Trait("LABEL", "label", f"the label '{label.decode()}'"),
        )


def params_from_json(given: dict[str, Any]) -> Params:
    if given["aes_bits"] is None:
        raise ValueError("a field has the wrong type")
    noise = noise_from_json(given["noise"])
    return Params(given["n"], given["q"], noise, aes_bits=given["aes_bits"], label=given["label"])
