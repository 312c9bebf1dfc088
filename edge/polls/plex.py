"""Documents from a mailbox in Plex."""

from datetime import timedelta
from functools import partial

from crossdock.clients.http import StatusError
from crossdock.clients.plex import PlexApi
from crossdock.config.polls import PlexPoll
from crossdock.files.payload import Payload
from crossdock.records import polls, seen_files
from crossdock.records.schema import now
from crossdock.records.seen_files import SeenFile
from edge.gateway import ConflictError
from edge.polls.visit import Visit

CALL_TIMEOUT = timedelta(seconds=60)
# Whatever time zone Plex reads the window in, it reaches the present.
AHEAD = timedelta(days=1)
PATIENCE = timedelta(days=30)
OTHER_STATUS = "other status"  # the version of a log that is watched, in case its status becomes one that is wanted


async def pick_up(settings: PlexPoll, visit: Visit) -> None:
    """The window reaches back beyond the last run that went well, so an outage of any length loses nothing."""
    plex = PlexApi(visit.http, settings, CALL_TIMEOUT)
    last = await visit.site.records.read(polls.last_success, visit.partner, visit.name) or now()
    begin = last - settings.look_back
    listed = partial(plex.logs, end=now() + AHEAD, action=settings.action, documentName=settings.document_name)
    untaken = await visit.site.records.read(seen_files.untaken, visit.partner, visit.name)
    # Plex dates a log by when it was made, so one may reach its status only after the window has passed it.
    recent = await listed(begin) if settings.status else []
    passed = {seen.item for seen in untaken if seen.version == OTHER_STATUS and now() - seen.since < PATIENCE}
    passed.difference_update(recent)
    status = ",".join(settings.status)
    logs = await listed(begin, status=status)
    if passed:
        logs += [log for log in await listed(begin - PATIENCE, status=status) if log in passed]
    wanted = [*_awaited(untaken, logs, visit), *logs]
    watched = {*recent, *passed}.difference(wanted)
    for seen in await visit.observe(dict.fromkeys(wanted, "") | dict.fromkeys(watched, OTHER_STATUS)):
        with visit.one_item(f"log {seen.item}"):
            if seen.version != OTHER_STATUS and await _take(plex, seen.item, visit):
                await visit.site.records.write(seen_files.mark_taken, seen)


def _awaited(untaken: list[SeenFile], listed: list[str], visit: Visit) -> list[str]:
    """Logs that were wanted before and not taken. The window may have moved past them."""
    awaited = []
    for seen in (seen for seen in untaken if seen.version != OTHER_STATUS):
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
