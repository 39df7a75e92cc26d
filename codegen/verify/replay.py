"""A failing case as people read it, and as one word for `verify --replay`."""

import base64
import json
import zlib
from dataclasses import asdict
from typing import Any

from codegen.errors import GeneratorError
from codegen.verify.cases import ALIASES, FORCED_STREAMS, Case, Values, functions_of, shapes
from codegen.verify.rules import RULES, Rule
from rlwe_ref import Params

_FORMAT_VERSION = 1
_MAX_BYTES = 1 << 21
_SHOWN = 12  # values of one input; the token has them all


def describe(case: Case) -> list[str]:
    lines = [f"{name} = {_values(name, values)}" for name, values in case.inputs.items()]
    if case.junk:
        lines.append(f"RAM, free registers and addresses drawn from seed {case.junk}")
    if case.interrupts:
        lines.append("interrupts striking throughout")
    return lines


def _values(name: str, values: Values) -> str:
    if name == "into":
        return ALIASES[values[0]]
    if name in ("i", "value", "status", "stream"):
        return str(values[0])
    present = [f"[{index}] = {value}" for index, value in enumerate(values) if value]
    if len(present) > _SHOWN:
        return f"{', '.join(map(str, values[:_SHOWN]))}, ... ({len(present)} are not zero)"
    return f"zero but for {', '.join(present)}" if present else "all zero"


def token_of(rule: Rule, case: Case) -> str:
    document = {"format_version": _FORMAT_VERSION, "rule": rule.__name__, **asdict(case)}
    text = json.dumps(document, separators=(",", ":"))
    return base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode()


def read_token(params: Params, token: str) -> tuple[Rule, Case]:
    try:
        text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(token), _MAX_BYTES)
        document = json.loads(text)
        if document["format_version"] == _FORMAT_VERSION:
            return RULES[document["rule"]], _checked_case(params, document)
    except (ValueError, KeyError, TypeError, IndexError, RecursionError, zlib.error):
        pass
    raise GeneratorError(
        "the text after --replay is damaged, or belongs to another parameter set; "
        "copy the whole command that verify printed"
    )


def _checked_case(params: Params, document: dict[str, Any]) -> Case:
    inputs = {name: tuple(values) for name, values in dict(document["inputs"]).items()}
    case = Case(document["function"], inputs, document["junk"], bool(document["interrupts"]))
    expected = {name: (len(inputs[name]), 256) for name in inputs.keys() & FORCED_STREAMS.keys()}
    expected.update(shapes(params, case.function))
    sized = [(inputs[name], *shape) for name, shape in expected.items()]
    fits = all(
        len(values) == length and all(type(v) is int and 0 <= v < limit for v in values)
        for values, length, limit in [*sized, ((case.junk,), 1, 1 << 64)]
    )
    if not fits or case.function not in functions_of(params) or len(inputs) != len(expected):
        raise ValueError("the inputs do not suit the function")
    return case
