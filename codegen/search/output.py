"""What `rlwe-avr search` prints."""

import textwrap

from codegen.description.contract import Description, Json
from codegen.description.facts import FORMAT_VERSION, describe_on
from codegen.description.fit import COMMON_DEVICES
from codegen.description.risks import risks_of
from codegen.description.text import WIDTH, calls_text, sizes_text
from codegen.schemes import part_of, scheme_of
from codegen.search.best import PROFILES, Found, Outcome
from codegen.search.bounds import Bounds
from codegen.tables import aligned

_HEADER = (
    *("", "n", "q", "Noise", "Bits", "Wrong messages", "pk/sk/ct bytes"),
    *("Profile", "RAM", "Cycles, estimated"),
)
_LEGEND = (
    "Each set is the best in bytes, RAM or cycles, or a compromise between them. Bits are "
    "core-SVP of the primal attack alone. RAM is that of the hungriest call, with its key and "
    "buffers, and flash is not counted. Cycles are estimates for encryption in fast on an ATmega: "
    "`rlwe-avr bench` measures them. These sets resist passive attackers only."
)


def outcome_json(outcome: Outcome, bounds: Bounds) -> Json:
    return {
        "format_version": FORMAT_VERSION,
        "bounds": {
            "bits": bounds.bits,
            "failure": bounds.failure,
            "mcu": bounds.mcu and bounds.mcu.name,
            "ram_bytes": bounds.ram_bytes,
        },
        "sets": [_entry(found, bounds) for found in outcome.sets],
        "mlkem": outcome.level and _entry(outcome.level, bounds),
        "module": outcome.module and _entry(outcome.module, bounds),
        "obstacle": outcome.obstacle,
    }


def outcome_text(outcome: Outcome) -> str:
    parts = []
    if numbered := list(enumerate(outcome.sets, 1)):
        parts.append(aligned([_HEADER, *(_row(number, found) for number, found in numbered)]))
        commands = [(number, _command(found)) for number, found in numbered]
        caveats = [f"In {n}, {found.caveat}." for n, found in numbered if found.caveat]
        parts += [aligned(commands), textwrap.fill(" ".join([_LEGEND, *caveats]), WIDTH)]
    else:
        parts.append(textwrap.fill(f"No Ring-LWE set meets the bounds. {outcome.obstacle}.", WIDTH))
    if outcome.module:
        parts.append(_module_text(outcome.module))
    return "\n\n".join([*parts, _level_text(outcome.level)])


def _entry(found: Found, bounds: Bounds) -> Json:
    devices = [*COMMON_DEVICES, *filter(None, [bounds.mcu])]
    facts = describe_on(part_of(scheme_of(found.params), Description), devices)
    return facts | {
        "profile": found.profile,
        "ram_bytes": found.ram_bytes,
        "calls_that_fit": found.fitting,
        "estimated_cycles": _cycles(found),
        "caveat": found.caveat,
        "command": _command(found),
    }


def _row(number: int, found: Found) -> tuple[object, ...]:
    params, description = found.params, part_of(scheme_of(found.params), Description)
    risks, cycles = risks_of(params), _cycles(found)
    return (
        *(number, params.n, params.q, description.noise_name, risks.figures.security_bits),
        *(risks.failure_per_message.removeprefix("at most "), sizes_text(description.sizes)),
        *(found.profile, found.ram_bytes, f"{cycles:,}" if cycles else ""),
    )


def _cycles(found: Found) -> int | None:
    """Returns the cycles to two digits, and only for the profile that the estimate is for."""
    return (
        int(float(f"{found.cycles:.2g}")) if found.cycles and found.profile == PROFILES[0] else None
    )


def _command(found: Found) -> str:
    arguments = scheme_of(found.params).arguments
    return f"rlwe-avr generate {arguments} --profile {found.profile} --out DIR"


def _module_text(found: Found) -> str:
    scheme, risks = scheme_of(found.params), risks_of(found.params)
    text = (
        f"Of the modules on FIPS 203's algorithms, {found.params} has the shortest ciphertext, at "
        f"{found.params.ciphertext_bytes:,} bytes. It is no standard. It has {risks.security}, "
        f"and failure {risks.failure_per_message}. "
        f"Calls that fit: {calls_text(scheme, found.fitting)}."
    )
    return f"{textwrap.fill(text, WIDTH)}\n\n   {_command(found)}"


def _level_text(found: Found | None) -> str:
    if found is None:
        return "No level of ML-KEM meets the bounds on security and failure."
    scheme = scheme_of(found.params)
    risks = risks_of(found.params)
    facts = f"{risks.security}, and failure {risks.failure_per_message}"
    if not found.fitting:
        least = min(found.needs.by_call.values())
        text = (
            f"{scheme.preset} has {facts}, but none of its calls fits: one needs {least:,} bytes."
        )
        return textwrap.fill(text, WIDTH)
    text = (
        f"{scheme.preset} meets the bounds too, with {facts}. It is a standard, and resists active "
        "attackers, so prefer it for a product. Calls that fit: "
        f"{calls_text(scheme, found.fitting)}."
    )
    return f"{textwrap.fill(text, WIDTH)}\n\n   {_command(found)}"
