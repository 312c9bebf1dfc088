"""`search`: documents, received and sent, by part of a number or by amount."""

from itertools import batched
from pathlib import Path
from typing import Annotated, Literal

import typer

from console.cli import output, progress
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder, Status, most_rows, opened
from crossdock.errors import CrossdockError
lazy from console.views import exports, spreadsheet
lazy from crossdock.records.search import Search, places

app = typer.Typer()

Moment = Annotated[str | None, typer.Option(help="Of receipt or writing: a date or time, in the site's zone.")]
Day = Annotated[str | None, typer.Option(help="An invoice date, such as 2026-09-30.")]
Amount = Annotated[str | None, typer.Option(help="Such as 1,234.50.")]


@app.command(rich_help_panel="Look things up", epilog="Example: crossdock search 4471 --currency CAD --sort amount")
def search(
    text: Annotated[str | None, typer.Argument(help="A part of a number or reference, or an amount.")] = None,
    direction: Literal["received", "sent", "both"] = "both",
    partner: PartnerKey = None,
    kind: Annotated[str | None, typer.Option("--type", help="Such as 210 or INVOIC.")] = None,
    status: Status | None = None,
    dispatch: Literal["none", "pending", "dispatched", "failed"] | None = None,
    acknowledgement: Literal["none", "pending", "sent", "failed"] | None = None,
    test: Annotated[bool | None, typer.Option("--test/--no-test", help="Only test traffic, or none of it.")] = None,
    currency: Annotated[str | None, typer.Option(help="Such as CAD.")] = None,
    min_amount: Amount = None,
    max_amount: Amount = None,
    invoiced_since: Day = None,
    invoiced_until: Day = None,
    since: Moment = None,
    until: Moment = None,
    sort: Literal["time", "number", "partner", "amount", "invoice_date"] = "time",
    order: Literal["descending", "ascending"] = "descending",
    limit: Annotated[
        int | None, typer.Option(min=1, help="At most this many.", show_default="50; all in JSON, CSV or XLSX")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    xlsx: Annotated[Path | None, typer.Option(help="Write a workbook to this file.", dir_okay=False)] = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Find documents, received and sent, by part of a number or by amount. The newest come first."""
    if as_csv + as_json + bool(xlsx) > 1:
        raise CrossdockError("choose one of --json, --csv and --xlsx")
    with opened(site) as running:
        wanted = Search.as_typed(
            running.loaded.config.organization.time_zone,
            search=text,
            direction=direction,
            partner=partner,
            type=kind,
            status=status,
            dispatch=dispatch,
            acknowledgement=acknowledgement,
            test=test,
            currency=currency,
            min_amount=min_amount,
            max_amount=max_amount,
            invoiced_since=invoiced_since,
            invoiced_until=invoiced_until,
            since=since,
            until=until,
            sort=sort,
            order=order,
        )
        chosen = running.records.read_now(places, wanted, limit=most_rows(limit, as_json or as_csv or bool(xlsx)))
        found = progress.through(exports.documents_at(running.records, chosen), "Exporting")
        if xlsx:
            spreadsheet.require_room_in_xlsx(len(chosen))
            with xlsx.open("wb") as file:
                spreadsheet.write_xlsx(exports.for_a_workbook(found, running.loaded.config), file)
            output.say(f"Wrote {len(chosen):,} to {xlsx}.")
        elif as_csv:
            batches = batched(exports.of_documents(found), exports.BATCH, strict=False)
            output.stream(spreadsheet.as_csv(rows).encode() for rows in batches)
        elif as_json:
            output.json_lines(found)
        else:
            about = ("id", "direction", "at", "partner", "type", "number", "invoice_date", "total", "currency")
            is_hidden = not chosen and wanted.is_filtered and running.records.read_now(places, wanted.alone, limit=1)
            hidden = "Some documents match, but not within these filters."
            output.columns((*about, "status"), found, hidden if text and is_hidden else "No documents.")
