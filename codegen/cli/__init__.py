"""The `rlwe-avr` command. Each module of `commands` is one subcommand."""

import importlib
import pkgutil
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, NoReturn

import typer

from codegen.cli import commands
from codegen.cli.options import with_option_groups
from codegen.console import BAD_INPUT, say, whole_output
from codegen.version import __version__
from rlwe_ref import RlweError


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rlwe-avr {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Print the version.", callback=_print_version),
    ] = False,
) -> None:
    """ML-KEM, ML-DSA and Ring-LWE for 8-bit AVR: generate, check in a simulator, and use them."""


def build_app(wanted: str = "") -> typer.Typer:
    """Builds the app. If `wanted` names a command, no other is loaded, which saves time."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [wanted] if wanted in names else names:
        run = importlib.import_module(f"{commands.__name__}.{name}").run
        app.command(name)(with_option_groups(run))
    return app


def main(arguments: list[str] | None = None) -> NoReturn:
    """Runs a command and exits. Unlike in Python and typer, only a verdict gives status 1."""
    status = BAD_INPUT
    try:
        with _tidy_termination(), whole_output():
            verdict = _run(sys.argv[1:] if arguments is None else arguments)
        status = verdict
    except RlweError as error:
        say("error", str(error))
    except typer.TyperException as error:
        say("error", f"{error.format_message()} (see --help)")
    except (typer.Abort, KeyboardInterrupt):
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        pass  # the reader has gone, as `head` does once it has enough
    except OSError as error:
        say("error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        say("error", "there is not enough memory; allow the command more, or give it less input")
    except Exception:
        say("internal error", traceback.format_exc().rstrip())
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    """Returns the command's status. Calling the app itself would turn a closed pipe into 1."""
    command = typer.main.get_command(build_app(*arguments[:1]))
    try:
        with command.make_context("rlwe-avr", list(arguments) or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    return 0


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """Makes `kill` and a closed terminal unwind as Ctrl-C does, which removes temporary files."""
    with ExitStack() as restore:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) is signal.SIG_DFL:  # nohup ignores it
                signal.signal(number, lambda got, _: sys.exit(128 + got))
                restore.callback(signal.signal, number, signal.SIG_DFL)
        yield
