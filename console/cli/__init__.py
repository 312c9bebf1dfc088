"""The `crossdock` command. Only the module of the command that is run is loaded, so offline ones start quickly."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated
lazy from importlib.metadata import version

lazy import typer

from crossdock.errors import CrossdockError
from crossdock.runtime.processes import FEW_COLLECTIONS
lazy from console.cli import output, progress

# The modules in `commands`, in the order of the help, with the commands that each has.
MODULES = {
    "serving": "init up demo edge worker",
    "console": "console",
    "users": "users tokens",
    "partner": "partner",
    "files": "parse check ack audit",
    "specs": "specs",
    "guide": "guide",
    "schema": "schema",
    "search": "search",
    "lookup": "deliveries documents outbound trace show",
    "alerts": "alerts",
    "report": "report",
    "proof": "proof",
    "scorecard": "scorecard",
    "submit": "submit",
    "review": "approve replace reject replay retry split answer decline approvals",
    "queues": "queues pause",
    "send": "send counters",
    "quarantine": "quarantine",
    "polls": "polls outboxes",
    "certs": "certs",
    "upkeep": "backup restore resume prune",
    "doctor": "doctor",
}


# None of these imports a module only for its side effects, as other libraries may.
_SAFE_TO_DEFER = {"console", "crossdock", "typer", "pydantic", "pydantic_core", "yaml", *sys.stdlib_module_names}


def _print_version(asked: bool) -> None:
    if asked:
        output.say(f"crossdock {version('crossdock')}")
        raise typer.Exit


def _crossdock(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """An open EDI gateway for freight and supply chain."""


def application(command: str = "") -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(epilog="Example: crossdock check invoices.edi")(_crossdock)
    for module in [name for name, commands in MODULES.items() if command in commands.split()] or MODULES:
        app.add_typer(import_module(f"{__name__}.commands.{module}").app)
    return app


def _defer_imports() -> None:
    """Each module is then loaded on first use, which saves an offline command a fifth of its start-up."""
    sys.set_lazy_imports_filter(lambda importer, *_: (importer or "").partition(".")[0] in _SAFE_TO_DEFER)
    sys.set_lazy_imports("all")


def main() -> None:
    gc.set_threshold(*FEW_COLLECTIONS)
    if sys.argv[1:2] in (["parse"], ["check"], ["ack"]):
        _defer_imports()
    try:
        application(*sys.argv[1:2])(prog_name="crossdock")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except CrossdockError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    finally:
        progress.end()
        gc.freeze()  # or Python would go through all that has been imported before it exits
