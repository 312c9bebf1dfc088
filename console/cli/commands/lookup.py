"""Looking things up in the records. These commands work whether or not the site is running."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Annotated, Literal

import typer

from console.cli import output, progress
from console.cli.options import HERE, AsJson, Limit, PartnerKey, SiteFolder, Status, most_rows, opened, require_partner
from crossdock.errors import CrossdockError
lazy from console.cli.show import show_record
lazy from console.views import trace_text
lazy from console.views.dossiers import delivery_report, outgoing_report
lazy from crossdock.records import documents as recorded
lazy from crossdock.records import latest
lazy from crossdock.records.deliveries import Delivery
lazy from crossdock.records.outbound import Outgoing
lazy from crossdock.tracing import traces

app = typer.Typer()
PANEL = "Look things up"
PAGE = 500


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock deliveries --status failed")
def deliveries(
    partner: PartnerKey = None,
    status: Literal["received", "done", "failed", "dismissed"] | None = None,
    limit: Limit = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List what partners have delivered, oldest first. With a limit, it is the latest ones."""
    with opened(site) as running:

        def page(last: Delivery | None, newest_first: bool) -> list[Delivery]:
            after = last.id if last else None
            return running.records.read_now(
                latest.deliveries, partner, status, after, limit=PAGE, newest_first=newest_first
            )

        found = _latest(page, most_rows(limit, as_json))
        if as_json:
            output.json_lines(map(delivery_report, found))
            return
        names = ("id", "received_at", "partner", "transport", "size", "documents", "repeats", "status", "error")
        output.columns(names, found, "No deliveries.")


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock documents --status review --partner abcd")
def documents(
    search: Annotated[str | None, typer.Argument(help="A whole invoice, PO, PRO, BOL or control number.")] = None,
    partner: PartnerKey = None,
    kind: Annotated[str | None, typer.Option("--type", help="Such as 210 or INVOIC.")] = None,
    status: Status | None = None,
    cause: Annotated[str | None, typer.Option(help="Why they are held, such as no_route.")] = None,
    dispatch: Literal["none", "pending", "dispatched", "failed"] | None = None,
    acknowledgement: Literal["none", "pending", "sent", "failed"] | None = None,
    delivery: Annotated[str | None, typer.Option(help="A delivery's id.")] = None,
    limit: Limit = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List documents, oldest first. With a limit, it is the latest ones."""
    which = recorded.Filter(
        search=search,
        partner=partner,
        type=kind,
        status=status,
        cause=cause,
        dispatch=dispatch,
        acknowledgement=acknowledgement,
        delivery=delivery,
    )
    with opened(site) as running:

        def page(last: recorded.Stored | None, newest_first: bool) -> Sequence[recorded.Stored]:
            after = last.serial if last else None
            return running.records.read_now(recorded.page, which, after=after, limit=PAGE, newest_first=newest_first)

        found = _latest(page, most_rows(limit, as_json))
        if as_json:
            output.json_lines(map(recorded.report_of, found))
            return
        about = ("id", "partner", "type", "number", "total", "currency")
        empty = "No documents." + " `crossdock search` finds a part of a number, or an amount." * bool(search)
        output.columns((*about, "status", "dispatch", "acknowledgement", "note"), found, empty)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock outbound --partner abcd")
def outbound(
    search: Annotated[str | None, typer.Argument(help="An order, shipment, invoice or control number.")] = None,
    partner: PartnerKey = None,
    limit: Limit = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List what we have written for partners: acknowledgements and documents, in a mailbox or sent."""
    with opened(site) as running:

        def page(last: Outgoing | None, newest_first: bool) -> Sequence[Outgoing]:
            after = last.serial if last else None
            return running.records.read_now(
                latest.outbound, partner, after=after, limit=PAGE, newest_first=newest_first, search=search
            )

        found = _latest(page, most_rows(limit, as_json))
        if as_json:
            output.json_lines(map(outgoing_report, found))
            return
        about = ("id", "created_at", "partner", "type", "number", "kind", "interchange_control")
        output.columns((*about, "state", "mailbox", "collected_at", "verdict"), found, "Nothing outbound.")


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock trace LOAD-77")
def trace(
    number: Annotated[str, typer.Argument(help="An order, shipment, PRO, BOL or invoice number, or a document's id.")],
    partner: PartnerKey = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Show all that was sent and received for an order or a load, oldest first."""
    with opened(site) as running:
        found = running.records.read_now(traces.find, running.loaded, number, partner)
        if not found:  # one that has been removed still has its traces
            require_partner(running.loaded.config, partner)
    if not found:
        raise CrossdockError(
            f"no order, load or invoice has the number {number!r}: `crossdock search NUMBER` searches more"
        )
    if as_json:
        output.json_lines(trace_text.as_records(found))
    else:
        output.say(*trace_text.as_lines(found))


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock show 3f9a1c0b7e2d44aa01c5 --raw > original.edi")
def show(
    record: Annotated[str, typer.Argument(metavar="ID", help="A delivery, document, outbound or quarantine id.")],
    raw: Annotated[bool, typer.Option("--raw", help="Print its bytes, and nothing else.")] = False,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Show one record, with all that has happened to it."""
    with opened(site) as running:
        show_record(running, record, "raw" if raw else "json" if as_json else "text")


def _latest[T](page: Callable[[T | None, bool], Sequence[T]], most: int | None) -> Iterator[T]:
    """All the rows or the latest `most`, oldest first either way, fetched a page at a time."""

    def rows(newest_first: bool) -> Iterator[T]:
        last = None
        while found := page(last, newest_first):
            yield from found
            last = found[-1]

    return progress.through(rows(False), "Exporting") if most is None else reversed(list(islice(rows(True), most)))
