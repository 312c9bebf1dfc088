"""Options that mean the same in every command."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer
lazy from sqlalchemy.exc import DBAPIError

from console.cli import output
from crossdock.errors import CrossdockError
lazy from crossdock.config.loading import load_config
lazy from crossdock.config.site import Config
lazy from crossdock.site import Site

HERE = Path()

SiteFolder = Annotated[Path, typer.Option("--site", help="The site's folder.", metavar="DIR", show_default="here")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Limit = Annotated[int | None, typer.Option(min=1, help="Print at most this many.", show_default="50; all with --json")]
PartnerKey = Annotated[str | None, typer.Option("--partner", help="A partner's key in crossdock.yaml.")]
Note = Annotated[str, typer.Option(help="Why, for the record.")]
ActId = Annotated[
    str | None, typer.Option("--id", help="The act's id. The same id again does nothing.", show_default="a new one")
]
By = Annotated[str, typer.Option(help="Who, for the record.", show_default="your user name")]
Status = Literal["accepted", "review", "duplicate", "approved", "rejected", "superseded"]

ROWS_FOR_PEOPLE = 50


def most_rows(limit: int | None, as_json: bool) -> int | None:
    return limit or (None if as_json else ROWS_FOR_PEOPLE)


def require_partner(config: Config, key: str | None) -> None:
    if key and key not in config.partners:
        raise CrossdockError(f"there is no partner {key!r} in crossdock.yaml: `crossdock partner list` shows them")


def configured(folder: Path, partner: str | None = None) -> Config:
    """For a command that needs no store."""
    config = load_config(folder)
    require_partner(config, partner)
    return config


@contextmanager
def opened(folder: Path) -> Iterator[Site]:
    with closing(Site(folder, or_last_good=True)) as site:
        if site.problem:
            output.complain(f"warning: the last good configuration is in use, since {site.problem}")
        try:
            yield site
        except DBAPIError as error:
            raise CrossdockError(f"the records cannot be used: {error.orig}") from None
