"""Documents from a mailbox in Plex."""

from datetime import timedelta

from crossdock.clients.http import StatusError
from crossdock.clients.plex import PlexApi
from crossdock.config.polls import PlexPoll
from crossdock.files.payload import Payload
from crossdock.records import polls, seen_files
from crossdock.records.schema import now
from edge.gateway import ConflictError
from edge.polls.visit import Visit

CALL_TIMEOUT = timedelta(seconds=60)
# Whatever time zone Plex reads the window in, it reaches the present.
AHEAD = timedelta(days=1)
PATIENCE = timedelta(days=30)


async def pick_up(settings: PlexPoll, visit: Visit) -> None:
    """The window reaches back beyond the last run that went well, so an outage of any length loses nothing."""
    plex = PlexApi(visit.http, settings, CALL_TIMEOUT)
    last = await visit.site.records.read(polls.last_success, visit.partner, visit.name) or now()
    logs = await plex.logs(
        last - settings.look_back,
        now() + AHEAD,
        action=settings.action,
        status=",".join(settings.status),
        documentName=settings.document_name,
    )
    for seen in await visit.observe(dict.fromkeys([*await _awaited(logs, visit), *logs], "")):
        with visit.one_item(f"log {seen.item}"):
            if await _take(plex, seen.item, visit):
                await visit.site.records.write(seen_files.mark_taken, seen)


async def _awaited(listed: list[str], visit: Visit) -> list[str]:
    """Logs that were seen before and not taken. The window may have moved past them."""
    awaited = []
    for seen in await visit.site.records.read(seen_files.untaken, visit.partner, visit.name):
        if now() - seen.since < PATIENCE or seen.item in listed:
            awaited.append(seen.item)
        else:
            visit.fail(f"log {seen.item}: it could not be taken in {PATIENCE.days} days, and is asked for no more")
    return awaited


async def _take(plex: PlexApi, log: str, visit: Visit) -> bool:
    try:
        data = await plex.document(log, visit.limit)
    except StatusError as error:
        if error.status != 404:
            raise
        data = None
    if not data:
        visit.lines.append(f"log {log}: it has no document yet")
        return False
    with Payload(visit.limit) as payload:
        payload.write(data)
        try:
            await visit.emit("plex", payload, f"plex-{log}", key=log)
        except ConflictError as error:  # kept, so there is no use in fetching it again
            visit.fail(f"log {log}: {error}")
    return True
