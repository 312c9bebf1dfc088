"""The operator's acts. Each is stored, carried out by a worker, and reported a line for each thing that it is on."""

from functools import partial
from getpass import getuser
from typing import Annotated
lazy import asyncio

import typer
lazy from msgspec.structs import replace

from console.cli import output, progress
from console.cli.options import HERE, ActId, AsJson, By, Note, PartnerKey, SiteFolder, opened, require_partner
from console.cli.signing import signer
from crossdock.assessment.plan import Cause
from crossdock.lifecycle.waits import Verb
lazy from console import operating, pausing
lazy from console.cli.show import print_lines
lazy from console.views import approvals
lazy from crossdock.acts.requests import ActRequest, new_id
lazy from crossdock.records.documents import Filter
lazy from crossdock.site import Site
lazy from workers.client import connect

app = typer.Typer()

HELP: dict[Verb, tuple[str, str]] = {
    "approve": ("Release held documents to their routes' destinations.", "--partner abcd --cause routed_to_review"),
    "replace": (
        "Release a held re-bill in the place of the earlier bill, so that only the difference is owed.",
        "3f9a1c0b7e2d44aa01c5-1-2 --force --note 'reweighed'",
    ),
    "reject": (
        "Refuse held documents for good, or dismiss an unreadable delivery.",
        "3f9a1c0b7e2d44aa01c5-1-2 --note 'not our load'",
    ),
    "replay": (
        "Decide again by the configuration as it is now. The partner is sent nothing.",
        "--cause unknown_sender",
    ),
    "retry": ("Try failed sends once more, or resume a delivery that has stopped.", "3f9a1c0b7e2d44aa01c5"),
    "split": (
        "Send a failed batch in parts: every document by itself, or the named ones apart from the rest.",
        "3f9a1c0b7e2d44aa01c5",
    ),
    "answer": ("Send what a partner is owed after a replay or an approval.", "--partner abcd"),
    "decline": (
        "Decline or withdraw what waits for a second person. The document stays as it is.",
        "3f9a1c0b7e2d44aa01c5-1-2 --note 'not agreed'",
    ),
}


def _add(verb: Verb) -> None:
    releases = verb in ("approve", "replay")

    @app.command(
        verb, help=HELP[verb][0], rich_help_panel="Operate", epilog=f"Example: crossdock {verb} {HELP[verb][1]}"
    )
    def command(
        ids: Annotated[
            list[str] | None, typer.Argument(help="Ids of documents, deliveries or sends.", show_default=False)
        ] = None,
        everything: Annotated[
            bool, typer.Option("--all", help="All that waits: in these deliveries, or anywhere.")
        ] = False,
        partner: PartnerKey = None,
        kind: Annotated[str | None, typer.Option("--type", help="Such as 210 or INVOIC.")] = None,
        cause: Annotated[
            Cause | None, typer.Option("--cause", help="Why they are held, such as no_route.", metavar="CAUSE")
        ] = None,
        delivery: Annotated[str | None, typer.Option(help="A delivery's id.")] = None,
        to: Annotated[
            str | None,
            typer.Option(
                help="All that has failed at this destination or partner.", metavar="NAME", hidden=verb != "retry"
            ),
        ] = None,
        force: Annotated[
            bool, typer.Option("--force", help="Override a safeguard. One against paying twice needs ids.")
        ] = False,
        redispatch: Annotated[
            bool, typer.Option("--redispatch", help="Send again to destinations that have it.", hidden=not releases)
        ] = False,
        note: Note = "",
        by: By = "",
        act_id: ActId = None,
        as_json: AsJson = False,
        site: SiteFolder = HERE,
    ) -> None:
        which = Filter(partner=partner, type=kind, cause=cause, delivery=delivery)
        if not to and bool(ids) == (which != Filter() or (everything and not ids)):
            raise typer.BadParameter("give ids, or a filter such as --partner, or --all")
        request = ActRequest(
            id=act_id or new_id(),
            verb=verb,
            actor=by or getuser(),
            note=note,
            force=force,
            redispatch=redispatch,
            ids=ids or (),
            all=everything,
            which=None if ids or (to and which == Filter()) else which,
        )
        if not to and request.problem:
            raise typer.BadParameter(request.problem)
        with opened(site) as running:
            request = replace(request, to=pausing.recipient_named(running.loaded.config, to) if to else None)
            raise typer.Exit(
                0 if asyncio.run(_report(running, replace(request, **signer(running, by)._asdict()), as_json)) else 1
            )


async def _report(site: Site, request: ActRequest, as_json: bool) -> bool:
    temporal = await connect(await site.config())
    act = await operating.begin(site, temporal, request)
    where = f"`crossdock show {act.id}` gives its result"
    try:
        result = await operating.follow(site, temporal, act, partial(progress.note, f"Waiting for `{act.verb}`"))
    except operating.UnfinishedError as error:
        print_lines(error.result, as_json)
        raise
    except asyncio.CancelledError:
        output.complain(f"The act goes on without this command: {where}.")
        raise
    print_lines(result, as_json)
    if not result.lines:
        require_partner(site.loaded.config, request.which.partner if request.which else None)
        output.complain(f"Nothing that matches waits for `{act.verb}`.")
    elif not result.finished:
        output.complain(f"Some sends are under way, or wait as `crossdock queues` shows: {where}.")
    return all(line.done for line in result.lines)


for _verb in HELP:
    _add(_verb)


@app.command("approvals", rich_help_panel="Operate", epilog="Example: crossdock approvals")
def list_approvals(as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """List what waits for a second person. That person runs the same command, with a token in CROSSDOCK_TOKEN."""
    with opened(site) as running:
        found = running.records.read_now(approvals.waiting)
    if as_json:
        output.json_lines(found)
        return
    for one in found:
        command = " ".join([one.act, *["--force"] * one.force, *["--redispatch"] * one.redispatch])
        output.say(f"{one.by} asked for `{command}` at {output.plain(one.at)}: {one.note or 'no reason was given'}")
        output.columns(("id", "number", "partner", "total", "currency", "why", "would"), one.lines, "")
        output.say("")
    if not found:
        output.say("Nothing waits for a second person.")
