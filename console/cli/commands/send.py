"""`send` and `counters`: documents of our own, and the control numbers that they go out under."""

import sys
from getpass import getuser
from pathlib import Path
from typing import Annotated
lazy import asyncio

import typer
lazy from msgspec.structs import replace

from console.cli import output
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder, opened, require_partner
from console.cli.signing import signer
lazy from console import operating
lazy from console.views.dossiers import outgoing_report
lazy from crossdock.acts.requests import ActRequest
lazy from crossdock.records import waits_to_send
lazy from crossdock.records.counters import advance, upcoming
lazy from crossdock.sending.dry_runs import DryRun
lazy from crossdock.sending.originating import Order, Queued, decoded
lazy from crossdock.site import Site
lazy from workers.client import connect

app = typer.Typer()


@app.command(
    rich_help_panel="Operate", epilog="Example: crossdock send tender.json --partner abcd --spec x12/204 --key load-77"
)
def send(
    file: Annotated[
        Path | None, typer.Argument(help="JSON in the spec's shape, or - for standard input.", allow_dash=True)
    ] = None,
    partner: PartnerKey = None,
    spec: Annotated[str | None, typer.Option(help="Such as x12/204 or edifact/ORDERS.")] = None,
    key: Annotated[str | None, typer.Option(help="It is sent once for each key.", show_default="its content")] = None,
    test: Annotated[bool, typer.Option("--test", help="Mark it as test traffic.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Send it even if its number has been sent before.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the EDI and its findings.")] = False,
    again: Annotated[
        str | None, typer.Option(help="Instead, send a stored outbound document again, as it was.", metavar="ID")
    ] = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Write a document by a spec, check it, and send it to a partner."""
    order: Order | ActRequest
    if again and not (file or partner or spec or key or test or dry_run):
        order = ActRequest(verb="send", actor=getuser(), ids=[again], force=force)
    elif file and partner and spec and not again:
        data = decoded(sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes())
        order = Order(partner, spec, data, key, test, force)
    else:
        raise typer.BadParameter("give FILE, --partner and --spec, or else --again alone")
    with opened(site) as running:
        if dry_run and isinstance(order, Order):
            _show(asyncio.run(operating.dry_run(running, order)), as_json)
            return
        queued = asyncio.run(_send(running, order))
        waits = running.records.read_now(waits_to_send.of, queued.written.id)
    written, new = queued.written, queued.new
    if as_json:
        output.json_lines([outgoing_report(written) | {"new": new}])
        return
    place = f"is in the mailbox of {written.mailbox}" if written.mailbox else f"is on its way to {written.partner}"
    place = waits[0].text if waits else place
    name = f"{'test ' if written.test else ''}{written.type} number {written.interchange_control}"
    before = "was written before" + ", and its send has failed" * (written.state in ("failed", "abandoned"))
    output.say(f"{written.id}: {name} {place if new else before}")


def _show(trial: DryRun, as_json: bool) -> None:
    """Only the EDI goes to standard output, so that it can be saved or piped."""
    if as_json:
        output.json_lines([trial])
    else:
        if trial.text:
            output.write(trial.text.encode("utf-8" if sys.stdout.isatty() else trial.charset) + b"\n")
        for finding in trial.findings:
            output.complain(f"error: {finding.message}" + (f" [{finding.rule}]" if finding.rule else ""))
        outcome = "It would be refused" if trial.findings else "It would be sent"
        outcome = f"It was written before, as {trial.repeats}" if trial.repeats else outcome
        output.complain(f"Nothing was sent. {outcome}.")
    if trial.findings:
        raise typer.Exit(1)


async def _send(site: Site, order: Order | ActRequest) -> Queued:
    (actor, person), temporal = signer(site), await connect(await site.config())
    if isinstance(order, ActRequest):
        return await operating.send_again(site, temporal, replace(order, actor=actor, person=person))
    return await operating.send(site, temporal, order, actor, person)


@app.command(rich_help_panel="Operate", epilog="Example: crossdock counters abcd --interchange 5000 --group 5000")
def counters(
    partner: Annotated[str, typer.Argument(help="A partner's key.")],
    interchange: Annotated[int | None, typer.Option(help="Set the next ISA13 or UNB reference.")] = None,
    group: Annotated[int | None, typer.Option(help="Set the next GS06.")] = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Show the control numbers that a partner gets next, or set them forward."""
    with opened(site) as running:
        require_partner(running.loaded.config, partner)
        if interchange is not None:
            running.records.write_now(advance, partner, "interchange", interchange, getuser())
        if group is not None:
            running.records.write_now(advance, partner, "group", group, getuser())
        numbers = running.records.read_now(upcoming, partner)
    if as_json:
        output.json_lines([{"partner": partner} | numbers])
    else:
        output.facts({f"next {kind}": number for kind, number in numbers.items()})
