"""`polls` and `outboxes`: how pick-ups are faring, what their runs logged, and one run now."""

from typing import Annotated, Any
lazy import asyncio
lazy import logging

import typer
lazy from temporalio.client import ScheduleOverlapPolicy
lazy from temporalio.service import RPCError

from console.cli import output
from console.cli.options import HERE, AsJson, Limit, SiteFolder, most_rows, opened
from crossdock.errors import CrossdockError
lazy from crossdock.config.outboxes import OUTBOXES
lazy from crossdock.config.site import Config
lazy from crossdock.records.outboxes import failures
lazy from crossdock.records.polls import Run, State, runs, states
lazy from crossdock.records.schema import now
lazy from crossdock.runtime import logs
lazy from crossdock.site import Site
lazy from workers.client import connect
lazy from workflows.poll import PollName

app = typer.Typer()

# Beyond the time limits of a run that is under way and of ours.
SPARE_SECONDS = 30


@app.command(rich_help_panel="Operate", epilog="Example: crossdock polls abcd/invoices --run")
def polls(
    poll: Annotated[str | None, typer.Argument(metavar="[PARTNER/NAME]", help="Show this one's runs.")] = None,
    run: Annotated[bool, typer.Option("--run", help="Run it now, and wait for its log.")] = False,
    limit: Limit = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List the pick-ups from SFTP servers, Plex and scripts. With a name, show its runs and their logs."""
    if run and not poll:
        raise typer.BadParameter("name the poll to run, as PARTNER/NAME", param_hint="--run")
    logs.configure(level=logging.CRITICAL)
    with opened(site) as running:
        config = running.loaded.config
        if not poll:
            _list(running, config, as_json)
            return
        partner, _, name = poll.partition("/")
        if partner not in config.partners or name not in config.partners[partner].inbound.polls:
            raise CrossdockError(f"there is no poll {poll!r}: `crossdock polls` lists them")
        _show_runs(running, partner, name, run_now=run, limit=limit, as_json=as_json)


@app.command(rich_help_panel="Operate", epilog="Example: crossdock outboxes erp --run")
def outboxes(
    outbox: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this one's runs.")] = None,
    run: Annotated[bool, typer.Option("--run", help="Run it now, and wait for its log.")] = False,
    limit: Limit = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List the folders in which your systems drop what is to be sent. With a name, show its runs and their logs."""
    if run and not outbox:
        raise typer.BadParameter("name the outbox to run", param_hint="--run")
    logs.configure(level=logging.CRITICAL)
    with opened(site) as running:
        config = running.loaded.config
        if not outbox:
            _list_outboxes(running, config, as_json)
            return
        if outbox not in config.outboxes:
            raise CrossdockError(f"there is no outbox {outbox!r}: `crossdock outboxes` lists them")
        _show_runs(running, OUTBOXES, outbox, run_now=run, limit=limit, as_json=as_json)


def _show_runs(site: Site, partner: str, name: str, *, run_now: bool, limit: int | None, as_json: bool) -> None:
    if not run_now:
        _show(site.records.read_now(runs, partner, name, most_rows(limit, as_json))[::-1], as_json)
        return
    run = asyncio.run(_run_now(site, site.loaded.config, partner, name))
    _show([run], as_json)
    raise typer.Exit(1 if run.error else 0)


def _list_outboxes(site: Site, config: Config, as_json: bool) -> None:
    known = {state.name: state for state in site.records.read_now(states) if state.partner == OUTBOXES}
    rows = [
        {"outbox": name, "type": outbox.type, "failed_files": len(site.records.read_now(failures, name))}
        | _faring(known.get(name))
        for name, outbox in config.outboxes.items()
    ]
    _print(rows, as_json, "No outboxes are configured.")


def _list(site: Site, config: Config, as_json: bool) -> None:
    known = {(state.partner, state.name): state for state in site.records.read_now(states)}
    rows = [
        {"poll": f"{key}/{name}", "type": poll.type, "every_seconds": int(poll.every.total_seconds())}
        | _faring(known.get((key, name)))
        for key, partner in config.partners.items()
        for name, poll in partner.inbound.polls.items()
    ]
    _print(rows, as_json, "No polls are configured.")


def _faring(state: State | None) -> dict[str, Any]:
    never_run = {"ran_at": None, "succeeded_at": None, "failures": 0, "last_error": None}
    return {field: getattr(state, field, blank) for field, blank in never_run.items()}


def _print(rows: list[dict[str, Any]], as_json: bool, if_none: str) -> None:
    if as_json:
        output.json_lines(rows)
    else:
        output.table(list(rows[0]) if rows else [], (list(row.values()) for row in rows), if_none)


def _show(runs: list[Run], as_json: bool) -> None:
    if as_json:
        output.json_lines(runs)
        return
    if not runs:
        output.say("It has not run yet.")
    for run in runs:
        output.say(f"{output.plain(run.started_at)}  {'failed' if run.error else 'ok'}, {run.taken} taken")
        output.say(*(f"  {line}" for line in run.log.splitlines()))


async def _run_now(site: Site, config: Config, partner: str, name: str) -> Run:
    """Through its schedule, so that it follows a run that is under way and does not overlap it."""
    schedule, asked = (await connect(config)).get_schedule_handle(PollName(partner, name).schedule), now()
    try:
        await schedule.trigger(overlap=ScheduleOverlapPolicy.BUFFER_ONE)
    except RPCError as error:
        raise CrossdockError(f"its schedule cannot be reached ({error.message}): is a worker running?") from None
    named = config.outboxes if partner == OUTBOXES else config.partners[partner].inbound.polls
    patience = 2 * named[name].timeout.total_seconds() + SPARE_SECONDS
    while (now() - asked).total_seconds() < patience:
        await asyncio.sleep(0.1)
        for run in await site.records.read(runs, partner, name, 1):
            if run.started_at >= asked:
                return run
    raise CrossdockError("the run has been asked for, and no worker has finished it: is one running?")
