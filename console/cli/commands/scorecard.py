"""`scorecard`: how a partner has done."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, SiteFolder, opened
from crossdock.errors import CrossdockError
lazy from crossdock.records.schema import now
lazy from crossdock.records.scorecard import Measure, Scorecard, of_partner

app = typer.Typer()


@app.command(rich_help_panel="Look things up", epilog="Example: crossdock scorecard abcd --span quarter")
def scorecard(
    partner: Annotated[str, typer.Argument(help="A partner's key.", show_default=False)],
    span: Annotated[Literal["week", "month", "quarter"], typer.Option(help="The last 7, 30 or 91 days.")] = "month",
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Count a partner's answers on time, rejections and held bills."""
    with opened(site) as running:
        if (known := running.loaded.config.partners.get(partner)) is None:
            raise CrossdockError(f"there is no partner {partner!r} in crossdock.yaml")
        moment = now().astimezone(running.loaded.config.organization.time_zone)
        card = running.records.read_now(of_partner, partner, known.expects, span, moment)
    if as_json:
        output.json_lines([card])
    else:
        _print(card)


def _print(card: Scorecard) -> None:
    output.say(f"{card.partner}, from {card.since} to {card.until}", "")
    rows = [(one.title, None if one.percent is None else f"{one.percent}%", _counts(one)) for one in card.measures]
    output.table(("measure", "share", "counts"), rows, "")
    if card.overdue:
        output.say("", "Still unanswered:")
        output.columns(("id", "type", "number", "answer", "due_at"), card.overdue, "")


def _counts(measure: Measure) -> str:
    counts = ", ".join(f"{count:,} {result.replace('_', ' ')}" for result, count in measure.counts.items())
    seconds = measure.median_seconds
    return counts if seconds is None else f"{counts}; median {timedelta(seconds=seconds)}"
