"""`report`: control totals for a period."""

from typing import Annotated

import typer

from console.cli import output, progress
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder, opened
lazy from console.views import exports, spreadsheet
lazy from crossdock.records.period import Period
lazy from crossdock.records.totals import Totals, of_period

app = typer.Typer()


@app.command(rich_help_panel="Look things up", epilog="Example: crossdock report --since 2026-09-01 --until 2026-09-30")
def report(
    since: Annotated[
        str | None, typer.Option(help="A date or time, in the site's zone.", show_default="the beginning")
    ] = None,
    until: Annotated[str | None, typer.Option(help="A date takes in that whole day.", show_default="now")] = None,
    partner: PartnerKey = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the lines as CSV.")] = False,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Count documents and add up their amounts and what is owed, by type, currency, partner and state."""
    with opened(site) as running:
        progress.note("Adding up")
        period = Period.of(since, until, running.loaded.config.organization.time_zone)
        totals = running.records.read_now(of_period, period, partner)
    if as_json:
        output.json_lines(totals.lines)
    elif as_csv:
        output.write(spreadsheet.as_csv(exports.of_totals(totals.lines)).encode())
    else:
        _print(totals)


def _print(totals: Totals) -> None:
    rows = []
    for whole in totals.sums:
        kind = (f"{whole.type} (test)" if whole.test else whole.type, whole.currency)
        named = [(line, (line.partner, line.status, line.dispatch)) for line in totals.lines_of(whole)]
        for line, names in (*named, (whole, ("(all)", "", ""))):
            amounts = (None if amount is None else f"{amount:f}" for amount in (line.stated_amount, line.owed))
            rows.append((*kind, *names, line.count, line.without_amount, *amounts))
    headings = ("type", "currency", "partner", "status", "dispatch", "count", "no amount", "amount", "owed")
    output.table(headings, rows, "No documents in this period.")
    if intake := totals.intake:
        output.say(
            "",
            f"Deliveries: {intake.deliveries:,} ({intake.unfinished:,} unfinished, {intake.unreadable:,} not wholly"
            f" readable), and {intake.repeats:,} repeats dropped.",
            f"Documents: {intake.documents:,} read from them, {totals.documents:,} counted above.",
        )
