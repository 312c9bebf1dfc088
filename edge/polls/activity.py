"""Running a pick-up, and keeping what came of it."""

import asyncio

import structlog
from aiohttp import ClientSession
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from crossdock.config.outboxes import OUTBOXES, AnyOutbox, FolderOutbox, SftpOutbox
from crossdock.config.polls import PlexPoll, Poll, ScriptPoll, SftpPoll
from crossdock.errors import CrossdockError
from crossdock.records import polls
from crossdock.records.schema import now
from edge.gateway import Gateway
from edge.outboxes import emptying
from edge.polls import plex, script, sftp
from edge.polls.visit import Visit
from workflows.poll import PICK_UP, PollName

log = structlog.get_logger()


class Polling:
    def __init__(self, gateway: Gateway, http: ClientSession) -> None:
        self._gateway, self._http = gateway, http

    @activity.defn(name=PICK_UP)
    async def pick_up(self, poll: PollName) -> int:
        started, config = now(), await self._gateway.site.config()
        partner = config.partners.get(poll.partner)
        named = config.outboxes if poll.partner == OUTBOXES else partner.inbound.polls if partner else {}
        if poll.name not in named:
            return 0  # its schedule is about to go
        visit = Visit(self._gateway, self._http, poll.partner, poll.name, config.limits.delivery_bytes)
        await _run(named[poll.name], visit)
        more = f" (and {len(visit.problems) - 1} more)" if visit.problems[1:] else ""
        run = polls.Run(
            partner=poll.partner,
            name=poll.name,
            started_at=started,
            finished_at=now(),
            taken=visit.taken,
            error=visit.problems[0] + more if visit.problems else None,
            log="\n".join(visit.lines),
        )
        await self._gateway.site.records.write(polls.add_run, run)
        if run.error:
            log.warning("poll failed", partner=poll.partner, poll=poll.name, error=run.error)
            command = "outboxes" if poll.partner == OUTBOXES else "polls"
            # The error may quote a script's output, which has no place in a history.
            raise ApplicationError(
                f"see `crossdock {command}`", type="PollFailed", category=ApplicationErrorCategory.BENIGN
            )
        return run.taken


async def _run(settings: Poll | AnyOutbox, visit: Visit) -> None:
    seconds = settings.timeout.total_seconds()
    try:
        match settings:
            case SftpPoll():
                await asyncio.wait_for(sftp.pick_up(settings, visit), seconds)
            case PlexPoll():
                await asyncio.wait_for(plex.pick_up(settings, visit), seconds)
            case FolderOutbox() | SftpOutbox():
                await asyncio.wait_for(emptying.empty(settings, visit), seconds)
            case ScriptPoll():
                await script.pick_up(settings, visit)
    except TimeoutError:
        during = f", while taking {visit.cut_off}" if visit.cut_off else ""
        visit.fail(f"stopped at the time limit of {seconds:g} s{during}; the next run goes on from here")
    except (CrossdockError, OSError) as error:
        visit.fail(str(error))
    except Exception as error:  # counted like any other failure, or nobody would be told
        log.exception("a poll met an unexpected error", partner=visit.partner, poll=visit.name)
        visit.fail(f"an unexpected {type(error).__name__}: see the worker's log")
