"""rlwe-avr explain"""

import os
from typing import Annotated

import typer

from codegen.cli.options import SetOptions
from codegen.console import warn
from codegen.explain.contract import Lessons
from codegen.explain.exercise import Exercise
from codegen.explain.topics import ALL_TOPICS, check_topic, explain, toy_set
from codegen.schemes import part_of, scheme_of


def run(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help=f"One of {', '.join(ALL_TOPICS)}.")],
    chosen: SetOptions,
    seed: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Any text or number. Each gives other inputs."),
    ] = None,
    message: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="What the topic scheme signs, or encrypts (n/8 bytes)."),
    ] = None,
) -> None:
    """Work through an example, down to the assembly and its cycles.

    Without a set it takes one small enough to check by hand, or mlkem768 for keccak and
    compression. For sams2, --q alone gives any modulus from 3 to 65535. The topics attack,
    failures and timing show what goes wrong, on keys of their own. Timing needs the AVR toolchain.
    """
    check_topic(topic)
    if message is not None and topic != "scheme":
        warn(f"the topic {topic} has no message, so --message changes nothing")
    exercise = Exercise(*(None if text is None else os.fsencode(text) for text in (seed, message)))
    if topic == "sams2" and chosen.q is not None and chosen == SetOptions(q=chosen.q):
        from codegen.explain.sams2 import modulus_lesson

        print(modulus_lesson(chosen.q, exercise), end="")
    else:
        params = toy_set(topic) if chosen.is_empty else chosen.params()
        print(explain(topic, part_of(scheme_of(params), Lessons), exercise), end="")
