"""`quarantine`: messages that were refused, and what an operator can do about them."""

from getpass import getuser
from typing import Annotated, Any
lazy import asyncio
lazy import logging

import typer
from msgspec.structs import asdict

from console.cli import output, progress
from console.cli.options import HERE, AsJson, By, Limit, Note, PartnerKey, SiteFolder, most_rows, opened
from crossdock.errors import CrossdockError
lazy from crossdock.records import quarantine
lazy from crossdock.records.quarantine import Quarantined
lazy from crossdock.runtime import logs
lazy from crossdock.site import Site
lazy from edge import as2_quarantine
lazy from edge.as2_quarantine import Reprocessed, advice
lazy from edge.gateway import Gateway
lazy from workers.client import connect

app = typer.Typer()
commands = typer.Typer(
    help="List, explain, reprocess and dismiss messages that were refused.", epilog="Example: crossdock quarantine list"
)
app.add_typer(commands, name="quarantine", rich_help_panel="Operate")

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...")]
Everything = Annotated[bool, typer.Option("--all", help="Every message that waits.")]


@commands.callback(invoke_without_command=True)
def _by_default(context: typer.Context, as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    if context.invoked_subcommand is None:
        list_messages(as_json=as_json, site=site)
    elif as_json or site != HERE:
        raise typer.BadParameter(f"put options after `{context.invoked_subcommand}`")


@commands.command("list", epilog="Example: crossdock quarantine list --partner abcd")
def list_messages(
    partner: PartnerKey = None,
    resolved: Annotated[bool, typer.Option("--resolved", help="Those accepted or dismissed too.")] = False,
    limit: Limit = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List what waits, oldest first. With a limit, it is the latest ones."""
    with opened(site) as running:
        found = running.records.read_now(quarantine.listed, partner, resolved_too=resolved)
    found = found[-(most_rows(limit, as_json) or 0) :]
    if as_json:
        output.json_lines(map(_report, found))
        return
    names = ("id", "received_at", "partner", "transport", "size", "repeats", "state", "reason")
    output.columns(names, found, "Nothing in quarantine.")


@commands.command(epilog="Example: crossdock quarantine explain q7d1c0b7e2d44aa01c53")
def explain(
    record: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False, site: SiteFolder = HERE
) -> None:
    """Say why a message was refused, and what to do about it."""
    with opened(site) as running:
        refused = running.records.read_now(quarantine.find, record)
        history = running.records.read_now(quarantine.history, record)
    if refused is None:
        raise CrossdockError(f"there is no quarantine record {record!r}: see `crossdock quarantine list`")
    report = _report(refused) | {"next": None if refused.resolved_at else advice(refused)}
    if as_json:
        output.json_lines([report | {"history": history}])
        return
    output.facts({name: value for name, value in report.items() if name != "headers"})
    output.say("", *(f"{name}: {value}" for name, value in refused.headers.items()))
    for act in history:
        output.say("", f"{output.plain(act.at)}  {act.actor}: {act.detail}" + (f" ({act.note})" if act.note else ""))


@commands.command(epilog="Example: crossdock quarantine reprocess --partner abcd")
def reprocess(
    ids: Ids = None,
    partner: PartnerKey = None,
    everything: Everything = False,
    note: Note = "",
    by: By = "",
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Verify messages again in full, after a fix, and take in those that pass. The site must be running."""
    logs.configure(level=logging.CRITICAL)
    with opened(site) as running:
        outcomes = asyncio.run(
            _reprocess(running, _chosen(running, ids, partner, everything), by or getuser(), note or None)
        )
    if as_json:
        output.json_lines(outcomes)
    else:
        rows = ((one.id, "accepted" if one.accepted else "refused", one.detail) for one in outcomes)
        output.table(("id", "outcome", "detail"), rows, "Nothing in quarantine.")
    raise typer.Exit(0 if all(one.accepted for one in outcomes) else 1)


@commands.command(epilog="Example: crossdock quarantine dismiss --partner abcd --note 'their own test'")
def dismiss(
    ids: Ids = None,
    partner: PartnerKey = None,
    everything: Everything = False,
    note: Note = "",
    by: By = "",
    site: SiteFolder = HERE,
) -> None:
    """Close records without processing them. Their bytes are kept."""
    clean = True
    with opened(site) as running:
        for record in _chosen(running, ids, partner, everything):
            done = running.records.write_now(quarantine.dismiss, record, by or getuser(), note or None)
            output.say(f"{record}: {'dismissed' if done else 'no such message waits'}")
            clean = clean and done
    raise typer.Exit(0 if clean else 1)


def _chosen(site: Site, ids: list[str] | None, partner: str | None, everything: bool) -> list[str]:
    if bool(ids) == bool(partner or everything):
        raise typer.BadParameter("name the messages by their ids, or else with --partner or --all")
    return ids or [refused.id for refused in site.records.read_now(quarantine.unresolved, partner)]


async def _reprocess(site: Site, records: list[str], by: str, note: str | None) -> list[Reprocessed]:
    progress.note(f"Reprocessing {len(records):,} messages")
    return await as2_quarantine.reprocess(Gateway(site, await connect(await site.config())), records, by, note)


def _report(refused: Quarantined) -> dict[str, Any]:
    return asdict(refused) | {"state": refused.state}
