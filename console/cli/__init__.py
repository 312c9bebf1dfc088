"""The `crossdock` command. Each command imports what it needs when it runs, so the offline ones start quickly."""

import os
import pkgutil
import sys
from importlib import import_module

import typer

from console.cli import commands
from crossdock.errors import CrossdockError

app = typer.Typer(
    help="An open EDI gateway for freight and supply chain.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)


def main() -> None:
    try:
        app()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except CrossdockError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
