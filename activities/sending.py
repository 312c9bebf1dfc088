"""The steps that send to other people's servers. They have a task queue of their own."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import structlog
from aiohttp import ClientSession
from msgspec.structs import replace
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError
from temporalio import activity
from temporalio.service import RPCError

from activities.forwarding import forward
from activities.interceptor import not_yet
from crossdock import endpoints
from crossdock.config.endpoint import Endpoint
from crossdock.config.forwarding import ToPartner
from crossdock.config.site import Config
from crossdock.endpoints.transmission import FinalSendError, SendError, Transmission, UnconfirmedError
from crossdock.errors import CrossdockError
from crossdock.records import deliveries, sends
from crossdock.records.database import in_batches
from crossdock.records.schema import now
from crossdock.records.sends import Attempt, Lane, Purpose, Send
from crossdock.runtime.workflow_ids import subject_of
from crossdock.sending import outcomes, packing
from crossdock.site import Site

log = structlog.get_logger()

# One activity begins no attempt after this long. Its workflow then starts another.
BUDGET = timedelta(minutes=10)
PAGE = 100
# Lanes past this many wait in Temporal, so that a dead endpoint cannot take all of a worker's slots.
MOST_LANES_AT_ONE_ENDPOINT = 50


class Sending:
    def __init__(self, site: Site, http: ClientSession) -> None:
        self._site, self._http = site, http
        self._lanes: Counter[tuple[bool, str]] = Counter()
        self._caps: dict[tuple[bool, str, int], asyncio.Semaphore] = {}

    @activity.defn(name="dispatch")
    async def dispatch(self, lane: Lane) -> datetime | None:
        """Pack what is released to a destination, and try what is due. Gives the time when more is due."""
        config = await self._site.config()
        waiting = await self._site.records.read(packing.waiting, lane)
        for ids in in_batches(waiting, packing.MOST_DOCUMENTS):
            await self._site.records.write_scoped(
                subject_of(lane.driver), packing.pack, lane, ids, config, self._site.raw
            )
        return await self._drain(lane, config, config.destinations.get(lane.endpoint))

    @activity.defn(name="transmit")
    async def transmit(self, lane: Lane) -> datetime | None:
        """Try what is due to a partner. Gives the time when more is due."""
        config = await self._site.config()
        lane = replace(lane, endpoint=config.current_key(lane.endpoint))
        return await self._drain(lane, config, _partners_endpoint(config, lane))

    async def _drain(self, lane: Lane, config: Config, endpoint: Endpoint | None) -> datetime | None:
        # Due times are by Temporal's clock, as the timers that wait for them are.
        started, records = activity.info().started_time, self._site.records
        clock = time.monotonic()

        async def attempt(send: Send, body: bytes | None) -> Attempt | None:
            async with self._cap(lane, endpoint):
                elapsed = timedelta(seconds=time.monotonic() - clock)
                return await self._attempt(send, body, config, endpoint, started, elapsed) if elapsed < BUDGET else None

        with self._admitted(lane):
            if activity.info().attempt > 1:  # the last worker may have died in the middle of an attempt
                await records.write_scoped(subject_of(lane.driver), sends.put_in_doubt, lane.driver)
            while True:
                page, bodies = await records.read_inline(_due, lane, started)
                tried = list(filter(None, await asyncio.gather(*(attempt(send, bodies.get(send.id)) for send in page))))
                due = await records.write_scoped(subject_of(lane.driver), _record, lane, tried, started)
                if due is None or due > started or not tried:
                    return due

    async def _attempt(
        self,
        send: Send,
        body: bytes | None,
        config: Config,
        endpoint: Endpoint | None,
        started: datetime,
        elapsed: timedelta,
    ) -> Attempt:
        if send.attempts >= send.allowed_attempts:
            return Attempt(send, now(), send.last_error or "never confirmed", made=False)
        if endpoint is None:
            return Attempt(
                send, now(), f"the configuration has no destination or outbound for {send.endpoint}", refused=True
            )
        if hasattr(endpoint, "path") and "/" not in send.path:  # the file would lie where nobody looks
            advice = "use `replay --redispatch` or, for a partner, `reject` it and `send --again`"
            return Attempt(
                send, now(), f"{send.endpoint} took no files when this send was made: {advice}", refused=True
            )
        body = body or await self._site.records.read(sends.body_of, send.id)
        try:
            await _deliver(endpoint, Transmission(send, body, self._site, config, self._http))
        except UnconfirmedError as error:
            return Attempt(send, now(), str(error), started + elapsed + error.wait)
        except CrossdockError as error:
            log.warning(
                "send failed", send=send.id, endpoint=send.endpoint, attempt=send.attempts + 1, error=str(error)
            )
            refused = isinstance(error, SendError) and error.refused
            if isinstance(error, FinalSendError) or send.attempts + 1 >= send.allowed_attempts:
                return Attempt(send, now(), str(error), refused=refused)
            # Rounded down, so that sends which fail together come due together, for one timer.
            interval = endpoint.retry_every
            return Attempt(
                send, now(), str(error), started + elapsed - elapsed % (interval / 10) + interval, refused=refused
            )
        return Attempt(send, now())

    def _cap(self, lane: Lane, endpoint: Endpoint | None) -> asyncio.Semaphore:
        most = endpoint.concurrency if endpoint else 1
        return self._caps.setdefault((*_place(lane), most), asyncio.Semaphore(most))

    @contextmanager
    def _admitted(self, lane: Lane) -> Iterator[None]:
        place = _place(lane)
        if self._lanes[place] >= MOST_LANES_AT_ONE_ENDPOINT:
            raise not_yet(f"{lane.endpoint} is busy", "Busy")
        self._lanes[place] += 1
        try:
            yield
        finally:
            self._lanes[place] -= 1


async def _deliver(endpoint: Endpoint, transmission: Transmission) -> None:
    """Whatever a client did not expect is a failed attempt too, or it would hold up its lane for good."""
    try:
        await (forward(transmission) if isinstance(endpoint, ToPartner) else endpoints.deliver(endpoint, transmission))
    except CrossdockError, DBAPIError, RPCError:
        raise
    except Exception as error:
        log.exception("a client failed in a way that it did not expect", send=transmission.send.id)
        raise SendError(f"{type(error).__name__}: the log has more") from None


def _partners_endpoint(config: Config, lane: Lane) -> Endpoint | None:
    if lane.purpose == Purpose.RECEIPT:
        as2 = config.partners[lane.endpoint].inbound.as2 if lane.endpoint in config.partners else None
        return as2.receipts if as2 else None
    way_out = config.way_out(lane.endpoint)
    return way_out[1] if way_out else None


def _place(lane: Lane) -> tuple[bool, str]:
    """A destination and a partner may have the same name."""
    return lane.purpose == Purpose.DISPATCH, lane.endpoint


def _due(connection: Connection, lane: Lane, moment: datetime) -> tuple[list[Send], dict[str, bytes]]:
    page = sends.due(connection, lane, moment, PAGE)
    return page, sends.small_bodies(connection, page)


def _record(connection: Connection, lane: Lane, tried: list[Attempt], started: datetime) -> datetime | None:
    if tried:
        outcomes.record_attempts(connection, tried)
    for delivery in {attempt.send.delivery for attempt in tried if attempt.send.delivery}:
        deliveries.note_progress(connection, delivery)
    return sends.next_due(connection, lane, started)
