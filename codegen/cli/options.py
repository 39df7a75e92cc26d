"""The SET that most commands take: a preset's name, or --n and --q, with a noise or without."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Annotated, Any

import typer

from codegen.console import warn
from codegen.emit.scheme import ParameterSet
from codegen.schemes import ALL_PRESETS, preset_named
from rlwe_ref import Binary, Binomial, Gaussian, ParameterError, Params, RingParams
from rlwe_ref.errors import quoted
from rlwe_ref.mlkem.params import LIMITS, KemParams
from rlwe_ref.noise import WIDTH_HINT, Noise
from rlwe_ref.params import DEFAULT_LABEL

_NOISE_FLAGS = "--s, --sigma, --binomial or --binary"
_OF_MODULE = ("rank", "eta1", "eta2", "du", "dv")
_SUSPECT_SIGMA = 8  # from here on, the number is more likely an s


def _integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise typer.BadParameter(
            f"{quoted(text)} is not a whole number in decimal digits"
        ) from None


def _of_module(flag: str, metavar: str, field: str, what: str) -> Any:
    about = f"Of a module: {what}, 1 to {LIMITS[field]}."
    return typer.Option(flag, metavar=metavar, parser=_integer, help=about)


@dataclass(frozen=True)
class SetOptions:
    """Holds the set as the user typed it. A command receives it as a parameter of this type."""

    name: Annotated[
        str | None,
        typer.Argument(
            metavar="SET",
            help=f"A preset: {', '.join(ALL_PRESETS)}. Or give --n, --q and one noise, --n and "
            "--q alone for a ring, or a module's five numbers.",
        ),
    ] = None
    n: Annotated[
        int | None,
        typer.Option(
            "--n",
            metavar="N",
            parser=_integer,
            help="Degree: a power of two, 8 to 2048 (from 4 in a ring).",
        ),
    ] = None
    q: Annotated[
        int | None,
        typer.Option(
            "--q",
            metavar="Q",
            parser=_integer,
            help="Modulus: a prime to 2^23, 128 to 512 with --binary, and any to 2^23 in a ring.",
        ),
    ] = None
    s: Annotated[
        str | None, typer.Option("--s", metavar="S", help="Gaussian noise, s = sigma*sqrt(2*pi).")
    ] = None
    sigma: Annotated[
        str | None, typer.Option("--sigma", metavar="SIGMA", help="Gaussian noise, 0.5 to 20.")
    ] = None
    binomial: Annotated[
        int | None,
        typer.Option("--binomial", metavar="K", parser=_integer, help="Binomial noise, 1 to 16."),
    ] = None
    binary: Annotated[bool, typer.Option("--binary", help="Binary noise.")] = False
    rank: Annotated[int | None, _of_module("--rank", "K", "k", "its rank")] = None
    eta1: Annotated[int | None, _of_module("--eta1", "A", "eta1", "the noise of secrets")] = None
    eta2: Annotated[int | None, _of_module("--eta2", "B", "eta2", "the noise of errors")] = None
    du: Annotated[int | None, _of_module("--du", "U", "du", "the bits of u")] = None
    dv: Annotated[int | None, _of_module("--dv", "V", "dv", "the bits of v")] = None
    aes: Annotated[
        int | None,
        typer.Option(
            "--aes", metavar="128|256", parser=_integer, help="AES key and seed, in bits."
        ),
    ] = None
    label: Annotated[
        str | None,
        typer.Option("--label", metavar="TEXT", help="Text that the global polynomial comes from."),
    ] = None
    small: Annotated[
        int | None,
        typer.Option(
            "--small", metavar="B", parser=_integer, help="A ring's product with values within B."
        ),
    ] = None
    shake: Annotated[bool, typer.Option("--shake", help="Add SHAKE to a ring's kernels.")] = False

    @property
    def is_empty(self) -> bool:
        return self == SetOptions()

    def params(self) -> ParameterSet:
        """Returns the validated set. Call it once, since it may print a warning."""
        if self._given(*_OF_MODULE):
            return self._module()
        label = DEFAULT_LABEL if self.label is None else self.label
        custom = self._given("n", "q", "s", "sigma", "binomial", "binary", "small", "shake")
        if self.name is not None:
            if custom:
                raise ParameterError(
                    f"a preset conflicts with {' and '.join(custom)}; give one or the other"
                )
            return preset_named(self.name, self.aes, self.label)
        if self.n is None or self.q is None:
            missing = " and ".join(f"--{key}" for key in "nq" if getattr(self, key) is None)
            cause = f"the set lacks {missing}" if custom else "no parameter set was given"
            raise ParameterError(
                f"{cause}; name a preset such as mlkem768, or give --n, --q and {_NOISE_FLAGS}"
            )
        if not self._given("s", "sigma", "binomial", "binary"):
            return self._ring(self.n, self.q)
        if extras := self._given("small", "shake"):
            raise ParameterError(f"{extras[0]} is for a ring by itself; leave it or the noise out")
        noise = self._noise()
        params = Params(self.n, self.q, noise, aes_bits=self.aes, label=label)
        if isinstance(noise, Gaussian) and noise.sigma and noise.sigma >= _SUSPECT_SIGMA:
            warn(
                f"sigma = {noise.sigma} is unusually wide; {WIDTH_HINT}, "
                f"so you may mean --s {noise.sigma}"
            )
        return params

    def _module(self) -> KemParams:
        others = self._given(*(f.name for f in fields(self)[1:] if f.name not in _OF_MODULE))
        if rivals := ["a preset"] * (self.name is not None) + others:
            raise ParameterError(
                f"{self._given(*_OF_MODULE)[0]} is for a module, which has n = {KemParams.n} and "
                f"q = {KemParams.q}, and conflicts with {' and '.join(rivals)}; "
                "give one or the other"
            )
        if missing := [f"--{name}" for name in _OF_MODULE if getattr(self, name) is None]:
            raise ParameterError(
                f"the module lacks {' and '.join(missing)}; "
                "give all of --rank, --eta1, --eta2, --du and --dv"
            )
        return KemParams(*(getattr(self, name) for name in _OF_MODULE))

    def _given(self, *names: str) -> list[str]:
        values = {name: getattr(self, name) for name in names}
        return [f"--{name}" for name, v in values.items() if v is not None and v is not False]

    def _ring(self, n: int, q: int) -> RingParams:
        if extras := self._given("aes", "label"):
            raise ParameterError(
                f"the set lacks its noise, and a ring by itself takes no {extras[0]}; "
                f"leave that out, or give one of {_NOISE_FLAGS}"
            )
        return RingParams(n, q, small=self.small, shake=self.shake)

    def _noise(self) -> Noise:
        given = self._given("s", "sigma", "binomial", "binary")
        if len(given) > 1:
            raise ParameterError(f"{' and '.join(given)} conflict; give one of {_NOISE_FLAGS}")
        if self.binary:
            return Binary()
        if self.binomial is not None:
            return Binomial(self.binomial)
        return Gaussian(sigma=self.sigma, s=self.s)


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer the fields of a dataclass, such as `SetOptions`, in place of its parameter."""

    @functools.wraps(command)
    def expanded(**arguments: Any) -> None:
        _call(command, arguments)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in _options_of(command)]
    vars(expanded)["__signature__"] = inspect.Signature(parameters)
    expanded.__annotations__ = {p.name: p.annotation for p in parameters}
    return expanded


def _options_of(group: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(group).parameters.values():
        yield from _options_of(parameter.annotation) if _is_group(parameter) else [parameter]


def _call(group: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    values = {
        name: _call(parameter.annotation, arguments) if _is_group(parameter) else arguments[name]
        for name, parameter in inspect.signature(group).parameters.items()
    }
    return group(**values)


def _is_group(parameter: inspect.Parameter) -> bool:
    return is_dataclass(parameter.annotation)
